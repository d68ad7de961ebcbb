# Gives LLVM_MAJOR, LLVM_BINDIR, LLVM_INCLUDEDIR, LLVM_LIBDIR and the targets llvm-headers and llvm.
set(LLVM_MAJOR 22)

function(has_llvm_major result candidate)
  execute_process(COMMAND "${candidate}" --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "^${LLVM_MAJOR}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(LLVM_CONFIG NAMES llvm-config-${LLVM_MAJOR} llvm-config VALIDATOR has_llvm_major)
if(NOT LLVM_CONFIG)
  message(FATAL_ERROR "LLVM ${LLVM_MAJOR} was not found. Install llvm-${LLVM_MAJOR}-dev, "
                      "or name its llvm-config with -DLLVM_CONFIG=PATH.")
endif()

foreach(folder bindir includedir libdir)
  string(TOUPPER LLVM_${folder} variable)
  execute_process(COMMAND "${LLVM_CONFIG}" --${folder} OUTPUT_VARIABLE ${variable}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY NAMES LLVM-${LLVM_MAJOR} LLVM PATHS "${LLVM_LIBDIR}" NO_DEFAULT_PATH
             REQUIRED)

add_library(llvm-headers INTERFACE)
target_include_directories(llvm-headers SYSTEM INTERFACE "${LLVM_INCLUDEDIR}")
add_library(llvm INTERFACE)
target_link_libraries(llvm INTERFACE llvm-headers "${LLVM_LIBRARY}")
