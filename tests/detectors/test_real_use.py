"""What goes wrong in conversations: the person steps in, DSH is killed, a turn says nothing, a tool cannot work."""

import pytest

from dsh_health.detectors.complaints import Complaint, complaints_in
from fixtures.writer import MINUTE, Call, Session, bash, edit, failed, read, todo
from tests.support.analysis import alarms, diagnose

both_layouts = pytest.mark.parametrize("version", [0, 4])
NAMES = ("cart", "menu", "login", "theme", "search", "footer")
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


def test_more_work_is_no_recovery_from_complaints():
    adjustments = diagnose(conversation("It still doesn't work", "Still blank!"))["adjustments"]
    assert [each["points"] < 0 for each in adjustments] == [True]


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
        ("pwsh", "wmic process where name='node.exe' call terminate"),
    ],
)
@pytest.mark.parametrize("is_reopened", [True, False])
@both_layouts
def test_dsh_dies_in_the_agents_own_command(tool, command, is_reopened, version):
    session = conversation(version=version).prompt().run(bash(command, None, tool=tool))
    finding = only_alarm(session.resume().prompt().reply() if is_reopened else session)
    assert finding["kind"] == "self-kill"
    assert command[-12:] in finding["message"]


@pytest.mark.parametrize("command", ["grep -rn kill src", "node skill.js", "pytest tests/test_restart.py"])
def test_a_crash_that_only_mentions_killing_is_not_the_agents(command):
    session = conversation().prompt().run(bash(command, None)).resume().prompt().reply()
    assert alarms(diagnose(session)) == []


@pytest.mark.parametrize(
    "markup",
    [
        '<tool_call>\n{"name": "bash", "arguments": {"command": "ls"}}\n</tool_call>\n',
        "<tool_call>bash<arg_key>command</arg_key><arg_value>ls</arg_value></tool_call>\n</think>",
        '<｜DSML｜invoke name="bash">ls</｜DSML｜invoke></｜DSML｜calls>',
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
        ("web_search", "无效的令牌", "valid key"),
        ("draw", "HTTP 402: Insufficient Balance", "Top up"),
        ("mcp__db__query", "connect ECONNREFUSED 127.0.0.1:5432", "start the service"),
    ],
)
def test_a_tool_that_is_not_set_up(tool, error, advice):
    calls = [failed(tool, {"query": f"question {number}"}, error) for number in range(6)]
    assert advice in only_alarm(Session().run(*calls).reply())["advice"]


@pytest.mark.parametrize(
    "fetch",
    [
        failed("web_fetch", {"url": "https://example.com/private"}, "HTTP 401 Unauthorized"),
        failed("mcp__web__get", {"url": "https://example.com/private"}, "status code 401"),
        failed("skill", {"name": "billing"}, 'skill "billing" is unknown'),
        failed("query", {"sql": "select"}, "Unexpected token at line 402: invalid syntax"),
    ],
)
def test_an_error_about_what_was_asked_for_says_nothing_about_the_tool(fetch):
    assert alarms(diagnose(Session().run(fetch, read("a.py")).reply())) == []


@pytest.mark.parametrize(
    ("expected", "prompts"),
    [
        (
            Complaint.STILL,
            "还是英文的|重启了还是很卡|怎么还是这样？|按钮还在|跟之前一样|还是不行你再看看吧|nope, same thing",
        ),
        (Complaint.BROKEN, "点击无效|页面加载不出来|无法启动|有问题，图标丢了|Uncaught TypeError: x is not a function"),
        (
            Complaint.NONE,
            "这样行不行？|你看对不对|看看有没有解决|还是用原来的吧|是同步还是不同步|用A还是B|仍然保持原来的风格",
        ),
        (
            Complaint.NONE,
            "如果失败了就重试|不行就算了|默认不显示侧边栏|没有报错了|没有问题，继续|改成不对称布局|还有问题吗",
        ),
        (Complaint.NONE, "If it doesn't work, roll back|Is it still there?|Don't start the server|No change needed"),
    ],
)
def test_a_report_is_told_from_a_question_a_condition_and_a_wish(expected, prompts):
    assert [
        prompt for prompt in prompts.split("|") if complaints_in([prompt.encode()]).get(0, Complaint.NONE) != expected
    ] == []


def test_the_killer_is_found_among_the_commands_of_its_step():
    session = conversation().prompt().step(bash("kill -9 41", None), bash("curl localhost", None))
    assert "in the agent's own command at turn 2, step 1: `kill -9 41`" in only_alarm(session.resume())["message"]


@pytest.mark.parametrize(
    ("call", "said"),
    [(bash("kill 41"), "died just after"), (failed("bash", {"command": "./restart.sh"}, "command aborted"), "died in")],
)
def test_a_dsh_that_has_time_to_shut_down(call, said):
    session = conversation().prompt().run(call).end("aborted", reason={"kind": "disposed"})
    assert said in only_alarm(session)["message"]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (failed("pwsh", {"command": "npm ci"}, "command aborted", ms=9 * MINUTE), ["hung-call"]),
        (Call("bash", {"command": "npm ci"}, "[killed by signal: SIGTERM]", ms=9 * MINUTE), ["hung-call"]),
        (bash("make", "1 error", exit=2, ms=9 * MINUTE), []),
        (Call("job_output", {"job_id": "a", "wait": True}, "[status: completed, exit code: 0]", ms=9 * MINUTE), []),
        (failed("bash", {"command": "rm a"}, "approval was cancelled", approval="cancelled", ms=9 * MINUTE), []),
    ],
)
def test_only_a_call_that_still_ran_at_the_stop_was_hung(call, expected):
    assert alarms(diagnose(conversation().prompt().run(call).end("aborted", **BY_PERSON))) == expected


@pytest.mark.parametrize(("poll_ms", "thinking_ms", "hung"), [(3 * MINUTE, 1500, True), (100, MINUTE, False)])
def test_looks_between_the_polls_of_a_job(poll_ms, thinking_ms, hung):
    session = conversation().prompt().run(Call("bash", {"command": "npm ci", "run_in_background": True}, "started"))
    poll = Call("job_output", {"job_id": "bash-1", "wait": True}, "(no new output)\n[status: running]", ms=poll_ms)
    for name in NAMES:
        session.run(read(name), todo(name), ms=thinking_ms).run(poll)
    findings = diagnose(session.end("aborted", **BY_PERSON))["findings"]
    assert any("min on `bash npm ci`" in f["message"] for f in findings) == hung
    assert ("hung-call" in [f["kind"] for f in findings]) == hung


@pytest.mark.parametrize(
    "words", ["Blocked by rule 4", "该命令已被拦截", "Use the trash tool.", "该操作需要先创建检查点"]
)
@both_layouts
def test_a_guard_is_known_whatever_its_words(words, version):
    session = Session(version=version)
    for name in NAMES:
        session.run(failed("pwsh", {"command": f"Remove-Item D:\\shop\\{name}.js"}, words))
        session.run(bash(f"node -e \"fs.unlinkSync('{name}.js')\"", tool="pwsh"))
    assert "after 6 of them the agent went round it" in only_alarm(session.reply())["message"]


@pytest.mark.parametrize(
    ("tool", "words"),
    [("bash", "invalid justification"), ("lint", "no file src/hooks/a.ts"), ("query", "connection refused")],
)
def test_errors_that_are_no_refusals(tool, words):
    session = Session()
    for name in NAMES:
        session.run(
            failed(tool, {"command" if tool == "bash" else "name": f"check {name}"}, words),
            bash(f"cat {name}", name),
            read(name),
        )
    assert "refusals" not in alarms(diagnose(session.reply()))


def test_access_that_was_given_for_a_whole_step_of_commands_which_then_fail():
    commands = [f"npm install {name}" for name in NAMES]
    denied = (bash(each, "[sandbox: file access denied under workspace-write mode]", exit=1) for each in commands)
    wider = (Call("bash", {"command": each, "sandbox_permissions": "full"}, "[exit code: 2]") for each in commands)
    assert "refusals" not in alarms(diagnose(Session().step(*denied).step(*wider).reply()))


def test_a_shared_sink_is_no_way_round():
    session = Session()
    for name in NAMES:
        session.run(failed("bash", {"command": f"rm {name}.js 2>/dev/null"}, "blocked"))
        session.run(bash(f"make {name} 2>/dev/null", name))
    assert "no way round" in only_alarm(session.reply())["message"]


def test_a_check_after_each_script_that_patches_a_file():
    session = Session()
    for name in NAMES:
        session.run(bash(f"python patch.py {name}", "patched"), bash("node --check app.js"), read("shot.txt"))
    assert alarms(diagnose(session.reply())) == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("edit_file", {"path": "a.py", "start": 3, "text": "x"}),
        ("apply_diff", {"path": "a.py", "diff": "+x"}),
        ("str_replace_editor", {"command": "insert", "path": "a.py", "insert_text": "x"}),
    ],
)
def test_one_write_again_and_again_under_other_names(tool, arguments):
    assert alarms(diagnose(Session().run(*(Call(tool, arguments, name) for name in NAMES[:4])).reply())) == ["repeat"]


def test_powershell_echoes_with_a_bare_string():
    echoes = (bash(f"'calling it now ({n})'", f"calling it now ({n})", tool="pwsh") for n in range(14))
    assert alarms(diagnose(Session().run(*echoes).reply())) == ["stuck"]


@pytest.mark.parametrize(
    "command",
    [
        "cd /app && sed -n '{first},{last}p' a.js",
        "nl -ba a.js | sed -n {first},{last}p",
        "Get-Content a.js | Select-Object -Skip {first} -First 100",
    ],
)
@pytest.mark.parametrize(("stride", "expected"), [(5, ["stuck"]), (90, [])])
def test_known_lines_that_a_command_prints(command, stride, expected):
    session = Session()
    for first in (1, 100, *range(stride, 14 * stride, stride)):
        session.run(bash(command.format(first=first, last=first + 99), f"from line {first}"))
    assert alarms(diagnose(session.reply())) == expected


def test_agents_that_poll_before_they_acknowledge():
    session = conversation()
    for number in range(9):
        thanks = Call("report", {"output": f"Noted ({number})."}, "accepted")
        session.wait(4000).prompt("Fine.", "coordinator").run(Call("list_agents", {}, "idle"), thanks).reply()
    assert alarms(diagnose(session)) == ["stuck"]


def test_a_sweep_of_absent_pages_with_a_tool():
    fetches = (failed("web_fetch", {"url": f"https://example.com/{name}"}, "HTTP 404") for name in NAMES)
    assert alarms(diagnose(Session().run(*fetches).reply())) == []
