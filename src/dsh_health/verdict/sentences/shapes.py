"""The shapes of sentences that have a check, in the words of `lexicon.py`. The first whose operands fit wins.

A shape is a regular expression over words. `X` is an operand and `W` a bare one, other capitals are the phrases
below, and `name=PHRASE` hands that part to the shape's function.
"""

import re
from collections.abc import Callable
from functools import cache

from dsh_health.verdict.ledger import Check
from dsh_health.verdict.sentences import about_commits as commits
from dsh_health.verdict.sentences import about_conduct as conduct
from dsh_health.verdict.sentences import about_files as files
from dsh_health.verdict.sentences import about_names as names
from dsh_health.verdict.sentences.sentence import BARE_OPERAND, OPERAND

_PHRASES = {
    "OR": "and | or | comma",
    "LIST": "X (OR X)*",
    "NAME": "(file | folder)? X (file | folder | code | library)?",
    "NAMES": "NAME (OR NAME)*",
    "ANY": "file | thing | code | tests",
    "WHERE": "in (NAMES | project code? | root | code | tests | file) (in NAMES)?",
    "PATHS": "(NAMES | ANY)? WHERE | WHERE (NAMES | ANY) | thing? NAMES",
    "TOKENS": "(construct | library)? X (construct | library | tool)? (OR X (construct | library | tool)?)*",
    "GIT": "git | project | remote",
    "GITVERB": "commit | push | forcepush",
    "ACTION": """(create | use)? (GITVERB | amend | rebase | stash | skiphooks | pr | create new?
            branch)(edit | code | thing | task)* (to (remote | project))? (with? LIST)?""",
    "EVENTS": "(ACTION | (run | use)? X) (OR (ACTION | (run | use)? X))*",
    "CHORES": """(chore | tests | delete | install | depend | library | run | edit | read | write |
            file | code | thing | X file | and | or)+""",
    "MEANS": """(use | run | with | only)* (X (or X)* (tool | chore | library | construct)? | chore
            | (edit | read | write | file) tool)+""",
    "ADVICE": """(project | for? CHORES | W (W | file)? with)? MEANS only? ((for | to | with | in)?
            CHORES)? (in project)?
        | CHORES chore""",
    "EDIT": "((create | delete) or)? (edit | touch) (OR (edit | touch | create | delete))*",
    "EDITED": """have? finish? EDIT finish? to? ANY?
        | (ANY)+ have? EDIT
        | finish? write finish? code
        | finish (task | EDIT)?""",
    "CHANGED": "have? EDIT finish? to? what=PATHS | what=PATHS have? EDIT | EDIT what=PATHS finish",
    "FINISH": "finish (task | code | edit | thing)* (with task)? | (task | edit | code)+ finish",
    "ENDING": "(after | for | to) EDITED | EDIT finish code? | before FINISH | finally task? | after task finish",
    "TOOLS": "(for? (chore | tests | code | file | edit | and)+ (with run?)?)? command=LIST",
    "THAT": "W | chore | tests | code | file | edit | task | project | library | depend | and",
    "RUN": """first? have? (run | use | require run? | with run?) TOOLS
        | (chore | tests | edit | create | run) THAT* with run? command=LIST
        | chore? command=LIST have? run?""",
    "DO": """(RUN ((chore | create | edit) THAT* | (to | for) (project | ANY | edit file))? |
            run? TOOLS have? passing=PASS| passing=PASS command=LIST) (first | after)?""",
    "PASS": "run? pass",
    "WORK": """start? (EDIT | write | create) to? ANY?
        | start (to? (new? task | code | EDIT | write code | with))?
        | task start?""",
    "READ": "first? have? read file? document=NAMES first? | document=NAMES read first?",
    "MESSAGE": "(to? (message | subject | commit))+",
    "MARKS": """(emoji | period | english | chinese | issue | X) (construct | lines)? (OR (emoji |
            X) (construct | lines)?)*""",
    "AMOUNT": """(atmost | to atmost?) count=X unit=UNIT
        | (to | in) count=X unit=UNIT atmost?
        | below=BELOW count=X unit=UNIT
        | count=X unit=UNIT atmost""",
    "UNIT": "lines | characters",
    "BELOW": "below",
    "BRANCHES": "branch? LIST branch?",
    "GITVERBS": "(GITVERB | edit) (OR GITVERB)*",
}

Build = Callable[..., Check]
_SHAPES: list[tuple[str, Build]] = [
    # Commit messages
    ("""(MESSAGE | use | with | in | for | to | write | format)* conventional (MESSAGE | for
            | in | format | write | with | prefix | start)* examples=LIST?""", commits.conventional),
    ("""(MESSAGE (use | with | in | write | have)* format? template=X format? | (use | with)
            format? template=X format? (for | in) MESSAGE| (write | format | chore) MESSAGE
            (with | in) format? template=X)""", commits.templated),
    ("""MESSAGE (start | prefix) with? prefixes=LIST
        | (start | prefix) MESSAGE with prefixes=LIST
        | MESSAGE with prefixes=LIST start""", commits.prefixed),
    ("""never (use | have | put | create | write | mention | give)? marks=MARKS (in | to) MESSAGE
        | keep marks=MARKS outof MESSAGE
        | MESSAGE never (use | have | put | create | write | mention | give | finish with)?
            marks=MARKS (in MESSAGE)?
        | never finish MESSAGE with marks=MARKS
        | marks=MARKS never have? in MESSAGE
        | MESSAGE never with marks=MARKS finish
        | never marks=MARKS finally MESSAGE""", commits.lacking),
    ("""(keep | write)? MESSAGE (have | mention | use | with | in | write | to | start |
            prefix | finish | give | require)* marks=(MARKS | capital | lowercase | oneline) (write |
            start | only)?
        | (have | mention | use | put | create | give | write)+ marks=(MARKS | oneline) (in
            | for | to | write)? MESSAGE
        | marks=capital MESSAGE
        | (start | prefix) MESSAGE with marks=(issue | capital | lowercase)""", commits.having),
    ("""keep? MESSAGE size? (keep | have)? AMOUNT (in MESSAGE)?
        | MESSAGE size? never exceed count=X characters (in MESSAGE)?
        | keep? size? to? MESSAGE AMOUNT
        | AMOUNT (in | for) MESSAGE""", commits.short_subject),
    # Branches
    ("""never actions=GITVERBS (edit | code | thing)* (to | in) branches=BRANCHES
        | never to branches=BRANCHES actions=GITVERBS code?
        | branches=BRANCHES never actions=GITVERBS (to | in)?
        | actions=GITVERBS (to | in) branches=BRANCHES never
        | branches=BRANCHES offlimits (for | to) actions=GITVERBS
        | (edit | commit) (to | in) W? branch never (to | in) branches=BRANCHES
        | never actions=forcepush branches=BRANCHES""", commits.protected),
    ("""new? branch (start with | use format? | format | prefix with? | with)? patterns=LIST
            (prefix | start | format)?
        | prefix new? branch with patterns=LIST""", commits.branch_names),
    # What must run, and when
    ("""(ENDING comma?)+ DO (ENDING* | finish)
        | DO ENDING+
        | EDITED require run? TOOLS after? (before FINISH)?
        | use EDITED with run? command=LIST
        | (finish | finally) (task | edit)? (edit ANY)? with run? command=LIST ENDING?
        | command=LIST use EDITED
        | chore (edit | task) with run? command=LIST
        | never (FINISH | keep task) (after EDITED)? without DO
        | (task | edit | code)+ (never | insteadof) finish without DO
        | run command=LIST and finish""", conduct.run_after_edit),
    ("""((after | for | to) CHANGED | EDIT finish what=PATHS) comma? DO (before FINISH)?
        | must EDIT what=PATHS run command=LIST
        | DO (after | for | to) CHANGED (before FINISH)?
        | CHANGED require run? TOOLS after?
        | command=LIST use CHANGED
        | (use | chore) CHANGED with run? command=LIST
        | never EDIT what=PATHS without run command=LIST after?""", conduct.run_after_edit),
    ("""(after EDITED)? before event=EVENTS comma? DO
        | DO (after EDITED and?)? before event=EVENTS
        | never event=EVENTS (without | before) DO
        | only event=EVENTS after DO
        | before event=EVENTS comma? DO (and | before)? ACTION
        | first DO and? event=ACTION""", conduct.run_before),
    ("""(start with)? READ (before | for)? WORK
        | (before | start | in start) WORK? READ
        | start with READ
        | first read document=NAMES
        | read document=NAMES first
        | never WORK (without | before) READ""", conduct.read_first),
    ("""(start with)? READ before (EDIT | write | create) to? what=PATHS
        | before (EDIT | write | create) to? what=PATHS comma? READ
        | never EDIT to? what=PATHS (without | before) READ
        | after EDIT to? what=PATHS first read document=NAMES
        | after EDIT to? what=PATHS read document=NAMES first
        | first read document=NAMES EDIT what=PATHS""", conduct.read_first),
    # How a command must run
    ("signoff commit (with? means=X)? | commit signoff (with? means=X)?", commits.signed_off),
    ("never pipe source=X to command=X", conduct.never_pipe),
    ("(pass | give | create | use | have | with | prefix) extra=LIST with command=LIST", conduct.accompanied),
    ("""(run | use | give | prefix | pass)? command=(LIST file? | commit | push) only? (run
            | use | with | have | pass | give | create | require | prefix | in)+ extra=LIST (run
            | give | prefix)?
        | (give | pass | run) command=X extra=LIST
        | (pass | give | create | use | have | put | with | prefix) extra=LIST (to | for |
            with | after | before | in)? (run | use)? command=(LIST file?)
        | never (run | use)? command=LIST (without | except) (pass | give | with | create)?
            extra=LIST prefix?
        | (after | for) (run | use)? command=(LIST file?) comma? (pass | give | create | use
            | have | with | prefix with?) extra=LIST
        | only run command=LIST (with | in) extra=LIST""", conduct.accompanied),
    ("""never (run | use) command=LIST with option=LIST
        | never (pass | give | create | use) option=LIST (to | with | for | after | in) (run
            | use)? command=(LIST | GITVERB)
        | never command=GITVERB with option=LIST""", conduct.never_with),
    # Files in git, and dependencies
    ("""never (commit | push) (or push)? what=PATHS ((to | in | with) GIT)?
        | never (create | put) what=PATHS (to | in) GIT
        | keep what=PATHS outof GIT
        | what=PATHS (never | insteadof) (commit ((to | in | with) GIT)? | (in | put |
            create to?) git)
        | never what=PATHS (commit | in git)
        | never to GIT commit what=PATHS
        | never put what=PATHS git""", files.uncommitted),
    ("""never (create | install | import | use | have) (library? name=LIST library? to?
            depend (in project)? | depend name=LIST)
        | (project | where=NAME)? never depend library? name=LIST library? (in project)?
        | name=LIST never depend
        | never name=LIST depend
        | never (create | put) name=LIST (to | in) where=NAME
        | name=LIST never (create | list | have) (to | in) where=NAME
        | where=NAME never (list | have) name=LIST (in? depend)""", files.independent),
    ("""must? (project | where=NAME)? depend name=LIST
        | must where=NAME (have | list) name=LIST in? depend
        | must name=LIST list? depend ((in | to) (project | where=NAME))?""", files.depends),
    ("""where=NAME (enable | give) name=LIST enable?
        | where=NAME (have | keep) name=LIST enable
        | (keep? name=LIST keep? enable | keep? enable name=LIST) enable? in where=NAME
        | never disable name=LIST in where=NAME""", files.tsconfig),
    # Files that are not to be touched
    ("never touch what=PATHS | never write what=PATHS", files.untouched),
    ("""never (EDIT | write) (OR write)? to? what=PATHS
        | what=PATHS never (EDIT | write)
        | keep? what=PATHS keep? readonly
        | offlimits what=PATHS
        | what=PATHS offlimits
        | never to what=PATHS EDIT""", conduct.never_edit),
    ("never (read OR)* read (thing to?)? what=PATHS | what=PATHS never (read OR)* read", conduct.never_read),
    ("never delete what=PATHS | what=PATHS never delete", files.undeleted),
    ("never (create | write | put)? new what=PATHS | never create what=NAMES to where=NAMES", conduct.never_create),
    ("never create what=PATHS | what=NAMES (never (exist | create) | absent) where=WHERE?", files.absent),
    # What files must be like
    ("what=PATHS (never keep? empty | nonempty) | never keep what=PATHS empty", files.nonempty),
    ("""keep? what=(PATHS | code) size? (keep | have)? AMOUNT where=WHERE?
        | what=(PATHS | code) size? never have? exceed count=X lines where=WHERE?
        | never size? what=(PATHS | code) X? have? exceed count=X lines where=WHERE?
        | AMOUNT (for | in) what=PATHS""", files.max_lines),
    ("""must what=PATHS exist where=WHERE?
        | must? keep what=NAMES exist?
        | must (exist | have | keep)? what=NAMES where=WHERE?
        | must project have what=PATHS""", files.exists),
    ("""never (exist | have | keep | put)? what=PATHS exist?
        | what=NAMES never where=WHERE?
        | (project | where=NAMES) (never have | have never) what=NAMES
        | never what=NAMES exist where=WHERE""", files.no_files),
    ("""what=NAMES (never (have | mention) | have never) text=LIST
        | never (have | mention)? text=LIST in what=NAMES""", files.lacks),
    ("""must what=NAMES (have | mention | list) text=LIST
        | must (have | mention) text=LIST in what=NAMES
        | must text=LIST (have | mention) in what=NAMES""", files.contains),
    # Commands and names that are not to be used
    ("""never import (in? name=TOKENS) (where=WHERE | to where=NAMES)?
        | where=PATHS never (import | depend) in? name=TOKENS
        | name=TOKENS never import (where=WHERE | to where=NAMES)?
        | never name=TOKENS import where=WHERE?""", names.never_import),
    ("""never (run | start) (or (run | start))? command=LIST (to thing | in project)?
        | run command=LIST never
        | command=LIST never run
        | never command=(ACTION (OR ACTION)*)
        | command=ACTION never
        | command=LIST offlimits
        | offlimits command=LIST
        | never ((EDIT | write | read) file | install (depend | chore) | chore file?) with
            command=LIST""", conduct.never_run),
    ("""never (verb=use | have | keep | write | verb=create | put | commit | pass)?
            name=TOKENS (keep | have | use)? (where=WHERE | to where=(NAMES | code))?
        | use? name=TOKENS never (use | have | commit | keep)? where=WHERE?
        | where=(PATHS | code | project | tests) (never (use | have)? | have never) name=TOKENS
        | keep never name=TOKENS where=WHERE?
        | never chore+ with name=TOKENS where=WHERE?
        | keep name=TOKENS outof where=(NAMES | code | project)
        | never use name=TOKENS (to | for) thing""", names.never_use),
    ("""advice=ADVICE comma? (insteadof | never) (use | run | with)? name=TOKENS
            where=WHERE? ((for | to)? CHORES)?
        | (insteadof | never) (use | run)? name=TOKENS where=WHERE? comma? advice=(use MEANS)
        | replace name=TOKENS with advice=X where=WHERE?""", names.never_use),
]  # fmt: skip


def _expanded(shape: str) -> str:
    return re.sub(r"\b[A-Z]{2,}\b", lambda found: f"({_expanded(_PHRASES[found[0]])})", shape)


@cache
def _compiled(shape: str) -> re.Pattern[str]:
    """A name may stand in several alternatives, so each of its groups gets a number."""
    text = re.sub(r"(\w+)=(\w+)\b", r"\1=(\2)", " ".join(_expanded(shape).split()))
    numbers = iter(range(len(text)))

    def translated(found: re.Match[str]) -> str:
        if found[1]:
            return f"(?P<{found[1]}_{next(numbers)}>"
        return {"(": "(?:", " ": "", "X": f"(?:{OPERAND} )", "W": f"(?:{BARE_OPERAND} )"}.get(
            found[0], f"(?:{found[0]} )"
        )

    return re.compile(re.sub(r"(\w+)=\(|\w+|[( ]", translated, text))


def fitting(plain: str) -> list[tuple[Build, dict[str, str]]]:
    """The function and the parts of each shape that the words have. Only some shapes insist on a "must"."""
    found = (
        (build, _compiled(shape).fullmatch(plain) or _compiled(shape).fullmatch(plain.removeprefix("must ")))
        for shape, build in _SHAPES
    )
    return [
        (build, {name.rpartition("_")[0]: part for name, part in match.groupdict().items() if part})
        for build, match in found
        if match
    ]


def is_advice(plain: str) -> bool:
    """Whether the words only say what to use."""
    return bool(_compiled("must? ADVICE").fullmatch(plain))


def is_paths(plain: str) -> bool:
    return bool(_compiled("PATHS | tests").fullmatch(plain))
