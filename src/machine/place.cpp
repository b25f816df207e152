#include "machine/place.hpp"

#include "machine/patterns.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

bool shows_any_mark(const Machine& machine, std::string_view marks) {
  return !machine.is_windows() && any_where(read_marks(marks), [&](const PlaceMark& each) {
    return shows_mark(machine, each);
  });
}

}  // namespace

std::vector<PlaceMark> read_marks(std::string_view marks) {
  std::vector<PlaceMark> read;
  for (const std::string& word : words(marks)) {
    const Strings halves = split(word, "=");
    PlaceMark& mark = read.emplace_back();
    (word[0] == '$' ? mark.variable : mark.path) = trim(halves[0], "$");
    if (halves.size() > 1) mark.holds = halves[1];
  }
  return read;
}

std::vector<PlaceMark> all_place_marks() {
  std::string marks;
  for (const PlaceKind& place : all_place_kinds()) marks += text("{} ", place.marks);
  return read_marks(marks);
}

bool shows_mark(const Machine& machine, const PlaceMark& mark) {
  if (!mark.variable.empty()) {
    const std::string value = machine.variables.get(mark.variable);
    return !value.empty() && has_text(lower(value), mark.holds);
  }
  return machine.files.if_recorded([&] {
    return mark.holds.empty() ? machine.files.exists(mark.path)
                              : has_text(lower(machine.files.contents(mark.path)), mark.holds);
  });
}

bool is_in(const Machine& machine, const PlaceKind& place) {
  return shows_any_mark(machine, place.marks) &&
         (*place.within == '\0' || shows_any_mark(machine, place.within));
}

bool place_is(const Machine& machine, bool PlaceKind::*quality) {
  return any_where(all_place_kinds(),
                   [&](const PlaceKind& place) { return place.*quality && is_in(machine, place); });
}

std::string place_says(const Machine& machine, const char* PlaceKind::*about) {
  for (const PlaceKind& place : all_place_kinds()) {
    if (*(place.*about) != '\0' && is_in(machine, place)) return place.*about;
  }
  return {};
}

bool is_wsl(const Machine& machine) { return shows_any_mark(machine, wsl_marks); }

bool is_jetson(const Machine& machine) { return shows_any_mark(machine, jetson_marks); }

bool has_musl(const Machine& machine) {
  // Other systems have musl as a package beside glibc, and gcompat only borrows glibc's name.
  return machine.files.if_recorded([&] {
    const std::string glibc =
        first_file_matching(machine, "lib/{triplet}/libc.so.6 lib64/libc.so.6 lib/libc.so.6", "/");
    return (glibc.empty() || has_text(machine.files.real_path(glibc), "gcompat")) &&
           !first_file_matching(machine, "lib/ld-musl-*", "/").empty();
  });
}

}  // namespace cuload::impl
