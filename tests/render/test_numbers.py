import pytest

from dsh_health.base.numbers import age, compact, duration, money, percent, size


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ([compact(n) for n in (0, 999, 1000, 9996, 52_000, 999_600, 1_240_000)], "0|999|1.00k|10.0k|52.0k|1.00M|1.24M"),
        (
            [money(n, "USD") for n in (None, 0, 1e-7, 0.00155, 0.99996, 1234.5)],
            "unknown|$0.00|<$0.0001|$0.0015|$1.00|$1,234.50",
        ),
        ([percent(n, 1000) for n in (0, 1, 500, 999, 1000)], "0%|<1%|50%|>99%|100%"),
        ([duration(n) for n in (4200, 59_600, 185_000, 7_800_000, 273_600_000)], "4.2s|1m 00s|3m 05s|2h 10m|3d 4h"),
        ([age(n) for n in (-5, 60_000, 3_600_000, 172_800_000)], "now|1m|1h|2d"),
        ([size(n) for n in (999, 1000, 2_500_000)], "999 B|1.00 kB|2.50 MB"),
    ],
)
def test_numbers_at_the_edges_of_their_units(shown, expected):
    assert shown == expected.split("|")
