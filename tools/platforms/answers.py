"""Prints what the installed commands say about the demo home, in a form that is the same on every platform."""

import json
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.cli import dsh_health_json
from tests.support.paths import DEMO_HOME

QUESTIONS = [
    "scan --since 1970-01-01",
    "report demo-parent --lang zh",
    "show demo-chinese --full",
    "grep -i test|错误",
    "errors",
    "cost",
    "setups",
    "diag demo-drift",
]


def without_folder(value, folder):
    if isinstance(value, dict):
        return {key: without_folder(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [without_folder(item, folder) for item in value]
    if isinstance(value, str):
        return re.sub(re.escape(str(folder)) + r"(\S*)", lambda path: path[1].replace(os.sep, "/"), value)
    return value


def main():
    os.environ["DSH_HEALTH_NOW"] = "2027-01-01T00:00:00Z"
    sys.stdout.reconfigure(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        home = shutil.copytree(DEMO_HOME, Path(scratch).resolve() / "会话 home")

        def ask(question):
            return dsh_health_json("--lang", "en", *question.split(), "--no-cache", "--root", home, timeout=600)

        for question, answer in zip(QUESTIONS, pool.map(ask, QUESTIONS), strict=True):
            print(question, json.dumps(without_folder(answer, home), indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
