# The headers that bindings are generated from. Each row becomes <cuload/NAME.hpp>.
#
#   INCLUDE   NVIDIA's header
#   OWN       a pattern for the files whose functions belong to it; by default, that header alone
#   CUDA      the macro that gives CUDA's version, and the header that defines it
#   VERSION   the macros that give the library's own
#   VARIANTS  the macros, set for each source file, that change what it declares
#   OPTIONAL  it is left out where it, or a header that it needs, is not installed

macro(cuload_header library name)
  list(APPEND cuload_libraries ${library})
  list(APPEND cuload_${library}_headers ${name})
  cmake_parse_arguments(cuload_${name} "OPTIONAL" "INCLUDE;OWN" "CUDA;VERSION;VARIANTS" ${ARGN})
endmacro()

set(cuload_libraries "")
set(cuload_per_thread CUDA_API_PER_THREAD_DEFAULT_STREAM)
set(cuload_of_runtime CUDART_VERSION cuda_runtime_api.h)

cuload_header(cuda cuda INCLUDE cuda.h CUDA CUDA_VERSION cuda.h VARIANTS ${cuload_per_thread})
cuload_header(cuda cudaProfiler INCLUDE cudaProfiler.h OPTIONAL)
cuload_header(cuda cudaGL INCLUDE cudaGL.h OPTIONAL VARIANTS ${cuload_per_thread})
cuload_header(cuda cudaEGL INCLUDE cudaEGL.h OPTIONAL)

cuload_header(cudart cudart INCLUDE cuda_runtime.h OWN "cuda_runtime(_api)?|channel_descriptor"
              CUDA ${cuload_of_runtime} VARIANTS ${cuload_per_thread} __CUDACC__)
cuload_header(cudart cuda_profiler_api INCLUDE cuda_profiler_api.h OPTIONAL)
cuload_header(cudart cuda_gl_interop INCLUDE cuda_gl_interop.h OPTIONAL)
cuload_header(cudart cuda_egl_interop INCLUDE cuda_egl_interop.h OPTIONAL)
cuload_header(cudart cuda_vdpau_interop INCLUDE cuda_vdpau_interop.h OPTIONAL)

cuload_header(cublas cublas INCLUDE cublas_v2.h OWN "cublas_api" CUDA ${cuload_of_runtime})
cuload_header(cublas cublasXt INCLUDE cublasXt.h OPTIONAL)
cuload_header(cublaslt cublaslt INCLUDE cublasLt.h CUDA ${cuload_of_runtime})

cuload_header(cudnn cudnn INCLUDE cudnn.h OWN "cudnn[a-z0-9_]*"
              CUDA ${cuload_of_runtime} VERSION CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL)

list(REMOVE_DUPLICATES cuload_libraries)
