"""Likenesses of the frameworks' wheels: their version files, metadata, links and search paths.

Each goes into the machine's latest environment, `machine.site`. Paddle 3's GPU build follows its
CPU wheel and its setup.py; the others follow their wheels on PyPI.
"""

from machines import TOOLKIT, gpu_code, rpath, runpath, soname_of

#: The folder of each of NVIDIA's wheels under CUDA 11 and 12, and the libraries in it.
WHEELS = {
    "cuda_runtime": ["cudart"],
    "cublas": ["cublasLt", "cublas"],
    "cuda_nvrtc": ["nvrtc"],
    "cuda_cupti": ["cupti"],
    "cufft": ["cufft"],
    "curand": ["curand"],
    "cusolver": ["cusolver"],
    "cusparse": ["cusparse"],
    "nccl": ["nccl"],
}
STEMS = [stem for stems in WHEELS.values() for stem in stems]
CODES = ("sm_70", "sm_75", "sm_80", "sm_86")


def major(version):
    return version.split(".")[0]


def wheel_name(folder, cuda):
    return f"nvidia-{folder.replace('_', '-')}-cu{major(cuda)}"


def wheels_path(up):
    return ":".join(f"$ORIGIN/{up}/nvidia/{folder}/lib" for folder in [*WHEELS, "cudnn"])


def record(machine, name, version, *patterns, requires=()):
    """Records a wheel with its files' true sizes, which tell whose files are on disk."""
    machine.record_wheel(name, version, *patterns, requires=requires)
    site = machine.at(machine.site)
    listing = site / f"{name.replace('-', '_')}-{version}.dist-info/RECORD"
    files = [line.split(",")[0] for line in listing.read_text().splitlines()]
    listing.write_text("".join(f"{f},sha256=x,{(site / f).stat().st_size}\n" for f in files))


def put_cudnn_wheel(machine, version, cuda):
    machine.remove(f"{machine.site}/nvidia/cudnn")
    machine.remove(f"{machine.site}/nvidia_cudnn_cu{major(cuda)}-*")
    machine.put_cudnn(f"{machine.site}/nvidia/cudnn/lib", version, cuda)
    record(machine, wheel_name("cudnn", cuda), f"{version}.70", "nvidia/cudnn")


def put_wheels(machine, cuda="12.4", cudnn="9.1.0"):
    """All of NVIDIA's wheels that a framework may ask for."""
    machine.put_nvidia_wheels(cuda, cudnn)
    for folder, stems in WHEELS.items():
        if not machine.at(f"{machine.site}/nvidia/{folder}").exists():
            machine.put_toolkit(f"{machine.site}/nvidia/{folder}/lib", cuda, stems=stems)
            record(machine, wheel_name(folder, cuda), f"{cuda}.1", f"nvidia/{folder}")


def remove_wheel(machine, folder):
    machine.remove(f"{machine.site}/nvidia/{folder}")
    machine.remove(f"{machine.site}/nvidia_{folder}_cu1*")


def put_toolkit(machine, folder, cuda, cudnn=None, bare_names=True):
    """A whole toolkit. `bare_names` adds the links, such as libcublas.so, of the -dev packages."""
    machine.put_toolkit(folder, cuda, stems=STEMS)
    names = {stem: soname_of(stem, cuda) for stem in STEMS}
    if cudnn:
        machine.put_cudnn(folder, cudnn, cuda)
        names["cudnn"] = f"libcudnn.so.{major(cudnn)}"
    for stem, name in names.items() if bare_names else ():
        machine.link(f"{folder}/lib{stem}.so", name)


def prepending(*folders):
    """The command that puts these folders first in the loader's path."""
    return f'export LD_LIBRARY_PATH="{":".join(folders)}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"'


def put_founding_case(machine):
    """Paddle 2.6.1 and cuDNN in a conda environment, and CUDA 11.8 in the system."""
    machine.put_conda("/opt/conda/envs/ocr", "3.10")
    put_paddle_2(machine)
    put_toolkit(machine, TOOLKIT, "11.8")
    machine.ldconfig(TOOLKIT)
    machine.put_cudnn("/opt/conda/envs/ocr/lib", "8.9.2", "11")
    machine.link("/opt/conda/envs/ocr/lib/libcudnn.so", "libcudnn.so.8")
    return machine


def _put_paddle(machine, package, version, settings, search_path, codes, requires=()):
    settings = {"full_version": version.partition(".post")[0], **settings}
    lines = [f"{key:16} = '{value}'\n" for key, value in settings.items()]
    machine.write(f"{machine.site}/paddle/version/__init__.py", "".join(lines))
    machine.put(f"{machine.site}/paddle/libs", "libphi.so", gpu_code(*codes))
    machine.put(
        f"{machine.site}/paddle/base",
        "libpaddle.so",
        needs=["libphi.so", "libc.so.6"],
        flags=[runpath(search_path)],
    )
    record(machine, package, version, "paddle", requires=requires)


def put_paddle_2(machine, version="2.6.1", cuda="11.8", cudnn="8.6.0", codes=CODES):
    settings = {"cuda_version": cuda, "cudnn_version": cudnn}
    _put_paddle(machine, "paddlepaddle-gpu", version, settings, "$ORIGIN/../libs/", codes)


def put_paddle_3(machine, version="3.0.0", cuda="12.6", cudnn="9.5.1", codes=CODES):
    settings = {"cuda_version": cuda, "cudnn_version": cudnn, "with_pip_cuda_libraries": "ON"}
    requires = [
        f"{wheel_name('cuda_runtime', cuda)}=={cuda}.1",
        f"{wheel_name('cublas', cuda)}=={cuda}.1",
        f"{wheel_name('cudnn', cuda)}=={cudnn}.70",
    ]
    path = f"{wheels_path('../..')}:$ORIGIN/../libs/"
    _put_paddle(machine, "paddlepaddle-gpu", version, settings, path, codes, requires)


def put_paddle_cpu(machine, version="2.6.2"):
    settings = {"cuda_version": "False", "cudnn_version": "False"}
    if major(version) == "3":
        settings["with_pip_cuda_libraries"] = "ON"
    _put_paddle(machine, "paddlepaddle", version, settings, "$ORIGIN/../libs/", ())


def put_torch(machine, version="2.6.0", cuda="12.4", cudnn="9.1.0", codes=CODES):
    """Without `cuda`, the CPU build."""
    folder = f"{machine.site}/torch"
    flavour = f"cu{cuda.replace('.', '')}" if cuda else "cpu"
    machine.write(
        f"{folder}/version.py",
        f"__version__ = '{version}+{flavour}'\ncuda: Optional[str] = {cuda!r}\n"
        "hip: Optional[str] = None\n",
    )
    flags = [rpath(f"{wheels_path('../..')}:$ORIGIN")]
    core = "libtorch_cuda.so" if cuda else "libtorch_cpu.so"
    needs, requires = [], []
    if cuda:
        needs = [soname_of(stem, cuda) for stem in ("cudart", "cublas", "cufft", "nccl")]
        needs.append(f"libcudnn.so.{major(cudnn)}")
        pins = {"cuda_runtime": f"{cuda}.1", "cublas": f"{cuda}.1", "cudnn": f"{cudnn}.70"}
        requires = [
            f'{wheel_name(wheel, cuda)}=={pin}; platform_system == "Linux"'
            for wheel, pin in pins.items()
        ]
    machine.put(f"{folder}/lib", "libtorch_global_deps.so", needs=needs[:1], flags=flags)
    machine.put(f"{folder}/lib", core, gpu_code(*codes) if cuda else "", needs, flags)
    module = "_C.cpython-311-x86_64-linux-gnu.so"
    machine.put(folder, module, needs=[core], flags=[rpath("$ORIGIN/lib")])
    record(machine, "torch", version if cuda else f"{version}+cpu", "torch", requires=requires)


def put_tensorflow(machine, version="2.20.0", cuda="12.5.1", cudnn="9.3.0", codes=CODES):
    """Without `cuda`, tensorflow-cpu."""
    folder = f"{machine.site}/tensorflow"
    facts = [("cuda_version", cuda), ("cudnn_version", major(cudnn))] if cuda else []
    facts.append(("is_cuda_build", bool(cuda)))
    machine.write(
        f"{folder}/python/platform/build_info.py",
        f"import collections\n\nbuild_info = collections.OrderedDict({facts})\n",
    )
    opener = "libtensorflow_framework.so.2"
    machine.put(folder, opener, flags=[runpath(wheels_path(".."))])
    source = gpu_code(*codes) if cuda else ""
    machine.put(folder, "libtensorflow_cc.so.2", source, [opener], [runpath("$ORIGIN/")])
    if not cuda:
        record(machine, "tensorflow-cpu", version, "tensorflow")
        return
    ranges = {wheel_name(wheel, cuda): ">=1" for wheel in WHEELS}
    ranges[wheel_name("cuda_runtime", cuda)] = f"<13.0,>={cuda}"
    ranges[wheel_name("cudnn", cuda)] = f"<10.0,>={cudnn}.70"
    requires = [f'{name}{bounds}; extra == "and-cuda"' for name, bounds in ranges.items()]
    record(machine, "tensorflow", version, "tensorflow", requires=requires)


def put_jax(machine, version="0.6.2", plugin="0.6.2", cudnn="9.8"):
    """Without `plugin`, what `pip install jax` brings."""
    machine.write(f"{machine.site}/jax/version.py", f'_version = "{version}"\n')
    record(machine, "jax", version, "jax")
    record(machine, "jaxlib", version)
    if not plugin:
        return
    folder = f"{machine.site}/jax_plugins/xla_cuda12"
    machine.put(folder, "xla_cuda_plugin.so", flags=[rpath(wheels_path("../.."))])
    record(machine, "jax-cuda12-pjrt", plugin, "jax_plugins")
    ranges = {wheel_name(wheel, "12"): ">=1" for wheel in WHEELS}
    ranges["nvidia-cuda-runtime-cu12"] = ">=12.1.105"
    ranges["nvidia-cudnn-cu12"] = f"<10.0,>={cudnn}"
    requires = [
        f'{name}{bounds}; sys_platform == "linux" and extra == "with-cuda"'
        for name, bounds in ranges.items()
    ]
    record(machine, "jax-cuda12-plugin", plugin, requires=requires)


def put_onnxruntime(machine, version="1.23.2", cuda="12.2", cudnn="9", codes=CODES):
    """Without `cuda`, the CPU package."""
    folder = f"{machine.site}/onnxruntime"
    package = "onnxruntime-gpu" if cuda else "onnxruntime"
    machine.write(f"{folder}/__init__.py", f'__version__ = "{version}"\n')
    machine.write(
        f"{folder}/capi/build_and_package_info.py",
        f"package_name = '{package}'\n__version__ = '{version}'\n"
        + (f"cuda_version = '{cuda}'\n" if cuda else ""),
    )
    # The two packages' modules have one name, and differ in size.
    padding = "const char padding[9000] = {1};" if cuda else ""
    machine.put(f"{folder}/capi", "onnxruntime_pybind11_state.so", padding)
    if not cuda:
        files = ["__init__.py", "capi/build_and_package_info.py", "capi/onnxruntime_pybind*"]
        record(machine, package, version, *(f"onnxruntime/{file}" for file in files))
        return
    needs = [soname_of(stem, cuda) for stem in ("cublasLt", "cublas", "curand", "cufft", "cudart")]
    needs.append(f"libcudnn.so.{cudnn}")
    machine.put(f"{folder}/capi", "libonnxruntime_providers_cuda.so", gpu_code(*codes), needs)
    requires = [
        f'{wheel_name("cuda_runtime", cuda)}~={major(cuda)}.0; extra == "cuda"',
        f'{wheel_name("cudnn", cuda)}~={cudnn}.0; extra == "cudnn"',
    ]
    record(machine, package, version, "onnxruntime", requires=requires)


def put_ctranslate2(machine, version="4.4.0", cudnn="8.9.7", codes=CODES):
    """The wheel bundles cuDNN's main file, renamed, and none of its parts; later ones, no cuDNN."""
    bundle = f"{machine.site}/ctranslate2.libs"
    machine.write(f"{machine.site}/ctranslate2/version.py", f'__version__ = "{version}"\n')
    needs = [f"libcudnn-463fd6d5.so.{cudnn}"] if cudnn else []
    for name in needs:
        machine.put(bundle, name)
    core = f"libctranslate2-d3638643.so.{version}"
    source = gpu_code(*codes) + 'const char late[] = "libcublas.so.12";'
    machine.put(bundle, core, source, needs)
    machine.put(
        f"{machine.site}/ctranslate2",
        "_ext.cpython-311-x86_64-linux-gnu.so",
        needs=[core],
        flags=[rpath("$ORIGIN/../ctranslate2.libs")],
    )
    record(machine, "ctranslate2", version, "ctranslate2", "ctranslate2.libs")
