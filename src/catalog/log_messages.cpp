#include "catalog/log_messages.hpp"

#include "support/text.hpp"

namespace cuload::impl {
namespace {

std::optional<ProbeMessage> first_message(std::string_view output,
                                          bool (*applies)(const KnownMessage&),
                                          std::span<const ProbeMessage> own_messages) {
  const std::string letters = lower(output);
  const auto is_printed = [&](std::string_view phrase) { return has_text(letters, phrase); };
  for (const KnownMessage& each : logs::cause_messages) {
    if (applies(each) && any_where(words(each.words, "|"), is_printed)) {
      return ProbeMessage{each.words, find_code(words(each.causes).front()), each.in_build};
    }
  }
  for (const ProbeMessage& each : own_messages) {
    if (is_printed(each.words)) return each;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ProbeMessage> message_of_build(std::string_view output) {
  return first_message(
      output, [](const KnownMessage& each) { return !each.in_build.empty(); },
      logs::build_messages);
}

std::optional<ProbeMessage> message_of_import(std::string_view output) {
  return first_message(
      output, [](const KnownMessage& each) { return each.in_import; }, logs::import_failures);
}

}  // namespace cuload::impl
