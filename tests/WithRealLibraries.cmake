# The tests that need NVIDIA's own headers and libraries, in include/ and lib/ of one folder.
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
