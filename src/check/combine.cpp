#include "check/combine.hpp"

#include "support/lists.hpp"

namespace cuload::impl {
namespace {

Health worse(Health a, Health b) {
  constexpr int gravity[] = {0, 2, 1};
  return gravity[static_cast<size_t>(a)] >= gravity[static_cast<size_t>(b)] ? a : b;
}

bool is_same(const Diagnosis& a, const Diagnosis& b) {
  return a.is_same(b) && (a.is_shared || (a.severity == b.severity && a.framework == b.framework));
}

class Combination {
 public:
  Combination(const std::vector<Scenario>& scenarios, const std::vector<CheckResult>& results)
      : scenarios_(scenarios), results_(results) {
    for (const Scenario& scenario : scenarios) add_once(assumptions_, scenario.assumption);
    for (const CheckResult& result : results) add_once(targets_, result.report.target);
  }

  CheckResult combine() && {
    report().level = results_.front().report.level;
    report().loader = results_.front().report.loader;
    report().cuda = results_.front().report.cuda;
    report().driver = results_.front().report.driver;
    report().gpus = results_.front().report.gpus;
    report().gpu_outcome = results_.front().report.gpu_outcome;
    report().target = prose_list(targets_);
    for (size_t index = 0; index < scenarios_.size(); ++index) {
      add_layers(index);
      add_findings(index);
    }
    // Several drivers have no one CUDA.
    if (any_where(results_, [&](const CheckResult& each) {
          return each.report.driver.cuda != report().driver.cuda;
        })) {
      report().driver.cuda = {};
    }
    if (targets_.size() > 1) warn_of_harm();
    return std::move(whole_);
  }

 private:
  Report& report() { return whole_.report; }

  /// Each assumed machine has GPUs of its own, which follow those of the one before it.
  [[nodiscard]] int first_device(size_t index) const {
    const auto place =
        std::find(assumptions_.begin(), assumptions_.end(), scenarios_[index].assumption);
    return static_cast<int>((place - assumptions_.begin()) *
                            std::ssize(results_[index].report.devices));
  }

  void add_layers(size_t index) {
    const CheckResult& result = results_[index];
    const Report& part = result.report;
    if (part.driver.health == Health::failed && report().driver.health != Health::failed) {
      report().driver = part.driver;
    }
    report().gpus = worse(report().gpus, part.gpus);
    if (part.gpu_outcome != GpuOutcome::usable && report().gpu_outcome != GpuOutcome::unusable) {
      report().gpu_outcome = part.gpu_outcome;
    }
    if (!report().cuda.known()) report().cuda = part.cuda;
    for (DeviceInfo device : part.devices) {
      device.index += first_device(index);
      if (assumptions_.size() > 1) device.name = scenarios_[index].assumption;
      if (assumptions_.size() > 1 && part.driver.health == Health::failed) {
        device.health = Health::failed;
      }
      merge_into(report().devices, device,
                 [&](const DeviceInfo& each) { return each.index == device.index; });
    }
    for (const LibraryInfo& library : part.libraries) {
      merge_into(report().libraries, library, [&](const LibraryInfo& each) {
        return each.name == library.name && each.framework == library.framework;
      });
    }
    for (const FrameworkInfo& framework : part.frameworks) {
      merge_into(report().frameworks, framework,
                 [&](const FrameworkInfo& each) { return each.name == framework.name; });
    }
    for (const std::string& item : part.not_checked) add_once(report().not_checked, item);

    whole_.lacks_gpus = whole_.lacks_gpus || result.lacks_gpus;
    whole_.incomplete = whole_.incomplete || result.incomplete;
  }

  template <class Layer, class Predicate>
  static void merge_into(std::vector<Layer>& layers, const Layer& layer, Predicate is_it) {
    if (Layer* earlier = first_where(layers, is_it)) {
      earlier->health = worse(earlier->health, layer.health);
    } else {
      layers.push_back(layer);
    }
  }

  /// Each framework tells of it, and those that suffer from it tell more.
  void add_shared(Diagnosis finding) {
    Diagnosis* said =
        first_where(whole_.diagnoses, [&](const Diagnosis& each) { return each.is_same(finding); });
    if (said == nullptr) {
      whole_.diagnoses.insert(whole_.diagnoses.begin(), std::move(finding));
    } else if (finding.severity < said->severity) {
      *said = std::move(finding);
    }
  }

  void add_findings(size_t index) {
    for (Diagnosis finding : results_[index].diagnoses) {
      if (finding.is_shared) {
        add_shared(std::move(finding));
        continue;
      }
      Strings assumptions;
      Strings targets;
      size_t first_with_it = index;
      for (size_t other = 0; other < scenarios_.size(); ++other) {
        if (!any_where(results_[other].diagnoses,
                       [&](const Diagnosis& each) { return is_same(each, finding); })) {
          continue;
        }
        first_with_it = std::min(first_with_it, other);
        add_once(assumptions, scenarios_[other].assumption);
        add_once(targets, results_[other].report.target);
      }
      // Frameworks that lack the same library still each need their own fix.
      const bool is_of_machine = finding.framework.empty();
      const bool was_said = first_with_it < index &&
                            (is_of_machine || scenarios_[index].assumption != assumptions.front());
      if (was_said) continue;
      const std::string& title = results_[index].report.target;
      if (targets_.size() > 1 && !has_text(finding.summary, title) &&
          (!is_of_machine || targets.size() < targets_.size())) {
        finding.summary =
            text("For {}: {}", is_of_machine ? prose_list(targets) : title, finding.summary);
      }
      if (assumptions.size() < assumptions_.size()) {
        finding.summary = text("On {}: {}", prose_list(assumptions), finding.summary);
      }
      if (finding.device) *finding.device += first_device(index);
      whole_.diagnoses.push_back(std::move(finding));
    }
  }

  /// Each change was tried for its own framework only.
  void warn_of_harm() {
    const Plan all = change_of(whole_.diagnoses);
    for (size_t index = 0; index < scenarios_.size() && !all.empty(); ++index) {
      const Scenario& scenario = scenarios_[index];
      const Resolution before = resolve(
          simulate(change_of(results_[index].diagnoses), scenario.machine), scenario.target);
      const Resolution after = resolve(simulate(all, scenario.machine), scenario.target);
      if (!any_where(after.problems, [&](const Problem& each) {
            return each.severity == Severity::error &&
                   before.problem_about(each.subject()) == nullptr;
          })) {
        continue;
      }
      const std::string harm =
          text("what cures another framework breaks {}", scenario.target.package().title());
      add_once(whole_.unfixed, harm);
      for (Diagnosis& finding : whole_.diagnoses) {
        if (finding.framework.empty() ||
            finding.framework == scenario.target.package().framework->name) {
          continue;
        }
        add_once(finding.evidence,
                 text("{}, so apply it to one command only: run_check exec --for {} -- COMMAND",
                      harm, finding.framework));
      }
    }
  }

  const std::vector<Scenario>& scenarios_;
  const std::vector<CheckResult>& results_;
  Strings assumptions_;
  Strings targets_;
  CheckResult whole_;
};

}  // namespace

CheckResult combine(const std::vector<Scenario>& scenarios,
                    const std::vector<CheckResult>& results) {
  return Combination(scenarios, results).combine();
}

}  // namespace cuload::impl
