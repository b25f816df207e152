// Every finding, as `run_check explain` and docs/findings.md describe it.
#pragma once

#include <span>
#include <string_view>

#include "support/lists.hpp"

namespace cuload::impl {

/// A layer of the stack that a finding or a rule is about. Several can be joined with |.
enum class Topic : unsigned {
  none = 0,
  machine = 1 << 0,
  package = 1 << 1,
  presence = 1 << 2,  ///< Whether there is a GPU, and a kernel module that drives it.
  driver = 1 << 3,
  driver_version = 1 << 4,
  devices = 1 << 5,  ///< How many GPUs the target gets.
  gpu_code = 1 << 6,
  libraries = 1 << 7,
  probe = 1 << 8,
  toolchain = 1 << 9,
  all = (1 << 10) - 1,
};

constexpr Topic operator|(Topic a, Topic b) {
  return static_cast<Topic>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr bool overlap(Topic a, Topic b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

struct FindingKind {
  std::string_view code;
  Topic topic;
  std::string_view meaning;
  std::string_view detection;
  std::string_view remedy;
  std::string_view for_several = {};  ///< The summary where several libraries, the {}, share it.
};

/// In the order of docs/findings.md. The loader core does not have them.
extern const std::span<const FindingKind> finding_kinds;

/// The code of a row in data/findings.txt. tests/project/mistyped-code holds the literals to that
/// table, so that no source has to be compiled again when it grows.
struct Code {
  constexpr Code() = default;
  constexpr explicit Code(const FindingKind& kind) : name(kind.code) {}
  consteval Code(const char* code) : name(code) {}

  constexpr bool operator==(const Code& other) const { return name == other.name; }
  constexpr explicit operator bool() const { return !name.empty(); }

  std::string_view name;
};

struct FoundCode : Code {
  Topic topic = Topic::none;
};

/// Returns an empty code if there is no such row.
FoundCode find_code(std::string_view name);

/// Returns null if there is no such row.
const FindingKind* find_finding_kind(std::string_view code);

/// Returns whether the finding says that CUDA is simply not here. The loader core has this.
bool means_absent(std::string_view code);

}  // namespace cuload::impl
