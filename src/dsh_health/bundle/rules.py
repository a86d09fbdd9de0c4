"""What `ctx.verdict` and the routes for programs ask. The host half has chosen the folder."""

from collections.abc import Callable

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.bundle.protocol import NotFoundError, Request
from dsh_health.verdict import Verdict
from dsh_health.verdict.ledger import Rule
from dsh_health.verdict.project import DATA_FOLDER
from dsh_health.verdict.skills.writing import Written


def verdict_for(request: Request, on_guard: Callable[[Rule], None] | None = None) -> Verdict:
    return Verdict(request.text("folder"), stores=[*request.roots, *request.sqlite], on_guard=on_guard)


def _places(request: Request) -> dict[str, str]:
    root = verdict_for(request).root
    return {"root": str(root), "dataDir": str(root / DATA_FOLDER)}


def _record(request: Request) -> object:
    return verdict_for(request).record(
        request.text("intent"),
        outcome=request.text("outcome", "success"),
        steps=request.texts("steps"),
        trigger=request.text("trigger", "plugin"),
        rules=request.texts("rules"),
    )


def _snap(request: Request) -> object:
    """As `verdict diff LABEL` without a terminal, it stores no snapshot that a person would take for complete."""
    verdict, shown = verdict_for(request), request.params["explicit"]
    if shown and (waiting := verdict.unapproved()):
        raise HealthError(
            say("The shell guards of {rules} are not approved; see `verdict approve`.", rules=", ".join(waiting))
        )
    return verdict.snap(request.text("slot"), shown=shown)


def write_skill(request: Request) -> Written:
    written = verdict_for(request).write_skill_by_key(request.text("key"))
    if written is None:
        raise NotFoundError(say("No skill candidate has this key."))
    return written


METHODS: dict[str, Callable[[Request], object]] = {
    "places": _places,
    "learn": lambda request: verdict_for(request).learn(
        request.text("text"), request.text("guard", "").strip() or None
    ),
    "forget": lambda request: verdict_for(request).forget(request.text("id")),
    "recall": lambda request: verdict_for(request).recall(request.text("query")),
    "record": _record,
    "skills": lambda request: verdict_for(request).skills(),
    "writeSkill": write_skill,
    "panel": lambda request: verdict_for(request).panel(),
    "rows": lambda request: verdict_for(request).rows(),
    "check": lambda request: verdict_for(request).check(shown=request.params["explicit"]),
    "snap": _snap,
    "diff": lambda request: verdict_for(request).diff(),
    "doctor": lambda request: verdict_for(request).doctor(),
    "plugins": lambda request: verdict_for(request).plugins(),
    "audit": lambda request: verdict_for(request).audit(),
}
