find_library(LOCKSTEP_LIBCLANG NAMES clang-${LLVM_MAJOR} clang PATHS "${LLVM_LIBDIR}" NO_DEFAULT_PATH
             DOC "The libclang that 'lockstep bind' uses; OFF for a build without that command")
if(NOT LOCKSTEP_LIBCLANG OR NOT EXISTS "${LLVM_INCLUDEDIR}/clang-c/Index.h")
  message(STATUS "There is no 'lockstep bind' without libclang-${LLVM_MAJOR}-dev.")
  return()
endif()

add_executable(bind cursors.c declarations.c functions.c header.c main.c python.c types.c)
set_target_properties(bind PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lockstep")
target_link_libraries(bind PRIVATE driver-parts llvm-headers "${LOCKSTEP_LIBCLANG}")
install(TARGETS bind DESTINATION lib/lockstep)

configure_file(support.py "${PROJECT_BINARY_DIR}/lib/lockstep/support.py" COPYONLY)
install(FILES support.py DESTINATION lib/lockstep)
