// A new process's arguments and variables, as exec takes them.
#pragma once

#include <vector>

#include "system/host.hpp"

namespace cuload::impl {

inline std::vector<char*> pointers_to(const Strings& strings) {
  std::vector<char*> pointers;
  for (const std::string& each : strings) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

inline Strings assignments_of(const Environment& environment) {
  Strings assignments;
  for (const auto& [name, value] : environment) assignments.push_back(text("{}={}", name, value));
  return assignments;
}

}  // namespace cuload::impl
