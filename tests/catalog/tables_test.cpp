#include "catalog/findings.hpp"
#include "catalog/frameworks.hpp"
#include "catalog/gpu_names.hpp"
#include "catalog/libraries.hpp"
#include "catalog/published_builds.hpp"
#include "catalog/releases.hpp"
#include "catalog/statuses.hpp"
#include "catch.hpp"

using namespace cuload;
using namespace cuload::impl;

namespace {

/// What a build's row says against itself, or against the tables of CUDA, cuDNN and GPUs.
std::string_view fault_of_build(const PublishedBuild& row) {
  const Framework* framework = find_framework(row.package);
  if (framework == nullptr || framework->name != row.framework) return "another's package";
  if (!fits_any(row.platform, "linux-x86_64 linux-aarch64 windows-x86_64")) return "no platform";
  if (row.oldest_python > row.newest_python) return "no Python";
  const std::string digits = text("{}{}", row.cuda.major, row.cuda.minor);
  const std::string suffix = row.index.empty() ? ".post?" : "+cu" + digits + " .post" + digits;
  const std::string_view version = row.version.substr(0, row.version.find_first_of("+p"));
  const std::string_view number = trim(version, ".");
  if (Version::parse(number) != row.release) return "another release";
  if (number != row.version && !fits_any(row.version.substr(number.size()), suffix)) {
    return "another CUDA in its version";
  }
  if (has_text(row.index, "/cu") && !has_text(row.index, "/cu" + digits)) return "another index";
  if (row.is_link_page != row.index.ends_with(".html")) return "no page of links";
  if (row.pins_cudnn && !row.brings_libraries) return "a pin of nothing";
  if (!any_where(all_toolkits(), [&](const Toolkit& each) { return each.cuda == row.cuda; })) {
    return "no such CUDA";
  }
  if (row.cudnn.known() &&
      !contains(cuda_majors_of(*find_library("cudnn"), row.cudnn.major), row.cuda.major)) {
    return "no such cuDNN for its CUDA";
  }
  const Version newest_cuda = row.cuda.minor < 0 ? last_release_of(row.cuda.major) : row.cuda;
  for (const std::string& code : words(row.architectures)) {
    const Version capability = capability_numbered(trim(code, "+")).value_or(Version{});
    const Architecture* gpu = find_architecture(capability);
    if (gpu == nullptr || gpu->first_cuda > newest_cuda || has_dropped(row.cuda, capability)) {
      return "a GPU that its CUDA lacks";
    }
  }
  return "";
}

std::string_view fault_of_pair(const PublishedBuild& before, const PublishedBuild& row) {
  if (before.framework != row.framework || before.platform != row.platform) return "";
  if (before.release < row.release) return "out of order";
  if (before.release != row.release) return "";
  if (before.version == row.version && before.index == row.index &&
      before.cuda.major == row.cuda.major && row.newest_python >= before.oldest_python) {
    return "listed twice";
  }
  const bool is_twin = row.framework == "torch" && before.cuda == row.cuda;
  const bool differs = before.architectures != row.architectures || before.cudnn != row.cudnn;
  return is_twin && differs ? "not the build that PyPI has" : "";
}

Strings contradictions(std::span<const PublishedBuild> builds, std::span<const Companion> beside) {
  Strings found;
  for (const PublishedBuild& row : builds) {
    std::string_view fault = fault_of_build(row);
    for (const PublishedBuild* before = builds.data(); before != &row && fault.empty(); ++before) {
      fault = fault_of_pair(*before, row);
    }
    const auto is_its_vision = [&](const Companion& each) {
      return each.package == "torchvision" && each.framework_release == row.release;
    };
    if (row.framework == "torch" && !any_where(beside, is_its_vision)) fault = "no torchvision";
    if (fault.empty()) continue;
    found.push_back(text("{} {} {}: {}", row.package, row.version, row.platform, fault));
  }
  for (const Companion& row : beside) {
    const auto is_of_it = [&](const PublishedBuild& each) {
      return each.framework == row.framework && each.release == row.framework_release;
    };
    const Companion* first = first_where(beside, [&](const Companion& each) {
      return each.package == row.package && each.framework_release == row.framework_release;
    });
    if (first == &row && any_where(builds, is_of_it)) continue;
    found.push_back(text("{} {}: listed twice, or beside no build", row.package, row.version));
  }
  return found;
}

}  // namespace

TEST_CASE("no published build contradicts another row") {
  CHECK(contradictions(published_builds(), companions()) == Strings{});
}

TEST_CASE("a wrong row among the published builds is noticed") {
  std::vector<PublishedBuild> builds(published_builds().begin(), published_builds().end());
  std::vector<Companion> beside(companions().begin(), companions().end());
  PublishedBuild* row = first_where(builds, [](const PublishedBuild& each) {
    return each.version == "2.8.0+cu128" && each.platform == "linux-x86_64";
  });
  REQUIRE(row != nullptr);
  const auto fault_after = [&](auto edit) {
    const PublishedBuild before = *row;
    edit();
    const Strings found = contradictions(builds, beside);
    *row = before;
    return found.empty() ? "" : found.front().substr(found.front().find(": ") + 2);
  };
  CHECK(fault_after([&] { row->release = {2, 8, 1}; }) == "no torchvision");
  CHECK(fault_after([&] { row->release = {2, 7, 1}; }) == "another release");
  CHECK(fault_after([&] { row->cuda = {12, 6}; }) == "another CUDA in its version");
  CHECK(fault_after([&] { row->index = "https://example.org/cu126"; }) == "another index");
  CHECK(fault_after([&] { row->cudnn = {7, 6}; }) == "no such cuDNN for its CUDA");
  CHECK(fault_after([&] { row->architectures = "37 80"; }) == "a GPU that its CUDA lacks");
  CHECK(fault_after([&] { row->architectures = "80"; }) == "not the build that PyPI has");
  CHECK(fault_after([&] { row->oldest_python = 20; }) == "no Python");
  CHECK(fault_after([&] { *row = row[1]; }) == "listed twice");
  CHECK(fault_after([&] { beside.push_back(beside[0]); }) == "listed twice, or beside no build");
}

TEST_CASE("a source release is known by any spelling of its package") {
  CHECK(has_source_release("flash-attn"));
  CHECK(has_source_release("Flash_Attn"));
  CHECK_FALSE(has_source_release("torchvision"));
  CHECK_FALSE(has_source_release("unheard-of"));
}

TEST_CASE("the tables name only each other's rows, and each thing once") {
  for (const FindingKind& kind : finding_kinds) CHECK(find_finding_kind(kind.code) == &kind);
  for (const StatusMeaning& row : all_statuses()) {
    CAPTURE(row.name);
    CHECK(find_library(row.library) != nullptr);
    CHECK(find_status(row.library, row.status) == &row);
    CHECK(find_code(row.code.name) == row.code);
  }
  for (const Framework& framework : all_frameworks()) {
    CAPTURE(framework.name);
    Strings named;
    for (const FrameworkNeed& need : framework.needs) named.emplace_back(need.library);
    for (const Preloads& each : framework.preloads) {
      append(named, words(text("{} {}", each.always, each.when_one_is_missing)));
    }
    for (const std::string& name : named) CHECK(find_library(name) != nullptr);
  }
  const std::span<const Toolkit> toolkits = all_toolkits();
  for (size_t at = 1; at < toolkits.size(); ++at) {
    CAPTURE(toolkits[at].cuda.str());
    CHECK(toolkits[at - 1].cuda < toolkits[at].cuda);
    CHECK(toolkits[at - 1].driver < toolkits[at].driver);
    CHECK(least_driver_for(toolkits[at].cuda).major <= toolkits[at].driver.major);
  }
}
