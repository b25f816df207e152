// What CULOAD_CHECK is made of. Not for direct use.
#pragma once

namespace cuload::detail {

// A status type is known by its enumerator for success, so no header of NVIDIA's is needed here.
template <class Status>
constexpr auto library_of(Status /*status*/) -> decltype(void(Status::CUDA_SUCCESS), +"") {
  return "cuda";
}
template <class Status>
constexpr auto library_of(Status /*status*/) -> decltype(void(Status::cudaSuccess), +"") {
  return "cudart";
}
template <class Status>
constexpr auto library_of(Status /*status*/) -> decltype(void(Status::CUBLAS_STATUS_SUCCESS), +"") {
  return "cublas";
}
template <class Status>
constexpr auto library_of(Status /*status*/) -> decltype(void(Status::CUDNN_STATUS_SUCCESS), +"") {
  return "cudnn";
}

[[noreturn]] void raise_status(const char* library, int status, const char* call, const char* file,
                               int line);

template <class Status>
void check_status(Status status, const char* call, const char* file, int line) {
  if (static_cast<int>(status) != 0) {
    raise_status(library_of(status), static_cast<int>(status), call, file, line);
  }
}

}  // namespace cuload::detail
