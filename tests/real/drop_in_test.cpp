// Calls by the real C names, with the real libraries and without them.
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <cudnn.h>
#include <cuload/cuload.h>
#include <sys/resource.h>

#include <cuload/cuload.hpp>
#include <cuload/detail/drop_in.hpp>

#include "catalog/libraries.hpp"
#include "catch.hpp"
#include "dynload/c_result.hpp"
#include "dynload/settings.hpp"
#include "machine/hardware.hpp"
#include "release.hpp"

using namespace cuload::testing;

namespace {

/// A machine on which no library loads, with the errors that are logged.
struct WithoutLibraries {
  WithoutLibraries() {
    use_release();
    for (const Library& each : all_libraries()) cuload::set_directory(each.name, empty.root());
    cuload::set_log_sink([this](cuload::LogLevel level, std::string_view message) {
      if (level == cuload::LogLevel::error) logged += text("{}\n", message);
    });
  }
  ~WithoutLibraries() { cuload::set_log_sink({}); }

  Scratch empty;
  std::string logged;
};

}  // namespace

TEST_CASE("the real names reach the real libraries") {
  use_release();
  int version = 0;
  CHECK(cublasGetVersion(nullptr, &version) == CUBLAS_STATUS_SUCCESS);
  CHECK(version / 10000 == CUBLAS_VER_MAJOR);
  CHECK(cudnnGetVersion() == CUDNN_VERSION);
  CHECK(cudaCreateChannelDesc<float2>().y == 32);
  CHECK_SAYS(cudaGetErrorString(cudaErrorInsufficientDriver), "driver version is insufficient");
  CHECK_FALSE(cuload::drop_in_failure());
}

TEST_CASE("without a library its calls give its own status, and the cause is logged once") {
  const WithoutLibraries machine;
  int count = 0;
  CHECK(cudaGetDeviceCount(&count) == cudaErrorInsufficientDriver);
  CHECK(cudaGetLastError() == cudaErrorInsufficientDriver);
  CHECK(cudaFree(nullptr) == cudaErrorInsufficientDriver);
  const auto failure = cuload::drop_in_failure("cudart");
  REQUIRE(failure);
  CHECK_SAYS(failure->message, "Cannot load cudart shared library, which cudaGetDeviceCount needs");
  CHECK(trim(machine.logged) == trim(failure->message));
  CHECK_FALSE(cuload::drop_in_failure("cublas"));

  CHECK(cuInit(0) == CUDA_ERROR_NO_DEVICE);
  CHECK(cublasCreate(nullptr) == CUBLAS_STATUS_NOT_INITIALIZED);
  CHECK(cudnnCreate(nullptr) == CUDNN_STATUS_NOT_INITIALIZED);
  CHECK(cudnnGetVersion() == 0);
  CHECK(cuload::drop_in_failure()->finding.library == "cudnn");
}

TEST_CASE(
    "a driver that is too old for the real cudart is named once, and calls still reach cudart") {
  const WithoutLibraries machine;
  setenv("STAND_IN", "cuda=10020", 1);
  cuload::set_directory("cuda", built("stand_ins"));
  cuload::set_directory("cudart", "");
  int heard = 0;
  cuload::set_drop_in_handler([&](const cuload::PreconditionNotMetError& /*error*/) { ++heard; });
  int count = 0;
  for (int round = 0; round < 2; ++round) {
    CHECK(cudaGetDeviceCount(&count) == cudaErrorInsufficientDriver);
    CHECK(cudaFree(nullptr) == cudaErrorInsufficientDriver);
  }
  const auto failure = cuload::drop_in_failure("cudart");
  REQUIRE(failure);
  CHECK(failure->finding.code == "driver-too-old");
  CHECK_SAYS(failure->message, "supports CUDA 10.2 at most");
  CHECK(trim(machine.logged) == trim(failure->message));
  CHECK(heard == 0);
  CHECK_SAYS(cudaGetErrorString(cudaErrorInsufficientDriver), "driver version is insufficient");
}

TEST_CASE("without a GPU that is the cause, in one line, whether or not the library is installed") {
  if (!shows_no_gpu(process_machine())) SKIP_TEST("this machine has a GPU");
  const WithoutLibraries machine;
  for (const Library& each : all_libraries()) cuload::set_directory(each.name, "");
  int count = 0;
  CHECK(cudaGetDeviceCount(&count) != cudaSuccess);
  REQUIRE(cuload::drop_in_failure("cudart"));
  CHECK(cuload::drop_in_failure("cudart")->finding.code == "no-gpu");

  // No machine of these tests has a cuRAND for CUDA 9.
  static constexpr cuload::detail::Binding old{"curand", {9, 0}, {}};
  CHECK(cuload::detail::reach({&old, {}, {203, ""}, {}}, "curandGetVersion").status == 203);
  CHECK(cuload::drop_in_failure("curand")->finding.code == "no-gpu");
  CHECK(cuload::drop_in_failure("curand")->status == cuload::LoadStatus::absent);
  CHECK(words(machine.logged, "\n").size() == 1);
  CHECK_SAYS(machine.logged, "[no-gpu] cudart returned cudaError");
}

TEST_CASE("a status that the machine does not explain is left to the program") {
  const WithoutLibraries machine;
  cuload::set_directory("cudnn", "");
  CHECK(cudnnSetConvolutionGroupCount(nullptr, 1) != CUDNN_STATUS_SUCCESS);
  CHECK_FALSE(cuload::drop_in_failure());
  CHECK(machine.logged.empty());
}

TEST_CASE("a call that failed for want of file descriptors is tried again") {
  if (is_sanitized) SKIP_TEST("UBSan opens a pipe to check an object's type");
  use_release();
  cuload::set_log_sink([](cuload::LogLevel /*level*/, std::string_view /*message*/) {});
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit none{0, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const size_t without = cudnnGetVersion();
  setrlimit(RLIMIT_NOFILE, &before);
  CHECK(without == 0);
  CHECK(cudnnGetVersion() == CUDNN_VERSION);
}

TEST_CASE("without a library its statuses are still put into words") {
  const WithoutLibraries machine;
  cuload::set_drop_in_handler([](const cuload::PreconditionNotMetError& error) { throw error; });
  CHECK(std::string(cudaGetErrorName(cudaErrorInsufficientDriver)) ==
        "cudaErrorInsufficientDriver");
  CHECK(std::string(cudaGetErrorName(cudaErrorNoDevice)) == "cudaErrorNoDevice");
  CHECK(std::string(cudaGetErrorString(cudaSuccess)) == "no error");
  CHECK(std::string(cudaGetErrorString(cudaErrorNotReady)) == "unrecognized error code");
  CHECK_SAYS(cudaGetErrorString(cudaErrorInsufficientDriver), machine.empty.root());
  CHECK_SAYS(cudnnGetErrorString(CUDNN_STATUS_NOT_INITIALIZED), "Cannot load cudnn");
  const char* words = "";
  CHECK(cuGetErrorName(CUDA_ERROR_NO_DEVICE, &words) == CUDA_SUCCESS);
  CHECK(std::string(words) == "CUDA_ERROR_NO_DEVICE");
#if CUDNN_MAJOR >= 9
  char last[12];
  cudnnGetLastErrorString(last, sizeof last);
  CHECK(std::string(last) == "Cannot load");
#endif
}

TEST_CASE("a handler hears of each failed call, and may throw") {
  const WithoutLibraries machine;
  int heard = 0;
  cuload::set_drop_in_handler([&](const cuload::PreconditionNotMetError& error) {
    if (++heard == 2) throw error;
  });
  CHECK(cudaFree(nullptr) == cudaErrorInsufficientDriver);
  CHECK_THROWS_AS(cudaFree(nullptr), cuload::PreconditionNotMetError);
  cuload::set_drop_in_handler({});
  CHECK(cudaFree(nullptr) == cudaErrorInsufficientDriver);
  CHECK(heard == 2);
  CHECK_THROWS_WITH(CULOAD_CHECK(cudaFree(nullptr)),
                    Catch::Matchers::EndsWith(cuload::drop_in_failure()->message.substr(
                        cuload::drop_in_failure()->message.find('\n'))));
}

TEST_CASE("a failed load stands until the override changes or try_load succeeds") {
  const WithoutLibraries machine;
  CHECK(cudnnGetVersion() == 0);
  cuload::set_directory("cudnn", "");
  cuload::set_directory("cublas", "");
  cuload::set_directory("cublaslt", "");
  CHECK(cudnnGetVersion() == CUDNN_VERSION);

  CHECK(cudaCreateChannelDesc<float>().x == 0);
  const std::string name = file_names(runtime_library(), {CUDART_VERSION / 1000}).front();
  machine.empty.copy(name, release_path("lib/" + name));
  CHECK(cudaCreateChannelDesc<float>().x == 0);
  REQUIRE(cuload::try_load("cudart"));
  CHECK(cudaCreateChannelDesc<float>().x == 32);
  CHECK_FALSE(cuload::drop_in_failure());
}

TEST_CASE("a function that the library lacks fails alone, and C can fetch the reason") {
  const WithoutLibraries machine;
  machine.empty.copy("libcuda.so.1",
                     build({"libcuda.so.1", "int cuInit(void) { return 0; }", {"libc.so.6"}}));
  const auto code_of = [](const char* library, cuload_status expected) {
    cuload_result* result = cuload_drop_in_failure(library);
    CHECK(cuload_result_status(result) == expected);
    std::string code = cuload_result_code(result);
    cuload_result_free(result);
    return code;
  };
  CHECK(code_of(nullptr, CULOAD_OK).empty());
  CHECK(cuMemFree(0) == CUDA_ERROR_NOT_SUPPORTED);
  CHECK(cuInit(0) == CUDA_SUCCESS);
  CHECK(code_of("cuda", CULOAD_BROKEN) == "symbol-missing");
  CHECK(code_of("nonsense", CULOAD_INVALID).empty());
}
