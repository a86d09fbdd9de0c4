"""Real DSH as the judge of whether a log opens."""

import json
import tempfile
from pathlib import Path

from tests.support.dsh import offline_dsh


def dsh_verdicts(store, ids=None, compression="zstd"):
    """For each session of a sessions folder, None if DSH opens it, and otherwise DSH's reason. Nothing is written."""
    ids = [folder.name for folder in Path(store).glob("*/*/")] if ids is None else list(ids)
    with tempfile.TemporaryDirectory() as scratch, offline_dsh(scratch) as dsh:
        answer = Path(scratch, "answer.json")
        plugin = Path(__file__).with_name("ask_to_open.mjs").as_uri()
        dsh.configure(
            {"id": "headless-runner", "disabled": True},
            {"id": "session-projection-cache", "disabled": True},
            {"id": "session-persistence-jsonl", "config": {"root": str(store), "compression": compression}},
            {"insert": [{"id": "ask-to-open", "name": plugin, "config": {"ids": ids, "answer": str(answer)}}]},
        )
        done = dsh.run("--profile", "headless", "no task", timeout=600)
        assert done.returncode == 0, done.stderr
        return dict(zip(ids, json.loads(answer.read_text(encoding="utf-8")), strict=True))
