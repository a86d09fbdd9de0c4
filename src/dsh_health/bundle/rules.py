"""What the Verdict page and `ctx.verdict` ask. The host half has chosen the folder."""

from collections.abc import Callable

from dsh_health.base.language import say
from dsh_health.bundle.blocks import as_json
from dsh_health.bundle.protocol import NotFoundError, Request
from dsh_health.bundle.sessions import settings_in
from dsh_health.verdict import Verdict
from dsh_health.verdict.project import DATA_FOLDER


def _verdict(request: Request) -> Verdict:
    return Verdict(request.text("folder"), stores=[*request.roots, *request.sqlite])


def _places(request: Request) -> dict[str, str]:
    root = _verdict(request).root
    return {"root": str(root), "dataDir": str(root / DATA_FOLDER)}


def _record(request: Request) -> object:
    return _verdict(request).record(
        request.text("intent"),
        outcome=request.text("outcome", "success"),
        steps=request.texts("steps"),
        trigger=request.text("trigger", "plugin"),
        rules=request.texts("rules"),
    )


def _write_skill(request: Request) -> object:
    written = _verdict(request).write_skill_by_key(request.text("key"))
    if written is None:
        raise NotFoundError(say("No skill candidate has this key."))
    return written


def _comparison(request: Request) -> object:
    from dsh_health.verdict.trials.difference import before_after
    from dsh_health.views.comparison_view import comparison_view

    comparison = before_after(_verdict(request).root, settings=settings_in(request.text("folder")))
    return {"comparison": comparison, "blocks": as_json(comparison_view(comparison))}


METHODS: dict[str, Callable[[Request], object]] = {
    "places": _places,
    "learn": lambda request: _verdict(request).learn(request.text("text"), request.text("guard", "").strip() or None),
    "forget": lambda request: _verdict(request).forget(request.text("id")),
    "recall": lambda request: _verdict(request).recall(request.text("query")),
    "record": _record,
    "skills": lambda request: _verdict(request).skills(),
    "writeSkill": _write_skill,
    "panel": lambda request: _verdict(request).panel(),
    "rows": lambda request: _verdict(request).rows(),
    "check": lambda request: _verdict(request).check(explicit=request.params["explicit"]),
    "snap": lambda request: _verdict(request).snap(request.text("slot"), explicit=request.params["explicit"]),
    "diff": lambda request: _verdict(request).diff(),
    "comparison": _comparison,
    "doctor": lambda request: _verdict(request).doctor(),
    "plugins": lambda request: _verdict(request).plugins(),
    "audit": lambda request: _verdict(request).audit(),
}
