#include "diagnostics/rules/toolchain/tools.hpp"
#include "machine/python.hpp"

namespace cuload::impl {

Diagnoses no_python_headers(const Context& context) {
  if (!toolchain_of(context).by_torch || !python_header(context.machine).empty()) return {};
  return {make_diagnosis("development-files-missing",
                         "Python.h is missing, and an extension module needs it.",
                         {text("the interpreter is {}",
                               context.machine.files.real_path(active_python(context.machine)))},
                         {python_headers_fix(context)})};
}

}  // namespace cuload::impl
