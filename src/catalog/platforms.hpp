// Where things are installed. In a pattern, * is any text within one name, whose case then does not
// matter; ~ is the home folder, %NAME% is a variable, and {triplet} and {target} are the CPU's.
#pragma once

#include <span>
#include <string_view>

#include "support/text.hpp"

namespace cuload::impl {

struct Cpu {
  unsigned elf_machine;
  std::string_view name;
  std::string_view triplet = {};  ///< Debian's name for its library folders.
  std::string_view target = {};   ///< The toolkit's name for them.
  unsigned cache_flag = 0;        ///< ldconfig's.
  std::string_view interpreter = {};
};

inline constexpr Cpu cpus[] = {
    {62, "x86-64", "x86_64-linux-gnu", "x86_64-linux", 3, "/lib64/ld-linux-x86-64.so.2"},
    {183, "AArch64 (arm64)", "aarch64-linux-gnu", "sbsa-linux", 10, "/lib/ld-linux-aarch64.so.1"},
    {21, "PowerPC 64", "powerpc64le-linux-gnu", "ppc64le-linux", 5, "/lib64/ld64.so.2"},
    {3, "32-bit x86"},
    {40, "32-bit Arm"},
    {243, "RISC-V"},
};

/// The flags of /proc/cpuinfo that x86-64-v2, -v3 and -v4 each add.
inline constexpr std::string_view x86_level_flags[] = {
    "cx16 popcnt sse4_1 sse4_2 ssse3",
    "avx avx2 bmi1 bmi2 f16c fma movbe",
    "avx512bw avx512cd avx512dq avx512f avx512vl",
};

/// Where libraries lie below the root of a toolkit, a cuDNN archive or an environment.
inline constexpr std::string_view prefix_folders[] = {
    "lib64",
    "lib",
    "targets/{target}/lib",
    "targets/aarch64-linux/lib",
    "lib/{triplet}",
    "extras/CUPTI/lib64",
};

inline constexpr std::string_view prefix_variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDNN_ROOT",
                                                        "TENSORRT_ROOT"};

inline constexpr std::string_view usual_prefixes[] = {
    "/usr/local/cuda",
    "/usr/local/cuda-*",
    "/opt/cuda",
    "/opt/nvidia/hpc_sdk/Linux_*/*/cuda/*",
    "/opt/nvidia/hpc_sdk/Linux_*/*/math_libs/*",
    "/opt/nvidia/hpc_sdk/Linux_*/*/comm_libs/*/nccl",
};

/// All that Windows passes on to WSL: the libraries in lib, which open those in drivers.
inline constexpr std::string_view wsl_folder = "/usr/lib/wsl";
inline constexpr std::string_view wsl_driver_folder = "/usr/lib/wsl/lib";

inline constexpr std::string_view usual_driver_folders[] = {
    "/usr/lib/{triplet}/nvidia/current",  // Debian
    "/usr/lib/{triplet}/nvidia",          // Jetson
    "/usr/lib/{triplet}/tegra",           // older Jetsons
    "/usr/local/nvidia/lib64",            // Kubernetes
    "/usr/local/nvidia/lib",
    "/run/opengl-driver/lib",  // NixOS
    "/usr/lib64-nvidia",       // Colab
    "/.singularity.d/libs",    // Apptainer
};

inline constexpr std::string_view compat_driver_folders[] = {"/usr/local/cuda/compat",
                                                             "/usr/local/cuda-*/compat"};

/// Nothing is loaded from these. They are looked at to tell a user where a library is.
inline constexpr std::string_view likely_prefixes[] = {
    "/usr/local",
    "/usr/local/*",
    "/usr/lib/cuda",
    "/opt/*",
    "/opt/*/*cud*",
    "/opt/*cud*/*",
    "/opt/conda/envs/*",
    "~/.local",
    "~/*",
    "~/*/*cud*",
    "~/*/.venv",
    "~/*/venv",
    "~/.conda/envs/*",
    "~/*conda*/envs/*",
    "~/*forge*/envs/*",
    "~/micromamba/envs/*",
};

/// Where only some of a folder's names can be followed, those with one of these come first.
inline constexpr std::string_view promising_words[] = {
    "cud", "conda", "forge", "mamba", "env", "nvidia", "tensorrt", "nccl", "python", ".local"};

/// The file systems that can stop answering, as /proc/self/mounts names them.
inline constexpr std::string_view remote_file_systems =
    "autofs nfs* cifs smb* fuse fuse.* fuseblk virtiofs 9p drvfs afs ceph lustre gpfs beegfs panfs "
    "wekafs glusterfs "
    "ocfs2 gfs2 pvfs2 orangefs coda ncpfs davfs vboxsf prl_fs dvs";

/// Where site-packages lies below a Python installation or environment, in the order of imports.
/// The system's Python keeps what root's pip installs under local.
inline constexpr std::string_view site_folders[] = {
    "local/lib64/python*/site-packages", "local/lib/python*/site-packages",
    "local/lib/python*/dist-packages",   "lib64/python*/site-packages",
    "lib/python*/site-packages",         "lib/python3/dist-packages",
    "lib/python*/dist-packages",
};

inline constexpr std::string_view windows_prefix_folders[] = {
    "bin", "bin/x64", "bin/1?.*", "bin/1?.*/x64", "Library/bin", "extras/CUPTI/lib64", "lib"};
inline constexpr std::string_view windows_usual_prefixes[] = {
    "%PROGRAMFILES%/NVIDIA GPU Computing Toolkit/CUDA/v*", "%PROGRAMFILES%/NVIDIA/CUDNN/v*"};
inline constexpr std::string_view windows_driver_folders[] = {
    "%PROGRAMFILES%/NVIDIA Corporation/NVSMI"};
inline constexpr std::string_view windows_likely_prefixes[] = {"%SYSTEMDRIVE%/*cud*",
                                                               "%SYSTEMDRIVE%/tools/*cud*",
                                                               "%PROGRAMFILES%/NVIDIA*/*",
                                                               "%PROGRAMDATA%/*conda*",
                                                               "~/*",
                                                               "~/*/*cud*",
                                                               "~/*/*cud*/*cud*",
                                                               "~/*/.venv",
                                                               "~/*/venv",
                                                               "~/.conda/envs/*",
                                                               "~/*conda*/envs/*",
                                                               "~/*forge*/envs/*"};
inline constexpr std::string_view windows_site_folders[] = {"Lib/site-packages",
                                                            "Python3*/site-packages"};

enum class LoaderKind { glibc, windows };

/// What differs between operating systems. A list in a text is separated by spaces.
struct Platform {
  std::string_view name;  ///< As snapshots have it.
  LoaderKind loader;
  bool ignores_case;  ///< In the names of files and variables.
  bool has_drives;    ///< Its paths start with one, and may have backslashes.
  std::string_view path_variable;
  std::string_view path_separators;  ///< The first is the one to write.
  std::string_view home_variable;
  std::span<const std::string_view> prefix_folders;
  std::span<const std::string_view> usual_prefixes;
  std::span<const std::string_view> usual_driver_folders;
  std::span<const std::string_view> likely_prefixes;
  std::span<const std::string_view> site_folders;
  std::string_view user_prefix;  ///< Of what pip installs for one user.
  std::string_view pythons;      ///< Below an installation or an environment.
  std::string_view program_ending;
  std::string_view conda_folder;            ///< Of an environment's libraries.
  std::string_view wheel_folder;            ///< Below nvidia/<component>.
  std::string_view merged_wheel_folder;     ///< Below nvidia/cu13.
  std::string_view bundling_wheel_folders;  ///< Of wheels that carry the libraries themselves.

  /// A file's name in the form in which it is compared.
  [[nodiscard]] std::string folded(std::string_view file) const {
    return ignores_case ? lower(file) : std::string(file);
  }
};

inline constexpr Platform linux_platform{"linux",
                                         LoaderKind::glibc,
                                         false,
                                         false,
                                         "LD_LIBRARY_PATH",
                                         ":;",
                                         "HOME",
                                         prefix_folders,
                                         usual_prefixes,
                                         usual_driver_folders,
                                         likely_prefixes,
                                         site_folders,
                                         "~/.local",
                                         "bin/python",
                                         "",
                                         "lib",
                                         "lib",
                                         "lib",
                                         ""};

inline constexpr Platform windows_platform{"windows",
                                           LoaderKind::windows,
                                           true,
                                           true,
                                           "PATH",
                                           ";",
                                           "USERPROFILE",
                                           windows_prefix_folders,
                                           windows_usual_prefixes,
                                           windows_driver_folders,
                                           windows_likely_prefixes,
                                           windows_site_folders,
                                           "%APPDATA%/Python",
                                           "Scripts/python.exe python.exe",
                                           ".exe",
                                           "Library/bin",
                                           "bin",
                                           "bin/x86_64",
                                           "torch/lib"};

/// macOS has no CUDA, so nothing but its name is its own.
inline constexpr Platform macos_platform = [] {
  Platform row = linux_platform;
  row.name = "macos";
  return row;
}();

/// Returns Linux for a name that no row has.
constexpr const Platform& platform_named(std::string_view name) {
  return name == windows_platform.name ? windows_platform
         : name == macos_platform.name ? macos_platform
                                       : linux_platform;
}

/// A library of the system that NVIDIA's link to, and its packages.
struct HostLibrary {
  std::string_view soname;
  std::string_view apt;
  std::string_view dnf;
  std::string_view conda;
};

inline constexpr HostLibrary host_libraries[] = {
    {"libz.so.1", "zlib1g", "zlib", "libzlib"},
    {"libstdc++.so.6", "libstdc++6", "libstdc++", "libstdcxx-ng"},
    {"libgcc_s.so.1", "libgcc-s1", "libgcc", "libgcc-ng"},
    {"libgomp.so.1", "libgomp1", "libgomp", "libgomp"},
    {"libnuma.so.1", "libnuma1", "numactl-libs", "libnuma"},
};

/// Older packages, which have their CUDA in their version and not in their name. {X} is CUDA's
/// major, and {M} the library's. apt takes a trailing * for a plain prefix, so its patterns end in
/// ?.
struct PackageException {
  std::string_view library;
  int before_major;
  std::string_view apt;
  std::string_view dnf;
};

inline constexpr PackageException system_package_exceptions[] = {
    {"cudnn", 9, "libcudnn{M}=*+cuda{X}.?", "libcudnn{M}-*.cuda{X}.*"},
};

/// Up to this major, conda has the whole toolkit as one package.
inline constexpr int last_monolithic_conda_cuda = 11;

/// From this major on, the toolkit's wheels share one folder and have no -cuNN in their names.
inline constexpr int first_merged_wheel_cuda = 13;
inline constexpr int first_wheel_cuda = 11;

}  // namespace cuload::impl
