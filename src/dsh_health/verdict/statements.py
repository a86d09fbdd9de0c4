"""The statements of a Markdown file of instructions: its list items and paragraphs, each with what leads into it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

BULLET = r"(?:[-*+•]|\d+[.)]) +(?:\[[ xX]\] +)?|\d+、"

_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*$")
_NOT_PROSE = re.compile(r"\s*(?:\||<!--|</?\w+[ >]|[-=*_]{3,}\s*$)")
_ITEM = re.compile(rf"(\s*)(?:> ?)*({BULLET})?(.*)")
# A heading or an introduction with such a word says when the statements below it hold, or turns them round.
_QUALIFYING = re.compile(
    r"(?i)\b(?:when|whenever|if|unless|before|after|during|while|only|never|not|don['’]?ts?|avoid|forbidden|prohibited"
    r"|banned|ask|bad|wrong|examples?|exceptions?|anti-?patterns?|optional|deprecated|production|windows|macos|linux)\b"
    r"|^(?:in|on|for|under|inside|within) (?!(?:this|the) (?:repo|project)|(?:ai |coding )?(?:agents|assistants))"
    r"|[时前后]\W*$|如果|除非|禁止|严禁|不要|不得|示例|例外|生产"
)
_NEUTRAL = re.compile(r"(?i)\bdo['’]?s? (?:and|&|/) don['’]?ts?\b|\.md\b")


class Statement(NamedTuple):
    text: str  # on one line, after the headings and introductions that qualify it
    first_line: int  # counted from 0
    last_line: int


def gist(text: str) -> str:
    """What is left of a statement whatever a Markdown formatter does to it."""
    return re.sub(r"[\s`*_\\]", "", re.sub(rf"^\s*(?:{BULLET})", "", text)).rstrip(".!。！").casefold()


def statements(markdown: str) -> Iterator[Statement]:
    leads: list[tuple[int, str]] = []  # by depth: headings are negative, paragraphs 0, items their indent + 1
    blocks = list(_blocks(markdown))
    for (depth, block), (next_depth, _) in zip(blocks, [*blocks[1:], (0, None)], strict=False):
        leads = [lead for lead in leads if lead[0] < depth]
        text = block.text
        is_lead = depth < 0 or (next_depth > depth and bool(re.search(r"(?:[:：]\**|\*\*)$", text)))
        if not is_lead:
            yield block._replace(text=" ".join([*(lead for _, lead in leads), text]))
        elif _QUALIFYING.search(_NEUTRAL.sub("", title := re.sub(r"^\W+(?<![`])|[\s*:：]+$", "", text))) or "`" in text:
            leads.append((depth, f"{title.replace('**', '')}:"))


def _blocks(markdown: str) -> Iterator[tuple[int, Statement]]:
    fence, depth, held = "", 0, list[str]()
    for number, line in enumerate([*re.split(r"\r\n|\r|\n", markdown), ""]):
        indent, bullet, text = _ITEM.match(line).groups()  # type: ignore[union-attr]
        heading, opening = re.match(r" {0,3}(#+) +(.*)", line), _FENCE.match(line)
        is_break = bool(fence or heading or opening or not text.strip() or _NOT_PROSE.match(line))
        if held and (is_break or bullet):
            yield depth, Statement(" ".join(held), number - len(held), number - 1)
            held = []
        if fence:
            fence = "" if line.strip().startswith(fence) or (fence == "-->" and fence in line) else fence
        elif opening or (line.lstrip().startswith("<!--") and "-->" not in line):
            fence = opening[1] if opening else "-->"
        elif heading:
            yield len(heading[1]) - 100, Statement(heading[2], number, number)
        elif not is_break:
            depth = depth if held else len(indent.expandtabs(4)) + bool(bullet)
            held.append(text.strip())
