"""A benchmark's own table of results: which case each session ran, and whether it passed."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.masking import excerpt

# Each column's names, the most telling first.
_COLUMNS = (
    ("session", "session_id", "sessionid", "会话", "path", "id"),
    ("case", "case_id", "用例", "task", "task_id"),
    ("passed", "pass", "通过", "success", "resolved"),
)
_BLANKS = ("", "none", "null", "na", "n/a", "nan")
_TRUTHS = {
    **dict.fromkeys(("1", "true", "yes", "y", "pass", "passed", "ok", "success", "是", "通过"), True),
    **dict.fromkeys(("0", "false", "no", "n", "fail", "failed", "failure", "否", "失败", "未通过"), False),
    **dict.fromkeys(_BLANKS, None),
}
_LINES_ABOVE_HEADER = 20


class ReportedRun(NamedTuple):
    line: int
    session: str  # an id, or the path of a log or of a folder above it
    case: str
    passed: bool | None
    mishap: str | None = None  # what went wrong, as the harness names it
    is_trial: bool = False  # `session` is a folder, and all sessions in it are this run


def read_outcomes(path: Path) -> list[ReportedRun]:
    """Read CSV with any usual separator, JSON Lines, or a JSON list of objects."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        rows = _json_rows(text) if text.lstrip().startswith(("{", "[")) else _table_rows(text)
        outcomes = [_outcome(line, *map(str.strip, cells)) for line, cells in rows if "".join(cells).strip()]
    except UnicodeDecodeError:
        raise HealthError(say("{path} is not UTF-8: save it as CSV UTF-8", path=path)) from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise HealthError(f"{path}: {error}") from None
    if not outcomes:
        raise HealthError(say("{path} has no outcomes", path=path))
    return outcomes


def _positions(header: Sequence[str]) -> list[int] | None:
    names = ["_".join(name.lower().replace("-", " ").split()) for name in header]
    found = [next((names.index(name) for name in column if name in names), -1) for column in _COLUMNS]
    return None if -1 in found else found


def _no_columns() -> ValueError:
    return ValueError(say("it needs columns named session, case and passed"))


def _table_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for separator in ",\t;|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for header in islice(reader, _LINES_ABOVE_HEADER):
            if positions := _positions(header):
                for row in reader:
                    if "".join(row[len(header) :]).strip():
                        raise at_row(reader.line_num, say("more cells than the header has"))
                    if row != header:  # files that were joined with `cat` repeat it
                        yield reader.line_num, [row[at] if at < len(row) else "" for at in positions]
                return
    raise _no_columns()


def _json_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    is_list = text.lstrip().startswith("[")
    for number, item in enumerate(json.loads(text) if is_list else text.split("\n"), 1):
        try:
            record = item if is_list else json.loads(item) if item.strip() else {}
        except ValueError:
            raise at_row(number, say("not a whole JSON object")) from None
        if record == {}:
            continue
        if not isinstance(record, dict) or not (positions := _positions(list(record))):
            raise at_row(number, str(_no_columns()))
        values = list(record.values())
        yield number, ["" if values[at] is None else str(values[at]) for at in positions]


def _outcome(line: int, session: str, case: str, passed: str) -> ReportedRun:
    word = passed.lower()
    with suppress(ValueError):
        word = f"{float(word.replace(',', '.')):.17g}"
    if not case or (not session and not passed):
        raise at_row(line, say("the session or the case is missing"))
    if word not in _TRUTHS:
        shown = excerpt(passed, 30)
        raise at_row(line, say("passed is {shown!r}; use 1 or 0, true or false", shown=shown))
    if session.lower() in (*_BLANKS, "-"):  # a run that died before it had an id
        session = say("row {line}", line=line)
    return ReportedRun(line, session, case, _TRUTHS[word])


def at_row(line: int, cause: str) -> ValueError:
    return ValueError(say("row {line}: {cause}", line=line, cause=cause))
