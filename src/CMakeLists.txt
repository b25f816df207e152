add_library(cuload STATIC
  api/c_api.cpp
  api/checking.cpp
  api/loading.cpp
  binary/elf.cpp
  binary/fatbin.cpp
  binary/loader_cache.cpp
  binary/symbols.cpp
  catalog/finding_codes.cpp
  catalog/frameworks.cpp
  catalog/libraries.cpp
  catalog/releases.cpp
  catalog/statuses.cpp
  diagnostics/capability_rules.cpp
  diagnostics/cure.cpp
  diagnostics/cure_search.cpp
  diagnostics/device_rules.cpp
  diagnostics/diagnose.cpp
  diagnostics/driver_rules.cpp
  diagnostics/fault_fixes.cpp
  diagnostics/library_causes.cpp
  diagnostics/library_rules.cpp
  diagnostics/package_fixes.cpp
  diagnostics/presence_rules.cpp
  diagnostics/probe_rules.cpp
  diagnostics/release_rules.cpp
  diagnostics/render_json.cpp
  diagnostics/render_text.cpp
  diagnostics/searched_places.cpp
  diagnostics/shell.cpp
  diagnostics/summary.cpp
  dynload/load.cpp
  dynload/reported_version.cpp
  dynload/settings.cpp
  machine/hardware.cpp
  machine/machine.cpp
  machine/packages.cpp
  machine/patterns.cpp
  machine/python.cpp
  probe/caller.cpp
  probe/compute.cpp
  probe/gpu_memory.cpp
  probe/isolated.cpp
  probe/job.cpp
  probe/kernel.cpp
  probe/multi_gpu.cpp
  probe/observe.cpp
  probe/queries.cpp
  search/choose_cuda.cpp
  search/glibc.cpp
  search/inspect.cpp
  search/installed_target.cpp
  search/linking.cpp
  search/outcome.cpp
  search/own_loader.cpp
  search/places.cpp
  search/release.cpp
  search/survey.cpp
  search/system_loader.cpp
  search/target.cpp
  support/text.cpp
  support/version.cpp
  system/log.cpp
  system/watchdog.cpp)
add_library(cuload::cuload ALIAS cuload)

# The back end: all that speaks to the operating system, behind the headers of system/.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "cuload has no back end for ${CMAKE_SYSTEM_NAME}: it runs on Linux.")
endif()
target_sources(cuload PRIVATE
  system/posix/files.cpp
  system/posix/host.cpp
  system/posix/modules.cpp
  system/posix/process.cpp)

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
add_executable(run_check
  cli/check_command.cpp
  cli/cure_commands.cpp
  cli/explain_command.cpp
  cli/main.cpp
  cli/options.cpp
  cli/session.cpp
  cli/why_command.cpp)
cuload_use_internals(run_check)
target_include_directories(run_check SYSTEM PRIVATE "${CULOAD_CLI11_INCLUDE}")
target_link_libraries(run_check PRIVATE cuload)
# It carries its own C++ runtime, since a broken one is among its findings.
target_link_options(run_check PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
set_target_properties(run_check PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${cuload_BINARY_DIR}/bin")
