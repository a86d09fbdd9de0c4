"""Guards: the checks that sentences compile to, which run in this process, and the user's own shell commands."""

from itertools import product

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.guards.paths import FILE_CHECKS
from dsh_health.verdict.guards.tree import Tree
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.outcomes import Result

BEHAVIOUR_KINDS = ("never-run", "never-edit", "never-read", "run-after-edit", "run-before")
_MANIFEST_KINDS = ("depends", "independent", "tsconfig")
_SHOWN_FAULTS = 10


def evaluate(check: Check, tree: Tree) -> Result:
    """Check a rule about files. HealthError or OSError means that the check is broken."""
    kind = check["kind"]
    if kind in _MANIFEST_KINDS:
        from dsh_health.verdict.guards.manifests import MANIFEST_CHECKS

        find_faults = MANIFEST_CHECKS[kind]
    elif kind in FILE_CHECKS:
        find_faults = FILE_CHECKS[kind]
    else:
        raise HealthError(say("this release does not know checks of kind {kind!r}", kind=kind))
    pairs = product(check["subjects"], check.get("values", [""]))
    faults = list(dict.fromkeys(fault for subject, value in pairs for fault in find_faults(tree, subject, value)))
    if (more := len(faults) - _SHOWN_FAULTS) > 0:
        faults[_SHOWN_FAULTS:] = [say("and {more} more", more=more)]
    return Result("violated" if faults else "passed", "\n".join(faults))
