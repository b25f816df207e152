# conda-forge's GCC with the headers and libraries of glibc 2.17. packaging/build installs it.
get_filename_component(tools "${CMAKE_CURRENT_LIST_DIR}/../build/package/toolchain/bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${tools}/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CXX_COMPILER "${tools}/x86_64-conda-linux-gnu-g++")
# What it builds runs on the system's C library, unlike what other such toolchains build.
set(CULOAD_RUN_CHECK_RPATH "/$LIB:/usr/$LIB" CACHE STRING "")
