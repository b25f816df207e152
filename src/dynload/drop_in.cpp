#include "dynload/drop_in.hpp"

#include <cuload/detail/drop_in.hpp>
#include <memory>

#include "catalog/statuses.hpp"
#include "dynload/failure.hpp"
#include "dynload/load.hpp"
#include "dynload/settings.hpp"
#include "report/finding.hpp"
#include "support/lists.hpp"
#include "system/locks.hpp"
#include "system/log.hpp"

namespace cuload::impl {
namespace {

struct Failures {
  std::vector<std::unique_ptr<const DropInFailure>> met;  ///< The latest last.
  std::vector<const Library*>
      examined;  ///< Those for which a status has led to a check of the machine.
  std::shared_ptr<const DropInHandler> handler;
};

const Library* library_of(const DropInFailure& failure) {
  return failure.wanted.needs.front().library;
}

/// A search takes milliseconds, and an unchanged program may fail in a loop. So a failed load
/// holds until its settings change, or try_load or a typed call gets the library.
bool still_holds(const DropInFailure& failure) {
  return failure.was_called || !failure.function.empty() ||
         (find_loaded(failure.wanted) == nullptr &&
          failure.settings == search_settings(*library_of(failure)));
}

template <class Predicate>
const DropInFailure* latest_where(const Failures& failures, Predicate matches) {
  for (auto each = failures.met.rbegin(); each != failures.met.rend(); ++each) {
    if (matches(**each) && still_holds(**each)) return each->get();
  }
  return nullptr;
}

const DropInFailure* failure_that_stops(const Failures& failures, const Library* library,
                                        std::string_view function) {
  return latest_where(failures, [&](const DropInFailure& each) {
    return !each.was_called && library_of(each) == library &&
           (each.function.empty() || each.function == function);
  });
}

/// A failure is logged once, even if several threads meet it, or several libraries meet one driver.
const DropInFailure* remember(DropInFailure failure) {
  const Finding& finding = failure.error.finding();
  // Most users without a GPU know it, and want the program's own fall-back.
  const bool is_brief = has_code(finding, "no-gpu");
  const DropInFailure* kept = nullptr;
  {
    const Locked<Failures> failures;
    if (const auto* earlier = failure_that_stops(*failures, library_of(failure), failure.function);
        earlier != nullptr && earlier->error.finding().code == finding.code) {
      return earlier;
    }
    const bool was_logged =
        (is_brief || failure.was_called) && any_where(failures->met, [&](const auto& each) {
          return each->error.finding().summary == finding.summary;
        });
    kept = failures->met.emplace_back(std::make_unique<DropInFailure>(std::move(failure))).get();
    if (was_logged) return kept;
  }
  for (const std::string& line :
       words(is_brief ? "[no-gpu] " + kept->line : kept->error.what(), "\n")) {
    log(LogLevel::error, line);
  }
  return kept;
}

/// Installing a library that works only on a GPU does not help where there is none. An override
/// shows that the user wants the library all the same.
void load_for_gpu(const NeedSet& wanted, const char* function) {
  const Library& library = *wanted.needs.front().library;
  const bool is_for_gpu = library.has_gpu_code || &library == &runtime_library();
  load(wanted, function, is_for_gpu && override_of(library).empty());
}

struct Try {
  detail::Reached reached;
  const DropInFailure* failure = nullptr;
};

Try try_to_reach(const detail::DropIn& drop_in, const char* function) {
  const NeedSet wanted = needs_of(*drop_in.binding);
  const Library& library = *wanted.needs.front().library;
  // A load that ran out of file descriptors is tried again, since some may be free by now.
  if (const auto* known = failure_that_stops(*Locked<Failures>(), &library, function);
      known != nullptr && !has_code(known->error.finding(), "limit-exceeded")) {
    return {{nullptr, known->status}, known};
  }
  const std::string settings = search_settings(library);
  bool is_loaded = false;
  try {
    load_for_gpu(wanted, function);
    is_loaded = true;
    return {{detail::resolve(*drop_in.binding, function), 0}};
  } catch (const PreconditionNotMetError& error) {
    const std::string& cause = error.finding().summary;
    const DropInFailure* failure = remember(
        {wanted, is_loaded ? function : "", settings,
         is_loaded ? drop_in.no_function.value : drop_in.not_loaded.value, error,
         is_loaded ? cause : text("Cannot load {} shared library. {}", library.name, cause)});
    return {{nullptr, failure->status}, failure};
  }
}

Try guarded_try(const detail::DropIn& drop_in, const char* function) noexcept {
  try {
    return try_to_reach(drop_in, function);
  } catch (const std::exception&) {
    return {{nullptr, drop_in.not_loaded.value}};  // There is no memory for an explanation.
  }
}

void examine_machine(const detail::DropIn& drop_in, int status) {
  const NeedSet wanted = needs_of(*drop_in.binding);
  const Library* library = wanted.needs.front().library;
  const StatusMeaning* meaning = find_status(library->name, status);
  if (meaning == nullptr || !meaning->about_setup) return;
  {
    const Locked<Failures> failures;
    if (contains(failures->examined, library)) return;
    failures->examined.push_back(library);
  }
  Finding finding = explain_status(wanted);
  if (finding.code.empty()) return;
  finding.library = driver_library().name;
  const std::string headline = text("{} returned {}.", library->name, meaning->name);
  std::string line = text("{} {}", headline, finding.summary);
  remember({wanted, "", "", status, precondition_error(headline, std::move(finding)),
            std::move(line), true});
}

std::shared_ptr<const DropInHandler> current_handler() { return Locked<Failures>()->handler; }

const char* words_for(const detail::DropIn& drop_in, detail::Wording wording, int status) {
  if (wording == detail::Wording::text) {
    if (status == drop_in.success.value) return "no error";
    const DropInFailure* failure = latest_drop_in_failure(find_library(drop_in.binding->library));
    if (failure != nullptr && failure->status == status) return failure->line.c_str();
  }
  for (const auto& named : {drop_in.success, drop_in.not_loaded, drop_in.no_function}) {
    if (named.value == status) return named.name;
  }
  // The table's texts are literals, so each ends in a NUL.
  const StatusMeaning* known = find_status(drop_in.binding->library, status);
  if (known == nullptr) return nullptr;
  return (wording == detail::Wording::name ? known->name : known->meaning).data();
}

}  // namespace

const DropInFailure* latest_drop_in_failure(const Library* library) {
  return latest_where(*Locked<Failures>(), [&](const DropInFailure& each) {
    return library == nullptr || library_of(each) == library;
  });
}

void replace_drop_in_handler(DropInHandler handler) {
  auto replacement = handler ? std::make_shared<const DropInHandler>(std::move(handler)) : nullptr;
  Locked<Failures>()->handler.swap(replacement);
}

}  // namespace cuload::impl

namespace cuload::detail {

Reached reach(const DropIn& library, const char* function) {
  const auto [reached, failure] = impl::guarded_try(library, function);
  if (failure != nullptr) {
    if (const auto handler = impl::current_handler()) (*handler)(failure->error);
  }
  return reached;
}

Reached reach_quietly(const DropIn& library, const char* function) noexcept {
  return impl::guarded_try(library, function).reached;
}

void note_status(const DropIn& library, int status) noexcept {
  try {
    impl::examine_machine(library, status);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the program has its status.
  }
}

const char* word_status(const DropIn& library, Wording wording, int status) noexcept {
  constexpr const char* unknown = "unrecognized error code";
  try {
    const char* words = impl::words_for(library, wording, status);
    return words != nullptr ? words : unknown;
  } catch (const std::exception&) {
    return unknown;
  }
}

}  // namespace cuload::detail
