# What scripts/test-aarch64 runs: cuload, its examples and the stand-ins.
cmake_minimum_required(VERSION 3.22)
project(aarch64_tests LANGUAGES CXX)

set(CULOAD_BUILD_RUN_CHECK ON)
set(CULOAD_BUILD_PYTHON ON)
set(CULOAD_WARNINGS_AS_ERRORS ON)
add_subdirectory(../../.. cuload)
add_subdirectory(../../../examples examples)
add_subdirectory(../../stand_ins stand_ins)
