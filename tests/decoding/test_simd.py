"""The SSE2 and NEON routines of ext/simd.h give what their portable twins do."""

import os
import platform
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.paths import CHECKOUT

NATIVE = "vector" if platform.machine().lower() in ("x86_64", "amd64", "aarch64", "arm64") else "portable"
DEFAULT = shlex.split(os.environ.get("CC", "cc"))
BUILDS = {
    "default": (DEFAULT, [], NATIVE),
    "without vectors": ([*DEFAULT, "-DDSH_PORTABLE"], [], "portable"),
    "clang": (["clang"], [], NATIVE),
    "aarch64": (["aarch64-linux-gnu-gcc", "-static"], ["qemu-aarch64"], "vector"),
}


@pytest.mark.parametrize("build", BUILDS)
def test_vector_routines_equal_their_twins(tmp_path, build):
    compiler, emulator, kind = BUILDS[build]
    if missing := [tool for tool in (compiler[0], *emulator) if not shutil.which(tool)]:
        pytest.skip(f"needs {' and '.join(missing)}")
    source, program = Path(__file__).with_name("simd_twins.c"), tmp_path / "twins"
    subprocess.run([*compiler, "-O2", "-Wall", "-Werror", "-I", CHECKOUT / "ext", source, "-o", program], check=True)
    done = subprocess.run([*emulator, program], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, kind)
