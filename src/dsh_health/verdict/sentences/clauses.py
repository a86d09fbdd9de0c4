"""Finding a sentence's main clause among its label, reasons and advice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dsh_health.verdict.sentences.sentence import OPERAND
from dsh_health.verdict.sentences.vocabulary import HAN

CONDITION = re.compile(
    r"(?i)\b(?:unless|except\w*|exempt\w*|excluding|until|if|when(?:ever)?|where(?:ver)?|while|but|however"
    r"|al?though|though"
    r"|provided|as long as|appl(?:y|ies)|(?<!-)only (?:in|on|for|during|after|before|with|under|to|as"
    r"|once)|(?<![\U000f0000-\U0010ffff] )only$|ok|okay|fine"
    r"|acceptable|allowed|permitted|(?:you|we) (?:can|may)|feel free|optional\w*|usually|generally|mostly"
    r"|normally|ideally"
    r"|preferably|typically|possible|necessary|needed|sparingly|this rule|last resort|for now|at least|in (?:most"
    r"|some)|new|existing"
    r"|also|too$|as well|likewise|same (?:for|goes|with)|similar|etc|or (?:any )?other|without)\b"
    r"|除非|除了|除外|例外|但|不过|如果|若|如[无非有需]|必要|仅|只[有在限对]|可以|允许|情况|场景|尽量"
    r"|尽可能|一般|通常|原则上|暂时|酌情|同样|也[是一不]|等等|类似|新[建增的]"
)
_OPENS_WITH_A_PLACE = re.compile(
    r"(?i)(?:in|on|for|at|during|before|after|against|inside|outside|under|within|with|from|across|once|especially|not"
    r"|or(?! (?:it|else|you|the|they|we|ci)\b)|nor)\b|[在对]|.*(?:[时前后]|的部分|的地方|的内容)$"
)
_IS_A_RULE = re.compile(
    r"(?i)(?:and )?(?:never|do not|don't|no|avoid|always|must|(?:you|we) (?:must|should)|make sure(?! it| they))\b"
    r"|不[要得能准许]|禁止|严禁|必须|务必|别"
)
_STATES_A_FACT = re.compile(r"(?i)\b(?:is|are|uses?|lives?|comes?|has|have|does|breaks?|hangs?)\b|是|由|会|使用|采用")
_ONE_SETTING = re.compile(
    r"(?i)\b(?:prod|production|staging|ci|windows|macos|linux|releas\w+|hotfix\w*|legacy|front-?end"
    r"|back-?end|server|client"
    r"|mobile|offline|examples?|bad|wrong|tips?|hint|suggestion|recommend\w*|prefer\w*|old|deprecated)\b"
    r"|生产|线上|前端|后端|发布|建议|示例"
)
_ONE_PART = re.compile(r"(?i)test|doc|comment|commit|script|migration|component|librar|api|测试|文档|注释|提交")

_EXAMPLE = (
    r"(?:e\.g\.?|eg\.?|for example|for instance|such as|like|i\.e\.?|see|例如|比如|如(?!果|无|非|有|需)|参见|详见)"
)
_REASON = (
    r"(?:because|since|as(?= (?!needed|well|long|a )[a-z]+ [a-z])|so(?: that)?|otherwise|or (?:else|it|you|they|the|ci)"
    r"|even (?:for|if|when|on|in|with|just|temporarily)|not even|no exceptions|no matter|however small|including"
    r"|it(?:'s)?|they(?:'re)?|this|that(?:'s)?|these|which|we|ci)\b"
)
_PURPOSE = (
    r"(?:to|and) (?:re(?:generate|build|fresh)|verify|validate|confirm|ensure|make sure|keep|catch|update"
    r"|sync|avoid|prevent"
    r"|check (?:for|that|your|the|it)|fix|resolve|address|learn|understand|follow (?:it|its|the)"
    r"|commit the (?:result|output))\b"
)
_BREAK = re.compile(
    r"(?i)(?<!e\.g)(?<!i\.e)(?<! )[.!] |[;。] ?|: | ?(?:—+|–|→) ?| --? |,? (?=because |so that "
    rf"|{_PURPOSE})|, (?={_REASON}|{_EXAMPLE}"
    rf"|(?:and |just |please )?(?:use|run|prefer|open|ask|edit|change|go|let|never|do not|don't|always|regenerate)\b)"
    rf"|(?<=[{HAN}]) ?[,:!] ?| ?[,:!] ?(?=[{HAN}])|(?=以(?:免|防|确保|保证|便))"
)
_APPOSITION = re.compile(  # in "run the linter (`x`)" the words only describe the operand
    r"(?i)\b(run|running|start|edit|modify|touch|change|read|commit|use) (?:(?!(?:in|on|for|with|to|or|and"
    rf"|of)\b)[a-z-]+ ){{1,4}}"
    rf"\(((?:{OPERAND}|, | and | or )+)\)"
)
_VAGUE = re.compile(
    r"(?i)\b(?:whole|entire|destructive|dangerous|risky|relevant|large|long|slow|existing|old|un\w+|commands|secrets)\b"
)
PARTIAL_BAN = re.compile(  # "don't always X" allows some X
    r"(?i)\b(?:don't|do not|avoid)\b(?! forget| skip)(?:(?! without| until| before)[^;.,])*"
    r"\b(?:always|just|every(?:where)?|all of|in full)\b|(?:不要(?!忘)|别(?!忘)|避免)[^,;。]*(?:每次|总是|完整|到处)"
)
_MOST_CLAUSES = 6
_NO_EXCEPTION = re.compile(
    r"(?i)^(?:not )?even (?:if|when)|no exceptions?|however small|without exception|无一?例外|没有例外"
)


class Reading(NamedTuple):
    main: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    is_about_one_part: bool  # a label such as "Tests:" was set aside, which may narrow a ban on code


def readings(text: str) -> Iterator[Reading]:
    """The longest main clause first."""
    text = re.sub(r" ?\(([^()]+)\)", lambda found: "" if _is_aside(found[1]) else found[0], text)
    text = re.sub(r"(?i)[;,.]? \(?(?:the )?scopes? (?:is |are )?(?:required|mandatory|optional)\)?$", "", text)
    text = _APPOSITION.sub(lambda found: found[0] if _VAGUE.search(found[0]) else f"{found[1]} {found[2]}", text)
    label = re.match(rf"((?:[A-Za-z&/'-]+ ?){{1,4}}|[{HAN}]{{1,8}}) ?(?::|—| - ) ?(.+)", text)
    texts = {text: False}
    if label and not any(cue.search(label[1]) for cue in (CONDITION, _ONE_SETTING)) and _is_topic(label[1]):
        texts[label[2]] = bool(_ONE_PART.search(label[1]))
    for whole, is_about_one_part in texts.items():
        for each in dict.fromkeys([_without_description(whole), whole]):
            breaks = [(found.start(), found.end()) for found in _BREAK.finditer(each)]
            spans = list(
                zip([0, *(end for _, end in breaks)], [*(start for start, _ in breaks), len(each)], strict=True)
            )
            parts = [each[start:end] for start, end in spans]
            for size in range(len(spans), 0, -1) if len(spans) <= _MOST_CLAUSES else ():
                for first in range(len(spans) - size + 1):
                    main = re.sub(r"(?i)^(?:so|and) ", "", each[spans[first][0] : spans[first + size - 1][1]])
                    before, after = (tuple(filter(None, side)) for side in (parts[:first], parts[first + size :]))
                    yield Reading(main, before, after, is_about_one_part)


def _is_topic(label: str) -> bool:
    return not (
        _OPENS_WITH_A_PLACE.match(label) or _IS_A_RULE.match(label) or re.match("(?i)forbid|ban|prohibit", label)
    )


def _is_aside(text: str) -> bool:
    """Whether what stands in brackets is an example or a remark, and not part of the clause."""
    if re.match(f"(?i){_EXAMPLE}", text) or re.fullmatch(
        rf"(?i)(?:{OPERAND}|[ ,、])+(?:and so on|etc\.?|\.\.\.|…|等)", text
    ):
        return True
    is_remark = len(text.split()) > 1 or re.fullmatch(f"[{HAN}]{{3,}}", text)
    return bool(is_remark) and not re.match(OPERAND, text) and not re.match("(?i)use|scope", text) and is_harmless(text)


def _without_description(text: str) -> str:
    """From "X is generated; never edit it" to "X never edit it"."""
    found = re.fullmatch(
        rf"(?i)(.*?{OPERAND}[^;.,:]*?) ?(?:\b(?:is|are|holds|contains)\b|是|由|为)([^;.,:—。]+?)(?:,? and "
        r"|[;.,:—。]+ ?(?:so )?| - )"
        r"((?:(?:must|should) (?:not|never)|never|do not|don't|leave|请?(?:不[要得能]|禁止"
        rf"|勿))(?:(?!{OPERAND})[^;.,—。])*(?:[;.,—。].*)?)",
        text,
    )
    if not found or CONDITION.search(found[2]) or re.search(OPERAND, re.split("[;.,—。]", found[3])[0]):
        return text
    return f"{found[1]} {found[3]}"


def is_harmless(remark: str, *, leading: bool = False) -> bool:
    """Whether a clause beside the main one is a reason or a hint, and neither narrows the rule nor is another."""
    if re.match(f"(?i){_EXAMPLE}", remark) and not leading:
        return True
    remark = _NO_EXCEPTION.sub("", remark.strip())
    if (
        CONDITION.search(remark)
        or _OPENS_WITH_A_PLACE.match(remark.replace("not even", "even"))
        or _IS_A_RULE.match(remark)
    ):
        return False
    if leading:
        return bool(_STATES_A_FACT.search(remark)) and not (_ONE_SETTING.search(remark) or remark.endswith("that"))
    return not re.fullmatch(rf"(?:{OPERAND}|and|or|[ ,、和或])+", remark)
