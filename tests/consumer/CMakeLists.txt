# A user's project. With CULOAD_SOURCE it uses add_subdirectory, and without it find_package.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

if(CULOAD_SOURCE)
  add_subdirectory("${CULOAD_SOURCE}" cuload)
else()
  find_package(cuload 0.1 REQUIRED)
endif()

add_subdirectory(../../examples examples)

add_executable(from_c from_c.c)
cuload_link(from_c cudart)

# A static library that passes its bindings on, under the plain form of target_link_libraries.
add_library(core STATIC core.cpp)
target_link_libraries(core m)
cuload_link(core PUBLIC cudnn)
add_executable(through_library ../../examples/cudnn_version.cpp)
target_link_libraries(through_library core)
