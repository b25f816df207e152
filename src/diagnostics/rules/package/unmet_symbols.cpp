// Symbols that neither the framework nor NVIDIA's libraries should supply.
#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/fixes/wheels.hpp"
#include "diagnostics/rules/package/moves.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/pins.hpp"

namespace cuload::impl {

namespace {

bool is_loaded_by(const BinaryLoad& load, const Machine& machine, const std::string& name) {
  const auto wheel = installed_wheel(machine, name);
  return wheel &&
         any_where(read_distribution(machine, *wheel).binaries, [&](const std::string& binary) {
           return any_where(load.files, [&](const std::string& file) {
             return file_name(file) == file_name(binary);
           });
         });
}

}  // namespace

Diagnoses unmet_symbols(const Context& context) {
  const Extension& extension = extension_of(context);
  const BinaryLoad* load =
      breaking_load(context, [](const BinaryLoad& each) { return !each.unmet.empty(); });
  if (load == nullptr) return {};
  const std::string title = context.target.package().title();
  const Machine& machine = context.machine;
  // The pin may be that of a package between this one and the library.
  const auto broken = first_pin(machine, [&](const Pin& each) {
    return each.is_broken && !extension.distribution.is_folder() &&
           required_by(machine, extension.name()).contains(each.holder.name) &&
           is_loaded_by(*load, machine, each.wanted.name);
  });
  if (const auto wheel = broken ? installed_wheel(machine, broken->wanted.name) : std::nullopt) {
    const Package& holder = broken->holder;
    const Requirement& pin = broken->wanted;
    Diagnosis finding = make_diagnosis(
        "built-for-other-framework",
        text("{} {} was built for {}{}, but {} is installed.", holder.name, holder.version,
             pin.name, pin.specifier, wheel->version),
        {unmet_evidence(*load)},
        {installing(context, text("Install the release of {} that it asks for.", pin.name),
                    {as_required(pin)})});
    finding.subject = text("{} on {}", holder.name, pin.name);
    finding.package = pin.name;
    return {explaining(load, finding)};
  }
  return {explaining(
      load,
      make_diagnosis(
          "symbol-missing",
          text("{} was built against other libraries than those that it finds.", title),
          {unmet_evidence(*load)},
          {extension.distribution.is_folder()
               ? advice(
                     "Use the libraries that it was built with, or build it again against these.")
               : rebuilding_fix(context, "Build it again against these.")}))};
}

}  // namespace cuload::impl
