// Each test runs in a process of its own, since nothing is ever unloaded.
#include <cuload/cuload.h>
#include <dlfcn.h>
#include <sys/resource.h>

#include <cstdlib>
#include <cuload/cuload.hpp>
#include <cuload/detail/binding.hpp>

#include "catch.hpp"
#include "stack.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "system/modules.hpp"

using namespace cuload::testing;

// As the generator writes them for cuDNN 9.12 on CUDA 12.4.
namespace cuload {
namespace detail {
constexpr Binding cudnn_binding{"cudnn", {12, 4}, {9, 12, 0}};
}
CULOAD_BIND(cudnn, size_t, cudnnGetVersion, (), ())
CULOAD_BIND(cudnn, int, cudnnFromTheFuture, (int value), (value))
}  // namespace cuload

namespace {

bool is_mapped(std::string_view name) {
  return any_where(mapped_modules(),
                   [&](const MappedModule& module) { return has_text(module.path, name); });
}

template <class Call>
cuload::PreconditionNotMetError error_of(Call call) {
  try {
    call();
  } catch (const cuload::PreconditionNotMetError& error) {
    return error;
  }
  FAIL("nothing was thrown");
  std::abort();
}

}  // namespace

TEST_CASE("nothing is loaded before the first call, and then the driver and a part come first") {
  const Stack stack;
  stack.enter();
  CHECK_FALSE(is_mapped("libcu"));
  CHECK(cuload::cudnnGetVersion() == 91002);
  Strings order;
  for (const MappedModule& module : mapped_modules()) {
    if (has_text(module.path, stack.root())) order.push_back(module.soname);
  }
  CHECK(order == Strings{"libcuda.so.1", "libcudnn_graph.so.9", "libcudnn.so.9"});
  CHECK(dlsym(RTLD_DEFAULT, "cudnnGetVersion") == nullptr);

  CHECK(cuload::preload("cudnn", "12"));
  CHECK(is_mapped("libcudnn_engines_precompiled.so.9"));
  CHECK(is_mapped("libcublasLt.so.12"));
}

TEST_CASE("a part or a companion is opened early only where cuDNN would take another copy") {
  const Stack stack;
  const auto opened_with = [&](const std::string& path) {
    Environment environment = stack.environment;
    environment["LD_LIBRARY_PATH"] = path;
    environment["CULOAD_LOG"] = "debug";
    Strings names;
    for (const std::string& line :
         words(run({built("bin/core_error")}, environment).errors, "\n")) {
      if (has_text(line, "opening") && !has_text(line, "libcuda.")) {
        names.push_back(file_name(line));
      }
    }
    return join(names, " ");
  };
  CHECK(opened_with("") == "libcudnn_graph.so.9 libcudnn.so.9");

  stack.copy("other/libcudnn_cnn.so.9", stack.at("lib/libcudnn_cnn.so.9"));
  stack.copy("other/libnvrtc.so.12", stack.at("lib/libnvrtc.so.12"));
  CHECK(opened_with(stack.at("other")) ==
        "libnvrtc.so.12 libcudnn_graph.so.9 libcudnn_cnn.so.9 libcudnn.so.9");

  // As in conda's cuDNN 8, this part does not look beside itself for the one that it links to.
  stack.copy("lib/libcudnn_heuristic.so.9",
             build({"libcudnn_heuristic.so.9", "", {"libcudnn_ops.so.9"}}));
  CHECK_SAYS(opened_with(""), "libcudnn_ops.so.9");
}

TEST_CASE("a function's address and a library's handle are the system loader's") {
  const Stack stack;
  stack.enter();
  void* handle = cuload::handle_of("cudnn=9");
  CHECK(handle == dlopen(stack.at("lib/libcudnn.so.9").c_str(), RTLD_NOW | RTLD_NOLOAD));
  REQUIRE(handle != nullptr);
  CHECK(cuload_handle_of("cudnn") == handle);
  void* address = cuload::address_of("cudnn", "cudnnGetVersion");
  REQUIRE(address != nullptr);
  CHECK(reinterpret_cast<size_t (*)()>(address)() == 91002);
  CHECK(cuload_address_of("cudnn", "cudnnGetVersion") == address);
  CHECK(cuload::address_of("cudnn", "cudnnFromTheFuture") == nullptr);
  CHECK(cuload::handle_of("cufft") == nullptr);
  CHECK(cuload_handle_of(nullptr) == nullptr);
}

TEST_CASE("a library is found under a further name, in a folder and in the process") {
  const Stack stack;
  stack.enter();
  stack.remove("lib/libnvrtc.so.12");
  for (const std::string& name : Strings{"libnvrtc-672ee683.so.12", "libcufft-0a1b.so.11"}) {
    stack.copy("bundled/" + name, build({name}));
  }
  cuload::set_directory("nvrtc", stack.at("bundled"));
  CHECK_FALSE(cuload::try_load("nvrtc", "12"));
  cuload::add_file_name("nvrtc", "libnvrtc-*.so.12");
  CHECK(cuload::try_load("nvrtc", "12").path == stack.at("bundled/libnvrtc-672ee683.so.12"));

  unsetenv("CULOAD_CUFFT_DIR");
  REQUIRE(Module::open(stack.at("bundled/libcufft-0a1b.so.11")).is_open());
  CHECK(cuload_add_file_name("cufft", "libcufft-*.so.11") == CULOAD_OK);
  CHECK(cuload::try_load("cufft", "12").found_via == "already loaded");

  CHECK_THROWS_AS(cuload::add_file_name("nvrtc", "../libnvrtc.so"), std::invalid_argument);
  CHECK(cuload_add_file_name("nvrtc", nullptr) == CULOAD_INVALID);
  CHECK(cuload_add_file_name("nonsense", "libx.so") == CULOAD_INVALID);
}

TEST_CASE("wheels are found in any folder above the module, unless others may write there") {
  const Scratch target;
  target.copy("package/inner/program", built("bin/what_it_loads"));
  target.set_mode("package/inner/program", 0755);
  const std::string library = "nvidia/cufft/lib/libcufft.so.10.0";
  target.copy(library, build({"libcufft.so.10.0"}));
  const Strings command{target.at("package/inner/program"), "cufft"};
  CHECK(run(command).output == target.at(library));
  target.set_mode("nvidia", 0777);
  CHECK_OMITS(run(command).output, "libcufft");
}

TEST_CASE("a failed load explains itself, and the next call tries again") {
  const Stack stack;
  stack.enter();
  stack.folder("empty");
  cuload::set_directory("cudnn", stack.at("empty"));
  const auto error = error_of(cuload::cudnnGetVersion);
  CHECK(std::string_view(error.what())
            .starts_with("PreconditionNotMetError: Cannot load cudnn shared library, which "
                         "cudnnGetVersion needs.\n  Cause ["));
  CHECK_SAYS(error.what(), "Looked for libcudnn.so.9 in:\n    " + stack.at("empty") +
                               "  set_directory  not there");
  CHECK_SAYS(error.what(), "Suggestions:\n    1. ");
  CHECK_SAYS(error.what(), "LD_LIBRARY_PATH");
  CHECK(error.finding().library == "cudnn");

  cuload::set_directory("cudnn", "");
  CHECK(cuload::cudnnGetVersion() == 91002);
}

TEST_CASE("files that would crash or hang the loader give an error") {
  const Stack stack;
  stack.enter();
  const auto code = [] { return error_of(cuload::cudnnGetVersion).finding().code; };
  const std::string whole = stack.read("lib/libcudnn_ops.so.9");
  stack.write("lib/libcudnn_ops.so.9", whole.substr(0, 4096));
  CHECK(code() == "file-corrupt");
  stack.pipe("lib/libcudnn_ops.so.9");
  CHECK(code() == "file-corrupt");
  stack.remove("lib/libcudnn_ops.so.9");
  CHECK(code() == "sublibrary-missing");
  CHECK(cuload::try_load("cudnn", "12").status == cuload::LoadStatus::broken);
  CHECK_FALSE(is_mapped("libcudnn"));
}

TEST_CASE("a function that the release lacks is named with the file and its version") {
  const Stack stack;
  stack.enter();
  const auto error = error_of([] { cuload::cudnnFromTheFuture(1); });
  CHECK(error.finding().code == "symbol-missing");
  CHECK_SAYS(error.what(), stack.at("lib/libcudnn.so.9") +
                               " is version 9.10.2, which has no function cudnnFromTheFuture");
  CHECK_SAYS(error.finding().fixes.front().summary, "cuDNN 9.12.0");
  CHECK_FALSE(cuload::has_function("cudnn", "cudnnFromTheFuture"));
  CHECK(CULOAD_HAS_FUNCTION("cudnn", cudnnCreate));
}

TEST_CASE("a copy that the host has loaded is used, unless it is unsuitable or overridden") {
  const Stack stack;
  stack.enter();
  stack.put_cudnn("host", {9, 1, 0}, 12);
  REQUIRE(Module::open(stack.at("host/libcudnn.so.9")).is_open());
  CHECK(error_of(cuload::cudnnGetVersion).finding().code == "other-copy-already-loaded");
  unsetenv("CULOAD_CUDNN_DIR");
  CHECK(cuload::try_load("cudnn", "13").finding.code == "other-copy-already-loaded");
  CHECK(cuload::cudnnGetVersion() == 90100);
  CHECK(cuload::try_load("cudnn").found_via == "already loaded");
}

TEST_CASE("LD_LIBRARY_PATH set after the start reaches NVIDIA's libraries, and not the system's") {
  const Stack stack;
  stack.enter();
  unsetenv("CULOAD_CUFFT_DIR");
  stack.copy("late/libcufft.so.10.0", build({"libcufft.so.10.0", "", {"libhelper.so"}}));
  stack.copy("late/libhelper.so", build({"libhelper.so"}));
  setenv("LD_LIBRARY_PATH", stack.at("late").c_str(), 1);
  CHECK(cuload::try_load("cufft", "10.0").finding.code == "variable-set-after-start");
  stack.copy("late/libcufft.so.10.0", build({"libcufft.so.10.0"}));
  CHECK(cuload::try_load("cufft", "10.0").found_via == "LD_LIBRARY_PATH");
}

TEST_CASE("the log has warnings by default, and each step with CULOAD_LOG=debug") {
  const Stack stack;
  stack.enter();
  std::string logged;
  cuload::set_log_sink([&](cuload::LogLevel level, std::string_view message) {
    logged += text("{} {}\n", static_cast<int>(level), message);
    throw std::runtime_error("a sink that fails");
  });
  unsetenv("CULOAD_CUDNN_DIR");
  stack.write("bad/libcudnn.so.9", "");
  setenv("LD_LIBRARY_PATH", (stack.at("bad") + ":" + stack.at("lib")).c_str(), 1);
  cuload::cudnnGetVersion();
  CHECK(words(logged, "\n").size() == 2);
  CHECK_SAYS(logged, "2 passed over " + stack.at("bad/libcudnn.so.9"));
  CHECK_SAYS(logged, "2 The program was built against cuDNN 9.12.0, and finds cuDNN 9.10.2.");

  setenv("CULOAD_LOG", "Debug", 1);
  REQUIRE(cuload::try_load("cudart"));
  CHECK_SAYS(logged,
             "0 cudart: " + stack.at("lib") + " (CULOAD_CUDART_DIR): takes the CUDA 12 runtime");
  cuload::set_log_sink({});
}

TEST_CASE("a search path past the limit is a finding, and the process goes on") {
  const Stack stack;
  stack.enter();
  unsetenv("CULOAD_CUDNN_DIR");
  std::string path = stack.at("lib");
  for (size_t entry = 0; entry < limits::search_path_entries; ++entry) path += text(":/{}", entry);
  setenv("LD_LIBRARY_PATH", path.c_str(), 1);
  const auto error = error_of(cuload::cudnnGetVersion);
  CHECK(error.finding().code == "limit-exceeded");
  CHECK_SAYS(error.what(), "LD_LIBRARY_PATH has more than 2048 entries");
  CHECK(cuload::try_load("cudnn", "12").finding.code == "limit-exceeded");
  CHECK(cuload::check({{"cudnn"}}).findings.at(0).code == "limit-exceeded");
  setenv("LD_LIBRARY_PATH", path.substr(0, path.rfind(':')).c_str(), 1);
  CHECK(cuload::cudnnGetVersion() == 91002);
}

TEST_CASE("a process that is out of file descriptors is told so, and loads once it has some") {
  if (is_sanitized) SKIP_TEST("UBSan opens a pipe to check an object's type");
  const Stack stack;
  stack.enter();
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit none{0, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const cuload::LoadResult failed = cuload::try_load("cudnn", "12");
  const cuload::Report report = cuload::check();
  setrlimit(RLIMIT_NOFILE, &before);
  CHECK(failed.finding.code == "limit-exceeded");
  CHECK_SAYS(failed.message, "too many open files to read /");
  CHECK_SAYS(report.findings.at(0).fixes.at(0).summary, "ulimit -n");
  CHECK(cuload::try_load("cudnn", "12"));
}

TEST_CASE("an added folder comes first, and the search goes on past it") {
  const Stack stack;
  stack.enter();
  stack.put_cudnn("newer/lib", {9, 12, 0}, 12);
  for (const char* name : {"CULOAD_CUDNN_DIR", "CULOAD_CUDART_DIR", "CULOAD_CURAND_DIR"}) {
    unsetenv(name);
  }
  setenv("LD_LIBRARY_PATH", stack.at("lib").c_str(), 1);
  cuload::add_directory("", stack.at("empty"));
  cuload::add_directory("cudnn", stack.at("newer"));
  CHECK(cuload::cudnnGetVersion() == 91200);
  CHECK(cuload::try_load("cudnn").found_via == "add_directory");
  CHECK(cuload::try_load("cudart", "12").path.starts_with(stack.at("lib")));

  stack.copy("more/libcurand.so.10", build({"libcurand.so.10"}));
  CHECK(cuload_add_directory(nullptr, stack.at("more").c_str()) == CULOAD_OK);
  CHECK(cuload::try_load("curand", "12").path == stack.at("more/libcurand.so.10"));
  CHECK(cuload_add_directory("cudnn", "") == CULOAD_INVALID);
  CHECK(cuload_add_directory("cudnnn", "/opt") == CULOAD_INVALID);
}

TEST_CASE("the host's log level outranks CULOAD_LOG until it is taken back") {
  const Stack stack;
  stack.enter();
  setenv("CULOAD_LOG", "off", 1);
  std::string logged;
  cuload::set_log_sink([&](cuload::LogLevel, std::string_view line) { logged += line; });
  cuload::set_log_level(cuload::LogLevel::info);
  REQUIRE(cuload::try_load("cudart", "12"));
  CHECK(logged.starts_with("loaded cudart"));
  CHECK(cuload_set_log_level(4) == CULOAD_INVALID);
  CHECK(cuload_set_log_level(-1) == CULOAD_OK);
  REQUIRE(cuload::try_load("nccl", "12"));
  CHECK_OMITS(logged, "nccl");
}
