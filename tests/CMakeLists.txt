if(LOCKSTEP_SANITIZE)
  # ASan's runtime must be the first library in the compilers, and stay out of the test programs.
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so
                  OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
  # Neither compiler frees all that it allocates, and GCC has an operator new of its own.
  set(settings detect_leaks=0:alloc_dealloc_mismatch=0)
  foreach(variable LOCKSTEP_GCC LOCKSTEP_CLANG)
    cmake_path(GET ${variable} FILENAME name)
    set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/sanitized/${name}")
    file(GENERATE OUTPUT "${wrapper}" CONTENT
      "#!/bin/sh\nASAN_OPTIONS=${settings} LD_PRELOAD='${asan}' exec '${${variable}}' \"$@\"\n"
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(${variable} "${wrapper}")
  endforeach()
endif()
set(LOCKSTEP "${PROJECT_BINARY_DIR}/bin/lockstep")

function(add_lit_test name cc)
  add_test(NAME lit.${name} COMMAND "${LLVM_BINDIR}/lit" -sv --no-progress-bar
    "-Dbuild=${PROJECT_BINARY_DIR}" "-Dllvm=${LLVM_BINDIR}" "-Dcc=${cc}" "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

set(compilers)
if(LOCKSTEP_GCC)
  add_lit_test(gcc "${LOCKSTEP_GCC}")
  list(APPEND compilers "${LOCKSTEP_GCC}")
endif()
if(LOCKSTEP_CLANG)
  add_lit_test(clang "${LOCKSTEP_CLANG}")
  list(APPEND compilers "${LOCKSTEP_CLANG}")
endif()
list(JOIN compilers , compilers)
add_lit_test(ir "")

function(add_cases_test name threads)
  add_test(NAME cases.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cases/run.py" "${LOCKSTEP}"
    "--cc=${compilers}" ${ARGN})
  set_tests_properties(cases.${name} PROPERTIES
    ENVIRONMENT "LOCKSTEP_DEVICE=cpu;LOCKSTEP_THREADS=${threads}")
endfunction()

add_cases_test(dispatch 2)
add_cases_test(narrow 1 --opt=0 --isa=sse2 --gang=4)
add_cases_test(wide 7 --opt=3 --isa=host --gang=64 --cflags=-g)
add_cases_test(check 2 --isa=host --cflags=-fplugin-arg-lockstep-check=on)
add_cases_test(plain 2 --plain --only=^spmd/ --skip=gang_is_real)

add_test(NAME gpu COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/kernel/gpu/bundle" --run "${LOCKSTEP}"
  "${CMAKE_CURRENT_BINARY_DIR}/gpu")
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME fuzz COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzz.py" "${LOCKSTEP}"
  "--cc=${compilers}" --count=120 --batch=10)
add_test(NAME fuzz.check COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzz.py" "${LOCKSTEP}"
  "--cc=${compilers}" --check --first=1000 --count=40 --batch=10)
add_test(NAME tangles COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzz.py" "${LOCKSTEP}"
  "--cc=${compilers}" --tangles --count=60 --batch=5)
