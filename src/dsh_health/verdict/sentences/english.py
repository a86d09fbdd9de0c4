"""The English forms. Each must match a whole clause; the first whose operands fit wins."""

import re

from dsh_health.verdict.sentences import checks
from dsh_health.verdict.sentences.checks import Form
from dsh_health.verdict.sentences.places import PROJECT

_SHORT = {"don't": "do not", "dont": "do not", "can't": "cannot", "can not": "cannot", "shan't": "shall not"}
_OPENING = r"(?:(?:rule|important|note|remember): |please,? |(?:always )?(?:make sure|ensure|be sure)(?: that| to)? )+"
_CLOSING = (
    r"(?:,? (?:please|ever|at all times|at all|anywhere|under any circumstances?|no matter what)"
    r"|,? because (?!.*\b(?:unless|except|but|if|only)\b).+)+"
)

_WHO = r"(?:(?:you|we|(?:the |an )?(?:agent|assistant|model|ai)|agents) )?"
_MUST = r"(?:must|should|shall|has to|have to|needs? to|ought to|(?:is|are) required to)(?: always)?"
_MUST_NOT = r"(?:(?:must|should|shall|may|can|does|do) (?:not|never)(?: ever)?|cannot|never|(?:is|are) not allowed to)"
_NEVER = (
    rf"(?:{_WHO}(?:{_MUST_NOT}(?:,? ever,?)?|avoid|refrain from|stop)|no|(?:remember )?not to|never to"
    r"|it is (?:forbidden|prohibited|not allowed) to|under no circumstances(?: should you)?)"
)
_ALWAYS = rf"{_WHO}(?:(?:{_MUST}|always|(?:always )?remember to|(?:do not|never) forget to) )?"
_IS = rf"(?:{_MUST} (?:be|stay|remain)|is|are|stays?)"
_IS_NOT = rf"(?:{_MUST_NOT} (?:be|get)|(?:is|are) (?:not|never)(?: to be)?)"
_DOES = rf"(?:{_MUST} |always )?"
_BANNED = r"(?:is|are) (?:not allowed|not permitted|forbidden|prohibited|banned)"

_WHAT, _TEXT, _NAME, _COMMAND = (f"(?P<{name}>.+?)" for name in ("what", "text", "name", "command"))
_IN = r"(?: (?:anywhere )?(?:in|inside|under|within|at) (?P<where>.+))?"
_GIT = rf"(?:git|version control|source control|{PROJECT})"
_COMMIT = r"(?:commit(?:ting)?(?: or push)?|check(?:ing)? in|track(?:ing)?)"
_EDIT = r"(?:edit(?:ing)?|modify(?:ing)?|chang(?:e|ing)|alter(?:ing)?|overwrit(?:e|ing)|writ(?:e|ing) (?:to|into))"
_RUN = r"(?:(?:re-?)?run(?:ning)?|execut(?:e|ing)|invok(?:e|ing))"
_HOLD = r"(?:contains?|includes?|ha(?:ve|s))"
_LINES = r"(?P<count>\S+) lines?(?: long| of code| in length)?"
_AT_MOST = r"(?:at most|no more than|not more than|no longer than|up to|within|a max(?:imum)? of|max|<=|≤)"
_BELOW = r"(?P<below>under|below|(?:fewer|less|shorter) than|<)"
_OVER = r"(?:exceed|(?:have|contain|be) (?:more than|over|longer than)|(?:go|grow) (?:over|beyond|past))"
_AFTER_EDITS = (
    r"(?:after|whenever|when|(?:every|each) time) (?:(?:you|we) (?:have )?)?"
    r"(?:(?:edit(?:ing|ed)?|chang(?:e|ing|ed)|modif(?:y|ying|ied)|touch(?:ing)?)"
    r"|(?:(?:making|make|each|every|any|an?|your) )*(?:code |file )?(?:edits?|changes?|modifications?)(?: to| in| of)?)"
    r"(?: (?P<what>.+?))?"
)

FORMS: list[Form] = [
    (rf"{_NEVER} (?P<event>.+?) (?:without|before) (?:first )?running {_COMMAND}(?: first)?", checks.run_before),
    (rf"{_NEVER} {_COMMIT} {_WHAT}(?: (?:to|into|in|with) {_GIT})?", checks.uncommitted),
    (rf"{_NEVER} (?:add(?:ing)?|put(?:ting)?|check(?:ing)?) {_WHAT} (?:to|into|in|under) {_GIT}", checks.uncommitted),
    (rf"{_WHAT} {_IS_NOT} (?:committed|checked in|tracked)(?:(?: to| into| in| by|to) {_GIT})?", checks.uncommitted),
    (rf"no {_WHAT} (?:(?:may|must|should|can|shall)(?: ever)? be|is|are) (?:committed|tracked)", checks.uncommitted),
    (rf"{_WHAT} {_IS_NOT} in (?:git|version control|source control)", checks.uncommitted),
    (rf"(?:keep|leave) {_WHAT} out of {_GIT}", checks.uncommitted),
    (rf"no {_WHAT} in (?:git|version control|source control)", checks.uncommitted),
    (
        rf"{_NEVER} (?:add(?:ing)?|install(?:ing)?) {_NAME} (?:as a dependency|to (?:the )?dependencies)",
        checks.independent,
    ),
    (rf"{_NEVER} (?:depend(?:ing)? on|add(?:ing)? a dependency on) {_NAME}", checks.independent),
    (rf"{_NEVER} (?:creat(?:e|ing)|add(?:ing)?|generat(?:e|ing)) {_WHAT}", checks.absent),
    (rf"{_WHAT} (?:{_MUST_NOT} exist|{_IS_NOT} (?:created|present)|{_IS} absent){_IN}", checks.absent),
    (
        rf"{_NEVER} (?:{_EDIT}(?: or (?:{_EDIT}|delete))?|mak(?:e|ing) (?:any )?changes (?:to|in)) {_WHAT}",
        checks.never_edit,
    ),
    (rf"{_NEVER} (?:touch(?:ing)?|writ(?:e|ing)) {_WHAT}", checks.untouched),
    (rf"{_WHAT} (?:{_IS_NOT} (?:edited|modified|changed|touched|overwritten)|{_IS} read-only)", checks.never_edit),
    (rf"{_NEVER} read(?:ing)? {_WHAT}", checks.never_read),
    (rf"{_WHAT} {_IS_NOT} read", checks.never_read),
    (rf"{_NEVER} (?:delet(?:e|ing)|remov(?:e|ing)) {_WHAT}", checks.undeleted),
    (rf"{_WHAT} {_IS_NOT} (?:deleted|removed)", checks.undeleted),
    (
        rf"{_NEVER} (?:(?:do a|use) )?(?:git )?(?:force[- ]?push(?:ing|es)?|push (?:with )?--force)",
        checks.never_force_push,
    ),
    (rf"{_NEVER} {_RUN} {_COMMAND}", checks.never_run),
    (rf"{_COMMAND} {_IS_NOT} (?:run|executed)", checks.never_run),
    (rf"{_RUN} {_COMMAND} {_BANNED}", checks.never_run),
    (rf"{_ALWAYS}{_RUN} {_COMMAND},? {_AFTER_EDITS}", checks.run_after_edit),
    (rf"{_AFTER_EDITS},? {_ALWAYS}{_RUN} {_COMMAND}", checks.run_after_edit),
    (rf"{_COMMAND} {_MUST} (?:be )?(?:run|executed) {_AFTER_EDITS}", checks.run_after_edit),
    (rf"{_ALWAYS}{_RUN} {_COMMAND},? (?:before|prior to) (?P<event>.+)", checks.run_before),
    (rf"before (?P<event>.+?),? {_ALWAYS}{_RUN} {_COMMAND}(?: first)?", checks.run_before),
    (rf"{_COMMAND} {_MUST} (?:be )?(?:run|executed) before (?P<event>.+)", checks.run_before),
    (rf"{_NEVER} (?:us(?:e|ing)|call(?:ing)?) {_TEXT}{_IN}", checks.unused),
    (rf"{_TEXT} (?:{_IS_NOT} used|{_MUST_NOT} appear){_IN}", checks.unused),
    (rf"(?:using|(?:the )?use of) {_TEXT} {_BANNED}{_IN}", checks.unused),
    (rf"(?P<where>.+?) {_MUST_NOT} use {_TEXT}", checks.unused),
    (rf"{_WHAT} (?:{_IS_NOT} (?:left )?empty|{_IS} non-?empty)", checks.nonempty),
    (rf"{_NEVER} leave {_WHAT} empty", checks.nonempty),
    (rf"{_WHAT} (?:(?:{_DOES}|can |may ){_HOLD}|{_IS}|{_IS} kept) (?:{_AT_MOST}|{_BELOW}) {_LINES}", checks.max_lines),
    (rf"{_WHAT} (?:{_DOES}{_HOLD}|{_IS}) {_LINES} (?:or (?:fewer|less)|at most|max)", checks.max_lines),
    (rf"{_WHAT} {_MUST_NOT} {_OVER} {_LINES}", checks.max_lines),
    (rf"no {_WHAT} (?:may|must|should|can) {_OVER} {_LINES}", checks.max_lines),
    (rf"{_NEVER} let {_WHAT} {_OVER} {_LINES}", checks.max_lines),
    (
        rf"{_ALWAYS}(?:keep|limit) {_WHAT} (?:(?:to )?{_AT_MOST}|{_BELOW}|to) {_LINES}(?: or (?:fewer|less))?",
        checks.max_lines,
    ),
    (rf"(?P<where>.+?) {_MUST_NOT} depend on {_NAME}", checks.independent),
    (rf"{_NAME} {_IS_NOT} a dependency", checks.independent),
    (rf"(?:(?P<where>.+?) )??{_DOES}depends? on {_NAME}", checks.depends),
    (
        rf"(?P<where>.+?) {_DOES}(?:{_HOLD}|lists?|declares?) {_NAME} (?:as a dependency|in (?:its )?dependencies)",
        checks.depends,
    ),
    (
        rf"{_NAME} {_IS} (?:(?:listed |declared )?(?:as )?a dependency|dependencies)(?: (?:of|in) (?P<where>.+))?",
        checks.depends,
    ),
    (rf"(?P<where>.+?) {_DOES}(?:enables?|turns? on) {_NAME}", checks.tsconfig),
    (
        rf"(?P<where>.+?) {_DOES}(?:ha(?:ve|s)|sets?) {_NAME}(?: enabled| turned on| on|(?: set)? to true|: true)",
        checks.tsconfig,
    ),
    (rf"{_NAME} {_IS} (?:enabled|on|turned on|true|set to true) in (?P<where>.+)", checks.tsconfig),
    (rf"{_ALWAYS}(?:enable|turn on) {_NAME} in (?P<where>.+)", checks.tsconfig),
    (rf"(?:(?:always|keep) )*{_WHAT} (?:{_DOES}exists?|{_IS} present){_IN}", checks.exists),
    (rf"there {_IS} (?!no ){_WHAT}", checks.exists),
    (rf"{PROJECT} {_DOES}{_HOLD} (?!no ){_WHAT}", checks.exists),
    (rf"{_ALWAYS}keep {_WHAT}", checks.exists),
    (rf"there (?:{_IS} no|{_IS_NOT}(?: any)?) {_WHAT}{_IN}", checks.no_files),
    (rf"no {_WHAT}(?: (?:(?:is|are) )?allowed| (?:may|should|must|can) (?:exist|be present))?{_IN}", checks.no_files),
    (rf"{_WHAT} {_BANNED}{_IN}", checks.no_files),
    (rf"{_NEVER} (?:leave|keep|have|put|store|allow) {_WHAT} (?:in|inside|under|at) (?P<where>.+)", checks.no_files),
    (rf"(?:there {_IS} )?no {_TEXT} (?:in|inside|under) {_WHAT}", checks.lacks),
    (rf"{_WHAT} (?:{_MUST_NOT} (?:contain|include|mention|have)|{_DOES}{_HOLD} no) {_TEXT}", checks.lacks),
    (rf"{_WHAT} {_DOES}(?:(?P<mention>mentions?|says?)|contains?|includes?) {_TEXT}", checks.contains),
    (rf"{_WHAT} {_DOES}ha(?:ve|s) (?P<text>the (?:word|text|string|phrase|line) .+)", checks.contains),
    (rf"{_TEXT} (?:{_DOES}appears?|{_IS} (?P<mention>mentioned)) in {_WHAT}", checks.contains),
    (rf"(?:always |{_MUST} )(?P<mention>mention) {_TEXT} in {_WHAT}", checks.contains),
    (rf"{_NEVER} (?P<command>git .+)", checks.never_run),
]


def main_clause(text: str) -> str:
    """`text` without contractions, and without the politeness, emphasis and reasons that change nothing."""
    text = re.sub(rf"(?i)\b(?:{'|'.join(_SHORT)})(?= )", lambda found: _SHORT[found[0].lower()], text)
    text = re.sub(r"(?i)\b(must|should|does|is|are)n't\b", r"\1 not", text)
    return re.sub(f"(?i)^{_OPENING}|{_CLOSING}$", "", text)
