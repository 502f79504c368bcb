"""The torch/_rocm_init.py of a simulated wheel: it loads ROCm's DLLs by their full paths, as TheRock's does."""

import ctypes
from pathlib import Path


def initialize_process(preload_shortnames=["amd_comgr", "amdhip64", "hiprtc", "hipblas", "miopen"]):  # noqa: B006
    site = Path(__file__).parents[1]
    return {
        name: ctypes.CDLL(str(path))
        for name in preload_shortnames
        for path in site.glob(f"_rocm_sdk_*/bin/*{name}*.dll")
    }


def initialize():
    return initialize_process().get("amdhip64")
