#include "catch.hpp"
#include "search/release.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

namespace {

Tiny nvjitlink(int minor) {
  Tiny tiny{"libnvJitLink.so.12", "", {}, {versioned}};
  for (int each = 0; each <= minor; ++each) {
    tiny.source += text("void __nvJitLinkCreate_12_{}(void) {{}}", each);
  }
  return tiny;
}

Tiny cusparse() {
  return {"libcusparse.so.12",
          "void __nvJitLinkCreate_12_9(void); void f(void) { __nvJitLinkCreate_12_9(); }",
          {build(nvjitlink(9))},
          {runpath("$ORIGIN")}};
}

Tiny with_versions(const std::string& soname, const Strings& versions) {
  static const Scratch scripts;
  Tiny tiny{soname};
  std::string script;
  for (const std::string& version : versions) {
    const std::string function = "since_" + replace_all(version, ".", "_");
    tiny.source += text("void {}(void) {{}}", function);
    script += text("{} {{ {}; }};", version, function);
  }
  scripts.write(join(versions, "-"), script);
  tiny.flags = {"-Wl,--version-script," + scripts.at(join(versions, "-"))};
  return tiny;
}

}  // namespace

TEST_CASE("a function that the program imports and the library lacks makes it too old") {
  World world;
  const Tiny newer{"libcudart.so.12", "void cudaNew(void) {}", {}, {versioned}};
  world.put_program({"", "void cudaNew(void); void f(void) { cudaNew(); }", {build(newer)}});
  world.put(toolkit_folder, newer, "12.9.1");
  CHECK(world.codes().empty());
  world.remove_matching(toolkit_folder, "libcudart");
  world.put(toolkit_folder, {"libcudart.so.12", "", {}, {versioned}}, "12.1.1");
  CHECK(world.codes() == "version-too-old");
  CHECK_SAYS(world.text_report(), "lacks cudaNew");
}

TEST_CASE("a C++ runtime that lacks a symbol of its libgcc is found") {
  World world;
  const std::string folder = GENERATE(false, true) ? toolkit_folder : "/opt/gcc/lib";
  const Tiny gcc{"libgcc_s.so.1", "int unwind;", {}, {versioned}};
  Tiny runtime = with_versions("libstdc++.so.6", {"GLIBCXX_3.4"});
  runtime.source += "extern int unwind; int f(void) { return unwind; }";
  runtime.needs = {build(gcc)};
  world.put_program({.needs = {"libcudart.so.12", "libstdc++.so.6"}});
  world.put(folder, runtime);
  world.environment["LD_LIBRARY_PATH"] = folder;
  world.put(toolkit_folder, gcc);
  world.ldconfig();
  CHECK(world.codes().empty());
  world.put(toolkit_folder, {"libgcc_s.so.1", "", {}, {versioned}});
  CHECK_SAYS(world.text_report(), "lacks unwind");
}

TEST_CASE("mixed-versions") {
  World world;
  const bool own = GENERATE(false, true);
  SECTION("a part of another cuDNN") {
    if (own) world.target = stated_target({}, "12");
    world.copy(toolkit_folder + "/libcudnn_ops.so.9", tiny_cudnn({9, 12, 0}, 12)[2].second);
    CHECK(world.codes() == "mixed-versions");
    CHECK_SAYS(world.text_report(), "libcudnn_ops.so.9 is version 9.12.0");
  }
  SECTION("an nvJitLink older than its cuSPARSE") {
    world.put_program({.needs = {"libcudart.so.12", "libcusparse.so.12"}});
    if (own) world.target = stated_target({"cusparse"}, "12");
    world.put(toolkit_folder, cusparse());
    world.put(toolkit_folder, nvjitlink(9));
    world.ldconfig();
    CHECK(world.codes().empty());
    world.put(toolkit_folder, nvjitlink(1));
    CHECK(world.codes() == "mixed-versions");
    CHECK_SAYS(world.text_report(), "libnvjitlink-12-9");
  }
  SECTION("a cuBLASLt of another release loads, so it is a warning") {
    if (own) world.target = stated_target({}, "12");
    world.remove_matching(toolkit_folder, "libcublasLt");
    world.put(toolkit_folder, {"libcublasLt.so.12"}, "12.8.4");
    CHECK(world.codes() == "mixed-versions");
    CHECK(world.report().status == Status::warn);
  }
}

TEST_CASE("the system's cuBLASLt under a wheel's cuBLAS of another minor") {
  World world;
  const std::string folder = venv_site + "/nvidia/cublas/lib";
  world.put(folder, {"libcublasLt.so.12"});
  world.put(folder, {"libcublas.so.12", "", {"libcublasLt.so.12"}, {runpath("$ORIGIN")}});
  world.record_wheel("nvidia-cublas-cu12", "12.1.3.1", "nvidia/cublas/lib");
  world.put_program({.needs = usual_needs, .flags = {rpath(folder)}});
  CHECK(world.codes().empty());
  world.environment["LD_LIBRARY_PATH"] = toolkit_folder;
  world.expect_cured("shadowed-by-other-copy");
  CHECK(world.report().status == Status::fail);
  CHECK(world.report().libraries.at(1).version.str() == "12.1.3.1");
  CHECK_FALSE(reports_own_version(
      world.machine(), {toolkit_folder + "/libcublasLt.so.12", folder + "/libcublas.so.12"}));
}

TEST_CASE("a program under site-packages that lacks a symbol fails, also in its snapshot") {
  World world;
  const Tiny newer{"libhelper.so", "void added(void) {}"};
  world.put(world.system_folder, {"libhelper.so"});
  world.put_program(
      {"", "void added(void); void f(void) { added(); }", {"libcudart.so.12", build(newer)}});
  world.target.subject = BinaryFile{venv_site + "/tool/bin/app"};
  world.copy(world.target.file(), world.at("/opt/app/app"));
  CHECK(world.codes() == "symbol-missing");
}

TEST_CASE("dependency-missing says who asked") {
  World world;
  if (GENERATE(false, true)) world.target = stated_target({}, "12");
  SECTION("zlib") {
    world.remove(world.system_folder + "/libz.so.1");
    CHECK_SAYS(world.text_report(), "libcudnn_graph.so.9 asks for libz.so.1");
    CHECK_SAYS(world.text_report(), "sudo apt-get install zlib1g");
  }
  SECTION("cuBLASLt") {
    world.remove_matching(toolkit_folder, "libcublasLt");
    CHECK_SAYS(world.text_report(), "libcublas.so.12 asks for libcublasLt.so.12");
  }
  CHECK(world.codes() == "dependency-missing");
}

TEST_CASE("cxx-runtime-too-old and glibc-too-old") {
  World world;
  const auto [soname, old_version, new_version, code] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"libstdc++.so.6", "GLIBCXX_3.4.19", "GLIBCXX_3.4.21", "cxx-runtime-too-old"},
           {"libm.so.6", "GLIBC_2.17", "GLIBC_2.27", "glibc-too-old"}}));
  const Tiny current = with_versions(soname, {old_version, new_version});
  const std::string function = "since_" + replace_all(new_version, ".", "_");
  world.put(toolkit_folder,
            {"libcudart.so.12",
             text("void {0}(void); void f(void) {{ {0}(); }}", function),
             {build(current)}},
            "12.9.1");
  world.put(world.system_folder, current);
  CHECK(world.codes().empty());

  world.put("/home/user/miniconda/lib", with_versions(soname, {old_version}));
  world.environment["LD_LIBRARY_PATH"] = "/home/user/miniconda/lib";
  world.expect_cured(code);
  CHECK_SAYS(world.text_report(), text("lacks {}, which libcudart.so.12 needs; it goes up to {}",
                                       new_version, old_version));
  world.put(world.system_folder, with_versions(soname, {old_version}));
  CHECK(world.codes() == code);
}

TEST_CASE("a loaded library's versions count, although its file has been replaced") {
  World world;
  const std::string runtime = world.system_folder + "/libstdc++.so.6";
  const Strings versions{"GLIBCXX_3.4.19", "GLIBCXX_3.4.21"};
  world.put(toolkit_folder,
            {"libcudart.so.12",
             "void since_GLIBCXX_3_4_21(void); void f(void) { since_GLIBCXX_3_4_21(); }",
             {build(with_versions("libstdc++.so.6", versions))}},
            "12.9.1");
  world.put(world.system_folder, with_versions("libstdc++.so.6", {versions.front()}));
  world.target = stated_target({"cudart"}, "12");
  const auto loads_with = [&](const Strings& loaded) {
    world.process =
        ProcessFacts{"/opt/app/app", "/opt/app/app", {{runtime, "libstdc++.so.6", loaded}}, {}};
    return !resolve(world.machine(), world.target).find(runtime_library())->files.empty();
  };
  CHECK(loads_with(versions));
  world.put(world.system_folder, with_versions("libstdc++.so.6", versions));
  CHECK_FALSE(loads_with({versions.front()}));
}

TEST_CASE("a loaded library has the versions in memory that its file has") {
  // The second cannot have the address that it was linked for, and the third's is out of reach.
  size_t count = 0;
  for (const char* address : {"0x600000000000", "0x600000000000", "0x7ffffffff000"}) {
    ++count;
    Tiny placed = with_versions(text("libplaced{}.so", count), {text("PLACED_{}", count)});
    placed.flags.push_back(text("-Wl,-Ttext-segment={}", address));
    REQUIRE(Module::open(build(placed)).is_open());
  }
  const Machine machine = Machine::live();
  for (const MappedModule& module : mapped_modules()) {
    Strings in_file;
    for (const SymbolVersion& version : machine.binaries().header(module.path).defined_versions) {
      in_file.push_back(version.name);
    }
    CHECK(module.versions == in_file);
    if (module.soname.starts_with("libplaced")) --count;
  }
  CHECK(count == 0);
}

TEST_CASE("execstack-refused needs glibc 2.41 and a library that is opened late") {
  World world;
  const Tiny plugin{"libplugin.so", "", {"libcudart.so.12", "libc.so.6"}, {"-Wl,-z,execstack"}};
  world.put("/opt/app", plugin);
  world.target.subject = BinaryFile{"/opt/app/libplugin.so"};
  world.put(world.system_folder, with_versions("libc.so.6", {"GLIBC_2.39"}));
  CHECK(world.codes().empty());
  world.put(world.system_folder, with_versions("libc.so.6", {"GLIBC_2.41"}));
  CHECK(world.codes() == "execstack-refused");
  world.put_program(
      {.needs = {"libplugin.so"}, .flags = {runpath("$ORIGIN"), "-Wl,-z,noexecstack"}});
  CHECK(world.codes().empty());
}

TEST_CASE("cpu-feature-missing follows the file's x86-64 level") {
  World world;
  world.put_program({.needs = usual_needs, .flags = {"-Wl,-z,x86-64-v2"}});
  CHECK(world.codes().empty());
  world.put_program({.needs = usual_needs, .flags = {"-Wl,-z,x86-64-v3"}});
  CHECK(world.codes() == "cpu-feature-missing");
  CHECK_SAYS(world.text_report(), "avx2");
}
