# For a project that uses Lockstep and has it as the submodule lockstep/. Copy this file into
# .github/workflows/. It builds with GCC, with Clang and for AArch64, and needs no GPU.
name: build
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      matrix:
        cmake:
          - -DCMAKE_C_COMPILER=gcc-12
          - -DCMAKE_C_COMPILER=clang-22
          - --toolchain /usr/local/lib/cmake/Lockstep/aarch64-linux-gnu.cmake
    steps:
      - run: apt-get update && apt-get install -y git
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Install Lockstep
        run: |
          lockstep/scripts/install-packages aarch64
          lockstep/scripts/build -DBUILD_TESTING=OFF -DLOCKSTEP_AARCH64=ON
          cmake --install lockstep/build
          lockstep doctor
      - name: Build and test
        run: |
          cmake -B build -G Ninja ${{ matrix.cmake }}
          cmake --build build
          ctest --test-dir build --output-on-failure
