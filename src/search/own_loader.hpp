// cuload's own search: the first copy that is suitable as a whole, with all that it needs.
#pragma once

#include <functional>
#include <optional>
#include <unordered_set>

#include "search/process.hpp"
#include "search/resolution.hpp"

namespace cuload::impl {

/// One copy of a library, put together with its dependencies and parts.
struct LoadSet {
  Strings files{};
  std::optional<Fault> fault{};

  [[nodiscard]] bool loads() const { return !fault || fault->tolerable; }
};

class OwnLoader {
 public:
  OwnLoader(const Machine& machine, Version cuda);

  /// Finds a library that fits those added before it.
  void add(const Need& need);

  [[nodiscard]] const Resolution& resolution() const { return resolution_; }

  /// Judges one copy for some other loader, so leaves out overrides and the system's libraries.
  static LoadSet assess(const Machine& machine, Version cuda, const Need& need,
                        const std::string& path);

 private:
  struct Query {
    Need need;
    Strings names;
    std::string asked_by{};  ///< The file that links to it, or opens it late.
    bool asker_is_named =
        false;  ///< A setting of the user's led to it, which then holds for its install.
    bool linked = false;
    Strings pending{};  ///< The sonames that wait for this one, to stop at a cycle.
  };
  struct Selection {
    std::vector<Attempt> attempts;
    std::optional<Attempt> chosen;
    LoadSet load_set;
    std::optional<PredictedProcess> process{};  ///< As it would be with the chosen copy.
    std::unordered_set<std::string> folders{};  ///< The real paths of those that were tried.
  };

  // These load into `process`, and change it only where a copy is chosen.
  [[nodiscard]] Selection select(PredictedProcess& process, const Query& query) const;
  [[nodiscard]] Selection select_loaded(PredictedProcess& process, const Query& query,
                                        ObjectId id) const;

  // These load into `process`. Where the library cannot be loaded, that is of no more use.
  [[nodiscard]] LoadSet assemble(PredictedProcess& process, const Query& query,
                                 const Attempt& copy) const;
  void load(PredictedProcess& process, const Query& query, const std::string& file,
            const SearchFolder& place, LoadSet& load_set) const;

  /// Selects for `process_`, and lists the fault, if any.
  [[nodiscard]] Selection take(const Query& query, Severity severity);
  bool try_places(const SearchFolders& places, const PredictedProcess& process, const Query& query,
                  Selection& selection) const;

  [[nodiscard]] std::optional<Fault> own_fault(const Query& query, const Attempt& copy) const;
  std::optional<Fault> find_parts(const Query& query, const Attempt& copy, Strings& parts) const;

  void add_companions(Resolved& resolved);

  const Machine* machine_;
  PredictedProcess process_;
  Resolution resolution_;
  bool for_other_loader_ = false;
};

}  // namespace cuload::impl
