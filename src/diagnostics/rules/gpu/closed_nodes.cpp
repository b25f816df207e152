#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

bool mode_lets_user_in(const Node& node, const Identity& identity) {
  const unsigned wanted = node.owner == identity.user             ? 0600
                          : contains(identity.groups, node.group) ? 060
                                                                  : 06;
  return (node.mode & wanted) == wanted;
}

Plan access_fix(const Context& context, const Node& node, const std::string& group) {
  const Machine& machine = context.machine;
  if (node.group == 0 || (node.mode & 060) != 060 ||
      contains(machine.host.identity.groups, node.group)) {
    return advice(
        "Ask the machine's administrator for access to the GPU; the driver's NVreg_DeviceFileMode "
        "sets it.");
  }
  if (is_container(machine) && !is_closed_to_user(machine)) {
    return advice(text("Start the container with --group-add {}.", node.group));
  }
  return root_plan(text("Join the group {}, then log in again.", group),
                   {Run{{"usermod", "-aG", group, std::string(the_user)}, true}});
}

}  // namespace

Diagnoses closed_nodes(const Context& context) {
  const Machine& machine = context.machine;
  const auto is_closed = [&](const std::string& node) {
    return machine.files.exists(node) && !machine.files.allows(node, Access::read_write);
  };
  Strings closed;
  const Strings nodes = gpu_nodes(machine);
  if (!any_where(nodes, [&](const std::string& node) { return !is_closed(node); })) closed = nodes;
  for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/dxg"}) {
    if (is_closed(node)) closed.emplace_back(node);
  }
  if (closed.empty() || machine.observed.driver_works()) return {};

  const Node& node = machine.files.entry(closed.front()).node;
  const std::string group = group_name(machine, node.group);
  const Strings evidence{
      text("{} has mode {:o} and belongs to the group {}", closed.front(), node.mode, group)};
  if (!mode_lets_user_in(node, machine.host.identity)) {
    return {make_diagnosis("device-permission-denied",
                           text("This user may not open {}.", prose_list(closed)), evidence,
                           {access_fix(context, node, group)})};
  }
  const std::string how = place_says(machine, &PlaceKind::if_refused);
  return {make_diagnosis(
      "device-permission-denied",
      text("The device cgroup most likely keeps this process from {}, as the mode allows access.",
           prose_list(closed)),
      evidence,
      {advice(how.empty() ? "Give the GPU to the job, container or service that this runs in. In "
                            "a systemd unit, see DeviceAllow and PrivateDevices."
                          : how)})};
}

}  // namespace cuload::impl
