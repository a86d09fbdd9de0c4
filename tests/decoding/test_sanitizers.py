"""The fuzzer's seeds, which include each input that once crashed, under AddressSanitizer and UBSan."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.paths import CHECKOUT


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gcc"), reason="the fuzzer needs GCC on Linux")
def test_the_seeds_are_clean_and_reach_the_code_that_reads_bytes(tmp_path):
    command = [sys.executable, "-m", "fuzz.run", "--seconds", "0", "--work", tmp_path]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    reached = dict(re.findall(r"^(\w+) +(\d+) of", done.stdout, re.MULTILINE))
    assert all(int(reached[part]) >= 4 for part in ("frames", "lines", "packed", "sqlite_rows"))
