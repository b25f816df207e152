file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
# Each folder is compiled as one file, in a third of the time; but not for those who edit the files.
if(NOT CULOAD_BUILD_TESTS AND NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
foreach(source IN LISTS sources)
  get_filename_component(folder "${source}" DIRECTORY)
  get_filename_component(folder "${folder}" NAME)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
endforeach()
# These compile fmt's implementation, which they ask for before anything includes it.
set_property(SOURCE support/text.cpp system/log.cpp PROPERTY UNITY_GROUP)
# The Python package compiles its own copy of this, and must not meet a second in the archive.
set_property(SOURCE api/c_api.cpp PROPERTY UNITY_GROUP)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(cuload STATIC ${sources})
add_library(cuload::cuload ALIAS cuload)

set_target_properties(cuload PROPERTIES UNITY_BUILD_MODE GROUP)

include(system/BackEnd.cmake)

cuload_use_internals(cuload)
target_include_directories(cuload PUBLIC
  "$<BUILD_INTERFACE:${cuload_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(cuload PUBLIC cxx_std_17)
target_compile_definitions(cuload PRIVATE CULOAD_VERSION="${PROJECT_VERSION}")
if(NOT WIN32)
  target_compile_options(cuload PRIVATE -ffunction-sections -fdata-sections)
  set_target_properties(cuload PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endif()
if(NOT MSVC)
  # It goes into other people's programs, and none of it runs after a function's first call.
  target_compile_options(cuload PRIVATE $<$<CONFIG:Release>:-Os>)
endif()
target_link_libraries(cuload PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

if(NOT CULOAD_BUILD_RUN_CHECK)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(run_check ${sources})
cuload_use_internals(run_check)
target_include_directories(run_check SYSTEM PRIVATE "${CULOAD_CLI11_INCLUDE}")
target_link_libraries(run_check PRIVATE cuload)
# It carries its own C++ runtime, since a broken one is among its findings.
if(MINGW)
  target_link_options(run_check PRIVATE -static)
elseif(APPLE)
  target_link_options(run_check PRIVATE LINKER:-dead_strip)
elseif(NOT WIN32)
  target_link_options(run_check PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()
set_target_properties(run_check PROPERTIES UNITY_BUILD_MODE GROUP RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
