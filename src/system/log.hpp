// The only way in which the library prints.
#pragma once

#include <cuload/cuload.hpp>
#include <string_view>

namespace cuload::impl {

bool is_logged(LogLevel level);
void log(LogLevel level, std::string_view message);
void replace_log_sink(LogSink sink);

}  // namespace cuload::impl
