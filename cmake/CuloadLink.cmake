# cuload_link(<target> [PRIVATE|PUBLIC] <library>...)
#
# Gives the target <cuload/LIBRARY.hpp> for each library, generated at build time from the headers
# that it compiles against, and links it to cuload and to nothing of NVIDIA's. PUBLIC passes the
# headers on to the targets that link to this one.

include_guard(GLOBAL)

function(cuload_link target)
  cmake_parse_arguments(PARSE_ARGV 1 cuload "PRIVATE;PUBLIC" "" "")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BindingHeaders.cmake")
  string(TOLOWER "${cuload_UNPARSED_ARGUMENTS}" libraries)
  list(JOIN cuload_libraries ", " known)
  if(NOT TARGET "${target}" OR NOT libraries)
    message(FATAL_ERROR "cuload_link takes a target and then libraries, as in cuload_link(app cudart cudnn).")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/cuload_bindings/${target}")
  get_target_property(linked ${target} CULOAD_LIBRARIES)
  if(NOT linked)
    set(linked "")
    _cuload_prepare_target(${target} "${folder}")
  endif()
  if(cuload_PUBLIC)
    target_include_directories(${target} SYSTEM INTERFACE "$<BUILD_INTERFACE:${folder}>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES cuload::cuload "$<BUILD_INTERFACE:cuload_cuda_headers>")
  endif()

  foreach(library IN LISTS libraries)
    if(NOT library IN_LIST cuload_libraries)
      message(FATAL_ERROR "cuload_link: '${library}' is not a library that cuload binds. It binds ${known}.")
    elseif(NOT library IN_LIST linked)
      list(APPEND linked ${library})
      _cuload_generate(${target} ${library} "${folder}")
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY CULOAD_LIBRARIES ${linked})
endfunction()

function(_cuload_generate target library folder)
  set(scripts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(outputs "${folder}/cuload_${library}.cpp" "${folder}/cuload/${library}.hpp" "${folder}/cuload/detail/${library}_binding.hpp")
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" "-DLIBRARY=${library}" "-DOUTPUT=${folder}" "-DSETTINGS=${folder}/settings-$<CONFIG>.cmake"
            -P "${scripts}/GenerateBindings.cmake"
    DEPENDS "${folder}/settings-$<CONFIG>.cmake" "${scripts}/GenerateBindings.cmake"
            "${scripts}/ReadDeclarations.cmake" "${scripts}/BindingHeaders.cmake"
    DEPFILE "${folder}/${library}.d"
    COMMENT "Generating cuload's ${library} bindings for ${target}"
    VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
  # A rule is visible only in its own directory, so a target from another one needs a carrier.
  get_target_property(home ${target} SOURCE_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    add_custom_target(${target}_cuload_${library} DEPENDS ${outputs})
    add_dependencies(${target} ${target}_cuload_${library})
    set_source_files_properties(${outputs} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
  endif()
endfunction()

function(_cuload_prepare_target target folder)
  _cuload_find_default_headers()
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
  # Through properties, because target_link_libraries forbids mixing its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES cuload::cuload)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:cuload::cuload>")
  endif()
  # Last of all, so that any headers which the project gives the target come first.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL set_property TARGET [[${target}]] APPEND PROPERTY LINK_LIBRARIES [[$<BUILD_INTERFACE:cuload_cuda_headers>]])")

  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
  if(CMAKE_SYSROOT)
    list(APPEND flags "--sysroot=${CMAKE_SYSROOT}")
  endif()
  if(CMAKE_CXX_COMPILER_TARGET AND CMAKE_CXX_COMPILE_OPTIONS_TARGET)
    list(APPEND flags "${CMAKE_CXX_COMPILE_OPTIONS_TARGET}${CMAKE_CXX_COMPILER_TARGET}")
  endif()
  file(GENERATE OUTPUT "${folder}/settings-$<CONFIG>.cmake" CONTENT "\
set(COMPILER [==[${CMAKE_CXX_COMPILER}]==])
set(FLAGS [==[${flags}]==] ${CMAKE_CXX17_STANDARD_COMPILE_OPTION})
set(includes [==[$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>]==])
set(definitions [==[$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>]==])
set(implicit [==[${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}]==])
list(REMOVE_ITEM includes \"\" \${implicit})
list(FILTER definitions INCLUDE REGEX \"^_*CU\")
list(FILTER definitions EXCLUDE REGEX PER_THREAD_DEFAULT_STREAM)
list(TRANSFORM includes PREPEND -isystem)
list(TRANSFORM definitions PREPEND -D)
list(APPEND FLAGS \${includes} \${definitions})
" CONDITION "$<COMPILE_LANGUAGE:CXX>" TARGET ${target})
endfunction()

# Where NVIDIA's headers are taken from when the target has none of its own.
function(_cuload_find_default_headers)
  if(TARGET cuload_cuda_headers)
    return()
  endif()
  set(roots ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH ENV CONDA_PREFIX)
  set(suffixes include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
  find_path(CULOAD_CUDA_INCLUDE_DIR cuda.h
            HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ${CUDAToolkit_INCLUDE_DIRS} ${roots}
            PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES ${suffixes}
            DOC "CUDA's headers, for targets that name none")
  find_path(CULOAD_CUDNN_INCLUDE_DIR cudnn.h
            HINTS ${CUDNN_ROOT} ENV CUDNN_ROOT ${CULOAD_CUDA_INCLUDE_DIR} ${roots} PATH_SUFFIXES include
            DOC "cuDNN's headers, for targets that name none")
  add_library(cuload_cuda_headers INTERFACE IMPORTED GLOBAL)
  # cuDNN's first, since a toolkit may hold another cuDNN; unless that folder holds another CUDA.
  set(folders ${CULOAD_CUDNN_INCLUDE_DIR} ${CULOAD_CUDA_INCLUDE_DIR})
  if(EXISTS "${CULOAD_CUDNN_INCLUDE_DIR}/cuda.h")
    list(REVERSE folders)
  endif()
  list(FILTER folders EXCLUDE REGEX "-NOTFOUND$")
  set_property(TARGET cuload_cuda_headers PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
endfunction()
