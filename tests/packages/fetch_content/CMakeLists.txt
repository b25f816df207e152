# A user's project that fetches cuload from REPOSITORY at COMMIT.
cmake_minimum_required(VERSION 3.22)
project(fetcher LANGUAGES CXX)

include(FetchContent)
set(CULOAD_BUILD_RUN_CHECK ON)
FetchContent_Declare(cuload GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
FetchContent_MakeAvailable(cuload)

add_executable(cudnn_version "${cuload_SOURCE_DIR}/examples/cudnn_version.cpp")
cuload_link(cudnn_version cudnn)
