// First calls from many threads, from a library's constructor, and across a fork.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cuload/cuload.hpp>
#include <cuload/detail/binding.hpp>
#include <latch>
#include <thread>

#include "catch.hpp"
#include "stack.hpp"

using namespace cuload::testing;

namespace cuload {
namespace detail {
constexpr Binding cudart_binding{"cudart", {12, 4}, {12, 4}};
constexpr Binding cublas_binding{"cublas", {12, 4}, {12, 4}};
constexpr Binding nccl_binding{"nccl", {12, 4}, {2}};
constexpr Binding cufft_binding{"cufft", {12, 4}, {11}};
}  // namespace detail
CULOAD_BIND(cudart, int, cudaRuntimeGetVersion, (int* version), (version))
CULOAD_BIND(cublas, int, cublasGetProperty, (int which, int* value), (which, value))
CULOAD_BIND(nccl, int, ncclGetVersion, (int* version), (version))
CULOAD_BIND(cufft, int, cufftAnswer, (), ())
}  // namespace cuload

namespace {

template <class Work>
int count_of_64_at_once(Work succeeds) {
  constexpr int threads = 64;
  std::latch start(threads);
  std::atomic<int> count{0};
  std::vector<std::thread> running;
  running.reserve(threads);
  for (int index = 0; index < threads; ++index) {
    running.emplace_back([&, index] {
      start.arrive_and_wait();
      count += succeeds(index) ? 1 : 0;
    });
  }
  for (std::thread& thread : running) thread.join();
  return count;
}

/// "" where the call gave its answer.
std::string first_call(int index) {
  int value = 0;
  try {
    switch (index % 4) {
      case 0: return cuload::cudaRuntimeGetVersion(&value) == 0 && value > 0 ? "" : "wrong";
      case 1: return cuload::cublasGetProperty(0, &value) == 0 && value == 12 ? "" : "wrong";
      case 2: return cuload::ncclGetVersion(&value) == 0 && value > 0 ? "" : "wrong";
      default: return cuload::try_load("cudnn", "12").finding.code;
    }
  } catch (const cuload::PreconditionNotMetError& error) {
    return error.finding().code;
  }
}

std::function<void()> in_constructor;

/// Its constructor calls `in_constructor`, through an address that it finds in the environment.
void put_cufft_that_calls_back(const Stack& stack) {
  void (*const call)() = [] { in_constructor(); };
  setenv("CALL_BACK", std::to_string(reinterpret_cast<std::uintptr_t>(call)).c_str(), 1);
  stack.copy("lib/libcufft.so.11", build({"libcufft.so.11", R"(
    char* getenv(const char*); long atol(const char*); static int ready;
    __attribute__((constructor)) static void start(void) { ((void (*)(void))atol(getenv("CALL_BACK")))(); ready = 42; }
    int cufftAnswer(void) { return ready; })"}));
}

/// The child's status, which is 0 where `works`; one that hangs is ended by its alarm.
template <class Work>
int in_child(Work works) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(works() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace

TEST_CASE("64 threads make their first calls at once, across libraries") {
  const Stack stack;
  stack.enter();
  CHECK(count_of_64_at_once([](int index) { return first_call(index).empty(); }) == 64);
}

TEST_CASE(
    "64 threads at once each get the cause where some libraries are damaged, and the others load") {
  const Stack stack;
  stack.enter();
  stack.write("lib/libcublas.so.12", "");
  stack.write("lib/libcudnn_ops.so.9", "");
  setenv("CULOAD_LOG", "debug", 1);
  std::atomic<int> logged{0};
  const cuload::LogSink sink = [&](cuload::LogLevel /*level*/, std::string_view /*message*/) {
    ++logged;
  };
  CHECK(count_of_64_at_once([&](int index) {
          cuload::set_log_sink(sink);
          cuload::set_directory("cudart", stack.at("lib"));
          return first_call(index) == (index % 2 == 0 ? "" : "file-corrupt");
        }) == 64);
  CHECK(logged >= 32);
  cuload::set_log_sink({});
}

TEST_CASE("a library's constructor calls back into cuload, while other threads load") {
  const Stack stack;
  stack.enter();
  put_cufft_that_calls_back(stack);
  std::atomic<int> served{0};
  in_constructor = [&] {
    cuload::set_directory("nccl", stack.at("lib"));
    served += first_call(1).empty() && cuload::try_load("cufft", "12") &&
                      cuload::check({{"cudart"}, "12", 0}).ok()
                  ? 1
                  : 0;
  };
  CHECK(count_of_64_at_once([](int index) {
          return index == 0 ? cuload::cufftAnswer() == 42 : first_call(index).empty();
        }) == 64);
  CHECK(served == 1);
}

TEST_CASE("a fork waits for a library that another thread has half loaded") {
  if (is_sanitized) SKIP_TEST("the child may inherit a lock of the sanitizer's own");
  const Stack stack;
  stack.enter();
  put_cufft_that_calls_back(stack);
  std::latch is_loading(1);
  in_constructor = [&] {
    is_loading.count_down();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  };
  std::thread loader(cuload::cufftAnswer);
  is_loading.wait();
  const int status = in_child([] { return cuload::cufftAnswer() == 42 && first_call(3).empty(); });
  loader.join();
  CHECK(status == 0);
}

TEST_CASE("a library's constructor may fork") {
  const Stack stack;
  stack.enter();
  put_cufft_that_calls_back(stack);
  int status = -1;
  in_constructor = [&] { status = in_child([] { return first_call(0).empty(); }); };
  CHECK(cuload::cufftAnswer() == 42);
  CHECK(status == 0);
}

TEST_CASE("a child inherits no lock that another thread holds") {
  const Stack stack;
  stack.enter();
  std::atomic<bool> is_over{false};
  std::thread busy([&] {
    while (!is_over) cuload::set_log_sink({});
  });
  int failed = 0;
  for (int round = 0; round < 50 && failed == 0; ++round) {
    failed = in_child([] {
      cuload::set_log_sink({});
      return true;
    });
  }
  is_over = true;
  busy.join();
  CHECK(failed == 0);
}
