# The libraries that are bound, and the headers that their bindings are generated from.

# A library.
#
#   FILE      what follows -l, for CULOAD_WITH_DSO=OFF
#   TARGET    its name among CMake's CUDA:: targets, where that is not FILE
#   PARTS     a pattern for what follows FILE in the names of its parts
#   BRINGS    the libraries that that target also links
#   APART     it has releases of its own, and is no part of the toolkit; its headers are under this variable
#   ONLY_IF_NAMED  LazyCuda.cmake leaves it linked
#   CUDA      the macro that gives CUDA's version, and the header that defines it
#   VERSION   the macros that give the library's own
#   STATUS    its status type; then the value for success, and those that a drop-in call gives where
#             the library does not load and where it lacks the function
macro(cuload_library library)
  list(APPEND cuload_libraries ${library})
  set(cuload_${library}_headers "")
  cmake_parse_arguments(cuload_${library} "ONLY_IF_NAMED" "FILE;TARGET;PARTS;APART" "BRINGS;CUDA;VERSION;STATUS" ${ARGN})
  if(NOT cuload_${library}_TARGET)
    set(cuload_${library}_TARGET ${cuload_${library}_FILE})
  endif()
  set(cuload_current ${library})
endmacro()

# A header of the library above it, which becomes <cuload/NAME.hpp>. The first has its name.
#
#   INCLUDE   NVIDIA's header
#   OWN       a pattern for the files whose functions belong to it; by default, that header alone
#   VARIANTS  the macros, set for each source file, that change what it declares
#   OPTIONAL  it is left out where it, or a header that it needs, is not installed
#   EXPORTS   it makes every function that it declares visible outside the module
#   PREPARE   directives that the drop-in's source needs before it
#   SKIP      a pattern for the functions that it declares and the library does not hold
#   NAMESPACE it is C++ in this namespace, and only its C functions and their wrappers are bound
macro(cuload_header name)
  list(APPEND cuload_${cuload_current}_headers ${name})
  cmake_parse_arguments(cuload_${name} "OPTIONAL;EXPORTS" "INCLUDE;OWN;SKIP;NAMESPACE" "VARIANTS;PREPARE" ${ARGN})
endmacro()

# Sets `libraries` to those that a command's arguments name, in lower case, and `needed` to those before OPTIONAL.
function(cuload_read_libraries)
  string(TOLOWER "${ARGN}" libraries)
  string(REGEX REPLACE "(^|;)optional(;.*)?$" "" needed "${libraries}")
  list(REMOVE_ITEM libraries optional)
  set(libraries ${libraries} PARENT_SCOPE)
  set(needed ${needed} PARENT_SCOPE)
endfunction()

set(cuload_libraries "")
set(cuload_cuda_majors 9 10 11 12 13 14 15 16)  # Those that the linker can keep apart.
set(cuload_per_thread CUDA_API_PER_THREAD_DEFAULT_STREAM)
set(cuload_of_driver CUDA_VERSION cuda.h)
set(cuload_of_runtime CUDART_VERSION cuda_runtime_api.h)

# The functions that put a status into words, which a drop-in answers itself without the library.
set(cuload_gives_name "Get(Error|Status)Name$")
set(cuload_gives_text "(Error|Status|Result)String$|GetErrorMessage$|ncclGetLastError$")

# The driver and the runtime fail as they do on a machine without a GPU, which programs expect.
cuload_library(cuda FILE cuda TARGET cuda_driver CUDA ${cuload_of_driver}
               STATUS CUresult CUDA_SUCCESS CUDA_ERROR_NO_DEVICE CUDA_ERROR_NOT_SUPPORTED)
cuload_header(cuda INCLUDE cuda.h VARIANTS ${cuload_per_thread})
cuload_header(cudaProfiler INCLUDE cudaProfiler.h OPTIONAL)
cuload_header(cudaGL INCLUDE cudaGL.h OPTIONAL VARIANTS ${cuload_per_thread})
cuload_header(cudaEGL INCLUDE cudaEGL.h OPTIONAL)

cuload_library(cudart FILE cudart CUDA ${cuload_of_runtime}
               STATUS cudaError_t cudaSuccess cudaErrorInsufficientDriver cudaErrorNotSupported)
cuload_header(cudart INCLUDE cuda_runtime.h OWN "cuda_runtime(_api)?|channel_descriptor"
              VARIANTS ${cuload_per_thread} __CUDACC__)
cuload_header(cuda_profiler_api INCLUDE cuda_profiler_api.h OPTIONAL)
cuload_header(cuda_gl_interop INCLUDE cuda_gl_interop.h OPTIONAL)
cuload_header(cuda_egl_interop INCLUDE cuda_egl_interop.h OPTIONAL)
cuload_header(cuda_vdpau_interop INCLUDE cuda_vdpau_interop.h OPTIONAL)

set(cuload_of_cublas CUDA ${cuload_of_runtime} VERSION CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH
    STATUS cublasStatus_t CUBLAS_STATUS_SUCCESS CUBLAS_STATUS_NOT_INITIALIZED CUBLAS_STATUS_NOT_SUPPORTED)
cuload_library(cublas FILE cublas BRINGS cublaslt ${cuload_of_cublas})
cuload_header(cublas INCLUDE cublas_v2.h OWN "cublas_api")
cuload_header(cublasXt INCLUDE cublasXt.h OPTIONAL)
cuload_header(cublas_legacy INCLUDE cublas.h OPTIONAL PREPARE "undef CUBLAS_V2_H_")

cuload_library(cublaslt FILE cublasLt ${cuload_of_cublas})
cuload_header(cublaslt INCLUDE cublasLt.h)

cuload_library(cudnn FILE cudnn APART CUDNN_ROOT PARTS "_(graph|ops|cnn|adv|engines|heuristic)[a-z_]*"
               CUDA ${cuload_of_runtime} VERSION CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL
               STATUS cudnnStatus_t CUDNN_STATUS_SUCCESS CUDNN_STATUS_NOT_INITIALIZED CUDNN_STATUS_NOT_SUPPORTED)
cuload_header(cudnn INCLUDE cudnn.h OWN "cudnn[a-z0-9_]*")

cuload_library(cufft FILE cufft CUDA ${cuload_of_runtime} VERSION CUFFT_VER_MAJOR CUFFT_VER_MINOR CUFFT_VER_PATCH
               STATUS cufftResult CUFFT_SUCCESS CUFFT_SETUP_FAILED CUFFT_NOT_SUPPORTED)
# Left to itself, cufft.h gives every function default visibility.
cuload_header(cufft INCLUDE cufft.h PREPARE "undef CUFFTAPI" "define CUFFTAPI")
cuload_header(cufftXt INCLUDE cufftXt.h OPTIONAL)

cuload_library(curand FILE curand CUDA ${cuload_of_runtime} VERSION CURAND_VER_MAJOR CURAND_VER_MINOR CURAND_VER_PATCH
               STATUS curandStatus_t CURAND_STATUS_SUCCESS CURAND_STATUS_INITIALIZATION_FAILED CURAND_STATUS_VERSION_MISMATCH)
cuload_header(curand INCLUDE curand.h)

cuload_library(cusolver FILE cusolver BRINGS cublas cusparse CUDA ${cuload_of_runtime}
               VERSION CUSOLVER_VER_MAJOR CUSOLVER_VER_MINOR CUSOLVER_VER_PATCH
               STATUS cusolverStatus_t CUSOLVER_STATUS_SUCCESS CUSOLVER_STATUS_NOT_INITIALIZED CUSOLVER_STATUS_NOT_SUPPORTED)
cuload_header(cusolver INCLUDE cusolverDn.h OWN "cusolverDn|cusolver_common")
cuload_header(cusolverSp INCLUDE cusolverSp.h OPTIONAL)
cuload_header(cusolverSp_LOWLEVEL_PREVIEW INCLUDE cusolverSp_LOWLEVEL_PREVIEW.h OPTIONAL)
cuload_header(cusolverRf INCLUDE cusolverRf.h OPTIONAL)

set(cuload_of_cusparse cusparseStatus_t CUSPARSE_STATUS_SUCCESS CUSPARSE_STATUS_NOT_INITIALIZED CUSPARSE_STATUS_NOT_SUPPORTED)
cuload_library(cusparse FILE cusparse CUDA ${cuload_of_runtime}
               VERSION CUSPARSE_VER_MAJOR CUSPARSE_VER_MINOR CUSPARSE_VER_PATCH STATUS ${cuload_of_cusparse})
cuload_header(cusparse INCLUDE cusparse.h)

cuload_library(cusparselt FILE cusparseLt APART CUSPARSELT_ROOT CUDA ${cuload_of_runtime}
               VERSION CUSPARSELT_VER_MAJOR CUSPARSELT_VER_MINOR CUSPARSELT_VER_PATCH STATUS ${cuload_of_cusparse})
cuload_header(cusparselt INCLUDE cusparseLt.h)

cuload_library(nvjpeg FILE nvjpeg CUDA ${cuload_of_runtime} VERSION NVJPEG_VER_MAJOR NVJPEG_VER_MINOR NVJPEG_VER_PATCH
               STATUS nvjpegStatus_t NVJPEG_STATUS_SUCCESS NVJPEG_STATUS_NOT_INITIALIZED NVJPEG_STATUS_IMPLEMENTATION_NOT_SUPPORTED)
cuload_header(nvjpeg INCLUDE nvjpeg.h)

cuload_library(cufile FILE cufile TARGET cuFile CUDA ${cuload_of_driver}
               STATUS CUfileOpError CU_FILE_SUCCESS CU_FILE_DRIVER_NOT_INITIALIZED CU_FILE_PLATFORM_NOT_SUPPORTED)
cuload_header(cufile INCLUDE cufile.h EXPORTS)

cuload_library(nvrtc FILE nvrtc CUDA ${cuload_of_driver}
               STATUS nvrtcResult NVRTC_SUCCESS NVRTC_ERROR_INTERNAL_ERROR NVRTC_ERROR_INTERNAL_ERROR)
cuload_header(nvrtc INCLUDE nvrtc.h)

cuload_library(nvjitlink FILE nvJitLink CUDA ${cuload_of_driver}
               STATUS nvJitLinkResult NVJITLINK_SUCCESS NVJITLINK_ERROR_INTERNAL NVJITLINK_ERROR_INTERNAL)
cuload_header(nvjitlink INCLUDE nvJitLink.h)

cuload_library(cupti FILE cupti CUDA ${cuload_of_driver}
               STATUS CUptiResult CUPTI_SUCCESS CUPTI_ERROR_NOT_INITIALIZED CUPTI_ERROR_NOT_SUPPORTED)
cuload_header(cupti INCLUDE cupti.h OWN "cupti_(activity|callbacks|events|metrics|result|version)")
foreach(cuload_part target profiler_target profiler_host range_profiler pcsampling pmsampling sass_metrics)
  cuload_header(cupti_${cuload_part} INCLUDE cupti_${cuload_part}.h OPTIONAL)
endforeach()

cuload_library(nccl FILE nccl APART NCCL_ROOT CUDA ${cuload_of_runtime} VERSION NCCL_MAJOR NCCL_MINOR NCCL_PATCH
               STATUS ncclResult_t ncclSuccess ncclSystemError ncclInvalidUsage)
cuload_header(nccl INCLUDE nccl.h)

cuload_library(nvml FILE nvidia-ml TARGET nvml CUDA ${cuload_of_driver}
               STATUS nvmlReturn_t NVML_SUCCESS NVML_ERROR_LIBRARY_NOT_FOUND NVML_ERROR_FUNCTION_NOT_FOUND)
cuload_header(nvml INCLUDE nvml.h VARIANTS NVML_NO_UNVERSIONED_FUNC_DEFS)

cuload_library(cutensor FILE cutensor APART CUTENSOR_ROOT CUDA ${cuload_of_runtime} VERSION CUTENSOR_MAJOR CUTENSOR_MINOR CUTENSOR_PATCH
               STATUS cutensorStatus_t CUTENSOR_STATUS_SUCCESS CUTENSOR_STATUS_NOT_INITIALIZED CUTENSOR_STATUS_NOT_SUPPORTED)
cuload_header(cutensor INCLUDE cutensor.h)

cuload_library(cudss FILE cudss APART CUDSS_ROOT CUDA ${cuload_of_runtime}
               VERSION CUDSS_VERSION_MAJOR CUDSS_VERSION_MINOR CUDSS_VERSION_PATCH
               STATUS cudssStatus_t CUDSS_STATUS_SUCCESS CUDSS_STATUS_NOT_INITIALIZED CUDSS_STATUS_NOT_SUPPORTED)
cuload_header(cudss INCLUDE cudss.h)

# What is skipped is device code, or is in the device's static library, as nvshmem_init is. That library
# takes data from the host's, which no stand-in can give it.
cuload_library(nvshmem FILE nvshmem_host ONLY_IF_NAMED APART NVSHMEM_ROOT CUDA ${cuload_of_runtime}
               VERSION NVSHMEM_VENDOR_MAJOR_VERSION NVSHMEM_VENDOR_MINOR_VERSION NVSHMEM_VENDOR_PATCH_VERSION STATUS int 0 -1 -1)
cuload_header(nvshmem INCLUDE nvshmem_host.h OWN "nvshmemx?_(coll_api|api|uniqueid)"
              SKIP "^nvshmemi_|^nvshmem_(init|finalize)|^nvshmemx_(init_attr|collective_launch)|_(warp|warpgroup|block)$")

# NPP is eleven libraries behind one header, and `npp` is their core.
macro(cuload_npp library file own)
  cuload_library(${library} FILE ${file} CUDA ${cuload_of_runtime} VERSION NPP_VER_MAJOR NPP_VER_MINOR NPP_VER_PATCH
                 STATUS NppStatus NPP_SUCCESS NPP_ERROR NPP_NOT_IMPLEMENTED_ERROR ${ARGN})
  cuload_header(${library} INCLUDE npp.h OWN "${own}")
endmacro()
cuload_npp(npp nppc nppcore)
cuload_npp(nppial nppial nppi_arithmetic_and_logical_operations BRINGS npp)
cuload_npp(nppicc nppicc nppi_color_conversion BRINGS npp)
cuload_npp(nppidei nppidei nppi_data_exchange_and_initialization BRINGS npp)
cuload_npp(nppif nppif nppi_filtering_functions BRINGS npp)
cuload_npp(nppig nppig nppi_geometry_transforms BRINGS npp)
cuload_npp(nppim nppim nppi_morphological_operations BRINGS npp)
cuload_npp(nppist nppist "nppi_(statistics_functions|linear_transforms)" BRINGS npp)
cuload_npp(nppisu nppisu nppi_support_functions BRINGS npp)
cuload_npp(nppitc nppitc nppi_threshold_and_compare_operations BRINGS npp)
cuload_npp(npps npps "npps_[a-z_]+" BRINGS npp)

# TensorRT's classes call through their own tables, so its factories are all that is linked. It has no
# status, and no function returns a char.
set(cuload_of_tensorrt APART TENSORRT_ROOT CUDA ${cuload_of_runtime} VERSION NV_TENSORRT_MAJOR NV_TENSORRT_MINOR NV_TENSORRT_PATCH
    STATUS char 0 0 0)
cuload_library(tensorrt FILE nvinfer ${cuload_of_tensorrt})
cuload_header(tensorrt INCLUDE NvInfer.h OWN "NvInfer(Runtime(Base|Common|Plugin)?)?" NAMESPACE nvinfer1)
cuload_library(nvinfer_plugin FILE nvinfer_plugin ${cuload_of_tensorrt})
cuload_header(nvinfer_plugin INCLUDE NvInferPlugin.h)
cuload_library(nvonnxparser FILE nvonnxparser ${cuload_of_tensorrt})
cuload_header(nvonnxparser INCLUDE NvOnnxParser.h NAMESPACE nvonnxparser)
