# It builds alone too, with a toolchain file.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.25)
  project(LockstepRuntime C)
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

add_library(runtime-objects OBJECT
  cpu.c cuda.c device.c error.c gpu.c gpu_launch.c gpu_modules.c hip.c images.c launch.c
  plain_launch.c ptx.c tasks.c threads.c)
set_target_properties(runtime-objects PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(runtime-objects PRIVATE _GNU_SOURCE)
target_include_directories(runtime-objects PUBLIC ../attrs)
target_link_libraries(runtime-objects PUBLIC OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})

add_library(runtime SHARED)
add_library(runtime-static STATIC)
foreach(library runtime runtime-static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME lockstep)
  target_link_libraries(${library} PRIVATE runtime-objects)
  install(TARGETS ${library} DESTINATION lib)
endforeach()
# Idle OpenMP threads would crash if a dlclose took their code away.
target_link_options(runtime PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
