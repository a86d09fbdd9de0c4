"""Find which DeepSeek Harness sessions went wrong, why, and at what cost."""

__version__ = "0.1.0"
__all__ = [
    "HealthError",
    "LogTables",
    "ScanTables",
    "cost",
    "errors",
    "grep",
    "load",
    "repair",
    "report",
    "scan",
    "show",
]

TYPE_CHECKING = False  # every command imports this module, so it does without even `typing`
if TYPE_CHECKING:
    from dsh_health.api import LogTables, ScanTables, cost, errors, grep, load, repair, report, scan, show
    from dsh_health.base.errors import HealthError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from dsh_health import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
