"""What to do about the errors that DSH's tools report by code."""

from dsh_health.base.language import translatable

DESCRIBE_LAYOUT = translatable(
    "Describe the project's layout in AGENTS.md, and have the agent list a folder before it guesses a path."
)
_READ_FIRST = translatable(
    "Add to AGENTS.md: read a file just before editing it. Check for a formatter that changes files meanwhile."
)
_NAME_REAL_TOOLS = translatable(
    "Check that AGENTS.md and skills name only tools that this profile has, with their real arguments."
)
ADVICE_BY_CODE = {
    **dict.fromkeys(("INVALID_ARGS", "UNKNOWN_TOOL"), _NAME_REAL_TOOLS),
    **dict.fromkeys(("FS_NOT_OBSERVED", "FS_STALE_VERSION", "FS_EDIT_NOT_FOUND", "FS_AMBIGUOUS_EDIT"), _READ_FIRST),
    "FS_NOT_FOUND": DESCRIBE_LAYOUT,
}
