"""Why a sentence was declined, and the nearest one that works."""

import re

from dsh_health.base.language import say, translatable
from dsh_health.verdict.sentences.sentence import QUOTE, Sentence
from dsh_health.verdict.sentences.vocabulary import GRAMMAR, PROGRAMS, SUBCOMMANDS, is_shaped_like_a_path

_CONDITION = (
    r"\b(?:unless|except|without|until|if|only|but|when|while|instead|directly|manually|by hand)\b"
    r"|除非|除了|如果|只有|只能|否则|未经|但是?|直接|手动"
)
_NEGATION = r"\b(?:never|not|no|avoid|cannot|dont|forbidden)\b|n't|[不别勿禁]"
_LOCK_FILES = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "uv": "uv.lock", "poetry": "poetry.lock"}

# The first whose cue is in the sentence, and whose polarity is the sentence's, is the nearest.
_NEAREST = (
    (r"lines?\b|\d ?行", None, translatable("the file {path} must have at most {count} lines")),
    (r"depend|依赖", False, translatable("the project must depend on {word}")),
    (r"depend|依赖", True, translatable("the project must not depend on {word}")),
    (r"tsconfig", None, translatable("tsconfig.json must enable strict")),
    (r"empty|空", None, translatable("the file {path} must not be empty")),
    (r"mention|contain|include|提到|包含", False, translatable('{path} must mention "{text}"')),
    (r"mention|contain|include|提到|包含", True, translatable('{path} must not contain "{text}"')),
    (r"before|前", False, translatable("always run `{command}` before committing")),
    (r"\brun|\btest|运行|执行|测试", False, translatable("always run `{command}` after editing")),
    (r"\brun|execute|push|运行|执行|推送", True, translatable("never run `{command}`")),
    (r"commit|\bgit\b|\brepo|提交|仓库", True, translatable("never commit the file {path}")),
    (r"edit|modif|change|touch|delete|改|编辑|删", True, translatable("never edit {path}")),
    (r"\bread\b|读", True, translatable("never read {path}")),
    (r"\bfiles?\b|create|文件|创建", True, translatable("never create the file {path}")),
    (r"(?:use|用) ?(?:pnpm|yarn|npm|uv|poetry)$", False, translatable("the file {lock} must exist")),
    (r"\bus(?:e|ing)\b|用", False, translatable("the project must depend on {word}")),
    (r"", True, translatable("never use `{text}`")),
    (r"", False, translatable("the file {path} must exist")),
)


def suggestions(sentence: Sentence) -> list[str]:
    """The nearest form with the sentence's own operands, and then with examples, which always work."""
    is_negative = bool(re.search(_NEGATION, sentence.text, re.IGNORECASE))
    forms = (
        say(form)
        for cue, negative, form in _NEAREST
        if negative in (None, is_negative) and re.search(cue, sentence.text, re.IGNORECASE)
    )
    form = next(forms)
    examples = {
        "path": ".env" if is_negative else "README.md",
        "command": "git push --force" if is_negative else "make test",
        "text": "TODO",
        "word": "pytest",
        "count": "300",
        "lock": "package-lock.json",
    }
    own = {name: operand for name, operand in _operands(sentence).items() if operand}
    return [form.format_map(examples | own), form.format_map(examples)]


def reason(sentence: Sentence, objections: list[str]) -> str:
    if found := re.search(_CONDITION, sentence.text, re.IGNORECASE):
        return say('"{found}" sets a condition that no check can judge', found=found[0])
    if objections:
        return objections[0]
    return say("it does not say what must or must not hold for a file, a text or a command")


def _operands(sentence: Sentence) -> dict[str, str]:
    tokens = re.findall(rf"{QUOTE}|[A-Za-z0-9_.*/@-]+", sentence.text)
    quoted = [sentence.spelled(token) for token in tokens if re.fullmatch(QUOTE, token)]
    words = [sentence.spelled(token) for token in tokens if token.lower() not in GRAMMAR]
    inside = [word for word in words if not re.search(r"^[/~]|\.\.| ", word)]
    paths = [*filter(is_shaped_like_a_path, inside), *filter(sentence.tree.locate, inside)]
    start = next((at for at, word in enumerate(words) if word in PROGRAMS), len(words))
    command = words[start : start + 1] + [word for word in words[start + 1 :] if word in SUBCOMMANDS or word[0] == "-"]
    last = next((word for word in reversed(words) if not re.match(r"(?i)dev$|depend", word)), "")
    tail = re.search(r"(?i)(?:\b(?:mention|contain|include|use) (?:the |an? )?|提到|包含|使用)(.+)", sentence.text)
    phrase = sentence.spelled(tail[1]).strip() if tail else ""
    return {
        "path": paths[0] if paths else "",
        "command": quoted[0] if quoted else " ".join(command),
        "text": quoted[-1] if quoted else phrase if 0 < len(phrase.split()) < 5 else last,
        "word": last,
        "lock": _LOCK_FILES.get(last.lower(), ""),
        "count": next((word for word in words if word.isdecimal()), ""),
    }
