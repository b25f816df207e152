#include "catalog/libraries.hpp"

#include "catalog/releases.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

constexpr Version earliest{9, 0};
constexpr Version latest{99, 99};

constexpr Naming driver_names[] = {{earliest, latest, "1", ""}};
constexpr Naming cudart_names[] = {{earliest, {10, 2}, "{X}.{Y}", "{X}{Y}"},
                                   {{11, 0}, {11, 8}, "11.0", "110"},
                                   {{12, 0}, latest, "{X}", "{X}"}};
constexpr Naming cublas_names[] = {{earliest, {10, 0}, "{X}.{Y}", "{X}{Y}"},
                                   {{10, 1}, latest, "{X}", "{X}"}};
constexpr Naming cublaslt_names[] = {{{10, 1}, latest, "{X}", "{X}"}};
constexpr Naming cufft_names[] = {{earliest, {10, 0}, "{X}.{Y}", "{X}{Y}"},
                                  {{10, 1}, {11, 8}, "10", "10"},
                                  {{12, 0}, {12, 9}, "11", "11"},
                                  {{13, 0}, latest, "12", "12"}};
constexpr Naming curand_names[] = {{earliest, {10, 0}, "{X}.{Y}", "{X}{Y}"},
                                   {{10, 1}, latest, "10", "10"}};
constexpr Naming cusolver_names[] = {{earliest, {10, 0}, "{X}.{Y}", "{X}{Y}"},
                                     {{10, 1}, {11, 0}, "10", "10"},
                                     {{11, 1}, {12, 9}, "11", "11"},
                                     {{13, 0}, latest, "12", "12"}};
constexpr Naming cusparse_names[] = {{earliest, {10, 0}, "{X}.{Y}", "{X}{Y}"},
                                     {{10, 1}, {12, 9}, "{X}", "{X}"},
                                     {{13, 0}, latest, "12", "12"}};
constexpr Naming nvrtc_names[] = {{earliest, {9, 2}, "{X}.{Y}", "{X}{Y}"},
                                  {{10, 0}, {11, 1}, "{X}.{Y}", "{X}{Y}_0"},
                                  {{11, 2}, {11, 8}, "11.2", "112_0"},
                                  {{12, 0}, latest, "{X}", "{X}0_0"}};
constexpr Naming nvjitlink_names[] = {{{12, 0}, latest, "{X}", "{X}0_0"}};
constexpr Naming cupti_names[] = {{earliest, {10, 2}, "{X}.{Y}", "{X}{Y}"},
                                  {{11, 0}, {11, 8}, "{X}.{Y}", "*"},
                                  {{12, 0}, latest, "{X}", "*"}};
constexpr Naming nvjpeg_names[] = {{{10, 1}, latest, "{X}", "{X}"}};
constexpr Naming cufile_names[] = {{{11, 4}, latest, "0", ""}};
constexpr Naming nvtx_names[] = {{earliest, {12, 9}, "1", "1"}};
constexpr Naming cusparselt_names[] = {{{11, 0}, latest, "0", ""}};
constexpr Naming nvshmem_names[] = {{{11, 0}, latest, "3", ""}};
constexpr Naming cudnn_names[] = {
    {{11, 0}, latest, "9", "9"}, {{10, 1}, {12, 9}, "8", "8"}, {earliest, {10, 2}, "7", "7"}};
constexpr Naming nccl_names[] = {{earliest, latest, "2", ""}};
constexpr Naming tensorrt_names[] = {
    {{12, 0}, latest, "11", "_11"}, {{11, 0}, latest, "10", "_10"}, {{10, 2}, {12, 9}, "8", ""}};

constexpr Part cudnn_parts[] = {
    {.major = 8,
     .stem = "cudnn_ops_infer",
     .version_symbol = "cudnn_ops_infer_version",
     .names_cuda = true,
     .shows_gpu_code = true},
    {.major = 8,
     .stem = "cudnn_ops_train",
     .version_symbol = "cudnn_ops_train_version",
     .for_training = true},
    {.major = 8, .stem = "cudnn_cnn_infer"},
    {.major = 8, .stem = "cudnn_cnn_train", .for_training = true},
    {.major = 8, .stem = "cudnn_adv_infer", .version_symbol = "cudnn_adv_infer_version"},
    {.major = 8, .stem = "cudnn_adv_train", .for_training = true},
    {.major = 9, .stem = "cudnn_graph", .version_symbol = "cudnn_graph_version"},
    {.major = 9,
     .stem = "cudnn_ops",
     .version_symbol = "cudnn_ops_infer_version",
     .shows_gpu_code = true},
    {.major = 9, .stem = "cudnn_cnn"},
    {.major = 9,
     .stem = "cudnn_adv",
     .version_symbol = "cudnn_adv_infer_version",
     .names_cuda = true},
    {.major = 9, .stem = "cudnn_heuristic"},
    {.major = 9, .stem = "cudnn_engines_precompiled"},
    {.major = 9, .stem = "cudnn_engines_runtime_compiled"},
    {.major = 9, .stem = "cudnn_engines_tensor_ir", .optional = true},
    {.major = 9, .stem = "cudnn_ext", .optional = true},
};
constexpr Part nvrtc_parts[] = {{.major = 0, .stem = "nvrtc-builtins", .optional = true}};

constexpr LibraryCompanion cudnn_companions[] = {
    {8, "cublas", true}, {9, "cublaslt", true}, {9, "nvrtc", false}};

constexpr PackageNames cublas_packages{"cublas", "nvidia-cublas", "libcublas", "libcublas-{X}-{Y}",
                                       "libcublas-{X}-{Y}"};

constexpr Library libraries[] = {
    {.name = "cuda",
     .title = "the NVIDIA driver",
     .role = Role::driver,
     .stem = "cuda",
     .windows_stem = "nvcuda",
     .namings = driver_names,
     .packages = {.apt = "libcuda1"},
     .unversioned_prefix = "cu"},
    {.name = "nvml",
     .title = "NVML",
     .role = Role::driver,
     .stem = "nvidia-ml",
     .windows_stem = "nvml",
     .namings = driver_names,
     .packages = {.apt = "libnvidia-ml1"},
     .unversioned_prefix = "nvml"},
    {.name = "nvcuvid",
     .title = "NVDEC",
     .role = Role::driver,
     .stem = "nvcuvid",
     .windows_stem = "nvcuvid",
     .namings = driver_names,
     .packages = {.apt = "libnvcuvid1"},
     .driver_part = "decode"},
    {.name = "nvenc",
     .title = "NVENC",
     .role = Role::driver,
     .stem = "nvidia-encode",
     .windows_stem = "nvEncodeAPI64",
     .namings = driver_names,
     .packages = {.apt = "libnvidia-encode1"},
     .driver_part = "encode"},
    {.name = "cudart",
     .title = "the CUDA runtime",
     .role = Role::toolkit,
     .stem = "cudart",
     .windows_stem = "cudart64_",
     .namings = cudart_names,
     .packages = {"cuda_runtime", "nvidia-cuda-runtime", "cuda-cudart", "cuda-cudart-{X}-{Y}",
                  "cuda-cudart-{X}-{Y}"},
     .version_call = {VersionStyle::cuda_pointer, "cudaRuntimeGetVersion", 12}},
    {.name = "cublaslt",
     .title = "cuBLASLt",
     .role = Role::toolkit,
     .stem = "cublasLt",
     .windows_stem = "cublasLt64_",
     .namings = cublaslt_names,
     .packages = cublas_packages,
     .version_call = {VersionStyle::property, "cublasLtGetProperty"},
     .shipped_with = "cublas",
     .has_gpu_code = true},
    {.name = "cublas",
     .title = "cuBLAS",
     .role = Role::toolkit,
     .stem = "cublas",
     .windows_stem = "cublas64_",
     .namings = cublas_names,
     .packages = cublas_packages,
     .version_call = {VersionStyle::property, "cublasGetProperty"},
     .paddle_flag = "FLAGS_cublas_dir",
     .has_gpu_code = true},
    {.name = "nvjitlink",
     .title = "nvJitLink",
     .role = Role::toolkit,
     .stem = "nvJitLink",
     .windows_stem = "nvJitLink_",
     .namings = nvjitlink_names,
     .packages = {"nvjitlink", "nvidia-nvjitlink", "libnvjitlink", "libnvjitlink-{X}-{Y}",
                  "libnvjitlink-{X}-{Y}"},
     .minor_symbol_prefix = "__nvJitLinkCreate_"},
    {.name = "nvrtc",
     .title = "NVRTC",
     .role = Role::toolkit,
     .stem = "nvrtc",
     .windows_stem = "nvrtc64_",
     .namings = nvrtc_names,
     .packages = {"cuda_nvrtc", "nvidia-cuda-nvrtc", "cuda-nvrtc", "cuda-nvrtc-{X}-{Y}",
                  "cuda-nvrtc-{X}-{Y}"},
     .version_call = {VersionStyle::major_minor, "nvrtcVersion"},
     .parts = nvrtc_parts},
    {.name = "cufft",
     .title = "cuFFT",
     .role = Role::toolkit,
     .stem = "cufft",
     .windows_stem = "cufft64_",
     .namings = cufft_names,
     .packages = {"cufft", "nvidia-cufft", "libcufft", "libcufft-{X}-{Y}", "libcufft-{X}-{Y}"},
     .version_call = {VersionStyle::property, "cufftGetProperty"}},
    {.name = "curand",
     .title = "cuRAND",
     .role = Role::toolkit,
     .stem = "curand",
     .windows_stem = "curand64_",
     .namings = curand_names,
     .packages = {"curand", "nvidia-curand", "libcurand", "libcurand-{X}-{Y}", "libcurand-{X}-{Y}"},
     .version_call = {VersionStyle::property, "curandGetProperty"},
     .paddle_flag = "FLAGS_curand_dir",
     .has_gpu_code = true},
    {.name = "cusparse",
     .title = "cuSPARSE",
     .role = Role::toolkit,
     .stem = "cusparse",
     .windows_stem = "cusparse64_",
     .namings = cusparse_names,
     .packages = {"cusparse", "nvidia-cusparse", "libcusparse", "libcusparse-{X}-{Y}",
                  "libcusparse-{X}-{Y}"},
     .version_call = {VersionStyle::property, "cusparseGetProperty"},
     .paddle_flag = "FLAGS_cusparse_dir",
     .has_gpu_code = true},
    {.name = "cusolver",
     .title = "cuSOLVER",
     .role = Role::toolkit,
     .stem = "cusolver",
     .windows_stem = "cusolver64_",
     .namings = cusolver_names,
     .packages = {"cusolver", "nvidia-cusolver", "libcusolver", "libcusolver-{X}-{Y}",
                  "libcusolver-{X}-{Y}"},
     .version_call = {VersionStyle::property, "cusolverGetProperty"},
     .paddle_flag = "FLAGS_cusolver_dir",
     .has_gpu_code = true},
    {.name = "cupti",
     .title = "CUPTI",
     .role = Role::toolkit,
     .stem = "cupti",
     .windows_stem = "cupti64_",
     .namings = cupti_names,
     .packages = {"cuda_cupti", "nvidia-cuda-cupti", "cuda-cupti", "cuda-cupti-{X}-{Y}",
                  "cuda-cupti-{X}-{Y}"},
     .paddle_flag = "FLAGS_cupti_dir"},
    {.name = "nvjpeg",
     .title = "nvJPEG",
     .role = Role::toolkit,
     .stem = "nvjpeg",
     .windows_stem = "nvjpeg64_",
     .namings = nvjpeg_names,
     .packages = {"nvjpeg", "nvidia-nvjpeg", "libnvjpeg", "libnvjpeg-{X}-{Y}", "libnvjpeg-{X}-{Y}"},
     .version_call = {VersionStyle::property, "nvjpegGetProperty"}},
    {.name = "cufile",
     .title = "cuFile",
     .role = Role::toolkit,
     .stem = "cufile",
     .windows_stem = "cufile",
     .namings = cufile_names,
     .packages = {"cufile", "nvidia-cufile", "libcufile", "libcufile-{X}-{Y}",
                  "libcufile-{X}-{Y}"}},
    {.name = "nvtx",
     .title = "NVTX",
     .role = Role::toolkit,
     .stem = "nvToolsExt",
     .windows_stem = "nvToolsExt64_",
     .namings = nvtx_names,
     .packages = {"nvtx", "nvidia-nvtx", "cuda-nvtx", "cuda-nvtx-{X}-{Y}", "cuda-nvtx-{X}-{Y}"}},
    {.name = "cusparselt",
     .title = "cuSPARSELt",
     .role = Role::addon,
     .stem = "cusparseLt",
     .windows_stem = "cusparseLt",
     .namings = cusparselt_names,
     .packages = {"cusparselt", "nvidia-cusparselt", "cusparselt", "libcusparselt{M}-cuda-{X}",
                  "libcusparselt{M}-cuda-{X}"},
     .unversioned_prefix = "cusparseLt"},
    {.name = "nvshmem",
     .title = "NVSHMEM",
     .role = Role::addon,
     .stem = "nvshmem_host",
     .windows_stem = "nvshmem_host",
     .namings = nvshmem_names,
     .packages = {"nvshmem", "nvidia-nvshmem", "libnvshmem3", "libnvshmem{M}-cuda-{X}",
                  "libnvshmem{M}-cuda-{X}"}},
    {.name = "cudnn",
     .title = "cuDNN",
     .role = Role::addon,
     .stem = "cudnn",
     .windows_stem = "cudnn64_",
     .namings = cudnn_names,
     .packages = {"cudnn", "nvidia-cudnn", "cudnn", "libcudnn{M}-cuda-{X}", "libcudnn{M}-cuda-{X}"},
     .version_call = {VersionStyle::coded_result, "cudnnGetVersion"},
     .parts = cudnn_parts,
     .companions = cudnn_companions,
     .paddle_flag = "FLAGS_cudnn_dir",
     .has_gpu_code = true},
    {.name = "nccl",
     .title = "NCCL",
     .role = Role::addon,
     .stem = "nccl",
     .windows_stem = "nccl",
     .namings = nccl_names,
     .packages = {"nccl", "nvidia-nccl", "nccl", "libnccl2=*+cuda{X}.?", "libnccl-*+cuda{X}.*"},
     .version_call = {VersionStyle::coded_pointer, "ncclGetVersion"},
     .paddle_flag = "FLAGS_nccl_dir",
     .has_gpu_code = true,
     .unversioned_prefix = "nccl"},
    {.name = "tensorrt",
     .title = "TensorRT",
     .role = Role::addon,
     .stem = "nvinfer",
     .windows_stem = "nvinfer",
     .namings = tensorrt_names,
     .packages = {.pip = "tensorrt",
                  .apt = "libnvinfer{M}=*+cuda{X}.?",
                  .dnf = "libnvinfer{M}-*.cuda{X}.*",
                  .site_folder = "tensorrt_libs"},
     .version_call = {VersionStyle::coded_int_result, "getInferLibVersion"},
     .paddle_flag = "FLAGS_tensorrt_dir"},
};

/// The releases that `cuda` stands for, newest first. One past the tables stands for itself.
std::vector<Version> releases_matching(Version cuda) {
  std::vector<Version> releases;
  releases.reserve(all_toolkits().size());
  for (const Toolkit& toolkit : all_toolkits()) {
    const bool same_major = !cuda.known() || cuda.major == toolkit.cuda.major;
    if (same_major && (cuda.minor < 0 || cuda.minor == toolkit.cuda.minor)) {
      releases.push_back(toolkit.cuda);
    }
  }
  std::reverse(releases.begin(), releases.end());
  if (releases.empty()) releases.push_back({cuda.major, std::max(cuda.minor, 0)});
  return releases;
}

/// What the same release has after ".so." on Linux.
std::optional<Version> posix_suffix(const Library& library, std::string_view windows_suffix) {
  const int number = parse_int(windows_suffix.substr(0, windows_suffix.find('_'))).value_or(0);
  std::vector<Version> releases = releases_matching({});
  // Past the tables, only a name that spells the CUDA major is believed.
  for (const int major : {number, number / 10}) {
    if (major > releases.front().major && major < 30) releases.push_back({major, 0});
  }
  for (const Version release : releases) {
    for (const Naming& naming : library.namings) {
      if (release < naming.first_cuda || release > naming.last_cuda) continue;
      if (naming.windows_suffix == "*" && has_text(windows_suffix, ".")) return Version{};
      if (with_cuda(naming.windows_suffix, release) == windows_suffix) {
        return Version::parse(with_cuda(naming.posix_suffix, release));
      }
    }
  }
  return std::nullopt;
}

std::optional<KnownFile> identify_dll(const std::string& stem) {
  for (const Library& library : libraries) {
    for (const Part& part : library.parts) {
      if (!fits_any(stem, text("{0} {0}64_*", part.stem))) continue;
      const auto major =
          part.major != 0 ? Version::parse(stem.substr(stem.rfind('_') + 1)) : std::nullopt;
      return KnownFile{&library, &part, major.value_or(Version{})};
    }
    if (!stem.starts_with(lower(library.windows_stem))) continue;
    if (const auto suffix = posix_suffix(library, stem.substr(library.windows_stem.size()))) {
      return KnownFile{&library, nullptr, *suffix};
    }
  }
  return std::nullopt;
}

bool is_dll_name(std::string_view file_name) {
  return file_name.size() > 4 && lower(file_name.substr(file_name.size() - 4)) == ".dll";
}

}  // namespace

bool is_library_name(std::string_view file_name) {
  return has_text(file_name, ".so") || is_dll_name(file_name) || file_name.ends_with(".pyd");
}

std::span<const Library> all_libraries() { return libraries; }

const Library* find_library(std::string_view name) {
  const std::string wanted = lower(name);
  return first_where(libraries, [&](const Library& library) { return library.name == wanted; });
}

const Library& driver_library() { return libraries[0]; }
const Library& management_library() { return libraries[1]; }
const Library& runtime_library() { return libraries[4]; }

const Library& family_of(const Library& library) {
  return *(library.shipped_with.empty() ? &library : find_library(library.shipped_with));
}

std::string override_variable(const Library& library) {
  return text("CULOAD_{}_DIR", upper(library.name));
}

Strings file_names(const Library& library, Version cuda, int major, const Platform& platform) {
  Strings names(library.declared_files.begin(), library.declared_files.end());
  std::vector<std::pair<const Naming*, int>> spelt;
  for (const Version& release : releases_matching(cuda)) {
    for (const Naming& naming : library.namings) {
      if (release < naming.first_cuda || release > naming.last_cuda) continue;
      // Most names are the same for every minor.
      if (contains(spelt, std::pair(&naming, release.major))) continue;
      if (!has_text(naming.posix_suffix, "{Y}")) spelt.emplace_back(&naming, release.major);
      const std::string suffix = with_cuda(naming.posix_suffix, release);
      if (major >= 0 && Version::parse(suffix).value_or(Version{}).major != major) continue;
      add_once(names, platform.loader == LoaderKind::glibc
                          ? text("lib{}.so.{}", library.stem, suffix)
                          : text("{}{}.dll", lower(library.windows_stem),
                                 with_cuda(naming.windows_suffix, release)));
    }
  }
  return names;
}

std::vector<int> cuda_majors_of(const Library& library, int major) {
  std::vector<int> majors;
  const int newest = all_toolkits().back().cuda.major;
  for (int cuda =
           std::max(newest, library.role == Role::toolkit ? std::min(major, latest.major) : 0);
       cuda >= earliest.major; --cuda) {
    // Past the tables, only a name that spells the CUDA major is believed.
    const auto has_that_name = [&](const Naming& naming) {
      const std::string_view own = naming.posix_suffix.substr(0, naming.posix_suffix.find('.'));
      return naming.first_cuda.major <= cuda && cuda <= naming.last_cuda.major &&
             (major < 0 || major == parse_int(own).value_or(cuda));
    };
    if ((cuda <= newest || cuda == major) && any_where(library.namings, has_that_name)) {
      majors.push_back(cuda);
    }
  }
  return majors;
}

std::vector<const Part*> parts_of(const Library& library, int major) {
  std::vector<const Part*> parts;
  for (const Part& part : library.parts) {
    if (part.major == 0 || part.major == major) parts.push_back(&part);
  }
  return parts;
}

std::string part_file_name(const Part& part, Version suffix, const Platform& platform) {
  if (platform.loader == LoaderKind::windows) {
    return text("{}64_{}.dll", part.stem, replace_all(suffix.str(), ".", ""));
  }
  return std::string("lib")
      .append(part.stem)
      .append(suffix.known() ? ".so." : ".so")
      .append(suffix.str());
}

std::optional<KnownFile> identify(std::string_view file_name) {
  if (!file_name.starts_with("lib")) {
    if (!is_dll_name(file_name)) return std::nullopt;
    const std::string stem = lower(file_name.substr(0, file_name.size() - 4));
    return fits_any(stem, "cu* nv* nccl*") ? identify_dll(stem) : std::nullopt;
  }
  // A folder can hold thousands of libraries, and all of NVIDIA's start alike.
  if (!file_name.starts_with("libcu") && !file_name.starts_with("libn")) return std::nullopt;
  const size_t extension = file_name.find(".so");
  if (extension == std::string_view::npos) return std::nullopt;
  const std::string_view stem = file_name.substr(3, extension - 3);
  const std::string_view rest = file_name.substr(extension + 3);
  const std::optional<Version> suffix =
      rest.starts_with('.') ? Version::parse(rest.substr(1)) : std::nullopt;
  if (!rest.empty() && !suffix) return std::nullopt;
  for (const Library& library : libraries) {
    // Each part's stem starts with its library's. Stems start alike, so the last letter tells most.
    const size_t last = library.stem.size() - 1;
    if (last >= stem.size() || stem[last] != library.stem[last] ||
        !stem.starts_with(library.stem)) {
      continue;
    }
    const Part* part =
        first_where(library.parts, [&](const Part& each) { return each.stem == stem; });
    if (part != nullptr || library.stem == stem) {
      return KnownFile{&library, part, suffix.value_or(Version{})};
    }
  }
  return std::nullopt;
}

}  // namespace cuload::impl
