#include "catalog/statuses.hpp"

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view out_of_memory = "the GPU has no free memory";
constexpr std::string_view not_started = "it could not initialise CUDA";
constexpr std::string_view stub = "the link-time stub was loaded in place of the driver";
constexpr std::string_view newer_driver = "this call needs a newer driver";
constexpr std::string_view unavailable = "the GPU is in exclusive or prohibited mode, or is busy";
constexpr std::string_view no_device = "no GPU is visible";
constexpr std::string_view no_code = "there is no code for this GPU's compute capability";
constexpr std::string_view no_jit =
    "the driver's PTX compiler, libnvidia-ptxjitcompiler, is missing";
constexpr std::string_view new_ptx = "the PTX is newer than the driver can compile";
constexpr std::string_view not_ready = "a service that the driver waits for is not running";
constexpr std::string_view mismatch =
    "the driver's library and its kernel module differ in version";
constexpr std::string_view no_compat = "this GPU does not allow a forward-compatibility driver";
constexpr std::string_view mixed_parts = "cuDNN's parts come from different releases";
constexpr std::string_view missing_part = "one of cuDNN's parts could not be loaded";
constexpr std::string_view no_prerequisite =
    "a library that cuDNN opens, such as NVRTC or cuBLASLt, is missing";

// A test compares every row with NVIDIA's headers. cuDNN 8 counts from 1, and cuDNN 9 from 1000.
constexpr StatusMeaning statuses[] = {
    {"cuda", 1, "CUDA_ERROR_INVALID_VALUE", "", "an argument is out of range"},
    {"cuda", 2, "CUDA_ERROR_OUT_OF_MEMORY", "gpu-busy", out_of_memory},
    {"cuda", 3, "CUDA_ERROR_NOT_INITIALIZED", "",
     "cuInit was not called, failed, or was called before a fork", true},
    {"cuda", 34, "CUDA_ERROR_STUB_LIBRARY", "stub-library", stub, true},
    {"cuda", 36, "CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER", "driver-too-old", newer_driver},
    {"cuda", 46, "CUDA_ERROR_DEVICE_UNAVAILABLE", "gpu-busy", unavailable},
    {"cuda", 100, "CUDA_ERROR_NO_DEVICE", "no-gpu", no_device, true},
    {"cuda", 101, "CUDA_ERROR_INVALID_DEVICE", "", "there is no GPU with that number"},
    {"cuda", 102, "CUDA_ERROR_DEVICE_NOT_LICENSED", "", "the virtual GPU has no licence"},
    {"cuda", 209, "CUDA_ERROR_NO_BINARY_FOR_GPU", "gpu-unsupported", no_code},
    {"cuda", 214, "CUDA_ERROR_ECC_UNCORRECTABLE", "",
     "the GPU's memory has an uncorrectable error"},
    {"cuda", 218, "CUDA_ERROR_INVALID_PTX", "", "the driver could not compile the PTX"},
    {"cuda", 221, "CUDA_ERROR_JIT_COMPILER_NOT_FOUND", "driver-incomplete", no_jit},
    {"cuda", 222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "ptx-too-new", new_ptx},
    {"cuda", 223, "CUDA_ERROR_JIT_COMPILATION_DISABLED", "", "CUDA_DISABLE_PTX_JIT is set"},
    {"cuda", 304, "CUDA_ERROR_OPERATING_SYSTEM", "",
     "the operating system refused a call of the driver's", true},
    {"cuda", 700, "CUDA_ERROR_ILLEGAL_ADDRESS", "", "a kernel touched memory that is not its own"},
    {"cuda", 802, "CUDA_ERROR_SYSTEM_NOT_READY", "fabric-manager-not-running", not_ready, true},
    {"cuda", 803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "driver-kernel-mismatch", mismatch, true},
    {"cuda", 804, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "compat-driver-unsupported",
     no_compat, true},
    {"cuda", 999, "CUDA_ERROR_UNKNOWN", "", "the driver gave no reason", true},

    {"cudart", 1, "cudaErrorInvalidValue", "", "an argument is out of range"},
    {"cudart", 2, "cudaErrorMemoryAllocation", "gpu-busy", out_of_memory},
    {"cudart", 3, "cudaErrorInitializationError", "", not_started, true},
    {"cudart", 34, "cudaErrorStubLibrary", "stub-library", stub, true},
    {"cudart", 35, "cudaErrorInsufficientDriver", "driver-too-old",
     "the driver is absent, or older than this CUDA needs", true},
    {"cudart", 36, "cudaErrorCallRequiresNewerDriver", "driver-too-old", newer_driver},
    {"cudart", 46, "cudaErrorDevicesUnavailable", "gpu-busy", unavailable},
    {"cudart", 98, "cudaErrorInvalidDeviceFunction", "",
     "the kernel is missing, or was built for another GPU"},
    {"cudart", 100, "cudaErrorNoDevice", "no-gpu", no_device, true},
    {"cudart", 101, "cudaErrorInvalidDevice", "", "there is no GPU with that number"},
    {"cudart", 209, "cudaErrorNoKernelImageForDevice", "gpu-unsupported", no_code},
    {"cudart", 214, "cudaErrorECCUncorrectable", "", "the GPU's memory has an uncorrectable error"},
    {"cudart", 221, "cudaErrorJitCompilerNotFound", "driver-incomplete", no_jit},
    {"cudart", 222, "cudaErrorUnsupportedPtxVersion", "ptx-too-new", new_ptx},
    {"cudart", 700, "cudaErrorIllegalAddress", "", "a kernel touched memory that is not its own"},
    {"cudart", 802, "cudaErrorSystemNotReady", "fabric-manager-not-running", not_ready, true},
    {"cudart", 803, "cudaErrorSystemDriverMismatch", "driver-kernel-mismatch", mismatch, true},
    {"cudart", 804, "cudaErrorCompatNotSupportedOnDevice", "compat-driver-unsupported", no_compat,
     true},
    {"cudart", 999, "cudaErrorUnknown", "", "the driver gave no reason", true},

    {"cublas", 1, "CUBLAS_STATUS_NOT_INITIALIZED", "", not_started, true},
    {"cublas", 3, "CUBLAS_STATUS_ALLOC_FAILED", "gpu-busy", out_of_memory},
    {"cublas", 7, "CUBLAS_STATUS_INVALID_VALUE", "", "an argument is out of range"},
    {"cublas", 8, "CUBLAS_STATUS_ARCH_MISMATCH", "gpu-unsupported", no_code},
    {"cublas", 13, "CUBLAS_STATUS_EXECUTION_FAILED", "", "its kernel did not run", true},
    {"cublas", 14, "CUBLAS_STATUS_INTERNAL_ERROR", "", "an operation inside cuBLAS failed"},
    {"cublas", 15, "CUBLAS_STATUS_NOT_SUPPORTED", "",
     "this combination of arguments is not supported"},

    {"cudnn", 1, "CUDNN_STATUS_NOT_INITIALIZED", "", not_started, true},
    {"cudnn", 2, "CUDNN_STATUS_ALLOC_FAILED", "gpu-busy", out_of_memory},
    {"cudnn", 3, "CUDNN_STATUS_BAD_PARAM", "", "an argument is wrong"},
    {"cudnn", 4, "CUDNN_STATUS_INTERNAL_ERROR", "", "an operation inside cuDNN failed"},
    {"cudnn", 6, "CUDNN_STATUS_ARCH_MISMATCH", "gpu-unsupported", no_code},
    {"cudnn", 8, "CUDNN_STATUS_EXECUTION_FAILED", "", "its kernel did not run", true},
    {"cudnn", 9, "CUDNN_STATUS_NOT_SUPPORTED", "",
     "this combination of arguments is not supported"},
    {"cudnn", 11, "CUDNN_STATUS_RUNTIME_PREREQUISITE_MISSING", "dependency-missing",
     no_prerequisite},
    {"cudnn", 14, "CUDNN_STATUS_VERSION_MISMATCH", "mixed-versions", mixed_parts},
    {"cudnn", 1001, "CUDNN_STATUS_NOT_INITIALIZED", "", not_started, true},
    {"cudnn", 1002, "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH", "mixed-versions", mixed_parts},
    {"cudnn", 1008, "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED", "sublibrary-missing", missing_part},
    {"cudnn", 2000, "CUDNN_STATUS_BAD_PARAM", "", "an argument is wrong"},
    {"cudnn", 3000, "CUDNN_STATUS_NOT_SUPPORTED", "",
     "this combination of arguments is not supported"},
    {"cudnn", 3005, "CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER", "driver-too-old",
     newer_driver},
    {"cudnn", 3006, "CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDART", "built-for-other-cuda",
     "this cuDNN does not work with this CUDA"},
    {"cudnn", 3007, "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH", "gpu-unsupported", no_code},
    {"cudnn", 3008, "CUDNN_STATUS_NOT_SUPPORTED_RUNTIME_PREREQUISITE_MISSING", "dependency-missing",
     no_prerequisite},
    {"cudnn", 3009, "CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE", "sublibrary-missing",
     missing_part},
    {"cudnn", 4000, "CUDNN_STATUS_INTERNAL_ERROR", "", "an operation inside cuDNN failed"},
    {"cudnn", 4004, "CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED", "gpu-busy",
     out_of_memory},
    {"cudnn", 5000, "CUDNN_STATUS_EXECUTION_FAILED", "", "its kernel did not run", true},
    {"cudnn", 5001, "CUDNN_STATUS_EXECUTION_FAILED_CUDA_DRIVER", "", "a call to the driver failed",
     true},
    {"cudnn", 5002, "CUDNN_STATUS_EXECUTION_FAILED_CUBLAS", "", "a call to cuBLAS failed", true},
    {"cudnn", 5003, "CUDNN_STATUS_EXECUTION_FAILED_CUDART", "", "a call to the runtime failed",
     true},

    {"nccl", 1, "ncclUnhandledCudaError", "", "a CUDA call failed; NCCL_DEBUG=WARN shows which"},
    {"nccl", 2, "ncclSystemError", "",
     "a system call failed, often for want of shared memory; NCCL_DEBUG=WARN shows which"},
    {"nccl", 3, "ncclInternalError", "", "an operation inside NCCL failed"},
};

}  // namespace

std::span<const StatusMeaning> all_statuses() { return statuses; }

const StatusMeaning* find_status(std::string_view library, int status) {
  return first_where(statuses, [&](const StatusMeaning& row) {
    return row.library == library && row.status == status;
  });
}

std::string describe_status(std::string_view library, int status) {
  const StatusMeaning* known = find_status(library, status);
  return known != nullptr ? text("{} ({})", status, known->name) : std::to_string(status);
}

}  // namespace cuload::impl
