"""A virtual environment that holds the package, taken from the build tree."""

import os
import subprocess
import tempfile
import textwrap
import unittest
import venv
from pathlib import Path

BUILD = Path(os.environ["CULOAD_TEST_BUILD"])
CUDA = Path(os.environ["CULOAD_TEST_CUDA"])
SOURCE = Path(__file__).resolve().parents[2]


class InEnvironment(unittest.TestCase):
    """Each test has its own, which is never activated."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="cuload tést ")
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()
        venv.create(self.root / "env", symlinks=True)
        self.python = self.root / "env/bin/python"
        (self.site,) = self.root.glob("env/lib/python*/site-packages")
        install = ["--install", BUILD, "--component", "python", "--prefix", self.site]
        subprocess.run([os.environ["CULOAD_TEST_CMAKE"], *install], check=True, capture_output=True)
        self.environment = {"PATH": os.defpath, "HOME": str(self.root), "LC_ALL": "C.UTF-8"}

    def run_program(self, *command):
        return subprocess.run(
            command, env=self.environment, cwd=self.root, capture_output=True, encoding="utf-8"
        )

    def run_code(self, code, launcher=()):
        """Runs the code in a new interpreter, where it must succeed."""
        code = "import ctypes, os, sys, cuload\n" + textwrap.dedent(code)
        ran = self.run_program(*launcher, self.python, "-c", code)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        return ran

    def add_wheel(self, name, *patterns):
        """Lays real libraries out as NVIDIA's wheel of that name does."""
        folder = self.site / "nvidia" / name / "lib"
        folder.mkdir(parents=True)
        for pattern in patterns:
            for library in CUDA.glob(f"lib/{pattern}"):
                (folder / library.name).symlink_to(library)
        return folder

    def add_cudnn_wheels(self):
        self.add_wheel("cublas", "libcublas*.so.*")
        self.add_wheel("cuda_nvrtc", "libnvrtc*.so.*")
        return self.add_wheel("cudnn", "libcudnn*.so.*")


def defined(header, macro):
    """A number from NVIDIA's headers, as the C preprocessor works it out."""
    source = f"#include <{header}>\n{macro}"
    command = ["cc", "-E", "-P", "-I", CUDA / "include", "-"]
    return eval(subprocess.check_output(command, input=source, text=True).splitlines()[-1])


CUDA_MAJOR = defined("cuda.h", "CUDA_VERSION") // 1000
CUDNN_MAJOR = defined("cudnn_version.h", "CUDNN_MAJOR")
CUDNN_NUMBER = defined("cudnn_version.h", "CUDNN_VERSION")
CUDNN_VERSION = ".".join(
    str(defined("cudnn_version.h", f"CUDNN_{part}")) for part in ("MAJOR", "MINOR", "PATCHLEVEL")
)
