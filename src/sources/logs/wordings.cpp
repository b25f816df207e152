#include "sources/logs/wordings.hpp"

#include "catalog/findings.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

bool read_wording(const Passage& passage, const Wording& wording, LoggedError& error) {
  constexpr size_t reach = 60;
  if (error.level == LineLevel::warning && !wording.in_warnings) return false;
  const LogLine line = passage.line();
  const size_t from = line.start - std::min(line.start, reach);
  const Strings close =
      words(lower(line.text.substr(from, line.end - from + reach)), " :;,()[]=!?");
  const std::string* subject = first_where(
      close, [&](const std::string& word) { return fits_any(trim(word, "."), wording.subjects); });
  if (subject == nullptr || (!wording.on_line.empty() && !has_phrase(line.text, wording.on_line))) {
    return false;
  }
  error.causes = words(wording.causes);
  error.is_symptom = true;
  if (wording.names_library) error.add_need({find_library(trim(*subject, "."))});
  const Topic topic = find_code(error.causes.front()).topic;
  error.concerns_gpu =
      wording.concerns_gpu || !overlap(topic, Topic::libraries | Topic::package | Topic::toolchain);
  return true;
}

}  // namespace cuload::impl
