#include "snapshot/fleet.hpp"

#include "machine/hardware.hpp"
#include "machine/packages.hpp"
#include "machine/python.hpp"
#include "report/render.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view status_topic = "status";
constexpr std::string_view compared_variables =
    "LD_LIBRARY_PATH LD_PRELOAD CUDA_VISIBLE_DEVICES CUDA_HOME CUDA_PATH CUDNN_ROOT CULOAD_*_DIR "
    "FLAGS_*_dir "
    "NVIDIA_DRIVER_CAPABILITIES VIRTUAL_ENV CONDA_PREFIX";

void add(std::vector<Fact>& facts, std::string topic, std::string value, Strings about = {}) {
  if (value.empty()) return;
  if (Fact* same = first_where(facts, [&](const Fact& each) { return each.topic == topic; })) {
    same->value += "; " + value;
  } else {
    facts.push_back({std::move(topic), std::move(value), std::move(about)});
  }
}

void add_findings(const Report& report, std::vector<Fact>& facts) {
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::note) continue;
    Strings about = finding.also_affects;
    about.push_back(finding.library);
    if (!finding.package.empty()) about.push_back(finding.package);
    const std::string said =
        finding.summary + " " + (finding.fixes.empty() ? "" : finding.fixes.front().summary);
    for (const std::string& word : words(said, " ,.")) {
      if (fits_any(word, compared_variables)) add_once(about, word);
    }
    add(facts, text("{} [{}]", name_of(finding.severity), finding.code), finding.summary, about);
  }
}

void add_hardware(const Machine& machine, const Report& report, std::vector<Fact>& facts) {
  add(facts, "driver", report.driver.version.str(), {"cuda"});
  add(facts, "kernel module", kernel_module_version(machine).str(), {"cuda"});
  add(facts, "GPUs", std::to_string(report.devices.size()), {"cuda"});
  add(facts, "GPUs on the PCI bus", std::to_string(read_pci_bus(machine).gpus.size()), {"cuda"});
  Strings kinds;
  for (const DeviceInfo& device : report.devices) {
    const Version capability = device.compute_capability;
    add_once(kinds,
             capability.known() ? text("{} ({})", device.name, capability.str()) : device.name);
  }
  add(facts, "GPU model", join(kinds, ", "), {"cuda"});
}

std::string_view value_in(const HeldFacts& facts, std::string_view topic) {
  const auto* fact = first_where(facts, [&](const Fact* each) { return each->topic == topic; });
  return fact != nullptr ? std::string_view((*fact)->value) : "";
}

}  // namespace

std::vector<Fact> facts_of(const Machine& machine, const Report& report) {
  std::vector<Fact> facts;
  add(facts, std::string(status_topic), std::string(name_of(report.status)));
  add_findings(report, facts);
  add_hardware(machine, report, facts);
  for (const FrameworkInfo& framework : report.frameworks) {
    add(facts, title_of(framework.name),
        text("{} {}", framework.version.str(),
             framework.cuda.known() ? "for CUDA " + framework.cuda.str() : "without CUDA"));
  }
  for (const PackageInfo& package : report.packages) {
    add(facts, "package " + package.name, package.version, {package.name});
  }
  for (const LibraryInfo& library : report.libraries) {
    add(facts, title_of(library.name), library.version.str(), {library.name});
  }
  for (const auto& [name, value] : machine.variables.all) {
    if (fits_any(name, compared_variables)) {
      add(facts, name, value.empty() ? "(empty)" : value, {name});
    }
  }
  add(facts, "path of the driver", report.driver.path, {"cuda"});
  for (const LibraryInfo& library : report.libraries) {
    add(facts, "path of " + title_of(library.name), library.path, {library.name});
  }
  for (const std::string& site : active_sites(machine)) {
    for (const Package& wheel : wheels_in(machine, site, "nvidia-*")) {
      add(facts, "wheel " + wheel.name, wheel.version, words(wheel.name, "-"));
    }
  }
  add(facts, "system",
      text("{} {}", distribution_of(machine),
           field(machine.files.contents("/etc/os-release"), "VERSION_ID", '=')));
  add(facts, "kernel", std::string(trim(machine.files.contents("/proc/sys/kernel/osrelease"))));
  add(facts, "CPU", std::string(machine.host.cpu->name));
  add(facts, "Python", python_version(machine).str());
  add(facts, "what was checked",
      text("{} at level {}", report.target.empty() ? "stated needs" : report.target,
           name_of(report.level)));
  return facts;
}

FactKind kind_of(const Fact& fact) {
  if (fact.topic == status_topic) return FactKind::status;
  if (fact.topic.starts_with("error ")) return FactKind::error;
  if (fact.topic.starts_with("warning ")) return FactKind::warning;
  return fits_any(fact.topic, compared_variables) ||
                 fits_any(fact.topic, "path?of?* what?was?checked")
             ? FactKind::setting
             : FactKind::version;
}

void put_likeliest_first(HeldFacts& facts) {
  const auto rest = std::stable_partition(facts.begin(), facts.end(), [](const Fact* fact) {
    return kind_of(*fact) <= FactKind::warning;
  });
  std::set<std::string> suspects;
  std::for_each(facts.begin(), rest,
                [&](const Fact* fact) { suspects.insert(fact->about.begin(), fact->about.end()); });
  std::stable_partition(rest, facts.end(), [&](const Fact* fact) {
    return any_where(fact->about, [&](const std::string& each) { return suspects.contains(each); });
  });
}

std::vector<Difference> differences(const HeldFacts& usual, const HeldFacts& odd) {
  HeldFacts differing;
  for (const HeldFacts* facts : {&odd, &usual}) {
    for (const Fact* fact : *facts) {
      const bool is_listed = facts == &usual && !value_in(odd, fact->topic).empty();
      if (!is_listed && fact->topic != status_topic &&
          value_in(usual, fact->topic) != value_in(odd, fact->topic)) {
        differing.push_back(fact);
      }
    }
  }
  put_likeliest_first(differing);
  std::vector<Difference> listed;
  listed.reserve(differing.size());
  for (const Fact* fact : differing) {
    listed.push_back({fact->topic, std::string(value_in(usual, fact->topic)),
                      std::string(value_in(odd, fact->topic))});
  }
  return listed;
}

std::string status_in(const HeldFacts& facts) { return std::string(value_in(facts, status_topic)); }

void Fleet::add(size_t member, std::vector<Fact> facts) {
  HeldFacts held;
  held.reserve(facts.size());
  for (Fact& fact : facts) held.push_back(&*facts_.insert(std::move(fact)).first);
  members_[std::move(held)].push_back(member);
}

std::vector<NodeGroup> Fleet::groups() const {
  std::vector<NodeGroup> groups;
  groups.reserve(members_.size());
  for (const auto& [facts, members] : members_) groups.push_back({facts, members});
  const auto works = [](const NodeGroup& group) {
    return value_in(group.facts, status_topic) != name_of(Status::fail);
  };
  std::sort(groups.begin(), groups.end(), [&](const NodeGroup& a, const NodeGroup& b) {
    return std::tuple(a.members.size(), works(a), b.members.front()) >
           std::tuple(b.members.size(), works(b), a.members.front());
  });
  if (!groups.empty()) std::stable_partition(groups.begin() + 1, groups.end(), std::not_fn(works));
  return groups;
}

}  // namespace cuload::impl
