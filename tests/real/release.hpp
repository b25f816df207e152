// The real release that this program was built for.
#pragma once

#include <cstdlib>

#include "tiny.hpp"

namespace cuload::testing {

inline std::string release_path(const std::string& path) {
  const std::string lib64 = CULOAD_TEST_CUDA "/lib64";
  const bool in_lib64 = path.starts_with("lib") && read_node(lib64).kind != NodeKind::missing;
  return in_lib64 ? lib64 + path.substr(3) : CULOAD_TEST_CUDA "/" + path;
}

/// Makes this release the first that cuload comes to.
inline void use_release() {
  for (const char* name : {"LD_LIBRARY_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"}) {
    unsetenv(name);
  }
  setenv("FLAGS_cuda_dir", release_path("lib").c_str(), 1);
}

// From a source file that is compiled for per-thread default streams.
void* per_thread_copy();
int per_thread_upload();

}  // namespace cuload::testing
