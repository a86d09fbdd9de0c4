"""Findings and adjustments are data until they are shown, so that the cache knows no language."""

from dsh_health.base.language import word
from dsh_health.summary import Summary


def worded(summary: Summary) -> Summary:
    """In the current language."""
    if not summary["findings"]:
        return summary
    return summary | {
        "findings": [f | {"message": word(f["message"]), "advice": word(f["advice"])} for f in summary["findings"]],
        "adjustments": [each | {"reason": word(each["reason"])} for each in summary["adjustments"]],
    }
