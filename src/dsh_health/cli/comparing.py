"""Printing a comparison, for `dsh-health compare` and `verdict diff`."""

from dsh_health.cli.output import show, show_json
from dsh_health.cli.plumbing import emit
from dsh_health.compare.result import Comparison

FORMATS = ("text", "json", "md", "html", "junit")


def show_comparison(comparison: Comparison, format: str) -> None:
    if format == "json":
        show_json(comparison)
    elif format == "html":
        from dsh_health.views.comparison_page import comparison_page

        emit(comparison_page(comparison))
    elif format == "junit":
        from dsh_health.views.comparison_junit import comparison_as_junit

        emit(comparison_as_junit(comparison))
    else:
        from dsh_health.views.comparison_view import comparison_view

        show(comparison_view(comparison), format)
