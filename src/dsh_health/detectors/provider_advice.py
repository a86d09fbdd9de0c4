"""What to do about a failed model request, by DSH's failure code."""

from dsh_health.base.language import Message, defer


def advice_for(code: str) -> Message:
    if "QUOTA" in code:
        return defer("Top up the provider account or raise its quota, then resume.")
    if code == "AUTH" or "CREDENTIAL" in code:
        return defer("Set a valid API key for this provider in DSH, then resume.")
    if code == "RATE_LIMIT":
        return defer("Run fewer sessions at once, or ask for a higher rate limit.")
    if code == "CONTEXT_WINDOW_EXCEEDED":
        return make_room()
    if code in ("UNKNOWN_MODEL", "NO_ADAPTER", "UNSUPPORTED_CONTENT", "INVALID_REQUEST"):
        return defer("Check the model's name and settings in DSH, and that it accepts this kind of content.")
    if code in ("", "UNKNOWN"):
        return defer("Look for the cause in DSH's own output at that time, and try without recently added plugins.")
    return defer("Check the provider's status and your network or proxy, then resume or switch models.")


def make_room() -> Message:
    return defer("Run /compact, or carry on in a new session.")
