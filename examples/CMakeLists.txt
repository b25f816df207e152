# A project of its own, as a user's would be: cmake -S examples -B build/examples
cmake_minimum_required(VERSION 3.22)
project(cuload_examples LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

if(NOT TARGET cuload::cuload)
  find_package(cuload REQUIRED)
endif()

add_executable(cudnn_version cudnn_version.cpp)
cuload_link(cudnn_version cudnn)

add_executable(cpu_fallback cpu_fallback.cpp)
cuload_link(cpu_fallback cudart cublas)

# With -DCMAKE_CUDA_COMPILER=nvcc.
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(saxpy saxpy.cu)
  cuload_link(saxpy DROP_IN cudart)
endif()
