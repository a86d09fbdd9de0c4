"""Credentials that are known by what stands before them: a name, an option, a header or the user of a URL."""

from typing import Literal

from dsh_health.base.masking.shapes import WORD_START, Finder, Span, compiled, is_random, shape

_GAP = r"(?:[ \t]|[\\`^]\r?\n|\\\\\\n)"  # a command may go on in the next line
_QUOTE = r"""(?:\\{0,3}["'])"""
# A quote before a space or a bracket closes a string: input("Password: "). `&`, `;` and `,` may be part of a password.
_VALUE = r"""(?x)
    [bfru]?(?P<quote>\\{0,3}["']|[`“‘「])(?:(?P=quote){2})?(?![\s),;\]]|\+\s|$)
    (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n”’」]))*+)
  | (?P<bare>(?:
        [^\s"'`\\&;,<\u3000-\u9fff\uff00-\uffef] | \\(?![nr"'\s]|\\+["']) | <(?!/) | ["'](?=\w+(?:\s|$))
      | [&;,](?![\s&"'\\]|$|[\w.\ -]{1,30}=)
    )++)
"""
_READ_AHEAD = 300  # characters of a value that tell whether it is a credential

# What stands for a credential, and is none: a variable, a command's output, a field of a template, a placeholder.
_REFERENCE = r"""(?x)
    \\?\$(?: [({] | (?:env:\w+|[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|[0-9@])(?![\w!\#%^*]) ) | \{\{ | \#?\{[\w.\[\]'"()]*\}
  | (?: %\w+% | %(?:\(\w+\))?[sdrvq] | <[\w\ -]+>? | [-*.…xX•]{3,} | [-=?*|>{(\[)\]}:]+ | \[[A-Za-z\ ]+\]? | \\n
      | (?i:true|false|none|null|nil|undefined|yes|no|your[-_\ ][a-z_\ -]+) )[.:)\]}]*$
"""
_CODE = r"""(?x)
    (?: (?i:str|string|bytes|int|bool|boolean|number|any|text|char|object|secretstr)
      | await|new|return|raise|throw|not|if|lambda|function|async|typeof|self|this )[?!:.)\]}>]*$
  | [&*!(\[]*[A-Za-z_][A-Za-z_]*(?:[0-9]{0,3}(?:\??\.|->|::)[A-Za-z_]\w*)*(?:\[|\((?![0-9]{3})|<[A-Za-z]+[>,])
  | [&*!(]*[a-z_][A-Za-z_]*(?:(?:\??\.|->|::)[A-Za-z_]+)+[!:)\]}]*$
  | &(?:str|mut) | (?:[a-z]+_)+(?:password|token|key|secret)$
"""
_VARIABLE = r"[a-z]{1,3}|pass(?:word|wd)?|secret|token|value|_*[A-Za-z]+(?:_[A-Za-z]+)+|[a-z]+(?:[A-Z][a-z]+)+"
_NAME_OR_VERSION = r"[A-Za-z][a-z]*(?:[A-Z][a-z]{2,})+\W*$|\(?[0-9]{1,3}\.[0-9]"
_PATH = r"(?:~|\.\.?|/(?:app|etc|home|mnt|opt|root|run|srv|tmp|usr|var|Users))/|[A-Z]:\\|https?://[^@]*$"

# How much a value must look like a credential, given its name: not at all, more than a word does, or like a key.
Evidence = Literal["any", "some", "much"]
_NAMES: dict[Evidence, str] = {
    "any": r"""(?x) (?i: pass(?:word|wd|phrase|code) | secret
        | (?:db|user|admin|root|smtp|mail|(?-i:SSH)|require|store|key)[-_]?pass
        | (?:api|app|access|private|secret|account|auth|license|master|signing|encryption|subscription)[-_.\ ]?key
        | (?:api|access|auth|refresh|bearer|bot|private|session|github|gitlab|slack|npm|hf|vault|jwt)[-_.]?token
        | \bx-[a-z-]+-(?:key|token) | [-_]pwd | ^pwd
        | 密码 | 密钥 | 令牌 | 口令 )$ | [a-z]Pwd$ | [A-Z]_(?:PASS|AUTH)$ | TOKEN$ | ^_auth$""",
    "some": r"(?i:token|credentials?|(?:^|[-_.])pass)$|[A-Z]_KEY$",
    "much": r"(?i:key|auth|signature|^sig)$",
}
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-密码钥令牌口"
_NAME_END = r"""(?x)
    (?i:pass(?:word|wd|phrase|code)?|pwd|secret|token|credentials?|key|auth|sig(?:nature)?|密码|密钥|令牌|口令)
    (?P<suffix>[-_]?(?i:value|base|prod|dev|test)|_?[0-9]{1,2}|_(?!FILE|PATH|DIR|NAME|TYPE|URL|LEN|SIZE)[A-Z]{1,12})?
"""
_SEPARATOR = rf"""(?x)
    (?P<field>
        {_QUOTE}?[ \t]*(?:,\s*|\r?\n\s*)?{_QUOTE}?value{_QUOTE}?[ \t]*[:=][ \t]*    # name: X, then value: Y
      | {_QUOTE}?(?:\ [^<>\n]{{0,80}})?>\s*(?:<!\[CDATA\[)?(?=[^<>\n]{{1,256}}\s*(?:\]\]>)?</)
      | :\ [|>]-?\r?\n\ +
    )
  | (?P<assignment>
        (?:{_QUOTE}\]?|\*\*|`)?[ \t]*
        (?: :\ ?&?(?i:str|string)\ ?=(?!=) | [:?]= | => | ===?(?=\ ?["']) | :-(?=\w) | :\*\*(?=\ ) | [:=](?![=:?])
          | ： | [是为][:：]? )[ \t]*
    )
  | (?P<argument>{_QUOTE},\ ?(?={_QUOTE})|\((?={_QUOTE}))
  | (?P<space>{_GAP}+(?:(?:is|to):?\ )?(?!-))
"""
# After these, a name and its value have only a space between them.
_SETTER = r"(?:\b(?:ENV|ARG|setx?|setenv|login \S+)[ \t]+(?:[-/]\w+ )?|(?<![\w-])--?|(?=requirepass))[\w.:/-]*$"


def _named(text: str, at: int) -> list[Span]:
    """password = x, --token x, "pwd": "x", <secret>x</secret>, ENV API_KEY x."""
    word = compiled(_NAME_END).match(text, at)
    link = word and compiled(_SEPARATOR).match(text, word.end(), word.end() + _READ_AHEAD)
    if not word or not link:
        return []
    before = text[max(0, at - 64) : word.start("suffix") if word["suffix"] else word.end()]
    lead = before.rstrip(_NAME_CHARACTERS)
    lead += "n" * (lead.endswith("\\") and before.startswith("n", len(lead)))  # a written-out line end
    name = before[len(lead) :]
    spaced = compiled(r"(?i)(?:api|access|secret|private) key$").search(before) if name.lower() == "key" else None
    evidence = next((e for e, names in _NAMES.items() if compiled(names).search(spaced[0] if spaced else name)), None)
    if not evidence or lead.endswith("</") or (lead.endswith("/") and link["assignment"] != "="):  # /etc/passwd: x
        return []
    is_parameter = lead.endswith(("?", "&", ";")) and link[0] == "="
    if name in ("PWD", "chpasswd") and not is_parameter:
        return []
    is_option = name.startswith("-") and not lead[-1:].isalnum()
    is_set = bool(link["space"] and compiled(_SETTER).search(before))
    if (is_parameter and name.lower() in ("key", "sig", "signature")) or (is_option and evidence == "some"):
        evidence = "any"
    elif link["space"] and not is_set:  # prose
        is_sql = name.lower() == "password" and text.startswith("'", link.end())
        if evidence == "much" and len(name) > 3:
            return []
        evidence = "any" if is_sql else "some" if evidence == "any" else "much"
    elif link["argument"] and not (is_option or (lead[-2:-1] == "(" and name.isupper()) or name.startswith("set")):
        return []
    elif name.upper() == "PASS" and link[0].startswith(":"):  # a test's result
        evidence = "much" if name.isupper() else evidence
    is_literal = is_parameter or is_option or is_set or bool(link["field"]) or (link[0] == "=" and name.isupper())
    return _value(text, link.end(), evidence, name=None if is_literal else name, metavariable=name.lstrip("-"))


def _value(
    text: str, at: int, evidence: Evidence = "any", name: str | None = None, metavariable: str = ""
) -> list[Span]:
    """The value at `at`, if it is a credential. With a `name`, this may be an assignment in a program."""
    found = compiled(_VALUE).match(text, at, at + _READ_AHEAD)
    if not found:
        return []
    part = "bare" if found["bare"] else "quoted"
    value = found[part]
    if evidence == "some" and found["quote"] and value.isalnum() and len(value) >= 12:
        evidence = "any"
    if compiled(_REFERENCE).match(value) or compiled(_PATH).match(value) or not _shows(evidence, value):
        return []
    if value.rstrip("]") == metavariable.upper().replace("-", "_") or (found["quote"] == "`" and " " in value):
        return []
    if part == "bare" and _is_code(name, value, text[found.end() : found.end() + _READ_AHEAD].partition("\n")[0]):
        return []
    start, end = (compiled(_VALUE).match(text, at) or found).span(part)
    return [(start, end if part == "quoted" else start + len(text[start:end].rstrip(")]}>")))]


def _is_code(name: str | None, value: str, rest_of_line: str) -> bool:
    if not name:
        return value.endswith(("(", "[")) and rest_of_line.startswith(('"', "'"))
    variable = value.rstrip(")]}:")
    if name.lower().endswith(variable.lower()) and variable.lower() in ("password", "secret", "token", "key"):
        return True
    is_argument = variable != value or rest_of_line.startswith(",")
    if name.endswith(f".{variable}") or (is_argument and compiled(_VARIABLE).fullmatch(variable)):
        return True
    is_left_open = compiled(r"[(\[]\w+$").search(value) and not compiled(r"[)\]]|,\s*$").search(rest_of_line)
    return bool(compiled(_CODE).match(value)) and not is_left_open


def _shows(evidence: Evidence, value: str) -> bool:
    if evidence == "any":
        return bool(value)
    if evidence == "some":
        is_words = compiled(r"[\W_]*(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|[0-9]{1,5})(?:[\W_]+|$))*+$").match(value)
        return len(value) >= 6 and " " not in value and not is_words and not compiled(_NAME_OR_VERSION).match(value)
    longest = max(compiled("[A-Za-z0-9+/]+|$").findall(value.replace("-", "")), key=len)
    return len(longest) >= 16 and (is_random(longest) or len(compiled("[0-9]+").findall(longest)) >= 4)


def _after(pattern: str, evidence: Evidence = "any") -> Finder:
    def find(text: str, at: int) -> list[Span]:
        found = compiled(pattern).match(text, at, at + _READ_AHEAD)
        return _value(text, found.end(), evidence, name=found[0]) if found else []

    return find


_COOKIES = rf"""(?i)cookie{_QUOTE}?\]?(?:[ \t]*[:=][ \t]*|\ ){_QUOTE}?([\w.-]{{1,64}}=(?![$={{])[^"'\\\n]+)"""


_URL_USER = r"""(?x)://(?:
    [^\s/:"'\[]{0,64}:(?!(?P<port>[0-9]{2,5})(?:[/?\#,]|$)(?:(?<=/)@|[^@\s]*[/=]))
    (?P<password>[^\s"'`]{1,256}?)@(?!sha256:)(?=[^\s@/"']*(?:[\s/"']|$))
  | (?P<token>[\w.~-]{20,256})(?=[@])
)"""


def _url_user(text: str, at: int) -> list[Span]:
    found = compiled(_URL_USER).match(text, at, at + 2 * _READ_AHEAD)
    part = "password" if found and found["password"] else "token"
    return [found.span(part)] if found and not compiled(_REFERENCE).match(found[part]) else []


# To the end of a simple command. Quotes may hold operators and line ends.
_COMMAND = rf"""(?:"[^"]*"|'[^']*'|{_GAP}|&(?![&\s])|[^\n|;&]|;(?=\S))*+"""


def _option(program: str, option: str) -> Finder:
    """Short options mean a password only to some programs."""

    def find(text: str, at: int) -> list[Span]:
        command = compiled(rf"{WORD_START}(?:{program})(?:\.exe)?(?={_GAP}){_COMMAND}").match(text, at)
        if not command:
            return []
        spans, end = [], at
        while found := compiled(rf"\s(?:{option})").search(text, end, command.end()):
            value = _value(text, found.end())
            quote = found.groupdict().get("quote")  # it opened before the user's name
            if value and quote and (close := text.find(quote, value[0][0], min(command.end(), found.end() + 128))) > 0:
                value = [(value[0][0], close)]
            spans += value
            end = value[0][1] if value else found.end()
        return [*spans, (max(end, command.end()),) * 2]

    return find


_USER = rf"""(?P<quote>{_QUOTE})?[^\s:"']{{0,64}}:"""
_READS_PASSWORD = "(?:sudo -S|--password-stdin|--with-token|chpasswd)"
_SPACED = rf"(?:=|{_GAP}*)(?![-\s])"
_LOGGING_IN = r"""(?ix)(?:(?<=log)|(?<=log\ )|(?<=sign\ )|(?<=logged\ ))in
    \ (?:as\ \S+\ (?:with|using)\ |(?:as|with)\ \S+(?:\ and\ |\ /\ ))(?!/)"""

FINDERS: dict[str, Finder] = {
    **dict.fromkeys(("pass", "pwd", "secret", "token", "credential", "key", "auth", "sig"), _named),
    **dict.fromkeys(("密码", "密钥", "令牌", "口令"), _named),
    "authorization": _after(
        rf"(?i)authorization{_QUOTE}?\]?[ \t]*[:=,][ \t]*+(?:f?{_QUOTE}?(?:bearer|basic|token|digest|api-?key|bot) +"
        rf"|(?!f?{_QUOTE}?(?:bearer|basic|token)\b)(?={_QUOTE}?(?:[\w.~+/=-]{{0,64}}[0-9]|[A-Za-z]{{16}})))"
    ),
    "bearer": _after(r"(?i)bearer +", "some"),
    "cookie": shape(_COOKIES),
    "://": _url_user,
    " pass:": _after(r" pass:(?! )"),
    "identified ": _after(r"(?i)identified (?:with \w+ )?by +(?=[\"'])"),
    "securestring": _after(r"(?i)(?<=to-)securestring +(?:-String +)?(?:-AsPlainText +)?(?:-Force +)?(?!-)"),
    "echo": _after(rf"""echo +(?:-n +)?(?=(?:"[^"]*"|'[^']*'|[^\s|]+) *\|[^|\n]{{0,120}}{_READS_PASSWORD})"""),
    "curl": _option("curl", rf"(?:-[A-Za-z]*[uU]|--(?:proxy-)?user){_SPACED}{_USER}|-b{_SPACED}(?=\S{{1,64}}=)"),
    "http ": _option("http", rf"(?:-a|--auth){_SPACED}{_USER}"),
    "mysql": _option("mysql[a-z]*", r"-p(?!rint|erm|ath|rune|[0-9]+:)"),
    "mariadb": _option("mariadb[a-z-]*", "-p(?![0-9]+:)"),
    "mongo": _option("mongo[a-z]*", rf"-p{_SPACED}(?![0-9]+:)"),
    "sshpass": _after(rf"sshpass(?:{_GAP}+-v)?{_GAP}+-p{_GAP}*"),
    "login": _option("login", rf"-p{_SPACED}(?![0-9]{{1,5}}\s)"),
    **dict.fromkeys(("in as ", "in with "), _after(_LOGGING_IN, "some")),
    "plink": _option("plink", rf"-pw{_SPACED}"),
    "net use": _option("net use", rf"/(?i:u|user):\S+{_SPACED}(?![/*])"),
    "sqlcmd": _option("sqlcmd", rf"-P{_SPACED}"),
    "redis-cli": _option("redis-cli", rf"-a{_SPACED}"),
    "zip": _option("zip", rf"-P{_SPACED}"),
    "unzip": _option("unzip", rf"-P{_SPACED}"),
    "7z": _option("7z[az]?", "-p"),
    "ldap": _option("ldap[a-z]+", rf"-w{_SPACED}"),
    "smbclient": _option("smbclient", rf"-U{_SPACED}[^\s%]{{1,64}}%"),
}
