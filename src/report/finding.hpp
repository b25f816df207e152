// Makes findings and fixes, and tells their kinds apart.
#pragma once

#include <cuload/report.hpp>

#include "catalog/findings.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace cuload::impl {

inline Finding make_finding(Code code, std::string summary, Strings evidence = {},
                            std::vector<Fix> fixes = {}, Severity severity = Severity::error) {
  Finding finding;
  finding.code = code.name;
  finding.severity = severity;
  finding.summary = std::move(summary);
  finding.evidence = std::move(evidence);
  finding.fixes = std::move(fixes);
  return finding;
}

/// A fix that the user has to carry out in their own way.
inline Fix fix_in_words(std::string summary) { return {std::move(summary), "", false, false, ""}; }

/// For a title such as "the CUDA runtime" at the start of a sentence.
inline std::string sentence_start(std::string words) {
  if (words.starts_with("the ")) words[0] = 'T';
  return words;
}

inline bool has_code(const Finding& finding, Code code) { return finding.code == code.name; }
inline void set_code(Finding& finding, Code code) { finding.code = code.name; }
inline bool is_about(const Finding& finding, Topic topic) {
  return overlap(find_code(finding.code).topic, topic);
}

/// Returns whether the finding is about the GPUs themselves, and not about their driver.
inline bool is_about_devices(const Finding& finding) {
  return is_about(finding, Topic::devices) || finding.device;
}

inline Finding limit_finding(const LimitError& error) {
  return make_finding("limit-exceeded", error.what(), {},
                      {fix_in_words(std::string(error.remedy))});
}

}  // namespace cuload::impl
