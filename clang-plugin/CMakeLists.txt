if(NOT EXISTS "${LLVM_INCLUDEDIR}/clang/Frontend/FrontendPluginRegistry.h")
  message(FATAL_ERROR "Clang's headers were not found. Install libclang-${LLVM_MAJOR}-dev.")
endif()

# It links neither Clang nor LLVM: the compiler that loads it has both.
add_library(clang-plugin MODULE annotations.cpp diagnostics.cpp passes.cpp plugin.cpp)
target_compile_options(clang-plugin PRIVATE -fno-exceptions -fno-rtti -fvisibility-inlines-hidden)
target_compile_definitions(clang-plugin PRIVATE NDEBUG)
target_link_libraries(clang-plugin PRIVATE core)
lockstep_module(clang-plugin clang-${LLVM_MAJOR})
