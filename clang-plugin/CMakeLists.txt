if(NOT LOCKSTEP_CLANG${SUFFIX})
  return()
endif()
if(NOT EXISTS "${LLVM_INCLUDEDIR}/clang/Frontend/FrontendPluginRegistry.h")
  message(WARNING "Clang ${LLVM_MAJOR} gets no adapter without libclang-${LLVM_MAJOR}-dev.")
  return()
endif()

# It links neither Clang nor LLVM: the compiler that loads it has both.
set(adapter clang-plugin${SUFFIX})
add_library(${adapter} MODULE annotations.cpp diagnostics.cpp line_tracking.cpp passes.cpp
            plugin.cpp $<$<EQUAL:${LLVM_MAJOR},19>:llvm_19.cpp>)
target_compile_options(${adapter} PRIVATE -fno-exceptions -fno-rtti -fvisibility-inlines-hidden)
target_compile_definitions(${adapter} PRIVATE NDEBUG)
target_link_libraries(${adapter} PRIVATE core${SUFFIX})
lockstep_module(${adapter} clang-${LLVM_MAJOR})
