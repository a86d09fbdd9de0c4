"""What to do about a failed model request."""

import re

from dsh_health.base.language import Message, defer


def make_room() -> Message:
    return defer("Run /compact, or carry on in a new session.")


def _status(codes: str) -> str:
    return rf"(?<![\w.:/-])(?:HTTP_)?(?:{codes})(?![\w/-]|\.\d)"


_CHECK_MODEL = defer("Check the model's name and settings in DSH, and that it accepts this kind of content.")
_CHECK_NETWORK = defer("Check the provider's status and your network or proxy, then resume or switch models.")

# DSH's codes, and for its catch-all codes a pattern over the provider's message. The first that fits counts.
_CAUSES: list[tuple[tuple[str, ...], str, Message]] = [
    (
        ("QUOTA", "ACCOUNT_QUOTA"),
        rf"{_status('402')}|quota|balance|credits|billing|usage limit|余额|额度|欠费",
        defer("Top up the provider account or raise its quota, then resume."),
    ),
    (
        (),
        r"(?:sign|log)(?:ged|ed)?[ _-]?in\b|oauth|refresh.token|token (?:has |is )?expired|登录",
        defer("Sign in to this provider again in DSH, then resume."),
    ),
    (
        (),
        r"(?:unauthorized|unsupported|unknown|invalid|official) client|client (?:is )?(?:not|version)|客户端",
        defer("This provider does not accept DSH as a client. Use a plan or a provider that does."),
    ),
    (
        ("AUTH", "MISSING_CREDENTIAL", "INVALID_CREDENTIAL"),
        rf"{_status('401')}|api.?key|unauthori[sz]ed|authenticat|credential|密钥",
        defer("Set a valid API key for this provider in DSH, then resume."),
    ),
    (
        ("RATE_LIMIT",),
        rf"{_status('429')}|rate.?limit|too many requests",
        defer("Run fewer sessions at once, or ask for a higher rate limit."),
    ),
    (("CONTEXT_WINDOW_EXCEEDED",), rf"{_status('413')}|context.(?:length|window)|prompt is too long", make_room()),
    (
        ("UNKNOWN_MODEL", "NO_ADAPTER", "UNSUPPORTED_CONTENT", "IMAGE_OFFLOAD_REQUIRED"),
        r"(?:unknown|no such|invalid|unsupported) model|model.{0,60}(?:not.found|not exist|not supported)|模型不存在",
        _CHECK_MODEL,
    ),
    (
        (),
        _status("404|405"),
        defer(
            "Check this provider's base URL in DSH: the server has no such path. A missing or doubled `/v1` is usual."
        ),
    ),
    ((), _status("403"), defer("Check that this key or account may use this model, from this region.")),
    (("INVALID_REQUEST",), _status(r"4(?!08)\d\d"), _CHECK_MODEL),
    (
        ("SERVER", "TIMEOUT", "TRANSPORT", "EMPTY_RESPONSE", "STREAM_CLOSED", "MALFORMED_RESPONSE"),
        _status(r"408|5\d\d") + "|timed? ?out|connect|network|socket|fetch failed|overloaded|terminated|ENOTFOUND",
        _CHECK_NETWORK,
    ),
]


def advice_for(code: str, message: str = "") -> Message:
    if code in ("", "UNKNOWN"):
        return defer("Look for the cause in DSH's own output at that time, and try without recently added plugins.")
    # A provider answers 400, 401 or 403 for many causes, so there its own words say more than the code.
    if code not in ("AUTH", "INVALID_REQUEST"):
        for codes, _, advice in _CAUSES:
            if code in codes:
                return advice
    for codes, pattern, advice in _CAUSES:
        if code in codes or re.search(pattern, f"{code} {message}", re.IGNORECASE):
            return advice
    return defer("Act on the provider's message, and check this provider's settings in DSH.")
