// Reads the failure to load or link a library from the names of files and symbols around it.
#pragma once

#include <optional>

#include "catalog/log_messages.hpp"
#include "sources/logs/log_text.hpp"
#include "sources/logs/logged_error.hpp"

namespace cuload::impl {

// `error` comes with its line and its package. Each returns false if no GPU software is concerned.

/// The passage is the loader's message.
bool read_load_error(const Passage& passage, const LoaderMessage& message, LoggedError& error);

/// The passage is part of a library's name, and the words around it are unknown or not English.
bool read_named_file(const Passage& passage, LoggedError& error);

/// The passage is followed by the name of a Python module that could not be imported.
bool read_failed_import(const Passage& passage, const ImportMessage& message, LoggedError& error);

/// Adds the libraries and the function of NVIDIA's that the line names.
void add_names(const Passage& passage, LoggedError& error);

/// Returns whether words close to the phrase say that it is not there.
bool is_said_to_be_absent(const LogLine& line);

}  // namespace cuload::impl
