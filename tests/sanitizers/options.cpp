// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizers name
// these.
extern "C" {
const char* __asan_default_options() { return "log_path=" REPORTS "/asan"; }
const char* __ubsan_default_options() { return "print_stacktrace=1:log_path=" REPORTS "/ubsan"; }
const char* __tsan_default_options() { return "atexit_sleep_ms=0:log_path=" REPORTS "/tsan"; }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
