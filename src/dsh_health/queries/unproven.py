"""Sessions whose score proves nothing, so that a gate must not pass them."""

from dsh_health.base.language import say
from dsh_health.summary import Summary

# What a loop costs: fixed points, and points for taking the whole session.
_LOOP_POINTS = 26, 44


def why_unproven(session: Summary, threshold: int) -> str | None:
    """For a session that reaches `threshold`. None if it has earned that."""
    is_fork = session["parent"] is not None and not session["subagent"]
    if threshold == 0 or session["score"] < threshold:
        return None
    if session["steps"] == 0 and not is_fork:
        return say("it made no request to a model")
    share, (fixed, for_all) = session["unjudged_share"], _LOOP_POINTS
    if share and (share >= 0.5 or session["score"] - fixed - for_all * share < threshold):
        return say("{share:.0%} of it is lost to damage or a seq rewind, which is enough to hide a loop", share=share)
    return None
