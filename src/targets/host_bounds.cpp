#include "targets/host_bounds.hpp"

#include <algorithm>

#include "machine/hardware.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

/// Returns 0 for a path that suggests NVIDIA's libraries or an environment, 2 for a hidden folder,
/// and 1 for any other.
int rank_of(std::string_view folder) {
  const std::string name = lower(last_name(folder));
  const auto is_in_name = [&](std::string_view word) { return has_text(name, word); };
  if (any_where(promising_words, is_in_name) || has_text(folder, "/envs/")) return 0;
  return name.starts_with('.') ? 2 : 1;
}

/// Lists only so much, and shows of an automounter's folder only what the search has entered.
class GuessingSource : public FileSource {
 public:
  GuessingSource(Files searched, Strings automounted)
      : searched_(std::move(searched)), automounted_(std::move(automounted)) {}

  Node node(const std::string& path) override {
    const bool would_mount =
        contains(automounted_, parent_of(path)) && !searched_.has_looked_at(path);
    return would_mount ? Node{} : searched_.source()->node(path);
  }

  Strings list(const std::string& path, size_t /*most*/) override {
    if (listings_ == limits::guessed_listings || names_ == limits::guessed_names) return {};
    // Once half is spent, a few large folders must not leave the small ones unseen.
    const size_t left = limits::guessed_names - names_;
    Strings names =
        searched_.source()->list(path, std::min(limits::guessed_names_in_a_folder, (left + 1) / 2));
    ++listings_;
    names_ += names.size();
    Strings kept;
    std::vector<std::pair<int, std::string_view>> others;
    for (std::string& name : names) {
      if (is_library_name(name)) {
        kept.push_back(std::move(name));
      } else {
        others.emplace_back(rank_of(name), name);
      }
    }
    const size_t count = std::min(others.size(), limits::guessed_subfolders);
    std::partial_sort(others.begin(), others.begin() + static_cast<std::ptrdiff_t>(count),
                      others.end());
    for (size_t at = 0; at < count; ++at) kept.emplace_back(others[at].second);
    return kept;
  }

  bool allows(const std::string& path, Access access) override {
    return searched_.source()->allows(path, access);
  }
  std::shared_ptr<const File> open(const std::string& path) override {
    return searched_.source()->open(path);
  }
  [[nodiscard]] bool is_image() const override { return searched_.is_image(); }

 private:
  Files searched_;
  Strings automounted_;
  size_t listings_ = 0;
  size_t names_ = 0;
};

}  // namespace

Machine bounded_for_host(Machine machine) {
  if (!machine.process || machine.files_for_guesses || machine.files.is_replay()) return machine;
  Strings hidden;
  Strings automounted;
  for (const Mount& mount : all_mounts(machine)) {
    if (!fits_any(mount.type, remote_file_systems)) continue;
    if (!machine.files.has_looked_at(mount.folder)) hidden.push_back(mount.folder);
    if (mount.type == automounter) automounted.push_back(mount.folder);
  }
  machine.files.hide(hidden);
  Files guesses(machine.platform(),
                std::make_shared<GuessingSource>(machine.files, std::move(automounted)));
  guesses.working_folder = machine.files.working_folder;
  guesses.hide(hidden);
  machine.files_for_guesses = std::move(guesses);
  return machine;
}

void keep_most_promising(Strings& folders, size_t most) {
  if (folders.size() <= most) return;
  Strings ranked[3];
  for (std::string& folder : folders) ranked[rank_of(folder)].push_back(std::move(folder));
  folders.clear();
  for (const Strings& rank : ranked) append(folders, rank);
  folders.resize(most);
}

}  // namespace cuload::impl
