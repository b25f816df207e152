#include "dynload/user_library.hpp"

#include <map>

#include "system/locks.hpp"

namespace cuload::impl {
namespace {

struct Row {
  std::vector<std::string_view> files;
  Library library{};
};

struct Rows {
  std::map<std::string_view, Row> by_name;
};

}  // namespace

const Library& user_library(const detail::Binding& binding) {
  const Locked<Rows> rows;
  Row& row = rows->by_name[binding.library];
  if (row.library.declared_files.empty()) {
    row.files.clear();
    for (const char* const* file = binding.own->files; *file != nullptr; ++file) {
      row.files.emplace_back(*file);
    }
    row.library.name = row.library.title = binding.library;
    row.library.role = Role::addon;
    row.library.declared_files = row.files;
  }
  return row.library;
}

}  // namespace cuload::impl
