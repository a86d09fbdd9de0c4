import shutil
import subprocess

import pytest


def git(*arguments, **options):
    """Its output. The test is skipped where there is no git, as under Wine."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], text=True, **options)
