#include "catalog/gpu_names.hpp"

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {
namespace {

/// One word of the product's name. A GeForce is matched by its whole name.
constexpr std::pair<std::string_view, Version> products[] = {
    {"k40", {3, 5}},
    {"k80", {3, 7}},
    {"m60", {5, 2}},
    {"p100", {6, 0}},
    {"p4 p40 gtx10?0*", {6, 1}},
    {"v100 v100s", {7, 0}},
    {"t4 rtx20?0* gtx16?0*", {7, 5}},
    {"a100 a800 a30", {8, 0}},
    {"a2 a10 a10g a16 a40 a4000 a5000 a6000 rtx30?0*", {8, 6}},
    {"orin", {8, 7}},
    {"l4 l20 l40 l40s rtx40?0*", {8, 9}},
    {"h20 h100 h200 h800 gh200", {9, 0}},
    {"b100 b200 gb200", {10, 0}},
    {"b300 gb300", {10, 3}},
    {"rtx50?0*", {12, 0}},
};

}  // namespace

std::optional<Version> capability_named(std::string_view name) {
  const std::string spelt = lower(trim(name, " \t\r\n\"'"));
  const std::string_view number = spelt.starts_with("sm") ? trim(spelt, "sm_") : spelt;
  if (auto version = Version::parse(number)) {
    if (version->minor < 0) version = Version{version->major / 10, version->major % 10};
    const bool is_real =
        version->major >= 3 && version->major <= 99 && version->minor <= 9 && version->patch < 0;
    return is_real ? version : std::nullopt;
  }
  const Strings pieces = words(spelt, " -_");
  for (size_t at = 0; at < pieces.size(); ++at) {
    const std::string with_next = pieces[at] + (at + 1 < pieces.size() ? pieces[at + 1] : "");
    if (const auto* row = first_where(products, [&](const auto& each) {
          return fits_any(pieces[at], each.first) || fits_any(with_next, each.first);
        })) {
      return row->second;
    }
  }
  return std::nullopt;
}

}  // namespace cuload::impl
