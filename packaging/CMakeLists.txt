# The files that build systems look for. They go into the build tree as into an installation.
include(CMakePackageConfigHelpers)
set(folder "${PROJECT_BINARY_DIR}/lib/cmake/Lockstep")
file(MAKE_DIRECTORY "${folder}")
configure_file(LockstepConfig.cmake "${folder}" COPYONLY)
configure_file(aarch64-linux-gnu.cmake "${folder}" COPYONLY)
write_basic_package_version_file("${folder}/LockstepConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
configure_file(lockstep.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/lockstep.pc" @ONLY)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/cmake" "${PROJECT_BINARY_DIR}/lib/pkgconfig"
        DESTINATION lib)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/lockstep)
install(FILES ../README.md ../LICENSE ../LICENSE.runtime DESTINATION share/doc/lockstep)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME lockstep)
set(CPACK_PACKAGE_CONTACT "The Lockstep project")
set(CPACK_PACKAGE_DESCRIPTION "A plugin for GCC and Clang, with its header and its runtime.")
set(CPACK_PACKAGE_FILE_NAME lockstep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6, libgomp1, libllvm${LLVM_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc-12 | clang-${LLVM_MAJOR}")
# For 'lockstep bind', and the modules that it writes; and lld for AMD's GPUs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "clang-${LLVM_MAJOR}, libclang1-${LLVM_MAJOR}, python3-numpy, lld-${LLVM_MAJOR}")
include(CPack)
