# What find_package(Lockstep) reads. docs/build-systems.md describes it.
include_guard(GLOBAL)
get_filename_component(_lockstep_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Lockstep::plugin INTERFACE IMPORTED GLOBAL)
set_target_properties(Lockstep::plugin PROPERTIES
  INTERFACE_COMPILE_OPTIONS
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fplugin=${_lockstep_prefix}/lib/lockstep.so>"
  INTERFACE_INCLUDE_DIRECTORIES "${_lockstep_prefix}/include")

# The runtime for another processor has a folder of its own.
set(_lockstep_folder "${_lockstep_prefix}/lib")
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  string(APPEND _lockstep_folder "/lockstep/${CMAKE_SYSTEM_PROCESSOR}")
endif()

add_library(Lockstep::runtime SHARED IMPORTED GLOBAL)
set_target_properties(Lockstep::runtime PROPERTIES
  IMPORTED_LOCATION "${_lockstep_folder}/liblockstep.so")

add_library(Lockstep::runtime-static STATIC IMPORTED GLOBAL)
set_target_properties(Lockstep::runtime-static PROPERTIES
  IMPORTED_LOCATION "${_lockstep_folder}/liblockstep.a"
  INTERFACE_LINK_LIBRARIES "gomp;${CMAKE_DL_LIBS}")

function(lockstep_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" RUNTIME OPTIONS)
  if(given_UNPARSED_ARGUMENTS OR NOT "${given_RUNTIME}" MATCHES "^(SHARED|STATIC|NONE|)$")
    message(FATAL_ERROR
      "Usage: lockstep_enable(TARGET [RUNTIME SHARED|STATIC|NONE] [OPTIONS KEY=VALUE...])")
  endif()

  # GCC wants the plugin before its options, and a linked target's flags would come after them.
  target_compile_options(${target} PRIVATE
    $<TARGET_PROPERTY:Lockstep::plugin,INTERFACE_COMPILE_OPTIONS>)
  foreach(option IN LISTS given_OPTIONS)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C>:-fplugin-arg-lockstep-${option}>")
  endforeach()
  # The target's own headers may include lockstep.h.
  get_target_property(headers Lockstep::plugin INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${headers}>")

  set(runtime Lockstep::runtime)
  if("${given_RUNTIME}" STREQUAL "STATIC")
    set(runtime Lockstep::runtime-static)
  elseif("${given_RUNTIME}" STREQUAL "NONE")
    return()
  endif()
  # target_link_libraries would force its keyword form on the user's own calls.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} ${runtime})
  endforeach()
endfunction()
