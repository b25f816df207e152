# The programs that bench/run times. It builds this folder as a project of its own, optimised.
cmake_minimum_required(VERSION 3.22)
project(cuload_bench LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

if(NOT TARGET cuload::cuload)
  set(CULOAD_BUILD_RUN_CHECK ON)
  add_subdirectory(.. cuload)
endif()

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  include(FetchContent)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  FetchContent_Declare(benchmark GIT_REPOSITORY https://github.com/google/benchmark.git GIT_TAG v1.7.1 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(benchmark)
endif()

# The same libraries in two ways. The tests already have the first.
if(TARGET cuload_real_tests_names)
  add_library(bench_lazy ALIAS cuload_real_tests_names)
else()
  add_library(bench_lazy STATIC ../tests/real/names.cpp)
  set_target_properties(bench_lazy PROPERTIES POSITION_INDEPENDENT_CODE ON)
  cuload_link(bench_lazy PUBLIC DROP_IN cudart cublas cudnn curand)
endif()

function(link_directly target)
  include("${cuload_SOURCE_DIR}/cmake/BindingHeaders.cmake")
  foreach(library IN LISTS ARGN)
    _cuload_find_real_library(${target} ${library})
    target_link_libraries(${target} PRIVATE ${items} cuload_cuda_headers)
  endforeach()
endfunction()

# Each loop is in a shared library, since one module cannot have a name both linked and lazy.
add_library(linked_loops SHARED linked_loops.cpp)
link_directly(linked_loops curand)
add_library(lazy_loops SHARED lazy_loops.cpp)
target_link_libraries(lazy_loops PRIVATE bench_lazy)

add_executable(empty empty.cpp)
target_link_options(empty PRIVATE LINKER:--no-as-needed)  # Keeps the C++ runtime.
add_executable(idle_lazy idle.cpp)
target_link_libraries(idle_lazy PRIVATE bench_lazy)
add_executable(idle_linked idle.cpp)
link_directly(idle_linked cudart cublas cudnn)
foreach(program empty idle_lazy)
  target_link_options(${program} PRIVATE -s)
endforeach()

add_executable(first_call first_call.cpp)
target_link_libraries(first_call PRIVATE bench_lazy)
target_link_options(first_call PRIVATE LINKER:--wrap=dlopen)
add_executable(bare_dlopen bare_dlopen.cpp)
target_link_libraries(bare_dlopen PRIVATE ${CMAKE_DL_LIBS})

add_library(rounds STATIC rounds.cpp)
target_link_libraries(rounds PUBLIC benchmark::benchmark)
add_executable(time_calls time_calls.cpp)
target_link_libraries(time_calls PRIVATE rounds linked_loops lazy_loops)
add_executable(time_programs time_programs.cpp)
target_link_libraries(time_programs PRIVATE rounds)

foreach(target linked_loops lazy_loops empty idle_lazy first_call bare_dlopen rounds time_calls time_programs)
  cuload_enable_warnings(${target})
endforeach()
