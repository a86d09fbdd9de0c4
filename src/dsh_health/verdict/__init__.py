"""Rules that are checked, against a project's files and against what the agent really did."""

__all__ = ["Verdict"]

TYPE_CHECKING = False  # `verdict --help` imports this module, and needs none of the rest
if TYPE_CHECKING:
    from dsh_health.verdict.facade import Verdict
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from dsh_health.verdict.facade import Verdict

        return Verdict
