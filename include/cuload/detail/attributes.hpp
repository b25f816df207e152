#pragma once

// Errors cross module boundaries. Slots must not: each module binds by its own overrides.
#if defined(__ELF__) || defined(__APPLE__)
#define CULOAD_VISIBLE __attribute__((visibility("default")))
#define CULOAD_HIDDEN __attribute__((visibility("hidden")))
#else
#define CULOAD_VISIBLE
#define CULOAD_HIDDEN
#endif

// A registration must precede the program's own static constructors, which may call try_load.
#if defined(__ELF__) && !defined(__CUDACC__)
#define CULOAD_EARLY __attribute__((init_priority(101)))
#else
#define CULOAD_EARLY
#endif
