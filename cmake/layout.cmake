# The build tree is laid out as an installation is, so either can be used and both can be moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

file(CREATE_LINK "${PROJECT_SOURCE_DIR}/attrs" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
install(DIRECTORY attrs/ DESTINATION include FILES_MATCHING PATTERN "*.h")

# Makes the MODULE library `target` one that lockstep.so loads, as lib/lockstep/NAME.so. What it
# uses of lockstep.so stays undefined in it.
function(lockstep_module target name)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lockstep")
  install(TARGETS ${target} DESTINATION lib/lockstep)
  set_property(GLOBAL APPEND PROPERTY LOCKSTEP_MODULES ${target})
endfunction()
