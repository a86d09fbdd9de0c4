"""What to do about a failed model request, by DSH's failure code."""

from dsh_health.base.language import say


def advice_for(code: str) -> str:
    if "QUOTA" in code:
        return say(
            "Top up the provider account or raise its quota, then resume.", "为模型账户充值或提高配额，然后继续会话。"
        )
    if code == "AUTH" or "CREDENTIAL" in code:
        return say(
            "Set a valid API key for this provider in DSH, then resume.",
            "在 DSH 中为该服务商设置有效的 API 密钥，然后继续会话。",
        )
    if code == "RATE_LIMIT":
        return say(
            "Run fewer sessions at once, or ask for a higher rate limit.", "减少同时运行的会话，或申请更高的速率限制。"
        )
    if code == "CONTEXT_WINDOW_EXCEEDED":
        return make_room()
    if code in ("UNKNOWN_MODEL", "NO_ADAPTER", "UNSUPPORTED_CONTENT", "INVALID_REQUEST"):
        return say(
            "Check the model's name and settings in DSH, and that it accepts this kind of content.",
            "检查 DSH 中的模型名称和设置，并确认该模型支持这类内容。",
        )
    if code in ("", "UNKNOWN"):
        return say(
            "Look for the cause in DSH's own output at that time, and try without recently added plugins.",
            "在 DSH 当时的输出中查找原因，并尝试停用最近添加的插件。",
        )
    return say(
        "Check the provider's status and your network or proxy, then resume or switch models.",
        "检查服务商的状态以及网络或代理，然后继续会话或更换模型。",
    )


def make_room() -> str:
    return say("Run /compact, or carry on in a new session.", "执行 /compact，或在新会话中继续。")
