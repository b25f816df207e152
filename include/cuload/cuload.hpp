// cuload's C++ interface. It needs no NVIDIA header, and every function is safe from any thread.
//
// A library is named as in `run_check --need`: "cuda" (the driver), "cudart", "cublas", "cudnn",
// ... optionally with a version, "cudnn=9.2", which means that major and at least that minor.
// Versions that are left out come from the headers that `cuload_link` saw, else from the CUDA
// libraries already in the process, else from the newest installed CUDA that can run here.
#pragma once

#include <cuload/detail/status.hpp>
#include <cuload/error.hpp>
#include <cuload/report.hpp>
#include <cuload/version.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuload {

/// `absent`: there is no copy to load. `broken`: a copy is there, but it cannot be used.
enum class LoadStatus { loaded, absent, broken };

struct LoadResult {
  LoadStatus status = LoadStatus::broken;
  std::string path;
  Version version;
  std::string found_via;
  Finding finding;      ///< The cause and its fixes, where the library was not loaded.
  std::string message;  ///< The same as text: what a typed call would have thrown.

  explicit operator bool() const noexcept { return status == LoadStatus::loaded; }
};

/// Loads a library, once. A failure is not remembered, so the next call searches again.
/// `cuda` is the CUDA version that the library must be built for, such as "12".
[[nodiscard]] CULOAD_SAME_ABI LoadResult try_load(std::string_view library,
                                                  std::string_view cuda = {}) noexcept;

/// As `try_load`, but also opens now all that the library would open late, such as cuDNN's parts.
/// Other code in the process then gets those files by their names too.
[[nodiscard]] CULOAD_SAME_ABI LoadResult preload(std::string_view library,
                                                 std::string_view cuda = {}) noexcept;

/// Whether the library loads and exports `name`. See also CULOAD_HAS_FUNCTION.
[[nodiscard]] bool has_function(std::string_view library, std::string_view name) noexcept;

/// Loads the library, and returns the address that a call of `name` would go to, or null.
[[nodiscard]] void* address_of(std::string_view library, std::string_view name) noexcept;

/// Loads the library, and returns what dlopen or LoadLibrary gave for it, or null. Never close it.
[[nodiscard]] void* handle_of(std::string_view library) noexcept;

struct Needs {
  /// Empty: what `cuload_link` named, else cudart, cublas and cudnn.
  std::vector<std::string> libraries{};
  /// "12" or "12.4".
  std::string cuda{};
  /// At least this many usable GPUs; 0 checks libraries only.
  int gpus = 1;
};

struct CheckOptions {
  /// `files` or `load`. Level `compute` needs a child process, so only `run_check` has it.
  Level level = Level::load;
  /// Lets the check call cuInit. A process that has done so cannot use CUDA in a forked child.
  bool initialize_driver = false;
};

/// Judges the driver, the GPUs and the libraries. Throws std::invalid_argument for bad needs.
[[nodiscard]] CULOAD_SAME_ABI Report check(const Needs& needs = {},
                                           const CheckOptions& options = {});

/// As `check`, but throws PreconditionNotMetError where the report has an error.
CULOAD_SAME_ABI Report require(const Needs& needs = {}, const CheckOptions& options = {});

/// Whether a build for one CUDA can run here.
struct CudaCheck {
  Version cuda;
  bool usable = false;
  Finding finding;  ///< The cause and its fixes, where it cannot.
};

/// Judges `needs` for each of `cudas`, such as {"13", "12"}, in that order. It asks the driver and
/// NVML, and loads no library of any CUDA. Throws std::invalid_argument for bad needs.
[[nodiscard]] CULOAD_SAME_ABI std::vector<CudaCheck> check_cudas(
    const std::vector<std::string>& cudas, const Needs& needs = {},
    const CheckOptions& options = {});

/// Takes the library from this folder and no other, like CULOAD_<LIBRARY>_DIR, which it outranks.
/// An empty path takes the override back. Throws std::invalid_argument for an unknown library.
void set_directory(std::string_view library, std::string_view path);

/// Looks in this folder, or this prefix, before the usual places; unlike `set_directory`, the
/// search then goes on. An empty `library` stands for all but the driver's. Throws
/// std::invalid_argument for an unknown library or an empty path.
void add_directory(std::string_view library, std::string_view path);

/// Also accepts the library under this file name, in which * is any text: "libnvrtc-*.so.12".
/// Throws std::invalid_argument for an unknown library, or a name with a folder or a space.
void add_file_name(std::string_view library, std::string_view name);

enum class LogLevel { debug, info, warning, error };

/// May be called from any thread that uses cuload. What it throws is dropped.
using LogSink = std::function<void(LogLevel level, std::string_view message)>;

/// Sends the log here in place of standard error; an empty sink restores that.
void set_log_sink(LogSink sink);

/// Logs from this level up. It outranks CULOAD_LOG (debug, info, warning, error or off), and
/// std::nullopt hands the choice back to that.
void set_log_level(std::optional<LogLevel> level) noexcept;

/// Why a drop-in call last failed to reach this library or, with no name, any; or why the library
/// could reach no GPU. Empty where none has failed, or the library has loaded since.
/// Throws std::invalid_argument for an unknown library.
[[nodiscard]] CULOAD_SAME_ABI std::optional<LoadResult> drop_in_failure(
    std::string_view library = {});

/// Called by each drop-in call that cannot reach its function, on that call's thread. If it
/// returns, so does the call, with a status. What it throws leaves the call, so only a program
/// whose callers are all C++ may throw from it.
using DropInHandler = std::function<void(const PreconditionNotMetError& error)>;

/// An empty handler takes it back.
CULOAD_SAME_ABI void set_drop_in_handler(DropInHandler handler);

/// The version of cuload itself.
[[nodiscard]] Version version() noexcept;

}  // namespace cuload

/// Throws where a call to any of the libraries that cuload binds returns a failure:
/// PreconditionNotMetError if the machine's set-up is the cause, else CallFailedError.
#define CULOAD_CHECK(...) \
  ::cuload::detail::check_status((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// `has_function` for a name that NVIDIA's headers may rename, as cuCtxCreate to cuCtxCreate_v4.
#define CULOAD_HAS_FUNCTION(library, function) \
  ::cuload::has_function(library, CULOAD_DETAIL_STRING(function))
#define CULOAD_DETAIL_STRING(function) #function
