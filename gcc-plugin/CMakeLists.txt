find_program(LOCKSTEP_GCC NAMES gcc-12 gcc REQUIRED DOC "The GCC to build the adapter for")
execute_process(COMMAND "${LOCKSTEP_GCC}" -print-file-name=plugin/include
  OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND "${LOCKSTEP_GCC}" -dumpversion OUTPUT_VARIABLE version)
string(REGEX MATCH "^[0-9]+" major "${version}")
if(NOT EXISTS "${headers}/gcc-plugin.h")
  message(FATAL_ERROR "${LOCKSTEP_GCC} has no plugin headers: install gcc-${major}-plugin-dev")
endif()

add_library(gcc_plugin MODULE
  announcements.cpp atomics.cpp attributes.cpp boundary.cpp intrinsics.cpp callees.cpp constants.cpp
  diagnostics.cpp functions.cpp locations.cpp operands.cpp module.cpp obstacles.cpp operations.cpp
  plugin.cpp selection.cpp processor.cpp types.cpp writer.cpp)
set_target_properties(gcc_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(gcc_plugin PRIVATE ../core)
target_include_directories(gcc_plugin SYSTEM PRIVATE "${headers}")
target_compile_options(gcc_plugin PRIVATE -fno-rtti -fno-exceptions)
target_precompile_headers(gcc_plugin PRIVATE gcc-api.h)
lockstep_module(gcc_plugin gcc-${major})
