// Prints where a library of the user's own is found.
#include <cstdio>
#include <cuload/library.hpp>

CULOAD_LIBRARY(sums, "libsums.so.2");

int main() { std::fputs(cuload::try_load("sums").path.c_str(), stdout); }
