"""Findings, adjustments, damage and notes are data until they are shown, so that the cache knows no language."""

from dsh_health.base.language import word
from dsh_health.summary import Damage, Summary


def worded(summary: Summary) -> Summary:
    """In the current language."""
    if refusal := summary["dsh_refuses"]:
        summary = summary | {"dsh_refuses": word(refusal)}
    if not (summary["findings"] or summary["damage"] or summary["notes"]):
        return summary
    return summary | {
        "findings": [f | {"message": word(f["message"]), "advice": word(f["advice"])} for f in summary["findings"]],
        "adjustments": [each | {"reason": word(each["reason"])} for each in summary["adjustments"]],
        "damage": worded_damage(summary["damage"]),
        "notes": list(map(word, summary["notes"])),
    }


def worded_damage(damage: list[Damage]) -> list[Damage]:
    return [loss | {"message": word(loss["message"])} for loss in damage]
