#include "probe/caller.hpp"

#include "support/paths.hpp"

namespace cuload::impl {

bool Caller::step(std::string_view name, int device, const std::function<void()>& work) {
  progress.step = name;
  progress.device = device;
  try {
    work();
    return true;
  } catch (const StepFailed& failed) {
    observed.failures.push_back(failed.failure);
    return false;
  }
}

const Module& Caller::module(const std::string& library) {
  if (const auto opened = modules_.find(library); opened != modules_.end()) return opened->second;
  Module module;
  for (const std::string& file : job_.plans.at(library).files) {
    announce(library, text("dlopen of {}", file_name(file)));
    module = Module::open(file);
    if (!module.is_open()) fail(FailureKind::load_error, 0, module.error());
  }
  return modules_[library] = module;
}

void Caller::announce(std::string_view library, std::string_view call) {
  progress.library = library;
  progress.call = call;
  if (announce_) announce_(progress);
}

void Caller::fail(FailureKind kind, int status, std::string detail) const {
  throw StepFailed({kind, progress.step, progress.library, progress.call, progress.device, status,
                    std::move(detail)});
}

}  // namespace cuload::impl
