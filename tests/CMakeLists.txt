find_package(Catch2 QUIET)
if(Catch2_FOUND)
  list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}")
else()
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v2.13.10 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
  list(APPEND CMAKE_MODULE_PATH "${catch2_SOURCE_DIR}/contrib")
endif()
include(Catch)

# Test files share the names of their fixtures, so only the library is built as unity.
set(CMAKE_UNITY_BUILD OFF)

add_subdirectory(sanitizers)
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

set(unit_tests "")
foreach(folder api binary catalog cli diagnostics dynload fuzz machine probe search system)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  list(APPEND unit_tests ${tests})
endforeach()
add_test_program(cuload_tests SOURCES ${unit_tests})
add_subdirectory(fuzz)
target_link_libraries(cuload_tests PRIVATE fuzz_seeds)

add_executable(what_it_loads dynload/what_it_loads.cpp)
cuload_enable_warnings(what_it_loads)
target_link_libraries(what_it_loads PRIVATE cuload)
set_target_properties(what_it_loads PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF
  BUILD_RPATH "relative::$ORIGIN/beside" RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
add_dependencies(cuload_tests stand_ins what_it_loads)
add_test(NAME "the folders depend on each other only as documented" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/project/layers")

add_subdirectory(commands)
include(WithRealLibraries.cmake)
