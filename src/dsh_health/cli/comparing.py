"""Writing a comparison, for `dsh-health compare` and `verdict diff`."""

from collections.abc import Mapping

from dsh_health.cli.output import Output
from dsh_health.compare.result import Comparison
from dsh_health.views.comparison_junit import comparison_suite
from dsh_health.views.comparison_page import comparison_page
from dsh_health.views.comparison_view import comparison_view

FORMATS = ("text", "json", "md", "html", "junit")


def write_comparison(comparison: Comparison, output: Output, more_data: Mapping[str, object] = {}) -> None:
    output.write(
        data=lambda: {**comparison, **more_data},
        document=lambda: comparison_view(comparison),
        page=lambda: comparison_page(comparison),
        suite=lambda: comparison_suite(comparison),
    )
