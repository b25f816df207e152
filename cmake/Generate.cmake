# The generator as one command, for builds that do not use CMake. bin/cuload-generate runs it.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/BindingHeaders.cmake")

list(JOIN cuload_libraries " " known)
set(usage "\
Usage: cuload-generate [--drop-in] [--direct] -o FOLDER LIBRARY... [COMPILER FLAG...]
Writes FOLDER/cuload/LIBRARY.hpp to include, and FOLDER/cuload_LIBRARY.cpp to compile and link.
  --drop-in   also define the libraries' real C names
  --direct    call the libraries directly; you link them yourself
  -I, -D and other flags go to the compiler, which is CXX or else c++. CUDA_HOME/include comes last.
Libraries: ${known}")

function(refuse reason)
  message(NOTICE "${usage}\n")
  message(FATAL_ERROR "cuload-generate: ${reason}")
endfunction()

set(arguments "")
foreach(index RANGE ${CMAKE_ARGC})
  list(APPEND arguments "${CMAKE_ARGV${index}}")
endforeach()
list(FIND arguments "--" start)
if(start LESS 0)
  refuse("write -- between the script and its arguments.")
endif()
list(SUBLIST arguments ${start} -1 arguments)
list(POP_FRONT arguments)
list(REMOVE_ITEM arguments "")
cmake_parse_arguments(given "--drop-in;--direct;--help" "-o" "" ${arguments})
if(given_--help)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${usage}")
  return()
endif()

set(libraries "")
set(flags "")
set(previous "")
foreach(argument IN LISTS given_UNPARSED_ARGUMENTS)
  string(TOLOWER "${argument}" library)
  if(argument MATCHES "^[-/]" OR previous MATCHES "^-(I|D|U|isystem|isysroot|include|target|-sysroot)$")
    list(APPEND flags "${argument}")
  elseif(library IN_LIST cuload_libraries)
    list(APPEND libraries ${library})
  else()
    refuse("'${argument}' is not a library that cuload binds.")
  endif()
  set(previous "${argument}")
endforeach()
if(NOT given_-o OR NOT libraries)
  refuse("it needs -o FOLDER and a library.")
endif()

set(compiler c++)
if(NOT "$ENV{CXX}" STREQUAL "")
  separate_arguments(compiler NATIVE_COMMAND "$ENV{CXX}")
endif()
foreach(folder "$ENV{CUDA_HOME}/include" "$ENV{CUDA_HOME}/extras/CUPTI/include")
  if(NOT "$ENV{CUDA_HOME}" STREQUAL "" AND IS_DIRECTORY "${folder}")
    list(APPEND flags "-I${folder}")
  endif()
endforeach()
set(drop_in "")
if(given_--drop-in)
  set(drop_in ${libraries})
endif()

get_filename_component(output "${given_-o}" ABSOLUTE)
file(WRITE "${output}/settings.cmake" "\
set(COMPILER [==[${compiler}]==])
set(FLAGS -std=c++17 [==[${flags}]==])
set(DROP_IN ${drop_in})
set(DIRECT ${given_--direct})
")
foreach(library IN LISTS libraries)
  execute_process(COMMAND "${CMAKE_COMMAND}" "-DLIBRARY=${library}" "-DOUTPUT=${output}" "-DSETTINGS=${output}/settings.cmake"
                          -P "${CMAKE_CURRENT_LIST_DIR}/GenerateBindings.cmake"
                  RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "cuload-generate: the bindings for ${library} were not written.")
  endif()
endforeach()
