#include "catalog/gpu_names.hpp"

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {

struct Product {
  Version capability;
  std::string_view patterns;
};

struct GeForceSeries {
  int series;
  Version capability;
};

#include "data/gpus.inc"

namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// NVIDIA writes both "RTX A6000" and "RTXA6000", so each word is also joined to the one before it.
Strings pieces_of_name(std::string_view name) {
  const std::string spelt = replace_all(lower(name), "\u00a0", " ");
  // nvidia-smi -L adds the UUID, whose digits may spell a model.
  const Strings single = words(spelt.substr(0, spelt.find("uuid")), " \t\r\n\"'-_:()");
  Strings pieces = single;
  for (size_t at = 1; at < single.size(); ++at) {
    if (!contains(decimal_digits, single[at - 1].back()) ||
        !contains(decimal_digits, single[at].front())) {
      pieces.push_back(single[at - 1] + single[at]);
    }
  }
  return pieces;
}

std::optional<Version> geforce_capability(const Strings& pieces) {
  for (const std::string& piece : pieces) {
    const std::string_view model = trim(piece, "rgtx");
    const int number =
        parse_int(model.substr(0, model.find_first_not_of(decimal_digits))).value_or(0);
    const auto* series =
        first_where(geforce_series, [&](const auto& each) { return each.series == number / 100; });
    if (series != nullptr && number % 10 == 0 && number % 100 >= 30) return series->capability;
  }
  return std::nullopt;
}

}  // namespace

bool is_geforce(std::string_view name) {
  return has_text(lower(name), "geforce") || geforce_capability(pieces_of_name(name));
}

std::optional<Version> capability_numbered(std::string_view spelling) {
  std::string number = replace_all(lower(trim(spelling, " \t\r\n\"'")), "+ptx", "");
  for (const std::string_view prefix : {"sm", "compute"}) {
    if (number.starts_with(prefix)) number.erase(0, prefix.size());
  }
  // The letters are those of code for one GPU or one family, as in sm_90a.
  number.erase(number.find_last_not_of("af") + 1);
  auto version = Version::parse(trim(number, " _"));
  if (version && version->minor < 0) version = Version{version->major / 10, version->major % 10};
  // A larger number is a model's, such as 970.
  const bool is_real = version && version->major >= 3 && version->major < 30 &&
                       version->minor <= 9 && version->patch < 0;
  return is_real ? version : std::nullopt;
}

std::optional<Version> capability_named(std::string_view name) {
  if (const auto numbered = capability_numbered(name)) return numbered;
  const Strings pieces = pieces_of_name(name);
  const auto* row = first_where(products, [&](const auto& product) {
    return any_where(pieces,
                     [&](const std::string& piece) { return fits_any(piece, product.patterns); });
  });
  return row != nullptr ? row->capability : geforce_capability(pieces);
}

}  // namespace cuload::impl
