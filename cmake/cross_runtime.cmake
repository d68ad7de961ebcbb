# Builds the runtime for AArch64 as well, into lib/lockstep/aarch64.
include(ExternalProject)
set(folder "${PROJECT_BINARY_DIR}/lib/lockstep/aarch64")
ExternalProject_Add(runtime-aarch64
  SOURCE_DIR "${PROJECT_SOURCE_DIR}/runtime" BUILD_ALWAYS ON INSTALL_COMMAND ""
  CMAKE_ARGS "--toolchain=${PROJECT_SOURCE_DIR}/packaging/aarch64-linux-gnu.cmake"
             -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON
             "-DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${folder}"
             "-DCMAKE_ARCHIVE_OUTPUT_DIRECTORY=${folder}")
install(DIRECTORY "${folder}" DESTINATION lib/lockstep)
