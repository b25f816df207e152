#pragma once

#include <cuload/detail/attributes.hpp>
#include <cuload/report.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace cuload {

/// The base of cuload's errors. `what()` is the whole explanation, ready to show to a user.
class CULOAD_VISIBLE Error : public std::runtime_error {
 public:
  Error(const std::string& message, Finding finding)
      : std::runtime_error(message), finding_(std::make_shared<Finding>(std::move(finding))) {}

  [[nodiscard]] const Finding& finding() const noexcept { return *finding_; }

 private:
  std::shared_ptr<const Finding> finding_;  // Shared, so that copying the error cannot throw.
};

/// The machine lacks something: a library, a function, a driver or a GPU.
class CULOAD_VISIBLE PreconditionNotMetError : public Error {
 public:
  using Error::Error;
};

/// A call inside CULOAD_CHECK failed, and the machine's set-up does not explain it.
class CULOAD_VISIBLE CallFailedError : public Error {
 public:
  CallFailedError(const std::string& message, Finding finding, int status)
      : Error(message, std::move(finding)), status_(status) {}

  /// The value that the call returned.
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  int status_;
};

}  // namespace cuload
