# Every core/FOLDER/*.c is part of the core, apart from the loader and the tools.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.c)
list(FILTER sources EXCLUDE REGEX "^(loader|tools)/")

# Its LLVM symbols stay undefined here: inside Clang, they must be Clang's own.
add_library(core${SUFFIX} OBJECT ${sources})
set_target_properties(core${SUFFIX} PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(core${SUFFIX} PRIVATE _GNU_SOURCE)
target_include_directories(core${SUFFIX} PUBLIC .)
target_link_libraries(core${SUFFIX} PUBLIC llvm-headers${SUFFIX} m)
if(LOCKSTEP_SANITIZE)
  target_compile_options(core${SUFFIX} PRIVATE
    -g -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(core${SUFFIX} PUBLIC -fsanitize=address,undefined)
endif()

add_subdirectory(check)
add_subdirectory(math)
if(SUFFIX)
  return()
endif()

# The core with LLVM, for a compiler that has none.
add_library(core-module MODULE)
target_link_libraries(core-module PRIVATE core llvm)
target_link_options(core-module PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic)
lockstep_module(core-module core-${LLVM_MAJOR})

add_executable(lockstep-opt tools/opt.c)
target_compile_definitions(lockstep-opt PRIVATE _GNU_SOURCE)
target_link_libraries(lockstep-opt PRIVATE core llvm)
