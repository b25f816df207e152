// cuload beside what else a process may hold.
#include <dlfcn.h>

#include <cuload/error.hpp>

#include "../real/release.hpp"
#include "catch.hpp"

using namespace cuload::testing;

namespace {

std::string host(const std::string& name) { return built("tests/coexistence/" + name); }

/// In the global scope, where any name that it exported would answer for the other's.
class Plugin {
 public:
  explicit Plugin(const std::string& name)
      : handle_(dlopen(host(name).c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    REQUIRE(handle_ != nullptr);
  }

  template <class Result, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(handle_, name))(arguments...);
  }

 private:
  void* handle_;
};

}  // namespace

TEST_CASE("two shared libraries that each contain cuload keep their own state") {
  use_release();
  const Scratch empty;
  const Plugin first("libfirst_plugin.so");
  const Plugin second("libsecond_plugin.so");
  first.call<void>("plugin_take_cudart_from", empty.root().c_str());
  CHECK_SAYS(first.call<const char*>("plugin_error_text"), "Cannot load cudart");
  CHECK_THROWS_AS(first.call<void>("plugin_throw_on_failure"), cuload::PreconditionNotMetError);
  CHECK_SAYS(second.call<const char*>("plugin_error_text"), "driver version is insufficient");
  CHECK(first.call<int>("plugin_has_failed") == 1);
  CHECK(second.call<int>("plugin_has_failed") == 0);

  first.call<void>("plugin_take_cudart_from", "");
  CHECK(first.call<const char*>("plugin_error_text") ==
        second.call<const char*>("plugin_error_text"));
}

TEST_CASE("a shared library exports no name of NVIDIA's, even where cufft.h asks for it") {
  const std::string file = host("libfirst_plugin.so");
  CHECK_SAYS(run({"nm", file}).output, " cufftGetVersion\n");
  const std::string exported = run({"nm", "-D", file}).output;
  CHECK_SAYS(exported, " plugin_fft_version\n");
  for (const char* prefix : {" cu", " __cu"}) CHECK_OMITS(exported, prefix);
}

TEST_CASE("a shared library exports nothing on cuload's account") {
  if (is_sanitized) SKIP_TEST("the sanitizers' options are exported");
  CHECK(run({"nm", "-D", "--defined-only", "--just-symbols", host("libbare_plugin.so")}).output ==
        "plugin_use\n");
}

TEST_CASE("a preloaded library's function is the one called, and it reaches the real one") {
  const std::string tracer = build({"libtracer.so",
                                    R"(
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    int curandGetVersion(int* version) {
      int (*real)(int*) = (int (*)(int*))dlsym(RTLD_NEXT, "curandGetVersion");
      printf("traced ");
      return real ? real(version) : -1;
    })",
                                    {},
                                    {"-w"}});
  const Scratch scratch;
  scratch.copy("libtracer.so", tracer);
  Environment environment{{"CULOAD_CURAND_DIR", release_path("lib")},
                          {"LD_PRELOAD", scratch.at("libtracer.so")},
                          {"ASAN_OPTIONS", "verify_asan_link_order=0"}};
  CHECK(run({host("outside_main")}, environment).output ==
        "traced constructor: 0 1\ndestructor: 0 1\n");

  // Another release of NVIDIA's own is no tracer, and a linked program would not call it.
  scratch.copy("libcurand.so.9.0", tracer);
  environment["LD_PRELOAD"] = scratch.at("libcurand.so.9.0");
  CHECK_OMITS(run({host("outside_main")}, environment).output, "traced");
}

TEST_CASE("a host's own fmt and spdlog never meet cuload's") {
  const std::string symbols = run({"nm", built("src/libcuload.a")}).output;
  CHECK_SAYS(symbols, "N13cuload_spdlog");
  for (const char* name : {"N3fmt", "N6spdlog"}) CHECK_OMITS(symbols, name);

  const Scratch empty;
  const Ran ran = run({host("own_logging")}, {{"CULOAD_CUDART_DIR", empty.root()}});
  CHECK(ran.output == "host: status 35\n");
  CHECK_SAYS(ran.errors, "cuload: error: PreconditionNotMetError: Cannot load cudart");
}

TEST_CASE("code without exceptions calls from static constructors and destructors") {
  const Ran loaded = run({host("outside_main")}, {{"CULOAD_CURAND_DIR", release_path("lib")}});
  CHECK(loaded.output == "constructor: 0 1\ndestructor: 0 1\n");
  CHECK(loaded.exit_code == 0);

  const Scratch empty;
  const Ran absent = run({host("outside_main")}, {{"CULOAD_CURAND_DIR", empty.root()}});
  CHECK(absent.output == "constructor: 203 0\ndestructor: 203 0\n");
  CHECK(absent.exit_code == 0);
}

TEST_CASE("a statically linked cudart works beside the libraries that cuload loads") {
  if (read_node(host("static_cudart")).kind == NodeKind::missing) {
    SKIP_TEST("this release has no static cudart");
  }
  const Scratch empty;
  const auto output_with = [](const std::string& cudart) {
    return run({host("static_cudart")},
               {{"CULOAD_CUDART_DIR", cudart}, {"CULOAD_CURAND_DIR", release_path("lib")}})
        .output;
  };
  CHECK(output_with(empty.root()) == "cudaErrorNoDevice\n0\n");
  CHECK(output_with(release_path("lib")) == "cudaErrorNoDevice\n0\ncudaErrorNotReady\n");
}

TEST_CASE("run_check judges a program that contains cuload by its record, and by cuload's loader") {
  const Scratch empty;
  const Strings command{
      built("bin/run_check"), "--for", host("outside_main"), "--gpus", "0", "--format", "json"};
  const Ran healthy = run(command, {{"CULOAD_CURAND_DIR", release_path("lib")}});
  CHECK(healthy.exit_code == 0);
  CHECK_SAYS(healthy.output, R"("loader": "cuload")");
  CHECK_SAYS(healthy.output, R"("name": "curand")");
  CHECK_OMITS(healthy.output, R"("name": "cudnn")");

  const Ran broken = run(command, {{"CULOAD_CURAND_DIR", empty.root()}});
  CHECK(broken.exit_code == 1);
  CHECK_SAYS(broken.output, "CULOAD_CURAND_DIR");
}
