// Predicts where glibc looks for a library.
#include "search/process.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

/// Every lookup asks again, and the files of one folder mostly have the same list.
const SearchFolders& PredictedProcess::listed_in(OriginKind kind, const std::string& value,
                                                 const std::string& owner) const {
  auto key = std::tuple(kind, value, value.empty() || owner.empty() ? "" : parent_of(owner));
  if (const auto found = shared_->listed.find(key); found != shared_->listed.end()) {
    return found->second;
  }
  return shared_->listed[std::move(key)] = kind == OriginKind::search_path
                                               ? loader_path_places(*machine_, value, owner)
                                               : search_path_places(*machine_, value, kind, owner);
}

SearchFolders PredictedProcess::rpath_places(std::optional<ObjectId> requester) const {
  SearchFolders places;
  const auto add = [&](ObjectId id) {
    const std::string& owner = objects[id].path;
    append(places, listed_in(OriginKind::rpath,
                             machine_->binaries().header(owner).rpath.value_or(""), owner));
  };
  for (auto id = requester; id && id != program_;
       id = objects[*id].opened_late ? std::nullopt : objects[*id].requester) {
    add(*id);
  }
  if (program_) add(*program_);
  // Where every library lists the folders of all, as Spack's do, most are repeats.
  std::set<std::string> seen;
  std::erase_if(places,
                [&](const SearchFolder& place) { return !seen.insert(place.folder).second; });
  return places;
}

void PredictedProcess::search_as_glibc(Lookup& lookup) const {
  const std::string owner = lookup.requester ? objects[*lookup.requester].path : "";
  const BinaryInfo& asking = machine_->binaries().header(owner);
  const std::string library_path = ignores_environment_ ? "" : machine_->variables.loader_path();
  if ((!asking.runpath && search(rpath_places(lookup.requester), lookup)) ||
      search(
          listed_in(OriginKind::search_path, library_path, program_ ? objects[*program_].path : ""),
          lookup) ||
      search(listed_in(OriginKind::runpath, asking.runpath.value_or(""), owner), lookup)) {
    return;
  }
  // Only the cache's first answer is tried.
  const SearchFolder cached = cache_places(*machine_, lookup.name).front();
  SearchFolders& defaults = shared_->defaults;
  if (defaults.empty()) defaults = default_places(*machine_);
  if (!asking.skips_default_folders) {
    if (!search({&cached, 1}, lookup)) std::ignore = search(defaults, lookup);
  } else if (!any_where(defaults, [&](const SearchFolder& each) {
               return is_inside(cached.folder, each.folder);
             })) {
    std::ignore = search({&cached, 1}, lookup);
  }
}

}  // namespace cuload::impl
