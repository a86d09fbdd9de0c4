import shutil
import subprocess

import pytest


def require_git():
    """Skip the test where there is no git, as under Wine."""
    if not shutil.which("git"):
        pytest.skip("needs git")


def git(*arguments, **options):
    """Its output."""
    require_git()
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], text=True, **options)
