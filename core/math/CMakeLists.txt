# The math library becomes one bitcode file, which bitcode.c embeds in the core. WebAssembly's
# triple stands for "no target": it has 64-bit longs and no calling convention of its own.
if(NOT EXISTS "${LLVM_BINDIR}/clang")
  message(FATAL_ERROR "Only Clang can compile the math library. Install clang-${LLVM_MAJOR}.")
endif()
file(GLOB parts CONFIGURE_DEPENDS library/*.c)
file(GLOB headers CONFIGURE_DEPENDS library/*.h functions.def)
foreach(part IN LISTS parts)
  cmake_path(GET part STEM name)
  foreach(is_float 0 1)
    add_custom_command(
      OUTPUT ${name}-${is_float}.bc
      COMMAND "${LLVM_BINDIR}/clang" --target=wasm64 -std=gnu11 -O2 -ffreestanding -ffp-contract=off
              -fno-ident -fno-strict-aliasing -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
              -Wall -Wextra -Wno-bitwise-instead-of-logical
              -DIS_FLOAT=${is_float} -emit-llvm -c "${part}" -o ${name}-${is_float}.bc
      DEPENDS "${part}" ${headers}
      VERBATIM)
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
