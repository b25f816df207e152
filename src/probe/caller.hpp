// Calls into NVIDIA's libraries for the probe. Each call is announced first.
#pragma once

#include <exception>
#include <map>
#include <type_traits>

#include "probe/job.hpp"
#include "probe/prototypes.hpp"
#include "system/modules.hpp"

namespace cuload::impl {

/// Ends a step of the probe.
struct StepFailed : std::exception {
  explicit StepFailed(StepFailure cause) : failure(std::move(cause)) {}
  StepFailure failure;
};

class Caller {
 public:
  Caller(const Job& job, Observations& seen, Announce announce)
      : observed(seen), job_(job), announce_(std::move(announce)) {}

  Observations& observed;
  Progress progress;

  [[nodiscard]] const Job& job() const { return job_; }

  /// Runs `work` as a step, and records its failure. False where it failed.
  bool step(std::string_view name, int device, const std::function<void()>& work);

  /// Opens the library's files, once.
  const Module& module(const std::string& library);

  void announce(std::string_view library, std::string_view call);

  /// Fails the step in the call that was last announced.
  [[noreturn]] void fail(FailureKind kind, int status, std::string detail = {}) const;

  /// Returns the status. Fails the step where there is no such function.
  template <class... Parameters>
  int attempt(nv::Function<int(Parameters...)> function,
              std::type_identity_t<Parameters>... arguments) {
    auto* address = module(function.library).template function<int(Parameters...)>(function.name);
    announce(function.library, function.name);
    if (address == nullptr) fail(FailureKind::missing_function, 0);
    return address(arguments...);
  }

  /// Fails the step unless the call succeeds.
  template <class... Parameters>
  void operator()(nv::Function<int(Parameters...)> function,
                  std::type_identity_t<Parameters>... arguments) {
    if (const int status = attempt(function, arguments...); status != 0) {
      fail(FailureKind::status, status);
    }
  }

  /// Calls a function that frees something, and ignores its status.
  template <class Parameter>
  void release(nv::Function<int(Parameter)> function,
               std::type_identity_t<Parameter> argument) noexcept {
    try {
      attempt(function, argument);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the process is about to end.
    }
  }

 private:
  const Job& job_;
  Announce announce_;
  std::map<std::string, Module> modules_;
};

/// A handle of NVIDIA's that is freed when its scope ends.
template <class Value>
class Owned {
 public:
  template <class... Parameters>
  Owned(Caller& caller, nv::Function<int(Value*, Parameters...)> create,
        nv::Function<int(Value)> destroy, std::type_identity_t<Parameters>... arguments)
      : caller_(caller), destroy_(destroy) {
    caller(create, &value_, arguments...);
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { caller_.release(destroy_, value_); }

  [[nodiscard]] Value get() const { return value_; }

 private:
  Caller& caller_;
  nv::Function<int(Value)> destroy_;
  Value value_{};
};

}  // namespace cuload::impl
