#include "targets/packages/specifiers.hpp"

#include <algorithm>
#include <tuple>

#include "support/lists.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view digits = "0123456789";

/// The count of its digits and then the digits, so that numbers of any size are in order. A word of
/// a local version has the count 0, which puts it before all numbers.
using Number = std::pair<size_t, std::string>;

Number number_of(std::string_view spelt) {
  spelt.remove_prefix(std::min(spelt.find_first_not_of('0'), spelt.size()));
  return {spelt.size() + 1, std::string(spelt)};
}

enum class Phase { alpha, beta, candidate, final };

/// A version, as PEP 440 defines it.
struct PythonVersion {
  std::vector<Number> numbers;  ///< The epoch, and then the release.
  std::pair<Phase, Number> pre{Phase::final, {}};
  std::optional<Number> post;
  std::optional<Number> dev;
  std::vector<Number> local;

  [[nodiscard]] bool is_prerelease() const { return pre.first != Phase::final || dev; }

  [[nodiscard]] auto order() const {
    std::vector<Number> significant = numbers;
    while (!significant.empty() && significant.back() == number_of("0")) significant.pop_back();
    const bool is_before_alphas = dev && !post && pre.first == Phase::final;
    return std::tuple(significant, !is_before_alphas, pre, post, !dev, dev, local);
  }

  [[nodiscard]] bool starts_with(const std::vector<Number>& head) const {
    std::vector<Number> padded = numbers;
    padded.resize(head.size(), number_of("0"));
    return padded == head;
  }
};

bool take(std::string_view& rest, std::string_view word) {
  if (!rest.starts_with(word)) return false;
  rest.remove_prefix(word.size());
  return true;
}

/// Takes `before` and the digits after it, or nothing if there are none.
std::optional<Number> take_number(std::string_view& rest, std::string_view before = "") {
  const size_t end = std::min(rest.find_first_not_of(digits, before.size()), rest.size());
  if (!rest.starts_with(before) || end == before.size()) return std::nullopt;
  Number number = number_of(rest.substr(before.size(), end - before.size()));
  rest.remove_prefix(end);
  return number;
}

/// Takes one of the labels and its number, as in ".post2", "-rc.1" or "dev".
std::optional<Number> take_labelled(std::string_view& rest, std::string_view labels) {
  const auto take_separator = [](std::string_view& from) {
    if (from.find_first_of("-_.") == 0) from.remove_prefix(1);
  };
  std::string_view after = rest;
  take_separator(after);
  if (!any_where(words(labels), [&](const std::string& label) { return take(after, label); })) {
    return std::nullopt;
  }
  take_separator(rest = after);
  return take_number(rest).value_or(number_of("0"));
}

std::optional<PythonVersion> parse_python_version(std::string_view spelt) {
  const Strings halves = split(lower(trim(spelt)), "+");
  std::string_view rest = halves.front();
  take(rest, "v");
  PythonVersion version;
  for (auto next = take_number(rest); next; next = take_number(rest, ".")) {
    if (version.numbers.empty() && rest.starts_with('!')) {
      version.numbers.push_back(*next);
      next = take_number(rest, "!");
    }
    if (!next) return std::nullopt;
    if (version.numbers.empty()) version.numbers.push_back(number_of("0"));
    version.numbers.push_back(*next);
  }
  for (const auto& [phase, labels] : {std::pair{Phase::alpha, "alpha a"},
                                      {Phase::beta, "beta b"},
                                      {Phase::candidate, "preview pre rc c"}}) {
    if (const auto number = take_labelled(rest, labels)) {
      version.pre = {phase, *number};
      break;
    }
  }
  version.post = take_number(rest, "-");
  if (!version.post) version.post = take_labelled(rest, "post rev r");
  version.dev = take_labelled(rest, "dev");
  if (version.numbers.empty() || !rest.empty() || halves.size() > 2) return std::nullopt;
  for (const std::string& word : halves.size() > 1 ? split(halves[1], "-_.") : Strings{}) {
    if (word.empty() || !trim(word, "0123456789abcdefghijklmnopqrstuvwxyz").empty()) {
      return std::nullopt;
    }
    version.local.push_back(trim(word, digits).empty() ? number_of(word) : Number{0, word});
  }
  return version;
}

bool meets_clause(std::string_view release, std::string_view clause) {
  const std::string_view relation = clause.substr(0, clause.find_first_not_of("<>=!~"));
  const std::string_view named = trim(clause.substr(relation.size()));
  if (relation == "===") return lower(release) == lower(named);
  const bool is_wildcard = named.ends_with(".*");
  auto have = parse_python_version(release);
  auto want = parse_python_version(named.substr(0, named.size() - (is_wildcard ? 2 : 0)));
  if (!have || !want) return true;
  if (want->local.empty()) have->local.clear();
  const auto order = have->order() <=> want->order();
  if (relation == ">=") return std::is_gteq(order);
  if (relation == "<=") return std::is_lteq(order);
  if (relation == "~=") {
    want->numbers.pop_back();
    return std::is_gteq(order) && have->starts_with(want->numbers);
  }
  if (relation == "<") {
    // <2 also rules out 2rc1.
    if (!want->is_prerelease()) want->dev = number_of("0");
    return have->order() < want->order();
  }
  if (relation == ">") {
    // >2 also rules out 2.post1.
    if (have->post && !want->post && !want->dev) have->post = have->dev = std::nullopt;
    return have->order() > want->order();
  }
  return (is_wildcard ? have->starts_with(want->numbers) : std::is_eq(order)) != (relation == "!=");
}

}  // namespace

std::string name_in(std::string_view requirement) {
  return std::string(
      trim(requirement.substr(0, requirement.find_first_of("=<>!~[")), " \t\r\n\"'"));
}

int compare_versions(std::string_view one, std::string_view other) {
  const auto first = parse_python_version(one);
  const auto second = parse_python_version(other);
  const auto order =
      first && second ? first->order() <=> second->order()
                      : std::pair(first.has_value(), one) <=> std::pair(second.has_value(), other);
  return std::is_lt(order) ? -1 : static_cast<int>(std::is_gt(order));
}

bool satisfies(std::string_view release, std::string_view specifier) {
  return !any_where(words(specifier, ","), [&](const std::string& clause) {
    return !meets_clause(release, trim(clause));
  });
}

}  // namespace cuload::impl
