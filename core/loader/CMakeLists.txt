# ccache hashes the file that -fplugin names, but not those that it loads.
get_property(modules GLOBAL PROPERTY LOCKSTEP_MODULES)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
set(script "${PROJECT_SOURCE_DIR}/cmake/fingerprint.cmake")
add_custom_command(OUTPUT fingerprint.c DEPENDS ${modules} "${script}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DMODULES=${files}" -DOUTPUT=fingerprint.c -P "${script}")

add_library(loader MODULE
  loader.c fingerprint.c ../options/options.c ../support/arena.c ../target/isa.c)
set_target_properties(loader PROPERTIES PREFIX "" OUTPUT_NAME lockstep C_VISIBILITY_PRESET hidden)
target_compile_definitions(loader PRIVATE _GNU_SOURCE CORE_MODULE="core-${LLVM_MAJOR}")
target_include_directories(loader PRIVATE ..)
target_link_libraries(loader PRIVATE ${CMAKE_DL_LIBS})
target_link_options(loader PRIVATE LINKER:--no-undefined)
install(TARGETS loader DESTINATION lib)
