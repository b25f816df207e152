#pragma once

#include "support/text.hpp"
#include "system/files.hpp"

namespace cuload::impl {

/// Returns the strings of the section .cuload and the marks, which cuload/detail/record.hpp
/// describes. A call of a function that the file tests for reads "asks <library> <function>".
Strings read_record(const File& file);

}  // namespace cuload::impl
