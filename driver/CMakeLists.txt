add_executable(driver main.c doctor.c flags.c ../core/support/arena.c)
set_target_properties(driver PROPERTIES OUTPUT_NAME lockstep)
target_compile_definitions(driver PRIVATE _GNU_SOURCE VERSION="${PROJECT_VERSION}")
target_include_directories(driver PRIVATE ../core)
install(TARGETS driver DESTINATION bin)

configure_file(probe.c "${PROJECT_BINARY_DIR}/lib/lockstep/probe.c" COPYONLY)
install(FILES probe.c DESTINATION lib/lockstep)
