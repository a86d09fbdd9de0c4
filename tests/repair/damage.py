"""Ways in which logs get damaged. Each takes a log and a random source, and changes the log or gives its new bytes."""

import copy
import io
import json
import re
from pathlib import Path

import zstandard

from dsh_health.stores.layout import place_in_store

compress = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False).compress
REFERENCES = {"sourceEventSeqs", "startSeq", "endSeq", "shadowedSeqs", "messageSeqs", "headerSeq", "sourceEventSeq"}


def rows_of(path):
    data = Path(path).read_bytes()
    if str(path).endswith(".zstd"):
        data = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data), read_across_frames=True).read()
    return [json.loads(line) for line in data.split(b"\n") if line]


def line(row):
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"


class Log:
    def __init__(self, rows, session_id, *, is_plain=False):
        self.header, *self.rows = copy.deepcopy(rows)
        self.header["id"], self.version, self.is_plain = session_id, self.header["version"], is_plain
        self.place = place_in_store(session_id, self.header.get("cwd"), self.version, is_compressed=not is_plain)
        self.encode = bytes if is_plain else compress

    def frames(self):
        lines = [row if isinstance(row, bytes) else line(row) for row in self.rows]
        return [self.encode(line(self.header))] + [
            self.encode(b"".join(lines[at : at + 4])) for at in range(0, len(lines), 4)
        ]

    def write(self, store, data=None):
        path = Path(store, self.place)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(self.frames()) if data is None else data)
        return path

    def pick(self, rng, *types):
        """Every type is as likely as any other, however rare it is."""
        present = sorted({row["type"] for row in self.rows if not types or row["type"] in types})
        chosen = rng.choice(present) if present else self.rows[0]["type"]
        return rng.choice([at for at, row in enumerate(self.rows) if row["type"] == chosen])

    def renumber(self):
        """Leaves no gap to give the damage away."""
        moved, seq = {}, 0
        for row in self.rows:
            key = "seq0" if "seq0" in row else "seq"
            span = len(row["data"]["dt"]) + 1 if key == "seq0" else 1
            for step in range(span if row[key] is not None else 0):
                moved.setdefault(row[key] + step, seq + step)
            row[key], seq = seq, seq + span

        def follow(value, is_reference):
            if isinstance(value, dict):
                is_range = "end" in value and "start" in value
                return {key: follow(item, key in REFERENCES or is_range) for key, item in value.items()}
            if isinstance(value, list):
                return [follow(item, is_reference) for item in value]
            return moved.get(value, value) if is_reference and type(value) is int else value

        self.rows = [follow(row, False) for row in self.rows]
        if "seedLength" in self.header:
            self.header["seedLength"] = moved.get(self.header["seedLength"], seq)

    def insert(self, at, event_type, data, **envelope):
        self.rows.insert(at, {"type": event_type, "seq": None, "time": 1, "data": data, **envelope})
        self.renumber()


def nothing(log, rng):
    pass


def lost_event(log, rng):
    del log.rows[log.pick(rng)]


def lost_stretch(log, rng):
    at = log.pick(rng)
    del log.rows[at : at + rng.choice([2, 5, 15, 60])]


def event_never_written(log, rng):
    lost_event(log, rng)
    log.renumber()


def event_written_twice(log, rng):
    at = log.pick(rng)
    log.rows.insert(at, copy.deepcopy(log.rows[at]))
    if rng.random() < 0.5:
        log.renumber()


def swapped_events(log, rng):
    at = max(1, log.pick(rng))
    log.rows[at - 1 : at + 1] = log.rows[at], log.rows[at - 1]
    if rng.random() < 0.5:
        log.renumber()


def second_writer(log, rng):
    at = log.pick(rng)
    dead = [row | {"time": 7} if "time" in row else row for row in log.rows[at : at + rng.choice([1, 4, 30])]]
    log.rows[at:at] = dead


def plugin_event(log, rng):
    log.insert(log.pick(rng), "notes/saved", {"note": "keep me"}, **rng.choice([{}, {}, {"ignorable": True}]))


def plugin_source(log, rng):
    source = rng.choice(
        [
            {"kind": "memory-plugin", "store": "notes"},
            {"kind": "plugin", "plugin": "memory"},
            {"kind": "plugin", "plugin": "memory", "form": "hint", "summary": "recalled"},
            {"kind": "plugin", "plugin": "memory", "store": "notes"},
        ]
    )
    message = {"id": "from-plugin", "role": "user", "content": [{"type": "text", "text": "Recall."}], "source": source}
    log.insert(log.pick(rng, "user/message", "turn/start"), "user/message", message, surfaceOp="append")


def careless_provider(log, rng):
    """It gives every call the same id, or none."""
    text, given = json.dumps(log.rows), rng.choice(["call_0", ""])
    ids = {row["data"]["callId"] for row in log.rows if row["type"] == "tool/call"}
    log.rows = json.loads(re.sub("|".join(map(re.escape, sorted(ids, key=len)[::-1])) or "^", given * bool(ids), text))


def _some_field(value, rng):
    """An object within `value` and one of its keys, more often near the top."""
    holder, key = value, rng.choice(sorted(value))
    while rng.random() < 0.75:
        inner = holder[key]
        inner = rng.choice(inner) if isinstance(inner, list) and inner else inner
        if not (isinstance(inner, dict) and inner):
            break
        holder, key = inner, rng.choice(sorted(inner))
    return holder, key


def wrong_field(log, rng):
    row = log.rows[log.pick(rng)]
    holder, key = _some_field(row["data"] if row["data"] and rng.random() < 0.8 else row, rng)
    if (change := rng.choice(["drop", "add", "retype"])) == "drop":
        del holder[key]
    else:
        holder["extra" if change == "add" else key] = rng.choice([None, "", "text", 99, -1, [], {}, True])


def wrong_header(log, rng):
    log.header |= rng.choice([{"extra": 1}, {"isSeeded": not log.header.get("isSeeded")}, {"delegationDepth": "0"}])


def junk_line(log, rng):
    log.rows.insert(log.pick(rng), rng.choice([b"\n", b"junk\n", b'{"type":"tool/ca\n', b"\0" * 40, b"[1]\n"]))


def flipped_byte(log, rng):
    frames = log.frames()
    data = bytearray(b"".join(frames))
    at = rng.randrange(1, len(frames))
    data[sum(map(len, frames[:at])) + rng.choice([rng.randrange(12), rng.randrange(len(frames[at]))])] ^= (
        1 << rng.randrange(8)
    )
    return bytes(data)


def junk_bytes(log, rng):
    frames = log.frames()
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0size"
    frames.insert(rng.choice([rng.randint(0, len(frames)), len(frames)]), rng.choice([b"\0" * 512, b"ab", skippable]))
    return b"".join(frames)


def torn_write(log, rng):
    frames = log.frames()
    at = rng.randrange(1, len(frames))
    frames[at] = frames[at][: rng.randrange(1, len(frames[at]))]
    return b"".join(frames[: rng.choice([at + 1, None])])


def passed_around(log, rng):
    text = b"".join(map(line, [log.header, *log.rows]))
    return log.encode(rng.choice([text, b"\xef\xbb\xbf" + text, text.replace(b"\n", b"\r\n"), text[:-1]]))


def lost_header(log, rng):
    return b"".join(log.frames()[1:])


def earliest_shapes(log, rng):
    """No harm: what the first releases wrote as v0."""
    for row in log.rows if log.version == 0 else ():
        if row["type"] == "turn/start":
            row["data"]["trigger"] = {"kind": "message"}
        elif row["type"] == "user/message":
            row["data"] = {field: row["data"][field] for field in ("content", "source")}
        elif row["type"] == "tool/result":
            block = row["data"].pop("message")["content"][0]
            row["data"] |= {
                "callId": block["toolCallId"],
                "content": block["content"],
                "isError": bool(block.get("isError")),
            }


def several(log, rng):
    for harm in (plugin_event, plugin_source, careless_provider, lost_stretch, second_writer, lost_event):
        if len(log.rows) > 3 and rng.random() < 0.6:
            harm(log, rng)


HARMS = [
    *(nothing, lost_event, lost_stretch, event_never_written, event_written_twice, swapped_events, second_writer),
    *(plugin_event, plugin_source, careless_provider, wrong_field, wrong_header, junk_line, flipped_byte, junk_bytes),
    *(torn_write, passed_around, lost_header, earliest_shapes, several),
]
