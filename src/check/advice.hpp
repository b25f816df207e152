#pragma once

#include "machine/machine.hpp"
#include "report/render_commands.hpp"
#include "targets/request.hpp"

namespace cuload::impl {

struct AdviceGiven {
  BuildAdvice builds;
  std::string in_words;
};

/// Lists the builds that fit the machine. `subject` is "paddle", "paddle==2.6.1.post117", or the
/// name of a wheel. Throws std::invalid_argument if it is no framework's.
AdviceGiven advise(const Machine& machine, Request request, const std::string& subject);

}  // namespace cuload::impl
