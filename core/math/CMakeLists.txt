# The math library becomes one bitcode file, which bitcode.c embeds in the core. WebAssembly's
# triple stands for "no target": it has 64-bit longs and no calling convention of its own.
function(compile_part source flag output)
  set(flags -std=gnu11 -ffreestanding -ffp-contract=off -fno-strict-aliasing -Wall -Wextra ${flag})
  if(LOCKSTEP_CLANG${SUFFIX})
    set(steps
      COMMAND "${LOCKSTEP_CLANG${SUFFIX}}" --target=wasm64 -O2 ${flags} -fno-ident -fno-vectorize
              -fno-slp-vectorize -fno-unroll-loops -Wno-bitwise-instead-of-logical
              -emit-llvm -c "${source}" -o ${output})
  elseif(TARGET gcc-to-ir AND NOT SUFFIX)
    set(steps
      COMMAND "${LOCKSTEP_GCC}" -fplugin=$<TARGET_FILE:gcc-to-ir> ${flags} -Wno-attributes
              -Wno-unknown-pragmas -fno-asynchronous-unwind-tables -fno-stack-clash-protection
              -include "${CMAKE_CURRENT_SOURCE_DIR}/library/for_gcc.h"
              -S "${source}" -o /dev/null > ${output}.ll
      COMMAND "${LLVM_BINDIR}/opt" -O2 --strip-debug --vectorize-loops=false --vectorize-slp=false
              --enable-noalias-to-md-conversion=false ${output}.ll -o ${output}
      DEPENDS gcc-to-ir)
  else()
    message(FATAL_ERROR "Lockstep needs clang-${LLVM_MAJOR}, or a GCC with its plugin headers.")
  endif()
  add_custom_command(OUTPUT ${output} ${steps} DEPENDS "${source}" ${headers} VERBATIM)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS library/*.c)
file(GLOB headers CONFIGURE_DEPENDS library/*.h functions.def)
foreach(part IN LISTS parts)
  cmake_path(GET part STEM name)
  foreach(is_float 0 1)
    compile_part("${part}" -DIS_FLOAT=${is_float} ${name}-${is_float}.bc)
    list(APPEND pieces ${name}-${is_float}.bc)
  endforeach()
endforeach()

set(bitcode "${CMAKE_CURRENT_BINARY_DIR}/math.bc")
# Module flags and the triple's features would clash with those of the user's module.
add_custom_command(
  OUTPUT "${bitcode}"
  COMMAND "${LLVM_BINDIR}/llvm-link" -S ${pieces} -o math.ll
  COMMAND sed -i -E -e "/^(!llvm|target)/d" -e "/^attributes/s/\".*\"//" math.ll
  COMMAND "${LLVM_BINDIR}/llvm-as" math.ll -o "${bitcode}"
  DEPENDS ${pieces}
  VERBATIM)
add_custom_target(math-bitcode${SUFFIX} DEPENDS "${bitcode}")
add_dependencies(core${SUFFIX} math-bitcode${SUFFIX})
set_source_files_properties(bitcode.c TARGET_DIRECTORY core${SUFFIX} PROPERTIES
                            OBJECT_DEPENDS "${bitcode}"
                            COMPILE_DEFINITIONS "MATH_BITCODE=\"${bitcode}\"")
