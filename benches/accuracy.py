"""Counts found and falsely flagged sessions on labelled corpora.

A corpus is a folder of logs with `expected.json` (staged faults, by kind) or `labels.tsv` (real runs).
"""

import argparse
import csv
import json
import sys
from collections import Counter
from pathlib import Path

from dsh_health.base.settings import Settings
from dsh_health.scanning.scan import scan
from dsh_health.stores import discover
from dsh_health.summary import LOOP_KINDS, is_alarm

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "corpus"
LONG_AFTERWARDS_MS = 2**47


def summaries(root):
    found = scan(discover([root]), Settings(), cache=False, now_ms=LONG_AFTERWARDS_MS)
    if found.unreadable:
        sys.exit(f"Unreadable: {found.unreadable}")
    return {summary["id"]: summary for summary in found.sessions}


def alarms(summary):
    return {finding["kind"] for finding in summary["findings"] if is_alarm(finding)}


def staged(corpus):
    """Each record of `expected.json` with its session's summary."""
    records = json.loads((corpus / "expected.json").read_bytes())
    homes = {home: summaries(corpus / home) for home in {record["home"] for record in records}}
    return [(record, homes[record["home"]][record["id"]]) for record in records]


def real(corpus):
    """Each row of `labels.tsv` with its session's summary."""
    by_id = summaries(corpus)
    rows = csv.DictReader((corpus / "labels.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    return [(row, by_id[row["id"]]) for row in rows]


def found_labels(record, summary):
    """An interruption, and retries that succeeded, count as found even as `info`."""
    may_be_info = {"interrupted"} | ({"llm-retries"} if "turn-error" not in record["labels"] else set())
    kinds = {finding["kind"] for finding in summary["findings"]}
    return set(record["labels"]) & (alarms(summary) | (kinds & may_be_info))


def false_alarms(record, summary):
    return alarms(summary) - {*record["labels"], *record["also_plausible"]}


def group_of(row):
    if row["set"] == "terminal-bench":
        if row["cut_off"] == "1":
            return "cut off"
        return "clean" if row["passed"] == "1" else "failed, no labels"
    labels = int(row["repetition_labels"])
    return "looping" if labels >= 3 else "1 or 2 labels" if labels else "no repetition"


def print_staged(pairs):
    labelled = Counter(kind for record, _ in pairs for kind in record["labels"])
    found = Counter(kind for pair in pairs for kind in found_labels(*pair))
    false = Counter(kind for pair in pairs for kind in false_alarms(*pair))
    print(f"  {'kind':20}{'labelled':>10}{'found':>8}{'false':>8}")
    for kind in sorted({*labelled, *false, *LOOP_KINDS}):
        print(f"  {kind:20}{labelled[kind]:10}{found[kind]:8}{false[kind]:8}")
    for name, belongs in (("healthy", lambda labels: not labels), ("looping", LOOP_KINDS.intersection)):
        if scores := [summary["score"] for record, summary in pairs if belongs(record["labels"])]:
            print(f"  {len(scores)} {name} sessions score {min(scores)} to {max(scores)}")


def print_real(pairs):
    print(f"  {'group':20}{'runs':>6}{'loop alarm':>12}{'any alarm':>11}  by kind")
    for group in ("looping", "1 or 2 labels", "no repetition", "clean", "failed, no labels", "cut off"):
        members = {row["id"]: alarms(summary) for row, summary in pairs if group_of(row) == group}
        looped = {id for id, kinds in members.items() if kinds & LOOP_KINDS}
        by_kind = Counter(kind for kinds in members.values() for kind in kinds)
        listed = ", ".join(f"{kind} {count}" for kind, count in sorted(by_kind.items()))
        print(f"  {group:20}{len(members):6}{len(looped):12}{sum(map(bool, members.values())):11}  {listed}")
        if group == "looping":
            print(*(f"    missed: {id}\n" for id in sorted(members.keys() - looped)), sep="", end="")
        elif group in ("no repetition", "clean"):
            print(*(f"    flagged: {id}\n" for id in sorted(members) if members[id]), sep="", end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER, help="a corpus, or a folder of them")
    folder = parser.parse_args().folder
    readers = {"expected.json": (staged, print_staged), "labels.tsv": (real, print_real)}
    labels = [path for name in readers for pattern in (name, f"*/{name}") for path in sorted(folder.glob(pattern))]
    if not labels:
        parser.error(f"{folder} has no expected.json or labels.tsv, nor has a folder in it")
    for path in labels:
        read, show = readers[path.name]
        pairs = read(path.parent)
        print(f"{path.parent.name}: {len(pairs)} sessions")
        show(pairs)


if __name__ == "__main__":
    main()
