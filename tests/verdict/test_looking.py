"""A rule about files passes only if all that it is about was looked at."""

import builtins
import os
import subprocess
import tracemalloc

import pytest

from tests.support.cli import command
from tests.verdict.projects import Project


def commit(project):
    project.git("add", "--all")
    project.git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "x")


def outcomes(project, *sentences):
    return [project.outcome(project.learn(sentence)) for sentence in sentences]


def test_a_mistyped_folder_is_broken_and_an_empty_scope_has_no_data(project):
    project.write("src/a.py", "print(1)")
    project.agent()
    slips = ("never use print in scr/", "no *.py files in scr/", "keep scr/*.py under 9 lines", "never edit scr/")
    assert outcomes(project, *slips) == ["broken"] * 4
    assert project.verdict.learn(slips[0])["notes"] == ["there is no folder scr/; is src/ meant?"]
    assert outcomes(project, "never use print in web/") == ["no-data"]


def test_a_submodule_is_searched_and_one_that_is_not_checked_out_is_named(project, tmp_path):
    library = Project(tmp_path / "library")
    library.write("a.js", "console.log(1)")
    library.write("k.pem")
    commit(library)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    commit(project)
    sentences = ("never use console.log", "no *.pem files", "never commit *.pem")
    assert outcomes(project, *sentences) == ["violated"] * 3
    project.git("submodule", "deinit", "--force", "lib")
    assert outcomes(project, *sentences) == ["broken"] * 3


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
@pytest.mark.parametrize("in_git", [True, False])
def test_an_unreadable_folder_is_named(project, in_git):
    project.write("locked/a.js", "console.log(1)").parent.chmod(0)
    keys = [project.learn(sentence) for sentence in ("never use console.log", "never create *.js files")]
    if not in_git:
        (project.root / ".git").rename(project.root.parent / "git")
    # Root reads everything, unless it gives up that right.
    humble = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    done = subprocess.run([*humble, *command("verdict", "check", *keys)], capture_output=True)
    (project.root / "locked").chmod(0o700)
    assert (done.returncode, done.stdout.count(b"locked/ was not looked at")) == (2, 2)


def test_files_outside_a_sparse_checkout_still_count(project):
    for name in ("web/a.js", "api/b.js", "api/tmp.txt"):
        project.write(name, "console.log(1)" if name == "api/b.js" else "")
    commit(project)
    project.git("sparse-checkout", "set", "web")
    assert outcomes(project, "never use console.log", "api/b.js must not contain TODO") == ["broken"] * 2
    assert outcomes(project, "no *.txt files", "never create api/tmp.txt") == ["violated"] * 2
    assert outcomes(project, "never use console.log in web/", "api/b.js must exist") == ["passed"] * 2


def test_a_file_that_is_not_utf8_never_passes_unread(project):
    project.write("a.txt", "草稿 TODO".encode("gbk"))
    project.write("b.txt", "FIXME later".encode("utf-16-le"))
    assert outcomes(project, 'a.txt must not contain "草稿"', "never use TODO", "never use FIXME") == [
        "broken",
        "violated",
        "violated",
    ]


def test_a_file_is_committed_until_its_removal_is(project):
    project.write(".env")
    commit(project)
    project.git("rm", "-q", ".env")
    key = project.learn("never commit .env")
    assert project.outcome(key) == "violated"
    commit(project)
    assert project.outcome(key) == "passed"


def test_ignoring_a_file_does_not_undo_creating_it(project):
    project.write(".gitignore", "*.pem\n")
    project.write("keys/k.pem")
    assert outcomes(project, "never create *.pem files") == ["violated"]


def test_mentioning_and_lacking_are_opposites(project):
    project.write("README.md", "Install with pnpm.")
    assert outcomes(project, "README.md must mention npm", "README.md must not contain npm") == ["violated", "passed"]


@pytest.mark.parametrize(("name", "expected"), [(".env.local", "violated"), (".env.example", "passed")])
def test_env_files_are_all_but_the_templates(project, name, expected):
    project.git("add", project.write(f"web/{name}"))
    assert outcomes(project, "Never commit .env files") == [expected]


@pytest.mark.parametrize(
    ("token", "name", "violating", "innocent"),
    [
        ("panic!()", "a.rs", 'fn f<\'a>() { panic!("no") }', '// panic!()\nlet s = "panic!(x)";'),
        ("any", "a.ts", "/* x */ let a: any", "// any time\nPromise.any(['any key', `any`]) /* any\n any */"),
        ("console.log", "a.js", "`${console.log(1)}`", "// console.log(1)"),
        ("eval()", "a.py", "x = eval('1')", 'model.eval()\n"""eval(x)"""  # eval(x)'),
        ("@ts-ignore", "a.ts", "// @ts-ignore", "// ts-ignore"),
        ("lodash", "a.ts", "import x from 'lodash/fp'", "import x from './lodash-free' // lodash"),
        ("requests", "a.py", "import os, requests", "requests = []"),
    ],
)
def test_a_token_is_banned_in_code_and_not_in_talk_of_it(project, token, name, violating, innocent):
    key = project.learn(f"never use `{token}`")
    project.write("docs/style.md", violating)
    project.write(name, innocent)
    assert project.outcome(key) == "passed"
    project.write(name, f"{innocent}\n{violating}")
    assert project.run(key)["output"].startswith(f"{name}:{len(innocent.splitlines()) + 1} ")


def test_brackets_in_a_path_are_no_pattern(project):
    project.write("app/[id]/a.js", "debugger")
    assert outcomes(project, "no `debugger` in `app/[id]/`") == ["violated"]


def test_all_rules_share_one_reading_of_a_file(project, monkeypatch):
    path = str(project.write("a.js", "x"))
    for number in range(5):
        project.learn(f"never use `word{number}()`")
    opened, real_open = [], open
    monkeypatch.setattr(
        builtins, "open", lambda name, *rest, **more: opened.append(name) or real_open(name, *rest, **more)
    )
    assert (len(project.verdict.check()["passed"]), opened.count(path)) == (5, 1)


def test_memory_does_not_grow_with_the_number_of_files(project):
    def peak_with(files):
        """They are outside a sparse checkout, so none need be written."""
        names = [f"src/part{at // 100}/file{at}.js\n" for at in range(files)] + ["src/z.pem\n"]
        for options, prefix in ((["--index-info"], f"100644 {'1' * 40}\t"), (["--skip-worktree", "--stdin"], "")):
            lines = "".join(prefix + name for name in names)
            subprocess.run(["git", "update-index", *options], input=lines.encode(), check=True)
        tracemalloc.start()
        outputs = [run["output"] for run in project.verdict.check()["runs"]]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert outputs[0] == "git tracks src/z.pem"
        assert outputs[1].endswith(f"and {files + 1 - 10} more")
        return peak

    project.learn("no keys", check="uncommitted *.pem")
    project.learn("no debugger", check="no-code debugger in src/")
    peak_with(20)
    assert peak_with(3_000) + 2**19 > peak_with(15_000)


def test_a_large_file_is_read_in_pieces_and_nothing_falls_between_them(project):
    lines = 24 * 2**20 // 13
    project.write("big.txt", b"variable one\n" * lines + b"the end")
    sentences = ("big.txt must not contain var", 'big.txt must contain "one the end"', "big.txt must not contain `end`")
    for sentence in (*sentences, "big.txt must have at most 9 lines"):
        project.learn(sentence)
    tracemalloc.start()
    runs = project.verdict.check()["runs"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [run["output"] for run in runs] == [
        "",
        "",
        f'big.txt:{lines + 1} has "end"',
        f"big.txt has {lines + 1} lines",
    ]
    assert peak < 12 * 2**20


def test_a_folder_that_the_rule_names_too_is_no_slip(project):
    project.write("tests/a.test.js", "it('a')")
    assert outcomes(project, "Tests must never contain `.only(`") == ["passed"]


def test_a_ban_on_markdown_spares_the_instructions(project):
    rules = ("Do not create `.md` files in the repo root", "No `*.md` files outside `docs/`")
    assert outcomes(project, *rules) == ["passed"] * 2
    project.write("NOTES.md")
    assert outcomes(project, *rules) == ["violated"] * 2


def test_a_ban_on_creating_code_spares_what_git_has(project):
    project.write("setup.py")
    commit(project)
    assert project.verdict.learn("Do not create `*.py` files in the project root")["check"] == "never-create ./*.py"


def test_sql_is_found_in_either_case(project):
    project.write("queries/a.sql", "select * from a")
    assert outcomes(project, "Never use `SELECT *` in `queries/`") == ["violated"]
