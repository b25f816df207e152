// cuload's own search: the first copy that is suitable as a whole, with all that it needs.
#pragma once

#include <functional>
#include <optional>
#include <unordered_set>

#include "search/outcome.hpp"
#include "search/process.hpp"

namespace cuload::impl {

/// One copy of a library, put together with its dependencies and parts.
struct Assembly {
  PredictedProcess process;  ///< As it would be once they are loaded.
  Strings files{};
  std::optional<Fault> fault{};

  [[nodiscard]] bool loads() const { return !fault || fault->tolerable; }
};

class OwnLoader {
 public:
  OwnLoader(const Machine& machine, Version cuda);

  /// Finds a library that fits those added before it.
  void add(const Need& need);

  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

  /// Judges one copy for some other loader, so leaves out overrides and the system's libraries.
  static Assembly assess(const Machine& machine, Version cuda, const Need& need,
                         const std::string& path);

 private:
  struct Request {
    Need need;
    Strings names;
    std::string asked_by{};  ///< The file that links to it, or opens it late.
    bool linked = false;
    Strings pending{};  ///< The sonames that wait for this one, to stop at a cycle.
  };
  struct Selection {
    std::vector<Attempt> attempts;
    std::optional<Attempt> chosen;
    Assembly assembly;
    std::unordered_set<std::string> folders{};  ///< The real paths of those that were tried.
  };

  [[nodiscard]] Selection select(const PredictedProcess& process, const Request& request) const;
  [[nodiscard]] Selection select_loaded(const PredictedProcess& process, const Request& request,
                                        ObjectId id) const;
  bool try_places(const Places& places, const PredictedProcess& process, const Request& request,
                  Selection& selection) const;
  [[nodiscard]] Assembly assemble(const PredictedProcess& process, const Request& request,
                                  const Attempt& copy) const;
  [[nodiscard]] std::optional<Fault> own_fault(const Request& request, const Attempt& copy) const;
  std::optional<Fault> find_parts(const Request& request, const std::string& main,
                                  Strings& parts) const;
  void load(const Request& request, const std::string& file, const Place& place,
            Assembly& assembly) const;
  void add_companions(Resolved& resolved);
  void record(const Request& request, const Selection& selection, Severity severity);

  const Machine* machine_;
  PredictedProcess process_;
  Outcome outcome_;
  bool for_other_loader_ = false;
};

}  // namespace cuload::impl
