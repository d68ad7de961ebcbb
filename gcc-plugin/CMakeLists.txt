find_program(LOCKSTEP_GCC NAMES gcc-12 gcc DOC "The GCC to build an adapter for, and to test with")
set(LOCKSTEP_OTHER_GCC "" CACHE STRING "More GCCs to build adapters for, cross compilers too")

function(ask_gcc result gcc question)
  execute_process(COMMAND "${gcc}" ${question} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# `severity` is that of the message if `gcc` cannot have an adapter.
function(add_gcc_adapter gcc severity)
  ask_gcc(headers "${gcc}" -print-file-name=plugin/include)
  ask_gcc(version "${gcc}" -dumpversion)
  ask_gcc(machine "${gcc}" -dumpmachine)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  string(REGEX MATCH "^(x86_64|aarch64)" architecture "${machine}")
  if(NOT architecture OR NOT EXISTS "${headers}/gcc-plugin.h")
    message(${severity} "${gcc} gets no adapter. It must compile for x86-64 or AArch64, and have "
                        "its plugin headers (gcc-${major}-plugin-dev).")
    return()
  endif()

  set(name gcc-${major}-${architecture})
  add_library(${name}-parts OBJECT
    announcements.cpp atomics.cpp attributes.cpp boundary.cpp callees.cpp constants.cpp
    diagnostics.cpp functions.cpp intrinsics.cpp line_table.cpp locations.cpp module.cpp
    obstacles.cpp operands.cpp operations.cpp output.cpp processor_${architecture}.cpp
    selection.cpp types.cpp writer.cpp)
  target_include_directories(${name}-parts PUBLIC ../core)
  target_include_directories(${name}-parts SYSTEM PUBLIC "${headers}")
  target_compile_options(${name}-parts PUBLIC -fno-rtti -fno-exceptions -fvisibility=hidden)
  target_precompile_headers(${name}-parts PRIVATE gcc-api.h)

  add_library(${name} MODULE plugin.cpp)
  target_link_libraries(${name} PRIVATE ${name}-parts)
  lockstep_module(${name} ${name})

  if(gcc STREQUAL LOCKSTEP_GCC)
    add_library(gcc-to-ir MODULE to_ir.cpp)
    target_link_libraries(gcc-to-ir PRIVATE ${name}-parts)
    set_target_properties(gcc-to-ir PROPERTIES EXCLUDE_FROM_ALL ON LIBRARY_OUTPUT_DIRECTORY .)
  endif()
endfunction()

if(LOCKSTEP_GCC)
  add_gcc_adapter("${LOCKSTEP_GCC}" WARNING)
endif()
if(LOCKSTEP_AARCH64)
  find_program(LOCKSTEP_AARCH64_GCC NAMES aarch64-linux-gnu-gcc-12 aarch64-linux-gnu-gcc REQUIRED)
  add_gcc_adapter("${LOCKSTEP_AARCH64_GCC}" FATAL_ERROR)
endif()
foreach(gcc IN LISTS LOCKSTEP_OTHER_GCC)
  add_gcc_adapter("${gcc}" FATAL_ERROR)
endforeach()
