import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support.cli import command, dsh_health, verdict


def test_learn_says_what_it_will_check_or_why_it_cannot(project):
    assert verdict("learn", "Never commit the file .env").stdout.splitlines() == [
        "promoted 89b0d9ae9e73: Never commit the file .env",
        "  guard: verdict check 89b0d9ae9e73",
        "  holds when: git tracks nothing that matches `.env`",
    ]
    captured = verdict("learn", "不要提交 .env，除非已加密", "--lang", "zh").stdout
    assert captured.startswith("已记下 ")
    assert "“除非”" in captured
    assert project.agents.read_text("utf-8").count("guard: `verdict check 89b0d9ae9e73`") == 1
    assert "除非" not in project.agents.read_text("utf-8")


def test_check_tells_the_outcomes_apart_in_text_and_junit(project):
    project.write("package.json", "{")
    for sentence in ("never commit .env", "the file `a&b` must exist", "must depend on zod", "never run `rm -rf`"):
        project.learn(sentence)
    done = verdict("check")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "passed=1 violated=1 broken=1 exit=1")
    suite = ElementTree.fromstring(verdict("check", "--format", "junit").stdout).find("testsuite")
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["error"], ["skipped"]]


def test_every_command_speaks_json(project):
    lines = ["learn never commit .env", "check", "list", "recall ENV", "session --intent x --step y", "skills --write"]
    lines += ["panel", "approve", "diff before", "diff after", "diff", "doctor", "inventory --audit", "forget 518c"]
    for line in lines:
        done = verdict(*line.split(), "--format", "json")
        assert (done.returncode, isinstance(json.loads(done.stdout), dict | list)) == (0, True), line
    assert (project.verdict.recall(), project.agents.read_bytes()) == ([], b"")


@pytest.mark.parametrize(
    "line", ["nonsense", "learn", "learn .", "check ffff", "session x --outcome great", "doctor --dsh-version new"]
)
def test_a_mistake_exits_2_and_leaves_nothing(project, line):
    done = verdict(*line.split())
    assert (done.returncode, bool(done.stderr), project.files()) == (2, True, {})


def test_file_rules_load_nothing_heavy(project):
    project.learn("never create the file x.txt")
    project.learn("the file y.txt must exist")
    done = subprocess.run([sys.executable, "-X", "importtime", *command("verdict", "check")], capture_output=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "pyarrow", "rich", "yaml", "psutil", "dsh_health.verdict.sentences"}


@pytest.mark.parametrize(
    ("program", "name"),
    [
        *((verdict, name) for name in ("help", "learn", "case", "case add", "run", "diff")),
        *((dsh_health, f"bundle {name}") for name in ("install", "remove", "path")),
    ],
)
def test_help_has_an_example_and_fits_a_terminal(program, name):
    text = program(*name.split(), "--help").stdout
    assert ("Examples:" in text, max(map(len, text.splitlines())) <= 80) == (True, True)


def test_status_words_are_chinese_for_a_person_and_english_in_json(project):
    def chinese(*arguments):
        shown = verdict(*arguments, "--lang", "zh").stdout
        assert not re.search("[A-Za-z]{3}", re.sub(r"[0-9a-f]{12}|\S*/\S+|verdict .*|--check.*", "", shown)), shown
        return shown

    project.write("规则", "- `甲.md` 必须存在\n- 写好代码\n")
    assert "已采纳=1 无法检查=1 未送达=0" in chinese("learn", "--from", "规则")
    key = chinese("learn", "不要用它", "--check", "never-run 乙").split()[1].rstrip(":")
    checked = chinese("check")
    assert checked.startswith("违反 ")
    assert checked.endswith("通过=0 违反=1 无法运行=0 退出码=1\n")
    assert "已生效" in chinese("list")
    for arguments in (["recall"], ["panel"], ["diff", "前"], ["forget", key]):
        assert chinese(*arguments)
    assert {line[:2] for line in verdict("doctor", "--lang", "zh").stdout.splitlines()} <= {"正常", "警告"}
    assert json.loads(verdict("check", "--lang", "zh", "--format", "json").stdout)["runs"][0]["outcome"] == "violated"
