"""Two single sessions side by side."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.compare.divergence import TOPICS, Course, Divergence, Parting
from dsh_health.compare.result import SIDES, Comparison
from dsh_health.compare.runs import Family, family_score
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table, Text
from dsh_health.formats.html import Page
from dsh_health.views import phrases, spending
from dsh_health.views.benchmark_view import ending_name, length_names
from dsh_health.views.comparison_view import setup_lines, title
from dsh_health.views.next_steps import Commands

_SHOWN = 8  # of each topic and side
_SHOWN_ON_PAGE = 500


def sessions_view(comparison: Comparison, found: Divergence, runs: Sequence[Family]) -> list[Block]:
    sections = _sections(comparison, found, runs, _SHOWN)
    return [Heading(title(comparison)), *(block for section in sections for block in section)]


def sessions_page(comparison: Comparison, found: Divergence, runs: Sequence[Family]) -> Page:
    sections = _sections(comparison, found, runs, _SHOWN_ON_PAGE)
    return Page("two_sessions.html", {"title": title(comparison), "sections": sections})


def _sections(comparison: Comparison, found: Divergence, runs: Sequence[Family], most: int) -> list[list[Block]]:
    courses = [found[side] for side in SIDES]
    caveats = spending.caveats([session for run in runs for session in run])
    caution = Span(say("One run a side shows what differed, not whether a change helped."), "dim")
    sections: list[list[Block]] = [
        [_overview(courses, runs, comparison["currency"]), Paragraph([*caveats, *comparison["notes"], caution])],
        phrases.section(say("Setup"), [Paragraph(setup_lines(comparison))]),
        phrases.section(say("Where they part"), _parting(found, runs)),
        phrases.section(say("Only before"), _only(found["before"], most)),
        phrases.section(say("Only after"), _only(found["after"], most)),
    ]
    return list(filter(None, sections))


def _overview(courses: Sequence[Course], runs: Sequence[Family], currency: str) -> Table:
    lengths: list[list[Cell]] = [
        [name, *(write(c["lengths"][key]) for c in courses)] for key, (name, write) in length_names().items()
    ]
    rows: list[list[Cell]] = [
        [say("Score"), *(phrases.score_cell(family_score(run)) for run in runs)],
        [say("Alarms"), *(", ".join(phrases.alarm_kinds(*run)) or "-" for run in runs)],
        [say("Ending"), *(ending_name(course["ending"]) for course in courses)],
        *lengths,
        [say("Cost"), *(spending.of_sessions(run, currency)[1] for run in runs)],
    ]
    return Table([Column(""), *(Column(name, right=True, shrink_to=20) for name in _side_names())], rows)


def _side_names() -> tuple[str, str]:
    return say("Before"), say("After")


def _parting(found: Divergence, runs: Sequence[Family]) -> list[Block]:
    partings, shared = [found[side]["parts_at"] for side in SIDES], found["shared_calls"]
    if not any(partings):
        return [Paragraph([say("Nowhere: the prompts and calls are the same, and the same calls fail.")])]
    lead = say("After {count:call(s)} in common:", count=shared) if shared else say("Before any call in common:")
    items = [
        Item(name, _parting_lines(parting, run) if parting else [say("It ends here.")])
        for name, parting, run in zip(_side_names(), partings, runs, strict=True)
    ]
    return [Paragraph([lead]), *items]


def _parting_lines(parting: Parting, run: Family) -> list[Text]:
    tool = parting["tool"] or say("a tool")
    what = {
        "prompt": say("a prompt"),
        "call": say("a call of {tool}", tool=tool),
        "result": say("{tool} failed", tool=tool) if parting["failed"] else say("{tool} succeeded", tool=tool),
    }[parting["kind"]]
    place = phrases.dotted(what, phrases.place(parting["turn"], parting["step"]))
    return [
        Span(place, "bold"),
        parting["text"],
        Commands().on("show", run[0], "--seq", str(parting["seq"]), "--context", "2"),
    ]


def _only(course: Course, most: int) -> list[Block]:
    titles = say("Commands"), say("Files changed"), say("Files read"), say("Errors")
    blocks: list[Block] = []
    for topic, name in zip(TOPICS, titles, strict=True):
        if found := course["only"][topic]:
            columns = [Column(name, shrink_to=30), Column(say("Calls"), right=True), Column("Seq", right=True)]
            rows = [
                [one["text"], f"{one['calls']:,}", "↳ " * (one["id"] != course["id"]) + str(one["seq"])]
                for one in found[:most]
            ]
            blocks += [Table(columns, rows), *phrases.left_out(len(found) - most)]
    return blocks
