"""Rules that are checked, against a project's files and against what the agent really did."""

from dsh_health.verdict.facade import Verdict

__all__ = ["Verdict"]
