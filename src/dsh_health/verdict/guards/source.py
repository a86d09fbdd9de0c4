"""Telling code from comments and strings, in the common languages, and finding what it imports."""

import re
from functools import cache, lru_cache

from dsh_health.verdict.form import whole_word
from dsh_health.verdict.words import word_set

KEYWORDS = word_set("""
    any as assert await break breakpoint catch class const continue debugger default delete dynamic else enum eval
    except exec exit export extern finally for function global goto lambda let namespace new nil null object panic pass
    print println printf puts require self static switch this throw try undefined unknown unsafe unwrap var void while
    with yield
""")
_NOT_CODE = word_set("adoc csv json jsonl lock log map markdown md mdx po pot rst snap sum svg tsv txt xml")

_NO_KEYWORDS = word_set("cfg conf css htm html ini less sass scss toml yaml yml")

_SLASHES, _BLOCK, _HASH = r"(?<![:\\])//[^\n]*", r"/\*(?s:.*?)(?:\*/|\Z)", r"(?<![$\w{])#[^\n]*"
_DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\.)*+"', r"(?<![A-Za-z]{3})'(?:[^'\\\n]|\\.)*+'"
_CHARACTER, _BACKTICKS = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'", r"`(?:[^`\\]|\\(?s:.))*+`"
_TRIPLE = r'"""(?s:.*?)"""' + r"|'''(?s:.*?)'''"
_SYNTAXES = {  # endings: comments, strings
    "js jsx mjs cjs ts tsx mts cts vue svelte astro go": ((_SLASHES, _BLOCK), (_DOUBLE, _SINGLE, _BACKTICKS)),
    "c cc cpp cxx h hpp cs java kt kts m mm proto rs scala swift zig": ((_SLASHES, _BLOCK), (_DOUBLE, _CHARACTER)),
    "dart groovy gradle php sol": ((_SLASHES, _BLOCK), (_DOUBLE, _SINGLE)),
    "css less sass scss": ((_SLASHES, _BLOCK), (_DOUBLE, _SINGLE)),
    "py pyi pyx ex exs jl pl r rb": ((_HASH,), (_TRIPLE, _DOUBLE, _SINGLE)),
    "bash cmake mk ps1 sh tf toml yaml yml zsh": ((r"(?<!\S)#[^\n]*",), ()),
    "hs lua sql": ((r"--[^\n]*", _BLOCK), (_DOUBLE, _SINGLE)),
    "htm html": ((r"<!--(?s:.*?)-->",), ()),
}
_IMPORTS = (
    r"""(?:\bfrom|\bimport|\brequire(?:_relative)?|\#include)\s*\(?\s*(?:\w+\s+)?['"`<](?:node:"""
    r"""|package:)?NAME[/'"`>]""",
    r"^[ \t]*(?:from|import(?: static)?|using|(?:pub )?use"
    r"|extern crate)\s+(?:[\w.]+(?: as \w+)?,\s*)*NAME(?=[.:;,\\]|\s*$"
    r"|\s+(?:import|as)\b)",
    r"""\bimport\s*\([^)]*?"NAME[/"]""",
    r"(?<![\w:])NAME::",
)


def _ending(name: str) -> str:
    return name.rpartition(".")[2].lower()


@lru_cache(maxsize=1)  # each rule asks of the same file in turn
def is_code(name: str) -> bool:
    return _ending(name) not in _NOT_CODE and "-lock." not in name


@cache
def _lexer(ending: str) -> re.Pattern[str] | None:
    for endings, (comments, strings) in _SYNTAXES.items():
        if ending in endings.split():
            return re.compile(f"(?P<comment>{'|'.join(comments)})|{'|'.join(strings) or '(?!)'}")
    return None


def blanked(name: str, text: str, *, strings: bool) -> str:
    """`text` without its comments, and with `strings` without those that hold no code. Line numbers stay."""

    def replacement(found: re.Match[str]) -> str:
        if found["comment"] or found[0].startswith(('"""', "'''")):
            return " " + "\n" * found[0].count("\n")
        if not strings:
            return found[0]
        # What a template fills in is code.
        is_template = found[0][0] == "`" or text[found.start() - 1 : found.start()] in ("f", "$")
        return re.sub(r"(\{[^{}]*\})|[^\n]", lambda part: (is_template and part[1]) or " ", found[0])

    lexer = _lexer(_ending(name))
    return lexer.sub(replacement, text) if lexer else text


def is_in_comments(token: str) -> bool:
    """Whether the token is a comment, or belongs in one."""
    return bool(
        re.match(r"#|//|/\*|<!--|@ts-|TODO|FIXME|XXX|HACK|noqa|nolint|NOLINT|type: |\w+[-: ]+(?:disable|ignore)", token)
    )


def can_hold(name: str, token: str) -> bool:
    """Styles and settings have words such as `var` and `any` too, but not as a language's keywords."""
    return token not in KEYWORDS or _ending(name) not in _NO_KEYWORDS


def is_never_a_string(token: str) -> bool:
    """Whether a string that holds the token only mentions it. A package's name or a host's is used in strings."""
    is_call = re.fullmatch(
        r"[\w. :$]*\w!?(?:\(\)?|!)|(?:console|System|fmt|os|sys|time|process|document)\.[\w.]+", token
    )
    return bool(is_call) or KEYWORDS.issuperset(re.findall(r"\w+", token) or [""])


def is_sql(token: str) -> bool:
    """Whether the token is a statement in which case makes no difference."""
    return token.startswith(("SELECT ", "DROP ", "DELETE ", "TRUNCATE ", "ALTER "))


def token_pattern(token: str) -> str:
    """`panic!()` stands for every call, whatever its arguments."""
    if is_sql(token):
        return f"(?i:{whole_word(token)})"
    name, bracket = re.fullmatch(r"(?s)(.*?)((?<=[\w!])\((?:\.\.\.|…|\*)?\)?)?", token).groups()  # type: ignore[union-attr]
    if not bracket:
        is_keyword = name in KEYWORDS and name != "unwrap"  # `Promise.any` is not the keyword
        return "(?<![.$])" * is_keyword + whole_word(name) + "(?!=)" * name.endswith("!")
    # `model.eval()` is not the built-in `eval()`, while `unwrap()` is always a method.
    is_built_in = name in ("eval", "exec", "print", "exit", "open", "input", "compile")
    return "(?<![.>])" * is_built_in + whole_word(name) + (r"\s*[(\[{]" if name.endswith("!") else r"\s*\(")


def import_pattern(module: str) -> str:
    return "(?m)" + "|".join(_IMPORTS).replace("NAME", re.escape(module))
