// Reads a message that no table has, by what it speaks of and what it says of that.
#pragma once

#include "catalog/log_messages.hpp"
#include "sources/logs/log_text.hpp"
#include "sources/logs/logged_error.hpp"

namespace cuload::impl {

/// The passage is one of the complaints. Returns false if it is about something else.
bool read_wording(const Passage& passage, const Wording& wording, LoggedError& error);

}  // namespace cuload::impl
