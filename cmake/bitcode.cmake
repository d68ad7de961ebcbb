# C that the core links into users' programs becomes bitcode, which is embedded in the core.
# WebAssembly's triple stands for "no target": it has 64-bit longs and no calling convention of its
# own.

function(compile_to_bitcode source output)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;GCC_FLAGS;HEADERS")
  set(flags -std=gnu11 -ffreestanding -ffp-contract=off -fno-strict-aliasing -Wall -Wextra
            ${arg_FLAGS})
  if(LOCKSTEP_CLANG${SUFFIX})
    set(steps
      COMMAND "${LOCKSTEP_CLANG${SUFFIX}}" --target=wasm64 -O2 ${flags} -fno-ident -fno-vectorize
              -fno-slp-vectorize -fno-unroll-loops -Wno-bitwise-instead-of-logical
              -emit-llvm -c "${source}" -o ${output})
  elseif(TARGET gcc-to-ir AND NOT SUFFIX)
    set(steps
      COMMAND "${LOCKSTEP_GCC}" -fplugin=$<TARGET_FILE:gcc-to-ir> ${flags} -Wno-attributes
              -Wno-unknown-pragmas -fno-asynchronous-unwind-tables -fno-stack-clash-protection
              ${arg_GCC_FLAGS} -S "${source}" -o /dev/null > ${output}.ll
      COMMAND "${LLVM_BINDIR}/opt" -O2 --strip-debug --vectorize-loops=false --vectorize-slp=false
              --enable-noalias-to-md-conversion=false ${output}.ll -o ${output}
      DEPENDS gcc-to-ir)
  else()
    message(FATAL_ERROR "Lockstep needs clang-${LLVM_MAJOR}, or a GCC with its plugin headers.")
  endif()
  add_custom_command(OUTPUT ${output} ${steps} DEPENDS "${source}" ${arg_HEADERS} VERBATIM)
endfunction()

# Links the remaining arguments. The core's file `embedder` gets the result's path as NAME_BITCODE.
function(embed_bitcode name embedder)
  set(bitcode "${CMAKE_CURRENT_BINARY_DIR}/${name}.bc")
  # Module flags and the triple's features would clash with those of the user's module.
  add_custom_command(
    OUTPUT "${bitcode}"
    COMMAND "${LLVM_BINDIR}/llvm-link" -S ${ARGN} -o ${name}.ll
    COMMAND sed -i -E -e "/^(!llvm|target)/d" -e "/^attributes/s/ \".*\"/ nounwind/" ${name}.ll
    COMMAND "${LLVM_BINDIR}/llvm-as" ${name}.ll -o "${bitcode}"
    DEPENDS ${ARGN}
    VERBATIM)
  add_custom_target(${name}-bitcode${SUFFIX} DEPENDS "${bitcode}")
  add_dependencies(core${SUFFIX} ${name}-bitcode${SUFFIX})
  string(TOUPPER ${name}_BITCODE macro)
  set_source_files_properties(${embedder} TARGET_DIRECTORY core${SUFFIX} PROPERTIES
                              OBJECT_DEPENDS "${bitcode}"
                              COMPILE_DEFINITIONS "${macro}=\"${bitcode}\"")
endfunction()
