"""On the doubles of CUDA and HIP, and on SYCL's CPU. None of this says that a card works."""

import os
from pathlib import Path

import pytest
from support import run_script

BUILD = Path(os.environ.get("SHOAL_TEST_BUILD", "build/release")).resolve()


def run_on(backend, folder, checks):
    if not (BUILD / folder / f"libshoal-{backend}.so").exists():
        missing = f"./dev test all has not built the plugin for {backend}"
        pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
    run_script(
        f"from gpu_checks import *; {checks}",
        SHOAL_DEVICE=backend,
        GPU_DOUBLE_DEFAULT_STREAM="1",
        SHOAL_PLUGIN_DIR=str(BUILD / folder),
        SYCL_CACHE_PERSISTENT="1",
        SYCL_CACHE_DIR=str(BUILD / "sycl_cache"),
    )


def test_cuda():
    run_on("cuda", "tests/cuda_hip/cuda", "routines(); streams(2, 1, no_stream=0); fork()")


def test_hip():
    run_on("hip", "tests/cuda_hip/hip", "routines(); streams(10, 0, no_stream=1); fork()")


def test_sycl():
    run_on("sycl", "lib", "routines(); fork()")
