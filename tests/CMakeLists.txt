find_package(Catch2 QUIET)
if(Catch2_FOUND)
  list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}")
else()
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v2.13.10 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
  list(APPEND CMAKE_MODULE_PATH "${catch2_SOURCE_DIR}/contrib")
endif()
include(Catch)

add_subdirectory(stand_ins)

add_library(test_support STATIC support/main.cpp support/scratch.cpp support/stack.cpp support/tiny.cpp support/world.cpp)
cuload_use_internals(test_support)
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC cuload Catch2::Catch2)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_link_libraries(test_support PUBLIC Catch2::Catch2WithMain)
endif()

# Each test case is a process of its own. PROPERTIES are CTest's.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "PREFIX" "SOURCES;PROPERTIES")
  add_executable(${name} ${test_SOURCES})
  cuload_use_internals(${name})
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_definitions(${name} PRIVATE CULOAD_SOURCE_FOLDER="${cuload_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
  add_dependencies(${name} run_check)
  catch_discover_tests(${name} TEST_PREFIX "${test_PREFIX}"
                       PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: " TIMEOUT 600 ${test_PROPERTIES})
endfunction()

add_test_program(cuload_tests SOURCES
  api/api_test.cpp
  binary/readers_test.cpp
  catalog/catalog_test.cpp
  cli/cli_test.cpp
  diagnostics/capability_test.cpp
  diagnostics/driver_test.cpp
  diagnostics/framework_test.cpp
  diagnostics/library_test.cpp
  diagnostics/shell_test.cpp
  dynload/load_test.cpp
  machine/machine_test.cpp
  probe/compute_test.cpp
  search/glibc_test.cpp
  search/own_loader_test.cpp
  system/watchdog_test.cpp)
add_dependencies(cuload_tests stand_ins)
add_test(NAME "the folders depend on each other only as documented" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/project/layers")

# The rest needs NVIDIA's own headers and libraries, in include/ and lib/ of one folder.
set(CULOAD_TEST_CUDA "$ENV{CUDA_HOME}" CACHE PATH "A CUDA with cuBLAS and cuDNN, for the tests")
set(CULOAD_TEST_RELEASES "" CACHE STRING "More of them, to run the same tests on")
if(NOT EXISTS "${CULOAD_TEST_CUDA}/include/cudnn.h")
  message(FATAL_ERROR "The tests need CUDA_HOME to name a CUDA with cuBLAS and cuDNN. ./dev test fetches one.")
endif()
set(CULOAD_CUDA_INCLUDE_DIR "${CULOAD_TEST_CUDA}/include" CACHE PATH "" FORCE)
set(CULOAD_CUDNN_INCLUDE_DIR "${CULOAD_TEST_CUDA}/include" CACHE PATH "" FORCE)

function(add_release_tests name folder)
  add_test_program(${name} SOURCES probe/prototypes_check.cpp real/bindings_test.cpp real/files_test.cpp real/per_thread.cpp ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE "${folder}/include")
  target_compile_definitions(${name} PRIVATE
    CULOAD_TEST_CUDA="${folder}" CULOAD_TEST_BINDINGS="${CMAKE_CURRENT_BINARY_DIR}/cuload_bindings/${name}")
  cuload_link(${name} cuda cudart cublas cublaslt cudnn)
endfunction()

add_release_tests(cuload_real_tests "${CULOAD_TEST_CUDA}" PROPERTIES LABELS real)
foreach(folder IN LISTS CULOAD_TEST_RELEASES)
  get_filename_component(release "${folder}" NAME)
  add_release_tests(cuload_tests_${release} "${folder}" PREFIX "${release}: " PROPERTIES LABELS releases)
  target_compile_definitions(cuload_tests_${release} PRIVATE CULOAD_TEST_ALL_HEADERS)
endforeach()

add_subdirectory(../examples "${cuload_BINARY_DIR}/examples")
cuload_enable_warnings(cudnn_version)
cuload_enable_warnings(cpu_fallback)

add_test_program(cuload_gpu_tests SOURCES gpu/gpu_test.cpp PROPERTIES LABELS gpu RUN_SERIAL ON)
cuload_link(cuload_gpu_tests cuda cudart)
add_dependencies(cuload_gpu_tests cpu_fallback)

# Also compiled here, so that the warnings and clang-tidy reach it.
add_library(consumer_core OBJECT consumer/core.cpp)
cuload_link(consumer_core cudnn)
cuload_enable_warnings(consumer_core)
set_target_properties(consumer_core PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)

foreach(way find_package add_subdirectory)
  add_test(NAME "a project uses cuload through ${way}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/run" ${way} "${cuload_BINARY_DIR}")
  set_tests_properties("a project uses cuload through ${way}" PROPERTIES
    LABELS consumer TIMEOUT 1200 COST 100 ENVIRONMENT "CUDA_HOME=${CULOAD_TEST_CUDA}")
endforeach()
