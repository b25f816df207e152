"""Checks a machine's CUDA set-up, and loads NVIDIA's libraries into this process."""

from . import _native
from ._check import run_check
from ._cudas import CudaCheck, check_cudas
from ._errors import Error, PreconditionNotMetError
from ._explain import Explanation, Log, explain
from ._find import find
from ._fix import fix
from ._preload import LoadedLibrary, preload
from ._report import Device, Driver, Finding, Fix, Framework, Library, Package, Place, Report

__version__: str = _native.version()

__all__ = [
    "CudaCheck",
    "Device",
    "Driver",
    "Error",
    "Explanation",
    "Finding",
    "Fix",
    "Framework",
    "Library",
    "LoadedLibrary",
    "Log",
    "Package",
    "Place",
    "PreconditionNotMetError",
    "Report",
    "check_cudas",
    "explain",
    "find",
    "fix",
    "preload",
    "run_check",
]
