"""Cost by each request's model and time."""

import pytest

from dsh_health.base.settings import Settings
from fixtures.writer import HOUR, Session, Usage, read, unix_ms
from tests.support.analysis import diagnose
from tests.support.samples import looping

FLASH, PRO = "deepseek-flash", "deepseek-v4-pro"
# A hundredfold apart, so that no two rates can be mistaken for each other.
USAGE = Usage(cache_read=10**8, input=10**6, output=10**4)


def priced(cache_hit, cache_miss, output, factor=1):
    return pytest.approx(factor * (100 * cache_hit + cache_miss + output / 100), abs=1e-6)


def one_request(model, when):
    return Session(model=model, created_at=unix_ms(when)).reply("", usage=USAGE, ms=0)


@pytest.mark.parametrize(
    ("model", "when", "expected"),
    [
        ("deepseek-v4-flash", "2026-08-12T02:00:00Z", priced(0.0028, 0.14, 0.28)),
        (PRO, "2026-08-16T15:59:59Z", priced(0.003625, 0.435, 0.87)),
        (PRO, "2026-08-16T16:00:00Z", priced(0.022, 0.66, 1.98)),
        ("deepseek-v4-flash-vision-exp", "2026-08-20T12:00:00Z", priced(0.007, 0.22, 0.66)),
        (FLASH, "2026-09-10T03:59:59Z", priced(0.007, 0.22, 0.66, 2)),
        (FLASH, "2026-09-10T04:00:00Z", priced(0.003, 0.15, 0.60)),
        (PRO, "2026-10-14T07:00:00Z", priced(0.022, 0.66, 1.98, 2)),
        (FLASH, "2026-08-22T02:00:00Z", priced(0.007, 0.22, 0.66, 2)),  # a Saturday before the weekend rule
        (FLASH, "2026-08-23T02:00:00Z", priced(0.007, 0.22, 0.66)),
        (FLASH, "2026-10-17T07:00:00Z", priced(0.003, 0.15, 0.60)),  # Saturday
        (FLASH, "2026-09-25T07:00:00Z", priced(0.003, 0.15, 0.60)),  # Mid-Autumn Festival
        (FLASH, "2026-10-06T02:00:00Z", priced(0.003, 0.15, 0.60)),  # National Day week
        (FLASH, "2026-10-08T02:00:00Z", priced(0.003, 0.15, 0.60, 2)),
        (FLASH, "2027-01-01T02:00:00Z", priced(0.003, 0.15, 0.60)),
    ],
)
def test_the_price_of_the_day(model, when, expected):
    assert diagnose(one_request(model, when))["cost"] == {"amount": expected, "currency": "USD", "estimated": False}


def test_peak_hours():
    for hour in range(24):
        for clock in (f"{hour:02}:00:00", f"{hour:02}:59:59"):
            factor = 2 if hour in (1, 2, 3, 6, 7, 8, 9) else 1
            cost = diagnose(one_request(FLASH, f"2026-10-14T{clock}Z"))["cost"]
            assert cost["amount"] == priced(0.003, 0.15, 0.60, factor), clock


def test_a_session_that_runs_into_the_peak():
    session = one_request(FLASH, "2026-10-13T23:30:00Z").wait(2 * HOUR).reply(usage=USAGE)
    summary = diagnose(session)
    assert summary["cost"]["amount"] == priced(0.003, 0.15, 0.60, 3)
    assert [(usage["day"], usage["requests"]) for usage in summary["usage"]] == [("2026-10-13", 1), ("2026-10-14", 1)]


@pytest.mark.parametrize(("model", "expected"), [(FLASH, priced(0.02, 1, 4)), (PRO, priced(0.15, 4.5, 13.5))])
def test_yuan_have_their_own_price_list(model, expected):
    summary = diagnose(one_request(model, "2026-10-14T12:00:00Z"), settings=Settings(currency="CNY"))
    assert summary["cost"] == {"amount": expected, "currency": "CNY", "estimated": False}


def test_one_tariff_for_all_requests():
    settings = Settings(tariff_ms=unix_ms("2026-10-14T02:00:00Z"))
    for when in ("2026-08-12T02:00:00Z", "2026-10-14T02:00:00Z"):
        assert diagnose(one_request(FLASH, when), settings=settings)["cost"]["amount"] == priced(0.003, 0.15, 0.60)


@pytest.mark.parametrize("model", ["house-model", "deepseek-v9-ultra"])
def test_an_unknown_price_is_never_zero(model):
    summary = diagnose(looping(model=model))
    assert (summary["cost"], summary["unpriced_models"]) == (None, [model])
    assert {finding["wasted_cost"] for finding in summary["findings"] if finding["wasted_tokens"]} == {None}


def test_a_partly_known_cost_names_what_it_lacks():
    session = Session().step(read("a"), usage=USAGE)
    session.model = "house-model"
    summary = diagnose(session.reply())
    assert (summary["cost"]["amount"], summary["unpriced_models"]) == (priced(0.003, 0.15, 0.60), ["house-model"])
