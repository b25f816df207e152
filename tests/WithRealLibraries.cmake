# The tests that need NVIDIA's own headers and libraries, in include/ and lib/ of one folder.
set(CULOAD_TEST_CUDA "$ENV{CUDA_HOME}" CACHE PATH "A CUDA with cuBLAS and cuDNN, for the tests")
set(CULOAD_TEST_RELEASES "" CACHE STRING "More of them, to run the same tests on")
if(NOT EXISTS "${CULOAD_TEST_CUDA}/include/cudnn.h")
  message(FATAL_ERROR "The tests need CUDA_HOME to name a CUDA with cuBLAS and cuDNN. ./dev test fetches one.")
endif()
set(CULOAD_CUDA_INCLUDE_DIR "${CULOAD_TEST_CUDA}/include" CACHE PATH "" FORCE)
set(CULOAD_CUDNN_INCLUDE_DIR "${CULOAD_TEST_CUDA}/include" CACHE PATH "" FORCE)

# The programs with kernels are left out where this CUDA has no nvcc, or it refuses the compiler.
if(NOT DEFINED CULOAD_TEST_NVCC_FAILS)
  execute_process(COMMAND "${CULOAD_TEST_CUDA}/bin/nvcc" -c "${CMAKE_CURRENT_LIST_DIR}/drop_in/per_thread.cu" -o nvcc_works.o
                  WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  set(CULOAD_TEST_NVCC_FAILS "${failed}" CACHE INTERNAL "")
endif()
if(CULOAD_TEST_NVCC_FAILS STREQUAL "0")
  set(CMAKE_CUDA_COMPILER "${CULOAD_TEST_CUDA}/bin/nvcc")
  set(CMAKE_CUDA_FLAGS_INIT "-L${CULOAD_TEST_CUDA}/lib")  # nvcc looks in lib64, which wheels lack.
  set(CMAKE_CUDA_ARCHITECTURES 75)
  enable_language(CUDA)
endif()

# These define macros that change NVIDIA's headers.
set_source_files_properties(probe/prototypes_check.cpp real/per_thread.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These stand for unchanged sources, so they must not see the typed bindings that their neighbours include.
set_source_files_properties(real/drop_in_test.cpp real/files_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(add_release_tests name folder)
  include("${cuload_SOURCE_DIR}/cmake/BindingHeaders.cmake")
  set(libraries "")
  foreach(library IN LISTS cuload_libraries)
    # ./dev test-adoption has the other libraries, some of which declare thousands of functions.
    if(library MATCHES "^(cuda|cudart|cublas|cublaslt|cudnn|cufft|curand|cusolver|cusparse|nvrtc)$" OR
       (library MATCHES "^(nvjitlink|cupti|nccl|nvml|nvjpeg|cufile|cusparselt)$" AND EXISTS "${folder}/include/${cuload_${library}_INCLUDE}"))
      list(APPEND libraries ${library})
    endif()
  endforeach()
  add_library(${name}_names STATIC real/names.cpp)
  target_include_directories(${name}_names SYSTEM PUBLIC "${folder}/include")
  set_target_properties(${name}_names PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  cuload_enable_warnings(${name}_names)
  target_compile_options(${name}_names PRIVATE -O0)  # Thousands of functions, which only pass a call on.
  cuload_link(${name}_names PUBLIC DROP_IN ${libraries})

  file(GLOB sources CONFIGURE_DEPENDS real/*_test.cpp)
  add_test_program(${name} SOURCES ${sources} probe/prototypes_check.cpp real/per_thread.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE ${name}_names)
  # For the tests that link to libcuload.a themselves.
  set(sanitize -fno-sanitize=all)
  if(CULOAD_SANITIZE)
    set(sanitize -fsanitize=${CULOAD_SANITIZE})
  endif()
  list(JOIN libraries " " libraries)
  target_compile_definitions(${name} PRIVATE
    CULOAD_TEST_CUDA="${folder}" CULOAD_TEST_BINDINGS="${CMAKE_CURRENT_BINARY_DIR}/cuload_bindings/${name}_names"
    CULOAD_TEST_LIBRARIES="${libraries}" CULOAD_TEST_NAMES="$<TARGET_FILE:${name}_names>"
    CULOAD_TEST_SANITIZE="${sanitize}")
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
target_link_libraries(cuload_gpu_tests PRIVATE cuload_real_tests_names)
add_dependencies(cuload_gpu_tests cpu_fallback)
if(TARGET saxpy)
  add_dependencies(cuload_gpu_tests saxpy)
endif()

add_test_program(cuload_program_tests SOURCES coexistence/hosts_test.cpp drop_in/kernels_test.cpp PROPERTIES LABELS real)
target_compile_definitions(cuload_program_tests PRIVATE CULOAD_TEST_CUDA="${CULOAD_TEST_CUDA}")
add_subdirectory(coexistence)
add_subdirectory(drop_in)
add_subdirectory(real_driver)
add_subdirectory(released)

# ./dev lint builds it here, so that the warnings and clang-tidy reach it. Only bench/run runs it.
add_subdirectory(../bench "${cuload_BINARY_DIR}/bench" EXCLUDE_FROM_ALL)
get_property(bench_targets DIRECTORY ../bench PROPERTY BUILDSYSTEM_TARGETS)
add_custom_target(benchmarks)
add_dependencies(benchmarks ${bench_targets})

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
# One project keeps CMake's default generator. The others take this build's, which may be the quicker Ninja.
set(same_generator "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
set_property(TEST "a project uses cuload through add_subdirectory" APPEND PROPERTY ENVIRONMENT "${same_generator}")

function(add_project_test name script)
  add_test(NAME "${name}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/${script}" "${cuload_BINARY_DIR}" ${ARGN})
  set_tests_properties("${name}" PROPERTIES LABELS consumer TIMEOUT 1200 COST 50
                       ENVIRONMENT "CUDA_HOME=${CULOAD_TEST_CUDA};${same_generator}")
endfunction()
# It builds three projects, so only ./dev test -C slow runs it.
add_project_test("installed and exported libraries pass cuload on" exports CONFIGURATIONS slow)
add_project_test("two majors or two C++ ABIs in one module do not link" mistakes)
add_project_test("run_check judges a program by the functions that it calls" record)
add_project_test("builds without CMake use linker scripts or pkg-config" other-builds)
# FindCUDAToolkit needs the unversioned names, which wheels lack.
if(CMAKE_CUDA_COMPILER AND EXISTS "${CULOAD_TEST_CUDA}/lib/libcudart.so")
  add_project_test("LazyCuda.cmake makes an untouched project lazy" no-edit)
endif()

set(cudas "")
foreach(folder IN LISTS CULOAD_TEST_CUDA CULOAD_TEST_RELEASES)
  file(STRINGS "${folder}/include/cuda_runtime_api.h" version REGEX "^#define CUDART_VERSION ")
  if(version MATCHES " (12|13)...$")
    set(CUDA${CMAKE_MATCH_1}_INCLUDE "${folder}/include")
    list(APPEND cudas "${CMAKE_MATCH_1}=${folder}")
  endif()
endforeach()
add_subdirectory(../examples/two_cudas "${cuload_BINARY_DIR}/examples/two_cudas")
cuload_enable_warnings(two_cudas)
add_project_test("one package takes the CUDA that can run, or the CPU" two-cudas ${cudas})
set_property(TEST "one package takes the CUDA that can run, or the CPU" APPEND PROPERTY LABELS releases)
