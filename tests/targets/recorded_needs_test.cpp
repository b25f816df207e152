// tests/consumer/record has the real compilers and linkers make these marks.
#include "catch.hpp"
#include "world.hpp"

using namespace cuload::testing;

namespace {

/// A program with this record, in which | ends a string, and these marks.
void put_recorded(World& world, const std::string& record, const Strings& marks,
                  const std::string& constant = "") {
  std::string source = text(R"(__attribute__((used, section(".cuload"))) const char record[] = "{}";
                               const char constant[] = "{}";)",
                            replace_all(record, "|", "\\0"), constant);
  for (size_t index = 0; index < marks.size(); ++index) {
    source += text("const char mark{}[] = \"@cuload {}\";", index, marks[index]);
  }
  world.put_program({"", source});
}

void put_runtime(const World& world, const std::string& folder, const std::string& version,
                 const std::string& functions) {
  world.remove_matching(folder, "libcudart");
  world.put(folder, {"libcudart.so.12", functions}, version);
}

const std::string old_functions = "void cudaFree(void) {}";
const Strings calls_both{"needs cudart", "calls cudart cudaFree", "calls cudart cudaNewer"};

}  // namespace

TEST_CASE(
    "a recorded call that the library lacks is an error, and the fix is the headers' release") {
  World world;
  put_runtime(world, toolkit_folder, "12.4.127", old_functions);
  put_recorded(world, "cudart 12.8", calls_both);
  REQUIRE(world.codes() == "version-too-old");
  const cuload::Finding finding = world.report().findings.front();
  CHECK_SAYS(finding.summary, "lacks cudaNewer, which app needs");
  CHECK_SAYS(finding.fixes.front().summary, "12.8");

  SECTION("a copy that has it is found") {
    world.folder("/usr/local/cuda-12.8/lib64");
    put_runtime(world, "/usr/local/cuda-12.8/lib64", "12.8.90",
                old_functions + "void cudaNewer(void) {}");
    world.expect_cured("shadowed-by-other-copy");
  }
  SECTION("a program that asks first runs") {
    Strings marks = calls_both;
    marks.emplace_back("asks");
    put_recorded(world, "cudart 12.8", marks, "cudaNewer");
    CHECK(world.codes(Severity::note).empty());
    put_recorded(world, "cudart 12.8", marks, "cudaFree");
    CHECK(world.codes() == "version-too-old");
  }
  SECTION("the name in an error message is no question") {
    put_recorded(world, "cudart 12.8", calls_both, "cudaNewer");
    CHECK(world.codes() == "version-too-old");
  }
  SECTION("where the linker kept every name, the functions are not judged") {
    Strings marks = calls_both;
    marks.emplace_back("calls cudart cuload_uncalled_cudart");
    put_recorded(world, "cudart 12.8", marks);
    CHECK(world.codes().empty());
    CHECK_SAYS(join(world.report().not_checked, "\n"), "--gc-sections");
  }
}

TEST_CASE("a library that a program can do without is at most a note") {
  World world;
  put_runtime(world, toolkit_folder, "12.9.79", old_functions);
  const auto codes_with = [&](Strings marks, Severity least) {
    marks.insert(marks.end(), {"needs cudart", "calls cudart cudaFree"});
    put_recorded(world, "cudart 12.9|curand 12.9", marks);
    return world.codes(least);
  };
  const std::string call = "calls curand curandGenerate";
  CHECK(codes_with({"needs curand 10.3.10", call}, Severity::error) == "library-not-installed");
  CHECK(codes_with({"optional curand 10.3.10", call}, Severity::warning).empty());
  CHECK(world.codes(Severity::note) == "library-not-installed");
  // It is linked, and nothing refers to it.
  CHECK(codes_with({"needs curand 10.3.10"}, Severity::warning).empty());
  // Another part of the program does need it.
  CHECK(codes_with({"optional curand", "needs curand", call}, Severity::error) ==
        "library-not-installed");

  world.put(toolkit_folder, {"libcurand.so.10"}, "10.3.5.147");
  world.ldconfig();
  CHECK(codes_with({"optional curand 10.3.10", call}, Severity::warning).empty());
  CHECK(codes_with({"needs curand 10.3.10", call}, Severity::error) == "version-too-old");
  CHECK_SAYS(world.report().findings.front().fixes.front().summary, "10.3.10");
}

TEST_CASE("an optional library does not excuse one that a needed library links to") {
  World world;
  world.remove_matching(toolkit_folder, "libcublasLt");
  put_recorded(world, "cublaslt 12.9|cublas 12.9",
               {"optional cublaslt", "needs cublas", "calls cublas cublasCreate_v2"});
  CHECK(world.report().status == Status::fail);
}

TEST_CASE("a record without marks, as older releases made it, needs all of its libraries") {
  World world;
  put_recorded(world, "cudart 12.9|curand 12.9", {});
  CHECK(world.codes() == "library-not-installed");
}

TEST_CASE("an optional library that is older than its headers is a note too") {
  World world;
  put_recorded(world, "cudnn 12.9 9.12.0", {"optional cudnn 9.12.0"});
  CHECK(world.codes().empty());
  CHECK(world.codes(Severity::note) == "version-too-old");
}

TEST_CASE("for a linked program, whose headers are not known, the fix is the newest release") {
  World world;
  world.remove_matching(toolkit_folder, "libcudart");
  world.put(toolkit_folder, {"libcudart.so.12", old_functions, {}, {versioned}}, "12.4.127");
  world.put_program({"",
                     "void cudaNewer(void); void use(void) { cudaNewer(); }",
                     {build({"libcudart.so.12", "void cudaNewer(void) {}", {}, {versioned}})}});
  REQUIRE(world.codes() == "version-too-old");
  CHECK_SAYS(world.report().findings.front().fixes.front().summary, "the CUDA 12.9 runtime");
}
