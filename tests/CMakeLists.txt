find_package(Catch2 QUIET)
if(Catch2_FOUND)
  list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}")
else()
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v2.13.10 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
  list(APPEND CMAKE_MODULE_PATH "${catch2_SOURCE_DIR}/contrib")
endif()
include(Catch)

add_subdirectory(sanitizers)
add_subdirectory(stand_ins)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
cuload_unity_by_folder(test_support)
cuload_use_internals(test_support)
target_precompile_headers(test_support PRIVATE support/precompiled.hpp)
# This source asks for Catch2's implementation before anything includes Catch2.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
# This one makes assertions, and write_fuzz_seeds must get the others without Catch2's main.
set_source_files_properties(support/world.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC cuload_commands Catch2::Catch2)
if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(test_support PUBLIC Catch2::Catch2WithMain)
  set_source_files_properties(support/main.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

# Each test case is a process of its own. PROPERTIES are CTest's.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "PREFIX" "SOURCES;PROPERTIES")
  add_executable(${name} ${test_SOURCES})
  # The first folders read JSON, whose templates are slow to compile. The rules' tests change most, so they stay apart.
  cuload_unity_by_folder(${name} "tests/(api|catalog|cli|dynload|probe)/"
    "tests/(binary|diagnostics/[a-z_]+\\.cpp|diagnostics/fixes|plan|check|repair|machine|search|snapshot|support|system|targets|fuzz)")
  cuload_use_internals(${name})
  target_precompile_headers(${name} REUSE_FROM test_support)
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_definitions(${name} PRIVATE CULOAD_SOURCE_FOLDER="${cuload_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
  add_dependencies(${name} run_check)
  catch_discover_tests(${name} TEST_PREFIX "${test_PREFIX}"
                       PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: " TIMEOUT 600 ${test_PROPERTIES})
endfunction()

# A folder that is named as one of src/ holds its unit tests, at any depth.
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
file(GLOB mirrored CONFIGURE_DEPENDS RELATIVE "${cuload_SOURCE_DIR}/src" "${cuload_SOURCE_DIR}/src/*")
list(JOIN mirrored "|" mirrored)
list(FILTER unit_tests INCLUDE REGEX "^(${mirrored}|fuzz)/")
add_test_program(cuload_tests SOURCES ${unit_tests} PROPERTIES LABELS unit)
add_subdirectory(fuzz)
target_link_libraries(cuload_tests PRIVATE fuzz_seeds)

add_executable(what_it_loads dynload/what_it_loads.cpp)
cuload_enable_warnings(what_it_loads)
target_link_libraries(what_it_loads PRIVATE cuload)
set_target_properties(what_it_loads PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF
  BUILD_RPATH "relative::$ORIGIN/beside" RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
foreach(name core_error own_library global_scope)
  add_executable(${name} dynload/${name}.cpp)
  cuload_enable_warnings(${name})
  target_link_libraries(${name} PRIVATE cuload::core)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
  add_dependencies(cuload_tests ${name})
endforeach()
add_dependencies(cuload_tests stand_ins what_it_loads)

add_test(NAME "the folders depend on each other only as documented" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/project/layers")

add_test(NAME "no finding code is mistyped" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/project/mistyped-code")
add_test(NAME "update-data reads what the makers publish" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/catalog/update-data")
add_test(NAME "a malformed table stops the build" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/catalog/table-format"
         "${CMAKE_COMMAND}" "${CMAKE_CXX_COMPILER}")
add_test(NAME "the generator reads declarations" COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/generator/declarations.cmake")
add_test(NAME "the generator's bindings compile and call" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/generator/end-to-end"
         "${CMAKE_COMMAND}" "${CMAKE_CXX_COMPILER}" "$<TARGET_FILE:cuload_core>" "${CULOAD_SANITIZE}")


add_subdirectory(commands)
include(WithRealLibraries.cmake)
