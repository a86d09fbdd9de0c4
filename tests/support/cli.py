"""Runs the installed commands as a user does, in a process of their own."""

import json
import os
import shutil
import subprocess
import sysconfig


def command(name, *arguments):
    return [shutil.which(name, path=sysconfig.get_path("scripts")), *map(str, arguments)]


def run(name, *arguments, env=None, timeout=120, **options):
    """The finished process, with text output. `env` adds to the environment. A traceback fails the test."""
    environment = os.environ | {key: str(value) for key, value in (env or {}).items()}
    done = subprocess.run(
        command(name, *arguments), env=environment, capture_output=True, encoding="utf-8", timeout=timeout, **options
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def dsh_health(*arguments, **options):
    return run("dsh-health", *arguments, **options)


def verdict(*arguments, **options):
    return run("verdict", *arguments, **options)


def dsh_health_json(*arguments, **options):
    done = dsh_health(*arguments, "--format", "json", **options)
    assert done.returncode in (0, 2), done.stderr
    return json.loads(done.stdout)
