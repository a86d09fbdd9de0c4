"""dsh-health.toml."""

from pathlib import Path

import pytest

from dsh_health.base.configuration import load_settings
from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from fixtures.writer import Call, Session, Usage, unix_ms
from tests.support.analysis import alarms, diagnose, settings_from, stored
from tests.support.cli import dsh_health
from tests.support.samples import looping

OWN_PRICE = '[prices."house-1.5"]\ninput = 2\ncache_read = 0.5\ncache_write = 3\noutput = 10\n'


def cost(model, text, when="2026-10-14T07:00:00Z", **options):
    session = Session(model=model, created_at=unix_ms(when)).reply(usage=Usage(10**6, 10**7, 10**8, 10**9))
    return diagnose(session, settings=settings_from(text, **options))["cost"]


@pytest.mark.parametrize("model", ["house-1.5", "deepseek-flash"])
def test_the_users_own_price_holds_at_any_hour(model):
    found = cost(model, OWN_PRICE.replace("house-1.5", model))
    assert found == {"amount": 2 + 5 + 300 + 10_000, "currency": "USD", "estimated": False}


def test_a_price_in_one_currency_is_unknown_in_another():
    assert cost("house-1.5", OWN_PRICE, currency="CNY") is None
    assert cost("house-1.5", 'currency = "CNY"\n' + OWN_PRICE)["currency"] == "CNY"


def test_a_free_model_costs_nothing():
    assert cost("local", "[prices.local]\ninput = 0\noutput = 0")["amount"] == 0


def test_an_added_holiday_has_no_peak():
    usual, holiday = (cost("deepseek-flash", text)["amount"] for text in ("", "holidays = [2026-10-14]"))
    assert usual == pytest.approx(2 * holiday)


def test_a_threshold_can_be_moved():
    session = Session().run(Call("grep", {"pattern": "a"}, "a.py"), Call("grep", {"pattern": "a"}, "a.py")).reply()
    assert alarms(diagnose(session)) == []
    assert alarms(diagnose(session, settings=settings_from("[thresholds]\nrepeat_calls = 2"))) == ["repeat"]


@pytest.mark.parametrize(("pattern", "quiet"), [("read", True), ("re*", True), ("bash", False)])
def test_an_ignored_tool_is_counted_but_not_judged(pattern, quiet):
    summary = diagnose(looping(), settings=settings_from(f'ignored_tools = ["{pattern}"]'))
    assert (alarms(summary) == [], summary["tool_calls"]) == (quiet, 8)


def test_the_nearest_file_upward_counts(tmp_path, monkeypatch):
    assert load_settings() == Settings()
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "dsh-health.toml").write_text("this is never read")
    (tmp_path / "a" / "dsh-health.toml").write_bytes(b'\xef\xbb\xbf\r\ncurrency = "CNY"\r\n\r\n')
    monkeypatch.chdir(tmp_path / "a" / "b")
    assert load_settings().currency == "CNY"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("curency = 'USD'", "curency"),
        ("currency = 'EUR'", "currency"),
        ("[thresholds]\nrepeats = 4", "repeats"),
        ("[thresholds]\nrepeat_calls = 'many'", "repeat_calls"),
        ("[thresholds]\nrepeat_calls = 0", "repeat_calls"),
        ("[thresholds]\ntool_error_rate = 40", "tool_error_rate"),
        ("thresholds = 3", "thresholds"),
        ("ignored_tools = 'read'", "ignored_tools"),
        ("[prices.m]\ninput = 1\noutput = 1\ncached = 1", "cached"),
        ("[prices.m]\ninput = 1", "output"),
        ("[prices.m]\ninput = -1\noutput = nan", "input"),
        ("[prices.gpt-4.1]\ninput = 1\noutput = 1", "gpt-4"),
        ("\ncurrency = USD", "line 2"),
    ],
)
def test_a_mistake_is_named(text, named):
    with pytest.raises(HealthError, match=rf"dsh-health\.toml.*{named}"):
        settings_from(text)


def test_a_command_stops_at_a_mistake():
    Path("dsh-health.toml").write_text("treshold = 1")
    done = dsh_health("report", stored(looping()))
    assert (done.returncode, done.stdout, "treshold" in done.stderr) == (1, "", True)
