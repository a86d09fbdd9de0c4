"""The status words of results. They are English in JSON and in stored files, and translated for a person."""

from dsh_health.base.language import say, translatable

# For the catalogue: `say` gets these as values.
_WORDS = (
    # Outcomes of rules and trials
    translatable("passed"),
    translatable("violated"),
    translatable("broken"),
    translatable("no-data"),
    translatable("not-run"),
    translatable("unhomed"),
    translatable("failed"),
    translatable("stopped"),
    translatable("unfinished"),
    translatable("exit"),
    translatable("improved"),
    translatable("regressed"),
    # Rules
    translatable("candidate"),
    translatable("promoted"),
    translatable("ineffective"),
    translatable("adopted"),
    translatable("unchecked"),
    translatable("unreached"),
    translatable("recurrences"),
    translatable("obeyed"),
    # Skills
    translatable("total"),
    translatable("skillCandidates"),
    translatable("written"),
    translatable("unchanged"),
    translatable("kept"),
    # Plugins
    translatable("warn"),
    translatable("fail"),
    translatable("registered"),
    translatable("built"),
    translatable("profile"),
)


def tally(**values: object) -> str:
    """As in `passed=2 violated=0`."""
    return " ".join(f"{say(word)}={value}" for word, value in values.items())


def state_cell(state: str) -> str:
    """As wide as that of any other state."""
    return say(state).ljust(len(say("ineffective")))
