"""No credential from a log reaches a summary or the cache."""

import json
import os
from pathlib import Path

import pytest

import dsh_health
from fixtures.writer import Call, Session, bash, failed
from tests.support.analysis import alarms, diagnose, stored

SECRET = "Zq8xW2vLp4Tn7Rk1Yb5Hd3Fs9Gm6Jc0A"
CARRIERS = [
    f"sk-{SECRET}",
    f"ghp_{SECRET}",
    f"curl -H 'Authorization: Bearer {SECRET}'",
    f"DEEPSEEK_API_KEY={SECRET} make",
    f"psql postgres://app:{SECRET}@db/shop",
    f'{{"password": "{SECRET}"}}',
    f"deploy --token {SECRET}",
    f"数据库密码：{SECRET}",
    f"first line\nsk-{SECRET}",
    f"-----BEGIN PRIVATE KEY-----\n{SECRET}",
    *(f"{'x' * width} sk-{SECRET}" for width in (30, 45, 60, 75, 105, 145)),
]


def assert_no_trace(session):
    summary = diagnose(session, cache=True)
    cached = [path.read_bytes() for path in Path(os.environ["DSH_HEALTH_CACHE_DIR"]).rglob("*") if path.is_file()]
    assert alarms(summary)
    for text in (json.dumps(summary, default=dict), *(data.decode("latin-1") for data in cached)):
        assert not [SECRET[at : at + 5] for at in range(len(SECRET) - 4) if SECRET[at : at + 5] in text]


@pytest.mark.parametrize("text", CARRIERS)
def test_titles_excerpts_and_errors_are_masked(text):
    session = Session().prompt(text).title(text).run(*[bash(text, text, exit=1)] * 7).reply()
    session.run(*[failed("mcp__db__query", {"text": text}, text)] * 7).reply()
    session.compact(error=text).compact(error=text).compact(error=text).step(text=f"I will use {text} again.\n" * 200)
    assert_no_trace(session.fail(message=text).fail("AUTH", message=text, fatal=True))


@pytest.mark.parametrize("arguments", [{"password": SECRET}, {"headers": {"Authorization": f"Bearer {SECRET}"}}])
def test_an_argument_that_is_named_like_a_credential_is_masked(arguments):
    assert_no_trace(Session().run(*[Call("mcp__db__login", arguments, "refused")] * 8).reply())


# Too short and plain to be known by itself.
PLAIN_CARRIERS = [
    "aws configure set aws_secret_access_key {}",
    "setx DEEPSEEK_API_KEY {}",
    "Connect-Db -Password {}",
    'ConvertTo-SecureString "{}" -AsPlainText',
    "Server=db;Uid=sa;Pwd={};",
    "sqlcmd -S db -U sa -P {}",
    "plink -pw {} host",
    "net use Z: //nas/share /user:ana {}",
    "echo {} | sudo -S ls",
    "echo '{}' | docker login --password-stdin",
    "curl 'https://maps.example/a?key={}&b=1'",
    "curl 'https://blob.example/a?sv=1&sig={}'",
    "curl -H 'Cookie: theme=dark; session={}' shop.example",
    "curl -H 'Authorization: ApiKey {}'",
    "ALTER USER app WITH PASSWORD '{}'",
    "CREATE USER app IDENTIFIED BY '{}'",
    "openssl rsa -passin pass:{}",
    "postgres://ann@shop.example:{}@db",
    'os.environ["API_KEY"] = "{}"',
    'password: str = "{}"',
    "secretKey: {}",
    "DB_PASSWORD_PROD={} make",
    'password="a\\"{}"',
    "the password is {}",
]


def test_a_password_is_known_by_what_announces_it():
    harmless = ["--- PASS: TestCart", "set -e; make", "token_count=12", "PWD=/app make", "echo hi | sudo tee log"]
    harmless += ["sudo: a password is required"]
    commands = [*(carrier.format("hunter2") for carrier in PLAIN_CARRIERS), *harmless]
    subjects = dsh_health.load(stored(Session().run(*map(bash, commands)).reply())).calls["subject"].to_pylist()
    assert [subject for subject in subjects if "hunter2" in subject] == []
    assert subjects[-len(harmless) :] == harmless


def test_the_table_of_calls_is_masked():
    path = stored(Session().run(*(bash(text, text, exit=1) for text in [*CARRIERS, SECRET, "ls -l"])).reply())
    calls = dsh_health.load(path).calls
    assert calls["subject"][-1].as_py() == "ls -l"
    assert SECRET[:8] not in str(calls.to_pylist())
