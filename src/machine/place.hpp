// The kinds of place that a machine is: see catalog/place_kinds.hpp.
#pragma once

#include "catalog/place_kinds.hpp"
#include "machine/machine.hpp"

namespace cuload::impl {

/// One word of a row's marks.
struct PlaceMark {
  std::string variable;  ///< Either this or the path is empty.
  std::string path;
  std::string holds;  ///< In lower case; empty if being there is enough.
};

std::vector<PlaceMark> read_marks(std::string_view marks);

/// Returns the marks of every row, which a snapshot has to keep.
std::vector<PlaceMark> all_place_marks();

bool shows_mark(const Machine& machine, const PlaceMark& mark);
bool is_in(const Machine& machine, const PlaceKind& place);

/// Returns whether any place that the machine is has this quality.
bool place_is(const Machine& machine, bool PlaceKind::*quality);

/// Returns what the innermost place that has this text says, or an empty string.
std::string place_says(const Machine& machine, const char* PlaceKind::*about);

bool is_wsl(const Machine& machine);
bool is_jetson(const Machine& machine);
inline bool is_container(const Machine& machine) {
  return place_is(machine, &PlaceKind::is_container);
}

/// Returns whether the system's C library is musl, as on Alpine.
bool has_musl(const Machine& machine);

}  // namespace cuload::impl
