#include "dynload/late_files.hpp"

#include <utility>

#include "search/process.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

struct IdentifiedFile {
  const BinaryInfo* header;
  KnownFile known;
};

/// A part is opened by its own library's files, and a companion by the parts of `library`.
bool may_ask_for(const IdentifiedFile& asker, const IdentifiedFile& file, const Library* library) {
  const bool by_name = file.known.part != nullptr
                           ? asker.known.library == file.known.library
                           : asker.known.library == library && asker.known.part != nullptr;
  return by_name || contains(asker.header->needed, file.header->soname);
}

}  // namespace

Strings files_needed_now(const Machine& machine, const Resolved& resolved) {
  const Library* library = resolved.need.library;
  const Strings& paths = resolved.files;
  // On Windows a DLL does not look beside itself, and a set-uid process has its own rules.
  if (library->parts.empty() || machine.is_windows() || machine.process->is_privileged) {
    return paths;
  }

  PredictedProcess process(machine);
  const ObjectId first = process.objects.size();
  std::vector<IdentifiedFile> files;
  for (const std::string& path : paths) {
    files.push_back(
        {&machine.binaries().header(path), identify_file(machine, path).value_or(KnownFile{})});
    process.objects.push_back({.path = path, .opened_late = true});
  }
  const auto is_found_late = [&](size_t wanted) {
    bool is_asked_for = false;
    for (size_t asker = 0; asker < files.size(); ++asker) {
      if (asker == wanted || !may_ask_for(files[asker], files[wanted], library)) continue;
      is_asked_for = true;
      const Lookup lookup = process.find(files[wanted].header->soname, first + asker);
      if (!lookup.found() ||
          machine.files.real_path(lookup.attempts.back().path) != paths[wanted]) {
        return false;
      }
    }
    return is_asked_for;
  };

  Strings now;
  bool has_a_part = false;
  for (size_t index = 0; index < files.size(); ++index) {
    const KnownFile& known = files[index].known;
    // Every call needs the first part, and here a failure to open it is an error, not an abort.
    const bool is_first_part =
        known.library == library && known.part != nullptr && !std::exchange(has_a_part, true);
    if (is_first_part || index + 1 == files.size() || !is_found_late(index)) {
      now.push_back(paths[index]);
    }
  }
  return now;
}

}  // namespace cuload::impl
