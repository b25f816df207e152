// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizers name
// these.
extern "C" {
const char* __asan_default_options() { return "log_path=" REPORTS "/asan"; }
// Beside ASan, GCC's UBSan prints its report to stderr, and only the summary reaches the file.
const char* __ubsan_default_options() {
  return "print_stacktrace=1:print_summary=1:log_path=" REPORTS "/ubsan";
}
const char* __tsan_default_options() { return "atexit_sleep_ms=0:log_path=" REPORTS "/tsan"; }
// The system loader's own lock orders what dlopen writes before what dl_iterate_phdr reads, unseen.
const char* __tsan_default_suppressions() { return "race:cuload::impl::mapped_modules"; }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
