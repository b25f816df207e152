# cuload_link(<target> [PRIVATE|PUBLIC|INTERFACE] [CORE] [DROP_IN] <library>... [OPTIONAL <library>...])
#
# Gives the target <cuload/LIBRARY.hpp> for each library, generated at build time from the headers
# that it compiles against, and links it to cuload and to nothing of NVIDIA's. PUBLIC passes the
# headers on to the targets that link to this one, and INTERFACE gives them to those alone.
# DROP_IN also defines the libraries' real C names, so that unchanged sources load them lazily. CORE
# links the loader alone, without check() and the rules that explain a failed load; it counts on the
# first call for a target. The program runs without the libraries after OPTIONAL, so a check does not fail for them.

include_guard(GLOBAL)
cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/LinkDirectly.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PassOn.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/StillLinked.cmake")

option(CULOAD_WITH_DSO "cuload_link loads NVIDIA's libraries at run time; OFF links them directly" ON)
option(CULOAD_GC_SECTIONS "cuload_link has the linker drop the code that a target never calls" ON)

function(cuload_link target)
  cmake_parse_arguments(PARSE_ARGV 1 cuload "PRIVATE;PUBLIC;INTERFACE;CORE;DROP_IN" "" "")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BindingHeaders.cmake")
  cuload_read_libraries(${cuload_UNPARSED_ARGUMENTS})
  list(JOIN cuload_libraries ", " known)
  if(NOT TARGET "${target}" OR NOT libraries)
    message(FATAL_ERROR "cuload_link takes a target and then libraries, as in cuload_link(app cudart cudnn).")
  endif()

  get_target_property(type ${target} TYPE)
  set(options "")
  foreach(option CORE DROP_IN)
    if(cuload_${option})
      list(APPEND options ${option})
    endif()
  endforeach()
  if(cuload_PUBLIC OR cuload_INTERFACE OR type STREQUAL "INTERFACE_LIBRARY")
    _cuload_note_for_export(${target} ${options} ${cuload_UNPARSED_ARGUMENTS})
  endif()
  if(cuload_INTERFACE OR type STREQUAL "INTERFACE_LIBRARY")
    _cuload_link_interface(${target} ${options} ${cuload_UNPARSED_ARGUMENTS})
    return()
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/cuload_bindings/${target}")
  get_target_property(linked ${target} CULOAD_LIBRARIES)
  if(NOT linked)
    set(linked "")
    set(runtime cuload::cuload)
    if(cuload_CORE)
      set(runtime cuload::core)
    endif()
    set_property(TARGET ${target} PROPERTY CULOAD_RUNTIME ${runtime})
    _cuload_prepare_target(${target} "${folder}" ${runtime})
    _cuload_warn_at_end(${target})
  endif()
  get_target_property(runtime ${target} CULOAD_RUNTIME)
  if(cuload_CORE AND NOT runtime STREQUAL "cuload::core")
    message(FATAL_ERROR "cuload_link: ${target} already links to all of cuload. Put CORE in its first cuload_link call.")
  endif()
  if(cuload_PUBLIC)
    target_include_directories(${target} SYSTEM INTERFACE "$<BUILD_INTERFACE:${folder}>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${runtime} "$<BUILD_INTERFACE:cuload_cuda_headers>")
  endif()

  foreach(library IN LISTS libraries)
    if(NOT library IN_LIST cuload_libraries)
      message(FATAL_ERROR "cuload_link: '${library}' is not a library that cuload binds. It binds ${known}.")
    elseif(NOT library IN_LIST linked)
      list(APPEND linked ${library})
      _cuload_generate(${target} ${library} "${folder}")
    endif()
    if(cuload_DROP_IN)
      _cuload_drop_in(${target} ${library} "${folder}")
    endif()
    if(NOT CULOAD_WITH_DSO)
      _cuload_find_real_library(${target} ${library})
      _cuload_link_to(${target} "${cuload_PUBLIC}" ${items})
    elseif(cuload_DROP_IN AND cuload_PUBLIC)
      _cuload_pass_names_on(${target} ${library} "${folder}" ${runtime})
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY CULOAD_LIBRARIES ${linked})
  set_property(TARGET ${target} APPEND PROPERTY CULOAD_NEEDED ${needed})
endfunction()

# Through properties, because target_link_libraries forbids mixing its two signatures.
function(_cuload_link_to target is_public)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${ARGN})
  get_target_property(type ${target} TYPE)
  if(is_public OR type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    list(TRANSFORM ARGN REPLACE "(.+)" "$<LINK_ONLY:\\1>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${ARGN})
  endif()
endfunction()

function(_cuload_drop_in target library folder)
  set_property(TARGET ${target} APPEND PROPERTY CULOAD_DROP_IN ${library})
  _cuload_set_up_names(${target} "${folder}/cuload_${library}.cpp")
  if(library STREQUAL "cudart")
    set_property(TARGET ${target} PROPERTY CUDA_RUNTIME_LIBRARY None)
    # That also takes away the device runtime, which kernels that launch kernels need.
    if(CMAKE_CUDA_COMPILER_LOADED)
      find_library(CULOAD_DEVICE_RUNTIME cudadevrt HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
      mark_as_advanced(CULOAD_DEVICE_RUNTIME)
      if(CULOAD_DEVICE_RUNTIME)
        _cuload_link_to(${target} OFF "${CULOAD_DEVICE_RUNTIME}")
      endif()
    endif()
  elseif(library STREQUAL "nvml" AND WIN32 AND CULOAD_WITH_DSO)
    target_compile_definitions(${target} PRIVATE NVML_STATIC_IMPORT)  # Or its names are dllimport.
  endif()
endfunction()

# How the source that defines the real names is compiled. It changes NVIDIA's macros, so it stands
# alone. An exception from the handler passes through it, and each function may be dropped.
function(_cuload_set_up_names target source)
  if(MSVC)
    set(options /Gy /Gw /EHs /bigobj)
  else()
    set(options -ffunction-sections -fdata-sections -fexceptions -g0)
  endif()
  _cuload_set_up_source(${target} "${source}" ${options})
endfunction()

# A project may put an older standard in its flags, where CMake does not see it.
function(_cuload_set_up_source target source)
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
    COMPILE_OPTIONS "${CMAKE_CXX17_STANDARD_COMPILE_OPTION};${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()

function(_cuload_generate target library folder)
  set(scripts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(outputs "${folder}/cuload_${library}.cpp" "${folder}/cuload/${library}.hpp" "${folder}/cuload/detail/${library}_binding.hpp")
  _cuload_set_up_source(${target} "${folder}/cuload_${library}.cpp")
  # The linker takes the real names from the first archive that has them, and would never see that
  # another was built for another CUDA. So it is made to take one small object from each.
  get_target_property(type ${target} TYPE)
  set(owner "")
  if(type STREQUAL "STATIC_LIBRARY" AND CULOAD_WITH_DSO AND NOT MSVC AND NOT APPLE)
    string(MAKE_C_IDENTIFIER "cuload_in_${PROJECT_NAME}_${target}" owner)
    list(APPEND outputs "${folder}/${library}_major.cpp")
    _cuload_set_up_source(${target} "${folder}/${library}_major.cpp")
    target_link_options(${target} INTERFACE "$<HOST_LINK:LINKER:--undefined=${owner}_${library}>")
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" "-DLIBRARY=${library}" "-DOUTPUT=${folder}" "-DSETTINGS=${folder}/settings-$<CONFIG>.cmake"
            "-DOWNER=${owner}" -P "${scripts}/GenerateBindings.cmake"
    DEPENDS "${folder}/settings-$<CONFIG>.cmake" "${scripts}/GenerateBindings.cmake"
            "${scripts}/ReadDeclarations.cmake" "${scripts}/WriteDropIn.cmake" "${scripts}/BindingHeaders.cmake"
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

function(_cuload_prepare_target target folder runtime)
  _cuload_find_default_headers()
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
  _cuload_link_to(${target} OFF ${runtime})
  if(CULOAD_GC_SECTIONS AND NOT MSVC)
    get_target_property(type ${target} TYPE)
    set(scope PRIVATE)
    if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
      set(scope INTERFACE)
    endif()
    target_link_options(${target} BEFORE ${scope} "$<HOST_LINK:LINKER:$<IF:$<PLATFORM_ID:Darwin>,-dead_strip,--gc-sections>>")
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
  set(include_flag -isystem)
  if(MSVC)
    set(include_flag -I)
  endif()
  file(GENERATE OUTPUT "${folder}/settings-$<CONFIG>.cmake" CONTENT "\
set(COMPILER [==[${CMAKE_CXX_COMPILER}]==])
set(FLAGS [==[${flags}]==] ${CMAKE_CXX17_STANDARD_COMPILE_OPTION})
set(DROP_IN $<TARGET_PROPERTY:${target},CULOAD_DROP_IN>)
set(NEEDED $<TARGET_PROPERTY:${target},CULOAD_NEEDED>)
set(DIRECT $<NOT:$<BOOL:${CULOAD_WITH_DSO}>>)
set(includes [==[$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>]==])
set(definitions [==[$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>]==])
set(implicit [==[${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}]==])
list(REMOVE_ITEM includes \"\" \${implicit})
list(FILTER definitions INCLUDE REGEX \"^(_*CU|NVRTC|NVJITLINK|NCCL|NVSHMEM)\")
list(FILTER definitions EXCLUDE REGEX PER_THREAD_DEFAULT_STREAM)
list(TRANSFORM includes PREPEND ${include_flag})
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
  # Older toolkits keep CUPTI apart.
  find_path(CULOAD_CUPTI_INCLUDE_DIR cupti.h HINTS "${CULOAD_CUDA_INCLUDE_DIR}/.." "${CULOAD_CUDA_INCLUDE_DIR}/../../.."
            PATH_SUFFIXES extras/CUPTI/include NO_DEFAULT_PATH DOC "CUPTI's headers, where they are not with CUDA's")
  list(APPEND folders ${CULOAD_CUPTI_INCLUDE_DIR})
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BindingHeaders.cmake")
  foreach(library IN LISTS cuload_libraries)
    set(root ${cuload_${library}_APART})
    if(root MATCHES "(.+)_ROOT")
      set(variable CULOAD_${CMAKE_MATCH_1}_INCLUDE_DIR)
      find_path(${variable} ${cuload_${library}_INCLUDE} HINTS ${${root}} ENV ${root} PATH_SUFFIXES include NO_DEFAULT_PATH
                DOC "The folder of ${cuload_${library}_INCLUDE}, where it is not with CUDA's headers")
      list(APPEND folders ${${variable}})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES folders)
  list(FILTER folders EXCLUDE REGEX "-NOTFOUND$")
  set_property(TARGET cuload_cuda_headers PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
endfunction()
