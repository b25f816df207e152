file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(cuload STATIC ${sources})
add_library(cuload::cuload ALIAS cuload)

include(system/BackEnd.cmake)

cuload_use_internals(cuload)
target_include_directories(cuload PUBLIC
  "$<BUILD_INTERFACE:${cuload_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(cuload PUBLIC cxx_std_17)
target_compile_definitions(cuload PRIVATE CULOAD_VERSION="${PROJECT_VERSION}")
target_compile_options(cuload PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(cuload PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
set_target_properties(cuload PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(NOT CULOAD_BUILD_RUN_CHECK)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(run_check ${sources})
cuload_use_internals(run_check)
target_include_directories(run_check SYSTEM PRIVATE "${CULOAD_CLI11_INCLUDE}")
target_link_libraries(run_check PRIVATE cuload)
# It carries its own C++ runtime, since a broken one is among its findings.
target_link_options(run_check PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
set_target_properties(run_check PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
