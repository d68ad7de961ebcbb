cmake_minimum_required(VERSION 3.25)
project(Lockstep VERSION 0.1.0 LANGUAGES C CXX)

option(LOCKSTEP_WERROR "Make warnings errors" OFF)
option(LOCKSTEP_SANITIZE "Build the core with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Assertions stay on: in a compiler, stopping is better than wrong code.
set(CMAKE_C_FLAGS_RELEASE -O2)
set(CMAKE_CXX_FLAGS_RELEASE -O1)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${LOCKSTEP_WERROR}>:-Werror>)

include(cmake/layout.cmake)
include(cmake/llvm.cmake)
enable_testing()

add_subdirectory(core)
add_subdirectory(clang-plugin)
add_subdirectory(driver)
add_subdirectory(gcc-plugin)
add_subdirectory(runtime)
# The loader holds a hash of every module, so it comes after all of them.
add_subdirectory(core/loader)
add_subdirectory(tests)
