"""Small fake machines, and the means to run run_check on them.

RUN_CHECK names the program. CULOAD_TEST_BUILD names the build folder, which has the stand-ins and
keeps the tiny files between runs. CULOAD_TEST_REPORTS names a folder that gets all that run_check
prints, for `./dev diff-reports`.

    class Example(MachineTest):
        def test_cudnn_is_missed(self):
            machine = self.machine()
            machine.put_toolkit()
            machine.ldconfig(TOOLKIT)
            self.assertEqual(machine.check().codes, ["library-not-installed"])
"""

import functools
import hashlib
import json
import os
import platform
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import jsonschema

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CULOAD_TEST_BUILD", SOURCE / "build/dev"))
SCHEMA = json.loads((SOURCE / "docs/report.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
TOOLKIT = "/usr/local/cuda/lib64"
WSL = "/usr/lib/wsl/lib"
WSL_STORE = "/usr/lib/wsl/drivers/nv_dispi.inf_amd64_0123456789abcdef"

#: Puts the root $0's files in place of the host's. With nodev, no node that a driver makes works.
ENTER = """
for node in null zero urandom; do : >"$0/dev/$node"; mount --bind "/dev/$node" "$0/dev/$node"; done
ln -sfn /proc/self/fd "$0/dev/fd"
mount --rbind "$0/dev" /dev
mount -o remount,bind,nodev /dev
mount --bind "$0/sys" /sys
mount --bind "$0/proc/driver" /proc/driver
if [ -d "$0/usr/lib/wsl" ]; then
  mount -t overlay -o "lowerdir=$0/usr/lib:/usr/lib" overlay /usr/lib
  mount --bind "$0/proc/sys/kernel/osrelease" /proc/sys/kernel/osrelease
  mount --bind "$0/etc/ld.so.cache" /etc/ld.so.cache
fi
exec "$@"
"""


@dataclass(frozen=True)
class Cpu:
    elf_machine: int
    cache_flag: int
    triplet: str
    interpreter: str


X86_64 = Cpu(62, 0x303, "x86_64-linux-gnu", "/lib64/ld-linux-x86-64.so.2")
ARM64 = Cpu(183, 0xA03, "aarch64-linux-gnu", "/lib/ld-linux-aarch64.so.1")
HOST_CPU = ARM64 if platform.machine() == "aarch64" else X86_64

#: Gives every export the soname as its version, as NVIDIA's libraries do.
VERSIONED = "-Wl,--default-symver"


def rpath(path):
    return f"-Wl,--disable-new-dtags,-rpath,{path}"


def runpath(path):
    return f"-Wl,--enable-new-dtags,-rpath,{path}"


def gpu_code(*codes):
    """C that puts GPU code in a file: "sm_86", "sm_90a", or "ptx_90_8.4" for PTX of ISA 8.4."""
    numbers = []
    for code in codes:
        kind, arch, *isa = code.split("_")
        major, minor = map(int, isa[0].split(".")) if isa else (0, 0)
        entry = [0x1010001 if kind == "ptx" else 0x1010002, 64, 8] + [0] * 15
        entry[6:8] = major << 16 | minor, int(arch.rstrip("af"))
        entry[10] = {"a": 0x100000, "f": 0x200000}.get(arch[-1], 0)
        numbers += [0xBA55ED50, 0x100001, 72, 0, *entry]
    if not codes:
        return ""
    return (
        '__attribute__((used, aligned(8), section(".nv_fatbin")))\n'
        f"static const unsigned gpu_code[] = {{{', '.join(map(str, numbers))}}};\n"
    )


def build(soname="", source="", needs=(), flags=()):
    """The path of a tiny library, or of a program where there is no soname. It is built once.

    `source` is C. A need is a soname, or the Path of a file to link against.
    """
    recipe = repr((soname, source, list(map(str, needs)), list(flags)))
    output = BUILD / "tiny" / f"commands-{hashlib.sha256(recipe.encode()).hexdigest()[:20]}"
    if output.exists():
        return output
    output.parent.mkdir(parents=True, exist_ok=True)
    # Renamed into place, since tests run side by side.
    draft = output.with_suffix(f".{os.getpid()}")
    command = ["cc", "-w", "-fPIC", "-nostdlib", "-o", draft, "-xc", "-", "-xnone"]
    command.append("-Wl,--no-as-needed,--allow-shlib-undefined")
    command += ["-shared", f"-Wl,-soname,{soname}"] if soname else []
    command += [need if isinstance(need, Path) else build(need) for need in needs]
    source += "\nint tiny_file;\n" + ("" if soname else "void _start(void) {}\n")
    linked = subprocess.run([*command, *flags], input=source, text=True, capture_output=True)
    if linked.returncode != 0:
        raise RuntimeError(linked.stderr)
    return draft.replace(output)


@dataclass
class Ran:
    exit_code: int
    output: str
    errors: str

    @functools.cached_property
    def json(self):
        try:
            return json.loads(self.output)
        except ValueError:
            raise AssertionError(f"no JSON: {self}") from None

    @property
    def findings(self):
        """The errors and warnings of a JSON report."""
        return [each for each in self.json["findings"] if each["severity"] != "note"]

    @property
    def codes(self):
        return [each["code"] for each in self.findings]

    @property
    def notes(self):
        return [each["code"] for each in self.json["findings"] if each["severity"] == "note"]

    def library(self, name):
        return next(each for each in self.json["libraries"] if each["name"] == name)


class Transcript:
    """What run_check prints in one test, with the paths that differ between runs made the same."""

    current = None

    def __init__(self, path, scratch):
        self.path, self.scratch = path, scratch
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("")

    def add(self, arguments, ran):
        words = " ".join(map(str, arguments))
        text = f"$ run_check {words}\n{ran.output}{ran.errors}[exit {ran.exit_code}]\n\n"
        program = os.path.abspath(os.environ["RUN_CHECK"])
        names = {self.scratch: "SCRATCH", program: "RUN_CHECK", BUILD: "BUILD", SOURCE: "SOURCE"}
        for path, name in names.items():
            text = text.replace(str(path), name)
        # The names of a link folder and of a layer are hashes of those paths.
        text = re.sub(r"(SCRATCH\S*/cuda-)[0-9a-f]{8}|[0-9a-f]{64}(?=/layer)", r"\1HASH", text)
        with self.path.open("a", errors="backslashreplace") as file:
            file.write(re.sub(r"\b(image|cuload)-[a-z0-9_]{8}\b", r"\1-X", text))


def run_check(*arguments, environment=None, input=b"", **options):
    """Runs it with no variables but `environment`. A JSON report must fit the schema."""
    ran = subprocess.run(
        [os.path.abspath(os.environ["RUN_CHECK"]), *map(str, arguments)],
        env={"PATH": os.defpath, **{name: str(v) for name, v in (environment or {}).items()}},
        input=input.encode() if isinstance(input, str) else input,
        timeout=60,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )
    # Strict decoding: whatever a file is called, the output is UTF-8.
    result = Ran(ran.returncode, (ran.stdout or b"").decode(), ran.stderr.decode())
    if Transcript.current:
        Transcript.current.add(arguments, result)
    if result.exit_code not in (0, 1, 2) and "exec" not in arguments:
        raise AssertionError(f"run_check crashed: {result}")
    if result.output.startswith("{") and "findings" in result.json:
        VALIDATOR.validate(result.json)
    return result


def check(*arguments, **options):
    """The same, with --format json. A transcript also gets the text, where nothing is run."""
    if Transcript.current and {"--root", "--from"} & set(arguments) and not options:
        run_check(*arguments)
    return run_check(*arguments, "--format", "json", **options)


#: Each part's stem, and the symbol that holds its version.
CUDNN_PARTS = {
    8: {
        "ops_infer": "cudnn_ops_infer_version",
        "ops_train": "cudnn_ops_train_version",
        "cnn_infer": "",
        "cnn_train": "",
        "adv_infer": "cudnn_adv_infer_version",
        "adv_train": "",
    },
    9: {
        "graph": "cudnn_graph_version",
        "ops": "cudnn_ops_infer_version",
        "cnn": "",
        "adv": "cudnn_adv_infer_version",
        "heuristic": "",
        "engines_precompiled": "",
        "engines_runtime_compiled": "",
    },
}


def soname_of(stem, cuda):
    """The name of a library of the toolkit, such as "cublasLt", in CUDA 11.2 or later."""
    major = int(cuda.split(".")[0])
    suffixes = {
        "cudart": "11.0" if major == 11 else major,
        "nvrtc": "11.2" if major == 11 else major,
        "cupti": cuda if major == 11 else major,
        "cufft": major - 1,
        "curand": 10,
        "cusolver": max(major - 1, 11),
        "cusparse": min(major, 12),
        "nccl": 2,
    }
    return f"lib{stem}.so.{suffixes.get(stem, major)}"


class Machine:
    """Ubuntu with a C library and nothing of NVIDIA's. Paths are those seen from inside."""

    def __init__(self, root, cpu=HOST_CPU):
        self.root = Path(root)
        self.cpu = cpu
        self.system = f"/usr/lib/{cpu.triplet}"
        self.environment = {}  # Given with --env.
        self.site = None  # The site-packages folder of the latest venv or conda environment.
        self._sonames = set()
        self.write("/etc/os-release", 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="22.04"\n')
        self.write("/etc/group", "root:x:0:\n")
        self.write("/proc/cpuinfo", "flags\t: sse2 cx16 popcnt sse4_1 sse4_2 ssse3 avx\n")
        self.write(HOST_CPU.interpreter)
        self.write(cpu.interpreter)
        self.put(self.system, "libc.so.6")
        self.put(self.system, "libz.so.1")
        self.put_program("/bin/sh")

    def at(self, path):
        """Where the path lies on the host."""
        return self.root / str(path).lstrip("/")

    def folder(self, path):
        self.at(path).mkdir(parents=True, exist_ok=True)

    def _make_room(self, path):
        self.at(path).parent.mkdir(parents=True, exist_ok=True)
        self.at(path).unlink(missing_ok=True)
        return self.at(path)

    def write(self, path, contents="", mode=0o644):
        file = self._make_room(path)
        file.write_bytes(contents if isinstance(contents, bytes) else os.fsencode(contents))
        file.chmod(mode)

    def link(self, path, target):
        self._make_room(path).symlink_to(target)

    def remove(self, path):
        """The last name may be a pattern."""
        for each in list(self.at(path).parent.glob(self.at(path).name)):
            if each.is_dir() and not each.is_symlink():
                shutil.rmtree(each)
            else:
                each.unlink()

    def copy(self, path, binary):
        """Puts a built file there, marked as being for this machine's CPU."""
        contents = bytearray(binary.read_bytes())
        struct.pack_into("<H", contents, 18, self.cpu.elf_machine)
        self.write(path, bytes(contents), 0o755)

    def put(self, folder, soname, source="", needs=(), flags=(), version="", name=""):
        """A library, called `name` or its soname. With a version, that is a link to the file."""
        name = name or soname
        file = f"{name.partition('.so')[0]}.so.{version}" if version else name
        self.copy(f"{folder}/{file}", build(soname, source, needs, flags))
        if file != name:
            self.link(f"{folder}/{name}", file)
        self._sonames.add(soname)
        return f"{folder}/{name}"

    def put_program(self, path, needs=(), source="", flags=()):
        self.copy(path, build("", source, [*needs, "libc.so.6"], flags))
        return path

    def put_gpus(self, driver="575.57.08", count=1, name="NVIDIA GeForce RTX 3090", uuids=()):
        """What the kernel shows of them. A capability comes only from --assume-gpu."""
        self.write("/sys/module/nvidia/version", f"{driver}\n")
        for node in ["nvidiactl", "nvidia-uvm", *(f"nvidia{index}" for index in range(count))]:
            self.write(f"/dev/{node}", mode=0o666)
        for index in range(count):
            address = f"0000:{index + 1:02x}:00.0"
            uuid = uuids[index] if uuids else f"GPU-{index:08x}-aaaa-bbbb-cccc-ddddeeeeffff"
            self.write(f"/sys/bus/pci/devices/{address}/vendor", "0x10de\n")
            self.write(f"/sys/bus/pci/devices/{address}/class", "0x030200\n")
            self.link(f"/sys/bus/pci/devices/{address}/driver", "../../drivers/nvidia")
            information = f"Model: \t\t {name}\nGPU UUID: \t {uuid}\n"
            self.write(f"/proc/driver/nvidia/gpus/{address}/information", information)

    def put_driver(self, version="575.57.08", folder=None):
        folder = folder or self.system
        self.remove(f"{folder}/libcuda.so*")
        self.put(folder, "libcuda.so.1", needs=["libc.so.6"], version=version)
        self.put(folder, "libnvidia-ptxjitcompiler.so.1", version=version)

    def put_stand_in(self, folder, stem, version="575.57.08"):
        """The stand-in for "cuda" or "nvidia-ml", with the links that NVIDIA's installer makes."""
        name = f"lib{stem}.so"
        self.copy(f"{folder}/{name}.{version}", BUILD / f"stand_ins/{name}.1")
        self.link(f"{folder}/{name}.1", f"{name}.{version}")
        self.link(f"{folder}/{name}", f"{name}.1")

    def put_wsl(self):
        """A stock WSL 2 on stand-ins. Windows supplies these as regular files, with no links."""
        self.write("/proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n")
        self.write("/dev/dxg", mode=0o666)
        self.write("/etc/ld.so.conf", f"{WSL}\n")
        for name in ("libcuda.so", "libcuda.so.1", "libcuda.so.1.1"):
            self.copy(f"{WSL}/{name}", BUILD / "stand_ins/wsl/libcuda.so.1")
        self.copy(f"{WSL}/libnvidia-ml.so.1", BUILD / "stand_ins/libnvidia-ml.so.1")
        self.copy(f"{WSL_STORE}/libcuda.so.1.1", BUILD / "stand_ins/libcuda.so.1")
        self.put(WSL_STORE, "libnvidia-ptxjitcompiler.so.1")
        self._sonames |= {"libcuda.so.1", "libnvidia-ml.so.1"}

    def put_toolkit(self, folder=TOOLKIT, cuda="12.9", codes=(), stems=None):
        """The libraries of `stems`: by default cudart, cublasLt, cublas and nvrtc."""
        for stem in stems or ("cudart", "cublasLt", "cublas", "nvrtc"):
            self.remove(f"{folder}/lib{stem}.so*")
            soname = soname_of(stem, cuda)
            version = f"{cuda}.1" if stem in ("cudart", "cublasLt", "cublas") else ""
            if stem == "cublas":
                needs = [soname_of("cublasLt", cuda)]
                self.put(folder, soname, gpu_code(*codes), needs, [runpath("$ORIGIN")], version)
            else:
                self.put(folder, soname, version=version)

    def put_cudnn(self, folder=TOOLKIT, version="9.10.2", cuda="12", codes=()):
        major, minor, patch = map(int, version.split("."))
        number = major * (1000 if major < 9 else 10000) + minor * 100 + patch
        source = f"unsigned long cudnnGetVersion(void) {{ return {number}; }}"
        self.put(folder, f"libcudnn.so.{major}", source, flags=[VERSIONED, runpath("$ORIGIN")])
        needs = []
        for stem, symbol in CUDNN_PARTS[major].items():
            source = f"const int {symbol} = {major << 16 | minor << 8 | patch};" if symbol else ""
            if stem in ("ops_infer", "adv"):
                source += f'const char late[] = "{soname_of("cublasLt", cuda)}";'
            if stem in ("ops_infer", "ops"):
                source += gpu_code(*codes)
            soname = f"libcudnn_{stem}.so.{major}"
            self.put(folder, soname, source, needs, [runpath("$ORIGIN")])
            needs = needs or [soname]

    def ldconfig(self, *folders):
        """Writes ld.so.cache for these folders and the system's."""
        entries = [
            (name, f"{folder}/{name}")
            for folder in (*folders, self.system)
            for name in sorted(os.listdir(self.at(folder)))
            if name in self._sonames or name.endswith(".so")
        ]
        table = (b"glibc-ld.so.cache1.1" + struct.pack("<I", len(entries))).ljust(48, b"\0")
        strings = b""
        for entry in entries:
            table += struct.pack("<I", self.cpu.cache_flag)
            for text in entry:
                table += struct.pack("<I", 48 + 24 * len(entries) + len(strings))
                strings += os.fsencode(text) + b"\0"
            table += bytes(12)
        self.write("/etc/ld.so.cache", table + strings)

    def put_cuda(self, cuda="12.9", cudnn="9.10.2", codes=()):
        """All that the default needs ask for, as an image has it: with no driver."""
        self.put_toolkit(TOOLKIT, cuda, codes)
        self.put_cudnn(TOOLKIT, cudnn, cuda, codes)
        self.ldconfig(TOOLKIT)
        return self

    def _put_python(self, prefix, python):
        self.put_program(f"{prefix}/bin/python{python}")
        for name in ("python", "python3"):
            self.link(f"{prefix}/bin/{name}", f"python{python}")
        self.site = f"{prefix}/lib/python{python}/site-packages"
        self.folder(self.site)
        return self.site

    def put_venv(self, prefix="/opt/venv", python="3.11"):
        """Makes and activates it. Returns its site-packages."""
        self.write(f"{prefix}/pyvenv.cfg", "home = /usr/bin\n")
        self.environment["VIRTUAL_ENV"] = prefix
        return self._put_python(prefix, python)

    def put_conda(self, prefix="/opt/conda/envs/ml", python="3.11"):
        """Makes and activates it. Returns its site-packages."""
        self.folder(f"{prefix}/conda-meta")
        self.environment["CONDA_PREFIX"] = prefix
        return self._put_python(prefix, python)

    def _files_under(self, base, patterns):
        found = [each for pattern in patterns for each in self.at(base).glob(pattern)]
        found += [inner for each in found for inner in each.rglob("*")]
        return sorted(str(each.relative_to(self.at(base))) for each in found if not each.is_dir())

    def record_wheel(self, name, version, *patterns, requires=(), installer="pip"):
        """Makes a wheel own the files and folders of `self.site` that the patterns match."""
        info = f"{self.site}/{name.replace('-', '_')}-{version}.dist-info"
        files = self._files_under(self.site, patterns)
        self.write(f"{info}/RECORD", "".join(f"{file},sha256=x,1\r\n" for file in files))
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [f"Requires-Dist: {each}" for each in requires]
        self.write(f"{info}/METADATA", "\n".join(lines) + "\n")
        self.write(f"{info}/INSTALLER", f"{installer}\n")

    def record_conda_package(self, name, version, *patterns, build="h0_0"):
        """The same for the conda environment, with patterns relative to its prefix."""
        prefix = self.environment["CONDA_PREFIX"]
        record = {"name": name, "version": version, "files": self._files_under(prefix, patterns)}
        self.write(f"{prefix}/conda-meta/{name}-{version}-{build}.json", json.dumps(record))

    def put_nvidia_wheels(self, cuda="12.4", cudnn="9.1.0", codes=()):
        """NVIDIA's wheels of cudart, cuBLAS, NVRTC and cuDNN, as CUDA 11 and 12 lay them out."""
        wheels = {
            "cuda_runtime": ["cudart"],
            "cublas": ["cublasLt", "cublas"],
            "cuda_nvrtc": ["nvrtc"],
            "cudnn": [],
        }
        for wheel, stems in wheels.items():
            folder = f"{self.site}/nvidia/{wheel}/lib"
            if stems:
                self.put_toolkit(folder, cuda, codes, stems)
            else:
                self.put_cudnn(folder, cudnn, cuda, codes)
            # A wheel holds no links.
            for link in [each for each in self.at(folder).iterdir() if each.is_symlink()]:
                link.resolve().replace(link)
            name = f"nvidia-{wheel.replace('_', '-')}-cu{cuda.split('.')[0]}"
            self.record_wheel(name, f"{cuda}.1" if stems else f"{cudnn}.70", f"nvidia/{wheel}")
        return [f"{self.site}/nvidia/{wheel}/lib" for wheel in wheels]

    def entrance(self):
        """The words that run a command on the host, but with this machine's GPUs and WSL files.

        It gets a mount namespace of its own. None where this user cannot make that.
        """
        for folder in ("/dev", "/sys/bus/pci/devices", "/proc/driver"):
            self.folder(folder)
        as_root = ["--map-root-user"] if os.geteuid() else []
        words = ["unshare", "--mount", *as_root, "sh", "-ec", ENTER, str(self.root)]
        works = subprocess.run([*words, "true"], capture_output=True).returncode == 0
        return words if works else None

    def options(self):
        """The options that make run_check judge this machine."""
        variables = [f"--env={name}={value}" for name, value in self.environment.items()]
        return ["--root", self.root, *variables]

    def run(self, *arguments, **options):
        return run_check(*arguments, *self.options(), **options)

    def check(self, *arguments, **options):
        return check(*arguments, *self.options(), **options)


class MachineTest(unittest.TestCase):
    """Each test has a folder of its own, `self.scratch`."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="cuload-")
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name).resolve()
        if reports := os.environ.get("CULOAD_TEST_REPORTS"):
            Transcript.current = Transcript(Path(reports, "commands", self.id()), self.scratch)

    def machine(self, cpu=HOST_CPU):
        return Machine(tempfile.mkdtemp(prefix="image-", dir=self.scratch), cpu)

    def working_machine(self, driver="575.57.08", gpus=1):
        """With GPUs, which --root looks at only where --gpus asks for some."""
        machine = self.machine()
        machine.put_gpus(driver, gpus)
        machine.put_driver(driver)
        return machine.put_cuda()

    def stand_ins(self, folder, cuda="12.9", driver="575.57.08"):
        """Puts a CUDA on stand-ins in the folder. Returns the variables for a live run on it."""
        files = Machine(self.scratch / "stand-ins")
        files.put_toolkit("/lib-files", cuda, stems=["nvrtc"])
        files.put_cudnn("/lib-files", cuda=cuda)
        for stem in ("cuda", "nvidia-ml"):
            files.put_stand_in("/lib-files", stem, driver)
        files.put("/lib-files", "libnvidia-ptxjitcompiler.so.1", version=driver)
        toolkit = [soname_of(stem, cuda) for stem in ("cudart", "cublasLt", "cublas")]
        for name in (*toolkit, "libcudnn.so.9"):
            files.copy(f"/lib-files/{name}", BUILD / "stand_ins" / name)
        folder.parent.mkdir(parents=True, exist_ok=True)
        files.at("/lib-files").rename(folder)
        names = ("CUDA", "NVML", "CUDART", "CUBLAS", "CUBLASLT", "NVRTC", "CUDNN")
        return {"LD_LIBRARY_PATH": folder, **{f"CULOAD_{name}_DIR": folder for name in names}}
