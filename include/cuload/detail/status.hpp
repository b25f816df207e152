// What CULOAD_CHECK is made of. Not for direct use.
#pragma once

#include <cuload/detail/attributes.hpp>
#include <string_view>

namespace cuload::detail {

// A status type is known by its enumerator for success, so no header of NVIDIA's is needed here.
#define CULOAD_STATUS_OF(library, success)                   \
  template <class Status>                                    \
  CULOAD_HIDDEN constexpr auto library_of(Status /*status*/) \
      ->decltype(void(Status::success), +"") {               \
    return library;                                          \
  }
CULOAD_STATUS_OF("cuda", CUDA_SUCCESS)
CULOAD_STATUS_OF("cudart", cudaSuccess)
CULOAD_STATUS_OF("cublas", CUBLAS_STATUS_SUCCESS)
CULOAD_STATUS_OF("cudnn", CUDNN_STATUS_SUCCESS)
CULOAD_STATUS_OF("cufft", CUFFT_SUCCESS)
CULOAD_STATUS_OF("curand", CURAND_STATUS_SUCCESS)
CULOAD_STATUS_OF("cusolver", CUSOLVER_STATUS_SUCCESS)
CULOAD_STATUS_OF("cusparse", CUSPARSE_STATUS_SUCCESS)
CULOAD_STATUS_OF("nvrtc", NVRTC_SUCCESS)
CULOAD_STATUS_OF("nvjitlink", NVJITLINK_SUCCESS)
CULOAD_STATUS_OF("cupti", CUPTI_SUCCESS)
CULOAD_STATUS_OF("nvjpeg", NVJPEG_STATUS_SUCCESS)
CULOAD_STATUS_OF("cufile", CU_FILE_SUCCESS)
CULOAD_STATUS_OF("nccl", ncclSuccess)
CULOAD_STATUS_OF("nvml", NVML_SUCCESS)
CULOAD_STATUS_OF("cutensor", CUTENSOR_STATUS_SUCCESS)
CULOAD_STATUS_OF("cudss", CUDSS_STATUS_SUCCESS)
CULOAD_STATUS_OF("npp", NPP_NO_ERROR)
#undef CULOAD_STATUS_OF

[[noreturn]] CULOAD_SAME_ABI void raise_status(const char* library, int status, const char* call,
                                               const char* file, int line);

template <class Status>
CULOAD_HIDDEN auto check_status(Status status, const char* call, const char* file, int line)
    -> decltype(void(static_cast<int>(status))) {
  // NPP's positive statuses are warnings.
  if (static_cast<int>(status) < 0 ||
      (static_cast<int>(status) > 0 && std::string_view(library_of(status)) != "npp")) {
    raise_status(library_of(status), static_cast<int>(status), call, file, line);
  }
}

/// cuFile returns its status inside a struct.
template <class Error, class = decltype(Error::err)>
CULOAD_HIDDEN void check_status(Error error, const char* call, const char* file, int line) {
  check_status(error.err, call, file, line);
}

}  // namespace cuload::detail
