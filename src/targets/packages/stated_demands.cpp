#include "targets/packages/stated_demands.hpp"

#include <stdexcept>

#include "catalog/published_builds.hpp"
#include "machine/python.hpp"
#include "support/lists.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {

void refuse_other_release(const Machine& machine, const std::string& typed, const Target& target) {
  const size_t start = typed.find_first_of("=<>!~");
  if (is_path(machine, typed) || start == std::string::npos) return;
  const std::string asked = lower(join(words(typed.substr(start), " \t\r\n\"'"), ""));
  // Only the numbers are compared: a framework's own version lacks the +cu121 or .post117.
  Strings clauses;
  for (const std::string& clause : words(asked.substr(0, asked.find('+')), ",")) {
    const std::string relation = clause.substr(0, clause.find_first_not_of("=<>!~"));
    const Version named = leading_version(trim(clause, "=<>!~v"));
    if (!named.known() && clauses.empty()) {
      throw std::invalid_argument(
          text("'{}' has no readable version. Write it as in torch==2.1.", typed));
    }
    const bool is_series = clause.ends_with(".*") || (clause[0] == '=' && named.patch < 0);
    clauses.push_back((clause[0] == '=' ? "==" : relation) + named.str() + (is_series ? ".*" : ""));
  }
  const PythonPackage& package = target.package();
  const bool is_framework = package.framework != nullptr;
  const Version cuda = decode_flavour(asked).value_or(Flavour{}).cuda;
  const bool is_other_build = is_framework && cuda.known() && cuda != target.cuda;
  if (satisfies(package.version.str(), join(clauses, ",")) && !is_other_build) return;
  const std::string build = !is_other_build    ? ""
                            : package.has_cuda ? " for CUDA " + target.cuda.str()
                                               : " without CUDA";
  throw std::invalid_argument(
      text("{} is not installed in {}, which has {}{}. Activate its environment, or name it with "
           "--python.",
           trim(typed), prose_list(active_sites(machine), "or"), package.title(), build));
}

void add_stated_needs(const Machine& machine, const Strings& libraries, Target& target) {
  if (target.is_package() && !target.package().has_cuda) return;
  const Version cuda = target.cuda.known() ? target.cuda : resolve(machine, target).cuda;
  const NeedSet stated = parse_needs(libraries, Version{cuda.major}.str());
  if (!target.cuda.known()) target.cuda = stated.cuda;
  for (const Need& need : stated.needs) {
    Need* own =
        first_where(target.needs, [&](const Need& each) { return each.library == need.library; });
    if (own == nullptr) {
      target.needs.push_back(need);
      continue;
    }
    if (own->version.known() && need.version.known() && own->version.major != need.version.major) {
      throw std::invalid_argument(
          text("--need asks for {}, but {} is built for {}.", describe(need, {}),
               target.is_package() ? target.package().title() : target.file(),
               describe({own->library, {own->version.major}}, {})));
    }
    own->version = std::max(own->version, need.version);
    own->optional = false;
  }
  std::sort(target.needs.begin(), target.needs.end(),
            [](const Need& a, const Need& b) { return a.library < b.library; });
}

}  // namespace cuload::impl
