#include "diagnostics/rules/rule.hpp"
#include "machine/place.hpp"

namespace cuload::impl {

Diagnoses musl_system(const Context& context) {
  if (context.found.problems.empty() || !has_musl(context.machine)) return {};
  return {make_diagnosis(
      "glibc-too-old", "This system's C library is musl, and NVIDIA's libraries need glibc.",
      {"Alpine has no glibc, and gcompat is not enough for them"},
      {advice("Use a system or an image with glibc, such as Debian's or Ubuntu's.")})};
}

}  // namespace cuload::impl
