#include "snapshot/fleet_survey.hpp"

#include <climits>
#include <utility>

#include "support/lists.hpp"

namespace cuload::impl {
namespace {

/// Nobody reads more variants of one thing than this.
constexpr size_t most_variants = 4;

/// The machines that have one value of a topic.
struct Holders {
  std::string value{};  ///< Empty if they have no such fact. A * stands for what varies among them.
  std::vector<size_t> groups{};
  size_t count = 0;
  bool varies = false;

  void add(const Holders& more) {
    append(groups, more.groups);
    count += more.count;
  }
};

/// Values that are alike so far, each with the part of it that is yet to be read.
struct Branch {
  std::string shape{};
  std::vector<std::pair<const Holders*, std::string_view>> rests{};
  size_t count = 0;
};

/// Splits a branch by the next name of its values. Where many names stand in that place, as the
/// folders of jobs do, all but the majority's count as one.
std::map<std::string, Branch> split_by_next_name(const Branch& branch) {
  std::map<std::string, Branch> by_name;
  for (const auto& [holders, rest] : branch.rests) {
    const std::string_view name = rest.substr(0, std::max<size_t>(rest.find_first_of("/\\:; "), 1));
    Branch& next = by_name[std::string(name)];
    next.rests.emplace_back(holders, rest.substr(name.size()));
    next.count += holders->count;
  }
  const auto is_majority = [&](const auto& each) { return each.second.count * 2 > branch.count; };
  const bool nearly_all_differ =
      by_name.size() > 2 && by_name.size() * 2 > branch.count && !any_where(by_name, is_majority);
  if (by_name.size() <= most_variants && !nearly_all_differ) return by_name;
  std::map<std::string, Branch> merged;
  for (const auto& each : by_name) {
    Branch& next = merged[is_majority(each) || each.first.empty() ? each.first : "*"];
    append(next.rests, each.second.rests);
    next.count += each.second.count;
  }
  return merged;
}

/// Merges the values that differ only in a name that each machine has for itself, as a job's
/// folder.
std::vector<Holders> merge_alike_values(const std::vector<Holders>& values) {
  std::vector<Branch> open(1);
  for (const Holders& each : values) {
    open.back().rests.emplace_back(&each, each.value);
    open.back().count += each.count;
  }
  std::vector<Holders> shapes;
  while (!open.empty()) {
    Branch branch = std::move(open.back());
    open.pop_back();
    if (branch.rests.size() == 1) {
      shapes.push_back(*branch.rests.front().first);
      continue;
    }
    std::map<std::string, Branch> by_name = split_by_next_name(branch);
    for (auto& [name, next] : by_name) {
      if (!name.empty()) {
        next.shape = by_name.size() == 1 ? std::exchange(branch.shape, "") : branch.shape;
        next.shape += name;
        open.push_back(std::move(next));
        continue;
      }
      const bool varies = next.rests.size() > 1;
      shapes.push_back(
          {.value = varies ? branch.shape : next.rests.front().first->value, .varies = varies});
      for (const auto& [holders, rest] : next.rests) shapes.back().add(*holders);
    }
  }
  return shapes;
}

/// Returns the folder that holds all of the files, with its slash.
std::string shared_folder(const Strings& files) {
  std::string_view folder = files.front();
  for (const std::string& file : files) {
    const auto shared =
        std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first -
        folder.begin();
    folder = folder.substr(0, static_cast<size_t>(shared));
  }
  return std::string(folder.substr(0, folder.rfind('/') + 1));
}

class Surveyor {
 public:
  Surveyor(const std::vector<NodeGroup>& groups, const Strings& files)
      : groups_(groups), files_(files), folder_(shared_folder(files)) {
    for (size_t index = 0; index < groups.size(); ++index) {
      everyone_.add({"", {index}, groups[index].members.size()});
      for (const Fact* fact : groups[index].facts) note(*fact, index);
    }
  }

  FleetSurvey survey() && {
    FleetSurvey survey{.folder = folder_ == "./" ? "" : folder_,
                       .count = everyone_.count,
                       .are_alike = groups_.size() == 1,
                       .statuses = statuses_of(everyone_.groups)};
    if (survey.are_alike) return survey;
    for (const Subject& subject : subjects_) judge(subject, survey.scattered);
    std::vector<const Sets::value_type*> ranked;
    for (const auto& set : sets_) ranked.push_back(&set);
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto* a, const auto* b) { return a->second.rank < b->second.rank; });
    for (const auto* set : ranked) survey.sets.push_back(described(set->first, set->second));
    return survey;
  }

 private:
  struct Subject {
    const Fact* example;
    std::map<std::string_view, Holders> values{};
    std::vector<size_t> groups{};
  };

  struct Oddities {
    /// Puts failures first, the commonest leading, and then the rest, the rarest leading.
    std::pair<int, long long> rank{INT_MAX, 0};
    HeldFacts examples{};
    std::map<const Fact*, FleetSurvey::Oddity> by_example{};
  };

  /// By the groups that have them.
  using Sets = std::map<std::vector<size_t>, Oddities>;

  void note(const Fact& fact, size_t group) {
    const auto [place, is_new] = places_.try_emplace(fact.topic, subjects_.size());
    if (is_new) subjects_.push_back({&fact});
    Subject& subject = subjects_[place->second];
    if (fact.value.empty() || (!subject.groups.empty() && subject.groups.back() == group)) return;
    subject.groups.push_back(group);
    Holders& holders = subject.values[fact.value];
    if (holders.value.empty()) holders.value = fact.value;
    holders.groups.push_back(group);
    holders.count += groups_[group].members.size();
  }

  [[nodiscard]] Holders without(const Subject& subject) const {
    Holders lacking;
    std::set_difference(everyone_.groups.begin(), everyone_.groups.end(), subject.groups.begin(),
                        subject.groups.end(), std::back_inserter(lacking.groups));
    for (const size_t group : lacking.groups) lacking.count += groups_[group].members.size();
    return lacking;
  }

  void judge(const Subject& subject, Strings& scattered) {
    const Fact& example = *subject.example;
    const FactKind kind = kind_of(example);
    std::vector<Holders> values;
    for (const auto& [value, holders] : subject.values) {
      // The findings tell of every other status.
      if (kind != FactKind::status || value == name_of(Status::incomplete)) {
        values.push_back(holders);
      }
    }
    if (kind == FactKind::version && values.size() > 2 * most_variants &&
        values.size() * 2 > everyone_.count) {
      scattered.push_back(example.topic);
      return;
    }
    if (kind != FactKind::version) values = merge_alike_values(values);
    for (Holders& each : values) std::sort(each.groups.begin(), each.groups.end());
    if (kind <= FactKind::warning) {
      for (const Holders& each : values) add_oddity(example, each, {example.topic, each.value});
      return;
    }
    if (subject.groups.size() < groups_.size()) values.push_back(without(subject));
    // Of two that are as common, the usual one is that of the group which stands first.
    const Holders& usual =
        *std::max_element(values.begin(), values.end(), [](const Holders& a, const Holders& b) {
          return std::pair(a.count, b.groups.front()) < std::pair(b.count, a.groups.front());
        });
    if (usual.varies) scattered.push_back(example.topic);
    const auto shown = [](const Holders& each) {
      return each.value.empty() ? "(none)" : each.value;
    };
    for (const Holders& each : values) {
      if (&each != &usual) {
        add_oddity(example, each, {example.topic, shown(each), shown(usual), usual.count});
      }
    }
  }

  void add_oddity(const Fact& example, const Holders& holders, FleetSurvey::Oddity oddity) {
    const FactKind kind = kind_of(example);
    const auto count = static_cast<long long>(holders.count);
    Oddities& set = sets_[holders.groups];
    set.rank = std::min(set.rank, kind <= FactKind::error
                                      ? std::pair(0, -count)
                                      : std::pair(kind == FactKind::setting ? 2 : 1, count));
    set.examples.push_back(&example);
    set.by_example.emplace(&example, std::move(oddity));
  }

  [[nodiscard]] std::vector<std::pair<std::string, size_t>> statuses_of(
      const std::vector<size_t>& groups) const {
    std::map<std::string, size_t> counts;
    for (const size_t group : groups) {
      counts[status_in(groups_[group].facts)] += groups_[group].members.size();
    }
    std::vector<std::pair<std::string, size_t>> statuses(counts.begin(), counts.end());
    std::stable_sort(statuses.begin(), statuses.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    return statuses;
  }

  [[nodiscard]] FleetSurvey::Set described(const std::vector<size_t>& groups,
                                           const Oddities& oddities) const {
    std::vector<size_t> members;
    for (const size_t group : groups) append(members, groups_[group].members);
    std::sort(members.begin(), members.end());
    Strings statuses;
    for (const auto& [status, count] : statuses_of(groups)) statuses.push_back(status);
    FleetSurvey::Set set{{}, prose_list(statuses, "or")};
    for (const size_t member : members) {
      set.snapshots.push_back(files_[member].substr(folder_.size()));
    }
    HeldFacts examples = oddities.examples;
    put_likeliest_first(examples);
    for (const Fact* example : examples) set.oddities.push_back(oddities.by_example.at(example));
    return set;
  }

  const std::vector<NodeGroup>& groups_;
  const Strings& files_;
  std::string folder_;
  Holders everyone_;
  std::vector<Subject> subjects_;  ///< In the order in which machines list them.
  std::map<std::string_view, size_t> places_;
  Sets sets_;
};

}  // namespace

FleetSurvey survey_of(const std::vector<NodeGroup>& groups, const Strings& files) {
  return Surveyor(groups, files).survey();
}

}  // namespace cuload::impl
