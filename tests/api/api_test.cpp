#include <cuload/cuload.h>

#include <cuload/cuload.hpp>

#include "catch.hpp"
#include "stack.hpp"
#include "system/modules.hpp"

using namespace cuload::testing;

namespace {

// NOLINTBEGIN(readability-identifier-naming): as in NVIDIA's headers.
enum DriverStatus { CUDA_SUCCESS = 0, driver_last = 999 };
enum RuntimeStatus { cudaSuccess = 0, runtime_last = 999 };
enum DnnStatus { CUDNN_STATUS_SUCCESS = 0, dnn_last = 9999 };
// NOLINTEND(readability-identifier-naming)

/// The kind of the error and its code, or "".
template <class Status>
std::string raised_by(int status) {
  try {
    CULOAD_CHECK(static_cast<Status>(status));
  } catch (const cuload::Error& error) {
    return split(error.what(), ":").front() + " " + error.finding().code;
  }
  return {};
}

}  // namespace

TEST_CASE("try_load tells loaded from too old from a wrong name") {
  const Stack stack;
  stack.enter();
  const cuload::LoadResult cublas = cuload::try_load("cublas");
  REQUIRE(cublas);
  CHECK(cublas.path == stack.at("lib/libcublas.so.12"));
  CHECK(cublas.version.str() == "12.4.4");
  CHECK(cublas.found_via == "CULOAD_CUBLAS_DIR");
  CHECK(cuload::try_load("cublas=12.6").finding.code == "other-copy-already-loaded");
  // This file shows its minor only once it is loaded.
  CHECK_SAYS(cuload::try_load("nccl=2.25").message,
             "is version 2.22.5, but 2.25 or newer is needed");

  for (const char* name : {"", "cublass", "cudart,cublas"}) {
    CHECK(cuload::try_load(name).finding.code == "unknown-library");
  }
  CHECK_THROWS_AS(cuload::set_directory("cublass", "/x"), std::invalid_argument);
}

TEST_CASE("check learns of the GPUs without cuInit, unless that is allowed") {
  Stack stack;
  stack.environment["STAND_IN"] = "gpus=8.6,9.0 trace=" + stack.at("calls");
  stack.enter();
  const cuload::Report report = cuload::require({.gpus = 2});
  CHECK(report.status == cuload::Status::pass);
  REQUIRE(report.devices.size() == 2);
  CHECK(report.devices[1].compute_capability == cuload::Version{9, 0});
  CHECK(report.cuda == cuload::Version{12, 4});
  CHECK_OMITS(stack.read("calls"), "cuInit");

  CHECK(cuload::check({}, {.initialize_driver = true}).ok());
  CHECK_SAYS(stack.read("calls"), "cuInit");
  CHECK_THROWS_AS(cuload::require({.gpus = 3}), cuload::PreconditionNotMetError);
}

TEST_CASE("without NVML or cuInit, check says that it could not tell") {
  const Stack stack;
  stack.enter();
  stack.remove("lib/libnvidia-ml.so.1");
  const cuload::Report report = cuload::check();
  CHECK_FALSE(report.ok());
  CHECK_SAYS(join(report.not_checked, ""), "compute capability");
}

TEST_CASE("check at level files loads nothing, and bad needs are refused") {
  const Stack stack;
  stack.enter();
  const size_t before = mapped_modules().size();
  CHECK(cuload::check({{"cudnn=9"}, "12", 0}, {cuload::Level::files}).ok());
  CHECK(mapped_modules().size() == before);
  CHECK_THROWS_AS(cuload::check({{"cudnn=x"}}), std::invalid_argument);
  CHECK_THROWS_AS(cuload::check({}, {cuload::Level::compute}), std::invalid_argument);
}

TEST_CASE("CULOAD_CHECK names the machine's fault where there is one") {
  Stack stack;
  stack.environment["STAND_IN"] = "cuda=11040";
  stack.enter();
  CHECK(raised_by<RuntimeStatus>(0).empty());
  CHECK(raised_by<RuntimeStatus>(35) == "PreconditionNotMetError driver-too-old");
  CHECK(raised_by<DnnStatus>(1001) == "PreconditionNotMetError driver-too-old");
}

TEST_CASE("CULOAD_CHECK on a healthy machine goes by the status") {
  const Stack stack;
  stack.enter();
  CHECK(raised_by<DriverStatus>(209) == "PreconditionNotMetError gpu-unsupported");
  CHECK(raised_by<RuntimeStatus>(222) == "PreconditionNotMetError ptx-too-new");
  CHECK(raised_by<DnnStatus>(1008) == "PreconditionNotMetError sublibrary-missing");
  CHECK(raised_by<RuntimeStatus>(2) == "CallFailedError call-failed");
  CHECK(raised_by<DnnStatus>(2000) == "CallFailedError call-failed");
  CHECK(raised_by<DriverStatus>(777) == "CallFailedError call-failed");
}

TEST_CASE("the C interface") {
  const Stack stack;
  stack.enter();
  const auto use = [](cuload_result* result) {
    return std::unique_ptr<cuload_result, void (*)(cuload_result*)>(result, cuload_result_free);
  };
  int messages = 0;
  setenv("CULOAD_LOG", "info", 1);
  cuload_set_log_sink(
      [](cuload_log_level, const char*, void* count) { ++*static_cast<int*>(count); }, &messages);
  const auto cudnn = use(cuload_try_load("cudnn", nullptr));
  CHECK(cuload_result_status(cudnn.get()) == CULOAD_OK);
  CHECK(std::string(cuload_result_version(cudnn.get())) == "9.10.2");
  CHECK(messages == 1);
  CHECK(cuload_has_function("cudnn", "cudnnCreate") == 1);

  CHECK(nlohmann::json::parse(cuload_result_json(
            use(cuload_check("cudart,cudnn=9", "12", 1, 0)).get()))["status"] == "pass");
  CHECK(std::string(cuload_result_code(use(cuload_check(nullptr, nullptr, 5, 0)).get())) ==
        "too-few-gpus");
  CHECK(cuload_result_status(use(cuload_check("nonsense", nullptr, 1, 0)).get()) == CULOAD_INVALID);
  CHECK(cuload_result_status(use(cuload_try_load(nullptr, nullptr)).get()) == CULOAD_INVALID);
  CHECK(cuload_set_directory("nonsense", "/x") == CULOAD_INVALID);
  CHECK(std::string(cuload_result_message(nullptr)).empty());
}
