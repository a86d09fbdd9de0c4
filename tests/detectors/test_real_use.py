"""What goes wrong in conversations: the person steps in, DSH is killed, a turn says nothing, a tool cannot work."""

import pytest

from fixtures.writer import MINUTE, Call, Session, bash, edit, failed, read
from tests.support.analysis import alarms, diagnose

both_layouts = pytest.mark.parametrize("version", [0, 4])
BY_PERSON = {"reason": {"kind": "user"}}


def only_alarm(session):
    (finding,) = [finding for finding in diagnose(session)["findings"] if finding["severity"] != "info"]
    return finding


def conversation(*prompts, version=4):
    session = Session(version=version).prompt("Add a cart.").run(read("cart.js")).reply()
    for number, prompt in enumerate(prompts):
        session.wait(MINUTE).prompt(prompt).run(edit("cart.js", f"a{number}", f"b{number}")).reply()
    return session


@pytest.mark.parametrize(
    "prompts",
    [
        ("It still doesn't work", "Same error as before."),
        ("nothing happens when I click", "I reloaded, no change", "the page is still blank"),
        ("The total is wrong", "ok, now the footer", "the total is still wrong", "That did not fix it."),
        ("还是不行", "重启了，依然报错"),
        ("点了没反应", "还是没有显示", "问题依旧"),
        ("打不开", "不对", "报错了：TypeError"),
        ("Traceback\n" + "  at frame\n" * 80 + "还是报错", "又崩了"),
    ],
)
@both_layouts
def test_a_person_who_keeps_saying_that_it_does_not_work(prompts, version):
    finding = only_alarm(conversation(*prompts, version=version))
    assert finding["kind"] == "still-broken"
    assert finding["wasted_tokens"] > 0


@pytest.mark.parametrize(
    "prompts",
    [
        ("It still doesn't work", "Thanks, that did it.", "Now add a footer."),
        ("I still need a footer", "It still works, good", "Does it still pass? If not, say so."),
        ("用红色还是不用？", "还是不要动这个文件了", "还是用原方案吧", "还是不错的"),
        ("The menu is missing", "Good. Add a logo.", "The logo does not load", "Thanks. Now tests.", "It fails on CI"),
    ],
)
def test_ordinary_corrections_and_wishes(prompts):
    assert alarms(diagnose(conversation(*prompts))) == []


def test_a_subagents_prompts_are_no_persons():
    child = Session().spawn("child").reply()
    for _ in range(3):
        child.wait(MINUTE).prompt("It still fails.").run(read(f"{child.seq}.py")).reply()
    assert "still-broken" not in alarms(diagnose(child))


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("bash", "cd /srv/a/long/way/down/into/the/tree/of/folders && echo restarting && pkill -f dsh"),
        ("pwsh", "taskkill /F /IM node.exe"),
        ("pwsh", "Get-Process node | Stop-Process -Force"),
        ("bash", "./restart.sh"),
    ],
)
@pytest.mark.parametrize("is_reopened", [True, False])
@both_layouts
def test_dsh_dies_in_the_agents_own_command(tool, command, is_reopened, version):
    session = conversation(version=version).prompt().run(bash(command, None, tool=tool))
    finding = only_alarm(session.resume().prompt().reply() if is_reopened else session)
    assert finding["kind"] == "self-kill"
    assert command[-12:] in finding["message"]


def test_a_crash_that_only_mentions_killing_is_not_the_agents():
    session = conversation().prompt().run(bash("grep -rn kill src", None)).resume().prompt().reply()
    assert alarms(diagnose(session)) == []


@pytest.mark.parametrize(
    "markup",
    [
        '<tool_call>\n{"name": "bash", "arguments": {"command": "ls"}}\n</tool_call>\n',
        "<function=bash><parameter=command>ls</parameter></function>",
        "<｜tool▁call▁begin｜>bash<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
        "<|tool_call_begin|>functions.bash:0<|tool_call_argument_begin|>{}<|tool_call_end|>",
        '\n{"name": "bash", "arguments": {"command": "ls"}}',
    ],
)
@pytest.mark.parametrize(
    ("part", "said"), [("text", "written as text"), ("reasoning", "stuck in the model's reasoning")]
)
def test_a_call_that_was_written_and_never_made(markup, part, said):
    session = Session().run(read("a.py")).step(**{part: f"Let me look. {markup}"}).end()
    assert said in only_alarm(session)["message"]


@pytest.mark.parametrize(
    "text", ["Close it with `</tool_call>`.", "```xml\n<invoke></invoke>\n```", 'It gives {"a": 1}']
)
def test_a_reply_about_markup_is_a_reply(text):
    assert alarms(diagnose(Session().run(read("a.py")).reply(text))) == []


def test_a_notice_needs_no_reply():
    assert alarms(diagnose(conversation().prompt("Job 1 ended.", "tool-jobs").reply(""))) == []


@pytest.mark.parametrize(("tool", "expected"), [("bash", ["hung-call"]), ("ask_user_question", [])])
def test_a_long_wait_that_the_person_ends(tool, expected):
    waited = failed(tool, {"command" if tool == "bash" else "questions": "npm ci"}, "aborted", "ABORTED", ms=9 * MINUTE)
    assert alarms(diagnose(conversation().prompt().run(waited).end("aborted", **BY_PERSON))) == expected


def test_a_sandbox_that_grants_access_when_asked_has_not_kept_refusing():
    def session(*follow_up):
        built = Session()
        for name in ("hosts", "passwd.bak", "fstab", "motd"):
            command = f"cp {name} /etc/{name}"
            built.run(bash(command, f"cp: {name}\n[sandbox: file access denied under workspace-write mode]", exit=1))
            built.run(*(Call("bash", {"command": command, **more}, "(no output)") for more in follow_up))
        return built.reply()

    assert alarms(diagnose(session({"sandbox_permissions": "danger-full-access"}))) == []
    assert "no way round" in only_alarm(session())["message"]


@pytest.mark.parametrize(
    ("tool", "error", "advice"),
    [
        ("web_search", "DeepSeek search has no API key; set DEEPSEEK_API_KEY", "valid key"),
        ("web_search", "Authentication Fails, your key is invalid", "valid key"),
        ("draw", "HTTP 402: Insufficient Balance", "Top up"),
        ("mcp__db__query", "connect ECONNREFUSED 127.0.0.1:5432", "start the service"),
    ],
)
def test_a_tool_that_is_not_set_up(tool, error, advice):
    calls = [failed(tool, {"query": f"question {number}"}, error) for number in range(6)]
    assert advice in only_alarm(Session().run(*calls).reply())["advice"]


def test_one_site_that_wants_a_login_says_nothing_about_the_tool():
    fetch = failed("web_fetch", {"url": "https://example.com/private"}, "HTTP 401 Unauthorized")
    assert alarms(diagnose(Session().run(fetch, read("a.py")).reply())) == []
