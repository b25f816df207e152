// A small machine under a root: kernel files, a driver, tiny libraries and a program.
#pragma once

#include "diagnostics/diagnose.hpp"
#include "tiny.hpp"

namespace cuload::testing {

inline const std::string toolkit_folder = "/usr/local/cuda/lib64";
inline const std::string home_cudnn = "/home/user/cudnn/lib";
inline const std::string venv_site = "/home/user/venv/lib/python3.11/site-packages";
inline const std::string conda_prefix = "/opt/conda/envs/ocr";
inline const std::string first_gpu = "/sys/bus/pci/devices/0000:01:00.0";

/// The codes of the findings that are at least this grave, in order, joined by spaces.
std::string codes_in(const Report& report, Severity least = Severity::warning);

class World : public Scratch {
 public:
  /// Healthy: one GPU of compute capability 8.6, driver 575, CUDA 12.9 with cuDNN 9.10.2 in the
  /// toolkit's folder, which the loader's cache lists, and /opt/app/app linked against them.
  World();

  Environment environment{{"HOME", "/home/user"}, {"PATH", "/usr/bin"}};
  Observations observed;
  Target target;
  std::optional<ProcessFacts> process;
  std::optional<std::string> loader_path_at_start;
  Strings dead_folders;
  std::optional<unsigned>
      user;  ///< Whom the rules take for the user. Access is still the real one's.
  Level level = Level::load;
  std::string working_folder = "/home/user";
  std::string system_folder;

  void put(const std::string& folder, const Tiny& tiny, const std::string& version = "") const;
  void put_gpus(const std::string& module, Version capability, int count = 1,
                const std::string& name = "NVIDIA A10");
  void put_driver(const std::string& folder, const std::string& version) const;
  void put_toolkit(const std::string& folder, Version cuda,
                   const std::vector<GpuCode>& codes = {}) const;
  void put_cudnn(const std::string& folder, Version version = {9, 10, 2}, int cuda = 12,
                 const std::vector<GpuCode>& codes = {}) const;
  void put_program(Tiny program);
  void put_paddle(const std::string& cuda = "11.8");

  /// Records what is in the wheel's folder as that package's, and activates the environment.
  std::string record_wheel(const std::string& name, const std::string& version,
                           const std::string& folder);

  void remove_matching(const std::string& folder, const std::string& prefix) const;
  void remove_gpus();
  void unload_module();
  void uninstall_driver();

  /// Leaves cuDNN only in a folder where no loader looks.
  void move_cudnn_home(const std::string& folder = home_cudnn) const;

  /// Leaves cuDNN only in a wheel, which the program's RUNPATH names. Returns its folder.
  std::string put_cudnn_wheel(Version version = {9, 10, 2}, int cuda = 12);

  /// What cuInit answers; the GPUs are then not listed.
  void driver_answers(int status);

  /// Lists these folders, and the system's, in ld.so.cache.
  void ldconfig(Strings folders = {toolkit_folder}) const;

  [[nodiscard]] Machine machine() const;

  /// Also checks what must hold of every report.
  [[nodiscard]] CheckResult result() const;
  [[nodiscard]] Report report() const { return result().report; }

  [[nodiscard]] std::string codes(Severity least = Severity::warning) const {
    return codes_in(report(), least);
  }
  [[nodiscard]] std::string text_report() const { return to_text(report()); }

  /// The status once the report's cure is carried out.
  [[nodiscard]] Status status_when_fixed() const;

  /// Checks that the report has these codes, and that its cure works.
  void expect_cured(const std::string& expected) const;

 private:
  mutable std::string replayed_;
};

/// Returns those of the variables that a snapshot would leave out.
Strings dropped_variables(const Machine& machine, const std::set<std::string>& asked);

/// Checks that a snapshot of the machine gives the report's findings again.
void check_replay(const Machine& machine, const Target& target, const Request& request,
                  const Report& report);

inline const Strings usual_needs{"libcudart.so.12", "libcublas.so.12", "libcudnn.so.9"};

}  // namespace cuload::testing
