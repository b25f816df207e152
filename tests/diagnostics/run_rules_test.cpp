#include "diagnostics/run_rules.hpp"

#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

namespace {

Diagnoses driver_error(const Context& /*context*/) {
  return {make_diagnosis("driver-too-old", "")};
}
Diagnoses driver_warning(const Context& /*context*/) {
  return {make_diagnosis("driver-incomplete", "", {}, {}, Severity::warning)};
}
Diagnoses count_earlier(const Context& context) {
  return {make_diagnosis("file-corrupt", std::to_string(context.earlier.size()))};
}

RuleResults results_of(const Machine& machine, const std::vector<Rule>& rules) {
  const Target target = stated_target({"cudart"}, "12");
  return run_rules({machine, target, resolve(machine, target)}, rules);
}

}  // namespace

TEST_CASE("a rule is skipped if an earlier error explains its topic, and not for a warning") {
  const World world;
  const Rule later{.check = count_earlier, .about = Topic::libraries};
  CHECK(results_of(world.machine(), {{driver_error, Topic::driver, Topic::libraries}, later})
            .diagnoses.size() == 1);
  const Diagnoses both =
      results_of(world.machine(), {{driver_warning, Topic::driver, Topic::libraries}, later})
          .diagnoses;
  REQUIRE(both.size() == 2);
  CHECK(both.back().summary == "1");
}

TEST_CASE("a rule that reads what is not known is listed as not checked") {
  Machine machine = World().machine();
  machine.known = Facts::hardware;
  const RuleResults results = results_of(
      machine, {{.check = count_earlier, .about = Topic::libraries, .reads = Facts::files},
                {.check = driver_error, .about = Topic::driver, .reads = Facts::hardware},
                {.check = driver_warning,
                 .about = Topic::driver,
                 .reads = Facts::none,
                 .only_on = &windows_platform}});
  REQUIRE(results.diagnoses.size() == 1);
  CHECK(results.diagnoses.front().code == "driver-too-old");
  REQUIRE(results.not_checked.size() == 1);
  CHECK_SAYS(results.not_checked.front(), "files");
}
