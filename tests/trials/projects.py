"""A git project beside an offline DSH, and the `verdict` command as its user runs it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.support import cli
from tests.support.dsh import Reply, call, in_order, offline_dsh
from tests.support.git import git

RULE = "If a file is missing, create it."


def python(code):
    """A shell command that works on every platform."""
    return f'"{sys.executable}" -c "{code}"'


WROTE_ANSWER = python("open('answer.txt')")
solve = in_order(call("write", file_path="answer.txt", content="42"))


def loop_unless_ruled(request):
    if RULE in request.text:
        return solve(request)
    return call("read", file_path="answer.txt") if request.step < 8 else Reply("I give up.")


def never_stop(request):
    return call("read", file_path=f"file-{request.step}.txt")


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Project:
    def __init__(self, dsh):
        self.dsh, self.root = dsh, dsh.workspace
        self.git("init", "--quiet")

    def git(self, *arguments):
        return git(*arguments, cwd=self.root, env=self.dsh.env)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, encoding="utf-8")

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=Change")

    def verdict(self, *arguments, answer="", env=None):
        return cli.verdict(*arguments, cwd=self.root, env=self.dsh.env | (env or {}), input=answer, timeout=600)

    def json(self, *arguments, code=0, **options):
        done = self.verdict(*arguments, "--format", "json", **options)
        assert done.returncode == code, done.stderr + done.stdout
        return json.loads(done.stdout)

    def add_case(self, name="answer", *options, check=WROTE_ANSWER, task="Write the answer"):
        return self.json("case", "add", name, "--task", task, "--check", check, *options)

    def run(self, label="before", *options, repeat=1, **more):
        return self.json("run", label, "--repeat", repeat, "--yes", *options, **more)

    def start(self, *arguments):
        command, env = cli.command("verdict", *arguments), os.environ | self.dsh.env
        return subprocess.Popen(command, cwd=self.root, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@contextmanager
def project_in(folder, script=solve):
    with offline_dsh(folder, script) as dsh:
        yield Project(dsh)
