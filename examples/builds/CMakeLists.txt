cmake_minimum_required(VERSION 3.25)
project(Squares C)

set(LOCKSTEP_REPOSITORY "" CACHE STRING "A git URL of Lockstep, to use in place of an installation")
if(LOCKSTEP_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Lockstep GIT_REPOSITORY "${LOCKSTEP_REPOSITORY}" GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(Lockstep)
else()
  find_package(Lockstep 0.1 REQUIRED)
endif()

add_executable(squares squares.c)
lockstep_enable(squares OPTIONS gang=16)

enable_testing()
add_test(NAME squares COMMAND squares)
set_tests_properties(squares PROPERTIES PASS_REGULAR_EXPRESSION "333328333350000, on several lanes")
