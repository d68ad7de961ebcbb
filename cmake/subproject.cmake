# Under FetchContent or add_subdirectory. The plugin runs inside the compiler, so it must not get the
# outer project's flags or toolchain, and must exist before that project compiles anything.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/host")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
message(STATUS "Building Lockstep in ${folder}")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS
          --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
          "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}" -B "${folder}" -G "${CMAKE_GENERATOR}"
          -DBUILD_TESTING=OFF ${LOCKSTEP_CMAKE_ARGUMENTS}
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${folder}" --parallel ${cores}
                COMMAND_ERROR_IS_FATAL ANY)
include("${folder}/lib/cmake/Lockstep/LockstepConfig.cmake")
