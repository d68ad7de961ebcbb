# Finds LLVM_MAJOR. Gives LLVM_BINDIR, LLVM_INCLUDEDIR, LLVM_LIBDIR, LOCKSTEP_CLANG if there is one,
# and the targets llvm-headers and llvm.

function(has_llvm_major result candidate)
  execute_process(COMMAND "${candidate}" --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "^${LLVM_MAJOR}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(LLVM_CONFIG${SUFFIX} NAMES llvm-config-${LLVM_MAJOR} llvm-config
             VALIDATOR has_llvm_major)
if(NOT LLVM_CONFIG${SUFFIX})
  message(FATAL_ERROR "LLVM ${LLVM_MAJOR} was not found. Install llvm-${LLVM_MAJOR}-dev, "
                      "or name its llvm-config with -DLLVM_CONFIG${SUFFIX}=PATH.")
endif()

foreach(folder bindir includedir libdir)
  string(TOUPPER LLVM_${folder} variable)
  execute_process(COMMAND "${LLVM_CONFIG${SUFFIX}}" --${folder} OUTPUT_VARIABLE ${variable}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY${SUFFIX} NAMES LLVM-${LLVM_MAJOR} LLVM PATHS "${LLVM_LIBDIR}"
             NO_DEFAULT_PATH REQUIRED)
find_program(LOCKSTEP_CLANG${SUFFIX} NAMES clang PATHS "${LLVM_BINDIR}" NO_DEFAULT_PATH
             NO_CMAKE_FIND_ROOT_PATH DOC "The Clang to build an adapter for, and to test with")

add_library(llvm-headers${SUFFIX} INTERFACE)
target_include_directories(llvm-headers${SUFFIX} SYSTEM INTERFACE "${LLVM_INCLUDEDIR}")
add_library(llvm${SUFFIX} INTERFACE)
target_link_libraries(llvm${SUFFIX} INTERFACE llvm-headers${SUFFIX} "${LLVM_LIBRARY${SUFFIX}}")
