#include "catalog/libraries.hpp"

#include "catalog/releases.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

#include "data/libraries.inc"

consteval const Library& library_named(std::string_view name) {
  return *std::ranges::find(libraries, name, &Library::name);
}

/// The releases that `cuda` stands for, newest first. One past the tables stands for itself.
std::vector<Version> releases_matching(Version cuda) {
  std::vector<Version> releases;
  releases.reserve(all_toolkits().size());
  for (const Toolkit& toolkit : all_toolkits()) {
    const bool same_major = !cuda.known() || cuda.major == toolkit.cuda.major;
    if (same_major && (cuda.minor < 0 || cuda.minor == toolkit.cuda.minor)) {
      releases.push_back(toolkit.cuda);
    }
  }
  std::reverse(releases.begin(), releases.end());
  if (releases.empty()) releases.push_back({cuda.major, std::max(cuda.minor, 0)});
  return releases;
}

/// What the same release has after ".so." on Linux.
std::optional<Version> posix_suffix(const Library& library, std::string_view windows_suffix) {
  const int number = parse_int(windows_suffix.substr(0, windows_suffix.find('_'))).value_or(0);
  std::vector<Version> releases = releases_matching({});
  // Past the tables, only a name that spells the CUDA major is believed.
  for (const int major : {number, number / 10}) {
    if (major > releases.front().major && major < 30) releases.push_back({major, 0});
  }
  for (const Version release : releases) {
    for (const Naming& naming : library.namings) {
      if (release < naming.first_cuda || release > naming.last_cuda) continue;
      if (naming.windows_suffix == "*" && has_text(windows_suffix, ".")) return Version{};
      if (with_cuda(naming.windows_suffix, release) == windows_suffix) {
        return Version::parse(with_cuda(naming.posix_suffix, release));
      }
    }
  }
  return std::nullopt;
}

std::optional<KnownFile> identify_dll(const std::string& stem) {
  for (const Library& library : libraries) {
    for (const Part& part : library.parts) {
      if (!fits_any(stem, text("{0} {0}64_*", part.stem))) continue;
      const auto major =
          part.major != 0 ? Version::parse(stem.substr(stem.rfind('_') + 1)) : std::nullopt;
      return KnownFile{&library, &part, major.value_or(Version{})};
    }
    if (!stem.starts_with(lower(library.windows_stem))) continue;
    if (const auto suffix = posix_suffix(library, stem.substr(library.windows_stem.size()))) {
      return KnownFile{&library, nullptr, *suffix};
    }
  }
  return std::nullopt;
}

bool is_dll_name(std::string_view file_name) {
  return file_name.size() > 4 && lower(file_name.substr(file_name.size() - 4)) == ".dll";
}

}  // namespace

bool is_library_name(std::string_view file_name) {
  return has_text(file_name, ".so") || is_dll_name(file_name) || file_name.ends_with(".pyd");
}

std::span<const Library> all_libraries() { return libraries; }

const Library* find_library(std::string_view name) {
  const std::string wanted = lower(name);
  return first_where(libraries, [&](const Library& library) { return library.name == wanted; });
}

const Library& driver_library() { return library_named("cuda"); }
const Library& management_library() { return library_named("nvml"); }
const Library& runtime_library() { return library_named("cudart"); }

const Library& family_of(const Library& library) {
  return *(library.shipped_with.empty() ? &library : find_library(library.shipped_with));
}

std::string site_folder_of(const Library& library, const Platform& platform,
                           std::string_view cuda) {
  return replace_all(replace_all(std::string(library.packages.site_folder), "{X}", cuda), "{L}",
                     platform.wheel_folder);
}

std::string override_variable(const Library& library) {
  return text("CULOAD_{}_DIR", upper(library.name));
}

Strings file_names(const Library& library, Version cuda, int major, const Platform& platform) {
  Strings names(library.declared_files.begin(), library.declared_files.end());
  std::vector<std::pair<const Naming*, int>> spelt;
  for (const Version& release : releases_matching(cuda)) {
    for (const Naming& naming : library.namings) {
      if (release < naming.first_cuda || release > naming.last_cuda) continue;
      // Most names are the same for every minor.
      if (contains(spelt, std::pair(&naming, release.major))) continue;
      if (!has_text(naming.posix_suffix, "{Y}")) spelt.emplace_back(&naming, release.major);
      const std::string suffix = with_cuda(naming.posix_suffix, release);
      if (major >= 0 && Version::parse(suffix).value_or(Version{}).major != major) continue;
      add_once(names, platform.loader == LoaderKind::glibc
                          ? text("lib{}.so.{}", library.stem, suffix)
                          : text("{}{}.dll", lower(library.windows_stem),
                                 with_cuda(naming.windows_suffix, release)));
    }
  }
  // A program's headers may be of a later major than the tables, which is named as the newest is.
  if (library.role == Role::addon && !library.namings.empty()) {
    const std::string_view newest = library.namings.front().posix_suffix;
    if (const int known = parse_int(newest).value_or(major); major > known) {
      names = file_names(library, cuda, known, platform);
      for (std::string& name : names) {
        if (const size_t at = name.rfind(newest); at != std::string::npos) {
          name.replace(at, newest.size(), std::to_string(major));
        }
      }
    }
  }
  return names;
}

std::vector<int> cuda_majors_of(const Library& library, int major) {
  std::vector<int> majors;
  const int newest = all_toolkits().back().cuda.major;
  for (int cuda = std::max(
           newest, library.role == Role::toolkit ? std::min(major, Naming{}.last_cuda.major) : 0);
       cuda >= all_toolkits().front().cuda.major; --cuda) {
    // Past the tables, only a name that spells the CUDA major is believed.
    const auto has_that_name = [&](const Naming& naming) {
      const std::string_view own = naming.posix_suffix.substr(0, naming.posix_suffix.find('.'));
      return naming.first_cuda.major <= cuda && cuda <= naming.last_cuda.major &&
             (major < 0 || major == parse_int(own).value_or(cuda));
    };
    if ((cuda <= newest || cuda == major) && any_where(library.namings, has_that_name)) {
      majors.push_back(cuda);
    }
  }
  return majors;
}

std::vector<const Part*> parts_of(const Library& library, int major) {
  std::vector<const Part*> parts;
  for (const Part& part : library.parts) {
    if (part.major == 0 || part.major == major) parts.push_back(&part);
  }
  return parts;
}

std::string part_file_name(const Part& part, Version suffix, const Platform& platform) {
  if (platform.loader == LoaderKind::windows) {
    return text("{}64_{}.dll", part.stem, replace_all(suffix.str(), ".", ""));
  }
  return std::string("lib")
      .append(part.stem)
      .append(suffix.known() ? ".so." : ".so")
      .append(suffix.str());
}

std::optional<KnownFile> identify(std::string_view file_name) {
  if (!file_name.starts_with("lib")) {
    if (!is_dll_name(file_name)) return std::nullopt;
    const std::string stem = lower(file_name.substr(0, file_name.size() - 4));
    return fits_any(stem, "cu* nv* nccl* npp*") ? identify_dll(stem) : std::nullopt;
  }
  // A folder can hold thousands of libraries, and all of NVIDIA's start alike.
  if (!file_name.starts_with("libcu") && !file_name.starts_with("libn")) return std::nullopt;
  const size_t extension = file_name.find(".so");
  if (extension == std::string_view::npos) return std::nullopt;
  const std::string_view stem = file_name.substr(3, extension - 3);
  const std::string_view rest = file_name.substr(extension + 3);
  const std::optional<Version> suffix =
      rest.starts_with('.') ? Version::parse(rest.substr(1)) : std::nullopt;
  if (!rest.empty() && !suffix) return std::nullopt;
  for (const Library& library : libraries) {
    // Each part's stem starts with its library's. Stems start alike, so the last letter tells most.
    const size_t last = library.stem.size() - 1;
    if (last >= stem.size() || stem[last] != library.stem[last] ||
        !stem.starts_with(library.stem)) {
      continue;
    }
    const Part* part =
        first_where(library.parts, [&](const Part& each) { return each.stem == stem; });
    if (part != nullptr || library.stem == stem) {
      return KnownFile{&library, part, suffix.value_or(Version{})};
    }
  }
  return std::nullopt;
}

}  // namespace cuload::impl
