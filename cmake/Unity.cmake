# cuload_unity_by_folder(<target> [<regex>...])
#
# Compiles the sources that a target has so far as one file for each folder, two levels deep at most.
# Most of a source's time goes into headers and templates that its neighbours need too. The sources
# that match a regex make one file, wherever they lie.
# A source with SKIP_UNITY_BUILD_INCLUSION stands alone, and -DCMAKE_UNITY_BUILD=OFF parts them all.
function(cuload_unity_by_folder target)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_property(TARGET ${target} PROPERTY UNITY_BUILD ON)
  endif()
  set_property(TARGET ${target} PROPERTY UNITY_BUILD_MODE GROUP)
  get_target_property(home ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${home}" NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${cuload_SOURCE_DIR}" OUTPUT_VARIABLE path)
    string(REGEX MATCH "^[^/]+/([^/]+/)?([^/]+/)?" group "${path}")
    foreach(together IN LISTS ARGN)
      if(path MATCHES "${together}")
        set(group "${together}")
      endif()
    endforeach()
    string(REGEX MATCHALL "[a-z0-9]+" group "${group}")
    list(JOIN group "_" group)
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()
