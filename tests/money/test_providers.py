"""Who served a request, and which price list has its model."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import Usage as ListedUsage
from genai_prices import calc_price

from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from dsh_health.queries.totals import groups, totals
from fixtures.writer import Call, Session, Usage, failed, read, unix_ms, write_log
from tests.support.analysis import diagnose, settings_from
from tests.support.samples import VERSIONS

OFF_PEAK = unix_ms("2026-10-14T12:00:00Z")
USAGE = Usage(input=10_000, cache_read=100_000, output=1000)
FLASH = 0.0015 + 0.0003 + 0.0006


def asking(provider, model="deepseek-flash", usage=USAGE, **options):
    return Session(provider=provider, model=model, created_at=OFF_PEAK, **options).reply(usage=usage)


def cost(provider, model="deepseek-flash", usage=USAGE, toml=""):
    found = diagnose(asking(provider, model, usage), settings=settings_from(toml))["cost"]
    return found and (pytest.approx(found["amount"]), found["estimated"])


def by_the_library(maker, model, usage=USAGE):
    listed = ListedUsage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    when = datetime.fromtimestamp(OFF_PEAK / 1000, UTC)
    return float(calc_price(listed, model, provider_id=maker, genai_request_timestamp=when).total_price)


@pytest.mark.parametrize("version", VERSIONS)
def test_each_request_keeps_its_provider(version):
    session = Session(version=version, provider="relay", created_at=OFF_PEAK).step(read("a"), usage=USAGE)
    session.fail(usage=USAGE).step(read("b"), usage=USAGE, usage_in="stream")
    session.provider = "deepseek-official"
    summary = diagnose(session.reply(usage=USAGE))
    assert summary["providers"] == ["relay", "deepseek-official"]
    assert [(g["key"], g["cost"]["amount"], g["cost"]["estimated"]) for g in groups([summary], "provider", "USD")] == [
        ("relay", pytest.approx(3 * FLASH), True),
        ("deepseek-official", pytest.approx(FLASH), False),
    ]


@pytest.mark.parametrize(
    "model",
    [
        "DeepSeek-V4-Flash",
        "deepseek/deepseek-v4.1-flash",
        "hf:deepseek-ai/DeepSeek-V4.1-Flash-1017",
        "deepseek-v4-flash[1m]",
        "deepseek-v4-flash-20260731",
        "accounts/fireworks/models/deepseek-v4p1-flash",
        "deepseek-v4-flash:cloud",
    ],
)
def test_spellings_of_a_deepseek_model(model):
    assert cost("relay", model) == (FLASH, True)


@pytest.mark.parametrize(
    ("model", "maker", "listed"),
    [
        ("hf:zai-org/GLM-5.2", "zai", "glm-5.2"),
        ("hf:moonshotai/Kimi-K2.5", "moonshotai", "kimi-k2.5"),
        ("anthropic/claude-opus-4.6[1m]", "anthropic", "claude-opus-4-6"),
        ("claude-4.5-sonnet-thinking", "anthropic", "claude-sonnet-4-5"),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "anthropic", "claude-haiku-4-5"),
        ("GPT-4o", "openai", "gpt-4o"),
        ("gpt-4o-2024-05-13", "openai", "gpt-4o-2024-05-13"),
        ("gpt-4.1-mini(high)", "openai", "gpt-4.1-mini"),
    ],
)
def test_other_makers_list_prices(model, maker, listed):
    assert cost("relay", model) == (by_the_library(maker, listed), True)
    assert cost(maker, model) == (by_the_library(maker, listed), False)


def test_a_long_prompt_is_charged_at_its_own_tier():
    long = Usage(input=1000, cache_read=300_000, cache_write=5000, output=1000)
    session = Session(provider="relay", model="claude-sonnet-4-5", created_at=OFF_PEAK)
    summary = diagnose(session.step(read("a"), usage=USAGE).reply(usage=long))
    expected = sum(by_the_library("anthropic", "claude-sonnet-4-5", usage) for usage in (USAGE, long))
    assert summary["cost"]["amount"] == pytest.approx(expected)


def test_open_weights_take_a_hosts_price():
    assert cost("relay", "hf:Qwen/Qwen3-Coder-480B-A35B-Instruct")[1] is True


@pytest.mark.parametrize(
    "model", ["claude-opus-4-99", "deepseek-v4", "deepseek-v4-flash-lite", "gpt", "auto", "kimi-k2.55"]
)
def test_a_near_miss_is_no_match(model):
    assert cost("relay", model) is None


@pytest.mark.parametrize(
    ("provider", "model", "is_local"),
    [
        ("LM Studio", "deepseek-v4-flash", True),
        ("my_vllm", "deepseek-v4-flash", True),
        ("本地模型", "deepseek-v4-flash", True),
        ("box", "qwen3:32b", True),
        ("ollama-cloud", "deepseek-v4-flash", False),
        ("ollama", "deepseek-v4-flash:cloud", False),
        ("local-proxy", "deepseek-v4-flash", False),
        ("local", "claude-opus-4-6", False),
        ("janus", "deepseek-v4-flash", False),
    ],
)
def test_a_local_server_has_no_price(provider, model, is_local):
    assert (cost(provider, model) is None) == is_local


@pytest.mark.parametrize(
    ("provider", "toml", "expected"),
    [
        ("relay", '[providers.Relay]\nbilling = "flat"', (0, False)),
        ("relay", '[providers.relay]\nbilling = "local"', None),
        ("relay", '[providers.relay]\nbilling = "list-price"', (FLASH, False)),
        ("ollama", '[providers.ollama]\nbilling = "reseller"', (FLASH, True)),
        ("relay", '[providers.relay.prices."*"]\ninput = 1\noutput = 0', (0.11, False)),
        ("relay", "[providers.relay.prices.DeepSeek-Flash]\ninput = 1\noutput = 0", (0.11, False)),
        ("other", "[providers.relay.prices.deepseek-flash]\ninput = 1\noutput = 0", (FLASH, True)),
        ("relay", '[prices.deepseek-flash]\ninput = 1\noutput = 0\n[providers.relay]\nbilling = "flat"', (0, False)),
    ],
)
def test_the_settings_price_a_provider(provider, toml, expected):
    assert cost(provider, toml=toml) == expected


@pytest.mark.parametrize(
    ("toml", "key"),
    [
        ('[providers.a]\nbilling = "free"', 'providers."a".billing'),
        ("[providers.a]\nflat = true", 'providers."a".flat'),
        ("[providers.a.prices.m]\ninput = 1", 'providers."a".prices."m".output'),
        ("providers = 1", "providers"),
        ("yuan_per_dollar = 0", "yuan_per_dollar"),
    ],
)
def test_a_bad_setting_is_named(toml, key):
    with pytest.raises(HealthError) as raised:
        settings_from(toml)
    assert f"`{key}`" in str(raised.value)


def test_dollars_become_yuan_only_at_the_users_rate():
    assert cost("zai", "glm-5.2", toml='currency = "CNY"') is None
    assert cost("zai", "glm-5.2", toml='currency = "CNY"\nyuan_per_dollar = 7') == (
        7 * by_the_library("zai", "glm-5.2"),
        True,
    )


def test_input_that_is_reported_twice_is_billed_once():
    assert cost("relay", usage=USAGE._replace(cache_write=USAGE.input)) == (FLASH, True)


@pytest.mark.parametrize("version", VERSIONS)
def test_billed_requests_without_usage_are_counted(version):
    session = Session(version=version).prompt()
    session.event("session/title-llm-request", {})
    for call in (Call("web_search", {}, "found"), failed("web_search", {}, "bad key", "WEB_PROVIDER_ERROR")):
        session.begin_step()
        for _ in range(3):
            session.event("web/deepseek-search-llm-request", {})
        session.step(call)
    summary = diagnose(session.fail().compact(error="too long").reply(usage=None))
    assert [summary[f"unmetered_{kind}"] for kind in ("searches", "titles", "requests")] == [3, 1, 6]


def test_a_total_with_nothing_priced_is_unknown():
    sessions = [diagnose(asking("relay", "house-model")), diagnose(Session("empty"))]
    total = totals(sessions, "USD")
    assert (total["cost"], {cause["cost"] for cause in total["causes"]}) == (None, {None})
    assert [group["cost"] for group in groups(sessions, "project", "USD")] == [None]


@pytest.mark.slow
@pytest.mark.parametrize(("model", "expected"), [("DeepSeek-V4.1-Flash", [False, False]), ("glm-5.2", [True, False])])
def test_genai_prices_is_loaded_only_on_need(tmp_path, model, expected):
    write_log(asking("relay", model), tmp_path)
    script = (
        "import sys, dsh_health; assert dsh_health.cost(root=sys.argv[1])['cost']; print('genai_prices' in sys.modules)"
    )
    runs = [subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, check=True) for _ in expected]
    assert [run.stdout.strip() == b"True" for run in runs] == expected


def test_yuan_in_august():
    session = Session(created_at=unix_ms("2026-08-26T12:00:00Z")).reply(usage=USAGE)
    assert diagnose(session, settings=Settings(currency="CNY"))["cost"]["amount"] == pytest.approx(
        0.015 + 0.005 + 0.0045
    )
