add_library(driver-parts OBJECT source.c ../core/support/arena.c)
target_compile_definitions(driver-parts PUBLIC _GNU_SOURCE)
target_include_directories(driver-parts PUBLIC ../core)

add_executable(driver main.c adapters.c doctor.c flags.c listing.c report.c)
set_target_properties(driver PROPERTIES OUTPUT_NAME lockstep)
target_compile_definitions(driver PRIVATE VERSION="${PROJECT_VERSION}")
target_link_libraries(driver PRIVATE driver-parts)
install(TARGETS driver DESTINATION bin)

configure_file(probe.c "${PROJECT_BINARY_DIR}/lib/lockstep/probe.c" COPYONLY)
install(FILES probe.c DESTINATION lib/lockstep)

configure_file(lockstep.1.in "${PROJECT_BINARY_DIR}/share/man/man1/lockstep.1" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/share/man/man1/lockstep.1" DESTINATION share/man/man1)

add_subdirectory(bind)
