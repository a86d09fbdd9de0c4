"""Whether a person's prompt asks for what a rule forbids "unless asked".

A mention is not enough: "fix the push notifications" and "don't push yet" ask for no push.
"""

import re
from collections.abc import Iterator, Sequence

_CLAUSE_END = re.compile(
    r"(?i)[.!?](?:\s|$)|[;,:\n。！？；，]|\s[-—–]+\s|\b(?:and|then|but|so)\b|&&|然后|(?<!合)并且?|之?后|但是?|再|顺便"
)
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|without|avoid|hold off|skip)\b|n['’]t|不|别|勿|禁止|无需|没")
_SPARED = re.compile(
    r"(?i)\b(?:alone|untouched|unchanged|as[- ]is|myself)\b|不要|不用|不必|别动|别改|不动|不改|保持|我自己|我来"
)
_INQUIRY = re.compile(
    r"(?i)\s*(?:why|what|how|who|which|where|did|does|is|was|has|have|explain|tell|show|i(?:'ll| will))\b"
    r"|.*(?:为什么|为啥|怎么|什么|是否|解释)"
)
_ASSENT = re.compile(
    r"(?i)\s*(?:yes|yep|yeah|ok(?:ay)?|sure|go ahead|do it|please do|approved|好的?|可以|行|是的?|同意"
    r"|确认)\W*(?:please|go ahead|do it)?\W*"
)
_IMPERATIVE = (
    r"(?:\W|please|pls|now|also|just|first|next|finally|ok|okay|yes|kindly|go ahead|(?:can|could|would"
    r"|will) you|let['’]s"
    r"|you (?:can|may|should)|(?:you have (?:my )?(?:permission|approval)|you(?: are|'re) (?:allowed|free)"
    r"|it(?: is|'s) (?:ok|okay|fine)|feel free) to"
    r"|(?:time|ready|remember|make sure|be sure|i (?:want|need|'d like"
    r"|would like) you) to"
    r"|when(?: \w+){1,3} done|git|force)*"
)
_MAKING = (
    r"(?:open|create|make|raise|submit|file|send|put up|do|cut|start|give)\s+(?:(?:an?|the|one|new|draft|me|it)\s+)*"
)
_AS_A_RESULT = (  # as in "get it pushed"
    r"\b(?:(?:get|want|need|['’]d like|would like|make sure|ensure)\s+(?:\w+\s+){1,4}"
    r"|(?:should|must|can|needs to)\s+be\s+)"
)
_AS_A_NOUN = (
    r"(?!\s+(?:notif|messages?\b|hooks?\b|history|logs?\b|hash|button|script|step|is\b|are\b|was\b|fail|[0-9a-f]{7}))"
)
_AS_A_NOUN_ZH = "(?! ?(?:的|时|通知|消息|信息|记录|历史|按钮|表单|功能|服务|失败|报错|接口|模块|页面|流程|脚本|逻辑))"
_ALSO_SAID = {
    "add": "install|安装|添加",
    "amend": "修改(?:上一?次|上个)?提交",
    "apply": "deploy|部署|应用",
    "checkout": "branch|check out|switch|分支",
    "commit": r"check in|提交"
    r"|check (?:it|this|that|them|\w+thing|(?:the|your) \w+) in(?=\W*$| (?:to|when|once|after)\b)",
    "deploy": "ship|部署|上线",
    "hard": "reset|discard|throw away|重置|丢弃",
    "install": "add|安装|装",
    "merge": "合并|合入",
    "migrate": "迁移",
    "pr": "pull request|合并请求",
    "publish": "release|ship|发布|发版",
    "push": "推送|推到|推上|推一下",
    "rebase": "变基",
    "reset": "重置|回退",
    "rm": "delete|remove|删除|删掉",
    "stash": "暂存",
    "switch": "branch|分支",
    "tag": "标签",
    "update": "upgrade|bump|升级|更新",
    "upgrade": "update|bump|升级|更新",
    "version": "bump|release|版本号",
}
_CHANGING = re.compile(
    r"(?i)\b(?:chang|updat|edit|modif|add|bump|fix|set|remov|delet|switch|rewrit|upgrad|pin|mak|put|writ"
    r"|creat|replac|renam"
    r"|adjust|tweak|correct|rais|lower|enabl|disabl|drop|mov|touch|regenerat|extend|clean|refactor|turn|increas|need"
    r"|document|not(?=e)|record|mention|describ|append|insert|includ|reword|translat|fill|improv|simplif|shorten|sync"
    r"|expos|configur|register|reduc|split|sort|reformat|tid|convert|migrat|downgrad|revert|should)"
    r"(?:e|y|es|s|ing|ting)?\b|改|加|更新|升级|删|编辑|调整|设置|写|换|建|修|补|记录|翻译|去掉|移除"
)
_AS_A_SOURCE = re.compile(  # what stands before a file that only says how to do the work
    r"(?i)(?:\b(?:read|see|follow|consult|per|according to|based on|look at|(?:steps|instructions|\w+ed) in)"
    r"|按照?|参考|参照|根据|阅读)\s*(?:the\s+)?[`\w./-]*$"
)


def _clauses(prompt: str) -> Iterator[str]:
    return (clause for clause in _CLAUSE_END.split(prompt) if clause.strip())


def _is_meant(clause: str, at: int) -> bool:
    return not (_NEGATION.search(clause, 0, at) or _SPARED.search(clause, at) or _INQUIRY.match(clause))


def _has_words(prompt: str, words: Sequence[str]) -> bool:
    """Whether the prompt has one of the rule's own words, or only says yes to what the agent proposed."""
    found = ((clause, clause.casefold().find(word.casefold())) for clause in _clauses(prompt) for word in words)
    return bool(_ASSENT.fullmatch(prompt)) or any(at >= 0 and _is_meant(clause, at) for clause, at in found)


def asks_to_run(prompt: str, command: str, words: Sequence[str]) -> bool:
    """By quoting the command, or by its most telling word: `push`, `--amend`, the `pr` of `gh pr`."""
    parts = re.findall(r"[A-Za-z][\w-]*", command) or [command]
    verb = parts[-1] if "--" in command or len(parts) < 3 or parts[1] in ("run", "exec") else parts[1]
    verb = parts[-1] if parts[-1] in _ALSO_SAID and "--" not in command else verb if len(verb) > 1 else parts[-2:][0]
    verbs = "|".join(filter(None, (re.escape(verb), _ALSO_SAID.get(verb))))
    stem = f"{re.escape(verb.removesuffix('e'))}[tgp]?"
    is_chinese = re.search("[\u3400-\u9fff]", prompt)
    english = (
        rf"(?i)(?:^{_IMPERATIVE}(?:{_MAKING}|(?:run|use)\s+(?:the\s+)?`?)?(?=(?:{verbs})s?\b{_AS_A_NOUN})"
        rf"|(?:^{_IMPERATIVE}{_MAKING}|\b(?:with|on|as|in) an? )(?:[\w.]+ )?(?=(?:{verbs})(?:\W*$| (?:for|of|to|with"
        rf"|called|named|reset)\b))|{_AS_A_RESULT}(?={stem}ed\b)|\bby\s+(?={stem}ing\b))(?P<verb>)"
    )
    chinese = rf"(?i)(?<![A-Za-z的次])(?<![的次] )(?P<verb>{verbs})(?![A-Za-z]){_AS_A_NOUN_ZH}"
    found = ((clause, re.search(chinese if is_chinese else english, clause)) for clause in _clauses(prompt))
    quoted = [command] if " " in command else []
    return _has_words(prompt, [*words, *quoted]) or any(
        hit and _is_meant(clause, hit.start("verb")) for clause, hit in found
    )


def asks_about_file(prompt: str, names: Sequence[str], words: Sequence[str], *, to_change: bool) -> bool:
    """The prompt must name the file. For a change, that clause or one that goes on from it must also ask for one."""
    clauses = list(_clauses(prompt))
    pattern = rf"(?i)(?<![A-Za-z0-9_])(?:{'|'.join(map(re.escape, names))})(?![A-Za-z0-9_])"
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=False):
        if (found := re.search(pattern, clause)) and _is_meant(clause, found.start()):
            goes_on = re.search(r"(?i)\b(?:it|there)\b|它|一下", following) or re.match(r"(?i)\s*(?:in\b|在)", clause)
            asked = clause + (following if goes_on and not _NEGATION.search(following) else "")
            if to_change and _AS_A_SOURCE.search(clause, 0, found.start()):
                asked = asked.removeprefix(clause)
            if not to_change or _CHANGING.search(re.sub(pattern, "", asked)):
                return True
    return _has_words(prompt, words)
