// A library that the program declares itself.
#include <cstdlib>
#include <cuload/library.hpp>

#include "catch.hpp"
#include "stack.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"
#include "system/modules.hpp"

using namespace cuload::testing;

extern "C" double scale(double value, int factor) noexcept;

CULOAD_LIBRARY(sums, "libsums.so.2", "libsums.so");
namespace sums {
CULOAD_FUNCTION(sums, scale);
CULOAD_FUNCTION_AS(sums, newer, int(const char*, int));
}  // namespace sums

cuload::Version read_packer_version(const char* (*version)()) {
  return cuload::Version::parse(version()).value_or(cuload::Version{});
}

CULOAD_LIBRARY_WITH_VERSION(packer, "1.4", packer_version, read_packer_version, "libpacker.so.1");
CULOAD_DROP_IN_FUNCTION(packer, int, pack, (int size), (size), -1);

namespace {

std::string packer(const std::string& version) {
  return build({"libpacker.so.1", text(R"(const char* packer_version(void) {{ return "{}"; }}
                                          int pack(int size) {{ return size / 2; }})",
                                       version)});
}

std::string library(const std::string& soname, const Strings& needs = {}) {
  return build(
      {soname, "double scale(double value, int factor) { return value * factor; }", needs});
}

bool has_soname_mapped(std::string_view name) {
  return any_where(mapped_modules(), [&](const MappedModule& each) { return each.soname == name; });
}

}  // namespace

TEST_CASE("a user's library is found by the same search, past a damaged copy") {
  const Stack stack;
  stack.enter();
  stack.write("bad/libsums.so.2", read_file(library("libsums.so.2")).substr(0, 2000));
  stack.copy("conda/lib/libsums.so", library("libsums.so"));
  setenv("LD_LIBRARY_PATH", stack.at("bad").c_str(), 1);
  CHECK(cuload::try_load("sums").finding.code == "file-corrupt");
  setenv("CONDA_PREFIX", stack.at("conda").c_str(), 1);
  CHECK(sums::scale(1.5, 4) == 6);
  CHECK(cuload::try_load("SUMS").found_via == "conda");
  CHECK_FALSE(has_soname_mapped("libcuda.so.1"));

  CHECK(cuload::has_function("sums", "scale"));
  CHECK_THROWS_WITH(
      sums::newer("", 1),
      Catch::Matchers::StartsWith("PreconditionNotMetError: Cannot find newer in the sums"));
}

TEST_CASE("a user's library that is absent is explained without advice about NVIDIA's packages") {
  const Stack stack;
  stack.enter();
  const cuload::LoadResult absent = cuload::try_load("sums");
  CHECK(absent.status == cuload::LoadStatus::absent);
  CHECK_SAYS(absent.message, "[library-not-installed]: sums is not installed.");
  CHECK_SAYS(absent.message, "Looked for libsums.so.2 or libsums.so in:");
  CHECK_SAYS(absent.message, "CULOAD_SUMS_DIR");
  CHECK_OMITS(absent.message, "NVIDIA");
  CHECK_THROWS_AS(sums::scale(1, 1), cuload::PreconditionNotMetError);

  setenv("CULOAD_SUMS_DIR", stack.at("lib").c_str(), 1);
  CHECK_SAYS(cuload::try_load("sums").message, "CULOAD_SUMS_DIR names " + stack.at("lib"));
  stack.copy("lib/libsums.so.2", library("libsums.so.2", {"libhelper.so.1"}));
  const cuload::LoadResult broken = cuload::try_load("sums");
  CHECK(broken.finding.code == "dependency-missing");
  CHECK_SAYS(broken.message, "libsums.so.2 needs libhelper.so.1");
}

TEST_CASE("a plug-in's libraries of NVIDIA's are found by cuload, where the system would not") {
  const Stack stack;
  stack.enter();
  stack.copy("plugins/libsums.so.2", library("libsums.so.2", {"libcublas.so.12"}));
  cuload::set_directory("sums", stack.at("plugins"));
  CHECK(sums::scale(2, 2) == 4);
  CHECK(has_soname_mapped("libcublas.so.12"));
}

TEST_CASE("a user's library is found in whichever wheel holds it") {
  const Stack stack;
  stack.enter();
  const std::string site = "venv/lib/python3.11/site-packages/";
  const std::string folder = GENERATE("sums/lib", "suite/lib64", "sums_libs", "nvidia/cu13/lib");
  stack.copy(site + folder + "/libsums.so.2", library("libsums.so.2"));
  stack.write(site + "sums-2.0.dist-info/METADATA", "Name: sums\n");
  const Ran ran = run({built("bin/own_library")}, {{"VIRTUAL_ENV", stack.at("venv")}});
  CHECK(ran.output == stack.at(site + folder + "/libsums.so.2"));
}

TEST_CASE("a user's real name fails with its own value, and tries again once a folder is added") {
  const Stack stack;
  stack.enter();
  stack.copy("own/libpacker.so.1", packer("1.6.2"));
  CHECK(pack(8) == -1);
  const auto failure = cuload::drop_in_failure("packer");
  CHECK((failure && failure->finding.code == "library-not-installed"));
  cuload::add_directory("packer", stack.at("own"));
  CHECK(pack(8) == 4);
  CHECK(cuload::try_load("packer").version.str() == "1.6.2");
}

TEST_CASE("a user's library that is too old is refused, with both versions") {
  const Stack stack;
  stack.enter();
  stack.copy("own/libpacker.so.1", packer("1.3.9"));
  cuload::set_directory("packer", stack.at("own"));
  const cuload::LoadResult old = cuload::try_load("packer");
  CHECK(old.finding.code == "version-too-old");
  CHECK_SAYS(old.message, "libpacker.so.1 is version 1.3.9, but 1.4 or a later 1.x is needed");
  CHECK(pack(8) == -1);
}
