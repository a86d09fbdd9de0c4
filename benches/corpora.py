"""Corpora to time on. Each is a DSH home, made once and then kept."""

import hashlib
import json
import shutil
import sqlite3
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import zstandard

from benches.workload import Workload, ordinary, tiny
from dsh_health.stores import discover
from dsh_health.stores.layout import project_folder
from fixtures.writer import Session, bash, compress, frames, line, write_log, write_sqlite
from fixtures.writer.encoding import FRAME

CHECKOUT = Path(__file__).resolve().parents[1]
DISTINCT = 40  # sessions in a generated corpus; the rest are their copies under new ids


class Corpus(NamedTuple):
    name: str
    home: Path
    tokens: dict | None = None  # the writer's ledger
    copies: int = 1  # of each distinct session


def _log_path(home, id, name="session.v4.jsonl.zstd"):
    path = home / "sessions" / "--work-shop--" / id / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write_copies(home, name, log, copies, prefix):
    """Only the header's frame is written anew."""
    stream = zstandard.ZstdDecompressor().decompressobj()
    header, _, rest = stream.decompress(log).partition(b"\n")
    header, body = json.loads(header), (compress(rest) if rest else b"") + stream.unused_data
    for number in range(copies):
        id = f"{prefix}-{number}"
        path = home / "sessions" / project_folder(header.get("cwd")) / id / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(compress(line(header | {"id": id})) + body)


def _many(make, count, write=None):
    def generate(home, scale):
        distinct = min(DISTINCT, max(1, round(count * scale)))
        copies, sessions = max(1, round(count * scale / distinct)), [make(f"s{n}") for n in range(distinct)]
        (write or _write_logs)(home, sessions, copies)
        return sum((Counter(session.tokens) for session in sessions * copies), Counter()), copies

    return generate


def _write_logs(home, sessions, copies):
    for session in sessions:
        name = "session.v4.jsonl.zstd" if session.version else "session.jsonl.zstd"
        _write_copies(home, name, b"".join(frames(session)), copies, session.id)


def _write_store(home, sessions, copies):
    database = sqlite3.connect(write_sqlite(sessions, home / "sessions.db"))
    database.execute("PRAGMA synchronous = OFF")
    with database:
        for table, key in (("sessions", "id"), ("events", "session_id")):
            others = ", ".join(column[1] for column in database.execute(f"PRAGMA table_info({table})").fetchall()[1:])
            for number in range(1, copies):
                copy = f"SELECT {key} || '-{number}', {others} FROM {table} WHERE {key} NOT LIKE '%-%' ORDER BY rowid"
                database.execute(f"INSERT INTO {table} {copy}")
    database.close()


def _write_growing(home, session, grow, is_full):
    """Writes a log as `grow` adds to it, so that it is never whole in memory."""
    size = 0
    with _log_path(home, session.id).open("wb") as log:
        log.write(compress(line(session.header)))
        while not is_full(size):
            grow()
            texts = [b"".join(map(line, batch)) for batch in session.flush().batches[:-1]]
            del session.batches[:-1]
            size += sum(map(len, texts))
            log.writelines(map(compress, texts))
    return session.tokens, 1


def _large(home, scale):
    work = Workload("large", thought=120)
    return _write_growing(home, work.session, work.step, lambda size: size >= 500e6 * scale)


def _one_frame(home, scale):
    large = generated("large", home.parent, scale)
    with _log_path(large.home, "large").open("rb") as source, _log_path(home, "large").open("wb") as target:
        text = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True)
        zstandard.ZstdCompressor(compression_params=FRAME).copy_stream(text, target)
    return large.tokens, 1


def _calls(count, alike):
    def generate(home, scale):
        session = Session("calls")

        def step():
            numbers = [0] * 5 if alike else range(session.tool_calls, session.tool_calls + 5)
            session.step(*(bash(f"./check item{n}", f"item{n} is invalid", exit=1) for n in numbers))

        return _write_growing(home, session, step, lambda size: session.tool_calls >= count * scale)

    return generate


def _project(home, scale):
    """Two sides to compare, whose sessions worked in a project that exists."""
    (home / "shop").mkdir(parents=True)
    tokens = Counter()
    for side in ("before", "after"):
        generate = _many(lambda id, side=side: ordinary(f"{side}{id}", cwd=str(home / "shop")), 1000)
        of_side, copies = generate(home / side, scale)
        tokens += of_side
    return tokens, copies


def _small(home, scale):
    session = ordinary("small", steps=20)
    write_log(session, home / "sessions")
    return session.tokens, 1


GENERATORS = {
    "v4": _many(ordinary, 2000),
    "v4-tenth": _many(ordinary, 200),
    "v0": _many(lambda id: ordinary(id, 0, steps=40, thought=130), 2000),
    "sqlite": _many(lambda id: ordinary(id, 0, steps=40, thought=130), 400, _write_store),
    "reasoning": _many(lambda id: ordinary(id, steps=40, thought=500), 800),
    "project": _project,
    "tiny": _many(tiny, 20_000),
    "large": _large,
    "one-frame": _one_frame,
    "small": _small,
    "alike": _calls(100_000, alike=True),
    "alike-tenth": _calls(10_000, alike=True),
    "different": _calls(100_000, alike=False),
    "different-tenth": _calls(10_000, alike=False),
}


def _kept(folder, name, key, generate):
    """The corpus that `generate` makes, unless an earlier run left it. Others of its name are removed."""
    home = folder / f"{name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:10]}"
    ledger = home / "ledger.json"
    if not ledger.exists():
        print(f"Writing the corpus {name}", file=sys.stderr, flush=True)
        for stale in folder.glob(f"{name}.{'[0-9a-f]' * 10}"):
            shutil.rmtree(stale)
        ledger.write_text(json.dumps(generate(home)))
    return Corpus(name, home, *json.loads(ledger.read_text()))


def generated(name, folder, scale):
    sources = [*sorted(CHECKOUT.glob("fixtures/writer/*.py")), Path(__file__), CHECKOUT / "benches" / "workload.py"]
    key = (scale, [source.read_bytes() for source in sources])
    return _kept(folder, name, key, lambda home: GENERATORS[name](home, scale))


def copies_of(root, folder, copies):
    """The zstd logs below `root`, each `copies` times under new ids."""
    logs = [log for log in discover([root]).logs if log.kind == "file" and log.path.endswith(".zstd")]
    if not logs:
        sys.exit(f"{root} has no zstd logs to copy")

    def generate(home):
        for number, log in enumerate(logs):
            _write_copies(home, Path(log.path).name, Path(log.path).read_bytes(), copies, f"s{number}")
        return None, copies

    return _kept(folder, f"{root.name}-x{copies}", logs, generate)
