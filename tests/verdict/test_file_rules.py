import pytest

from dsh_health.verdict import Verdict

CASES = [
    ("never create the file tmp.txt", {"src/tmp.txt": ""}, {"tmp.txt": ""}),
    ("the file LICENSE must exist", {"LICENSE": ""}, {"license": ""}),
    ("the file LICENSE must exist", {"LICENSE": ""}, {"LICENSE/x": ""}),
    ('README.md must mention "a.b (c)"', {"README.md": "see a.b (c)"}, {"README.md": "see axb c"}),
    ("README.md must mention ruff and mypy", {"README.md": "mypy ruff"}, {"README.md": "ruff"}),
    ("AGENTS.md must mention pnpm", {"CLAUDE.md": "", "AGENTS.md": "pnpm\n"}, {}),
    ("no *.pem files", {"a.pem.txt": "", "node_modules/x/a.pem": ""}, {"deep/er/a.pem": ""}),
    ("no *.pem files in the repo root", {"deep/a.pem": ""}, {"a.pem": ""}),
    ("no *.js files in src/", {"lib/a.js": "", "lib/src/a.js": ""}, {"src/a/b.js": ""}),
    ("the directory docs must exist", {"docs/a": ""}, {"docs": ""}),
    ("the file a.txt must not be empty", {"a.txt": "x"}, {"a.txt": ""}),
    ("the project must depend on Flask", {"requirements.txt": "flask>=3\n"}, {"requirements.txt": "flask-cors\n"}),
    (
        "the project must depend on click",
        {"pyproject.toml": '[dependency-groups]\ndev = ["Click[x]>=8"]'},
        {"pyproject.toml": '[project]\nname = "click"'},
    ),
    ("never depend on serde", {"Cargo.toml": "[dependencies]\nx = '1'"}, {"Cargo.toml": "[dependencies]\nserde = '1'"}),
    (
        "tsconfig must enable noImplicitAny",
        {"tsconfig.json": {"extends": "./base"}, "base.json": {"compilerOptions": {"strict": True}}},
        {"tsconfig.json": {"compilerOptions": {"strict": True, "noImplicitAny": False}}},
    ),
    ("never depend on serde", {}, {"Cargo.toml": "[dependencies]\ns = { package = 'serde' }"}),
    ("never depend on moment", {}, {"package.json": {"optionalDependencies": {"moment": "2"}}}),
    (
        "never depend on moment",
        {"package.json": {}, "node_modules/a/package.json": {"dependencies": {"moment": "2"}}},
        {"package.json": {}, "packages/a/package.json": {"dependencies": {"moment": "2"}}},
    ),
    ("never depend on six", {"notes.txt": "six"}, {"requirements-dev.txt": "six"}),
    ("never depend on six", {}, {"requirements.txt": "-r requirements/base.txt", "requirements/base.txt": "six"}),
    ("never depend on six", {}, {"pyproject.toml": "[tool.uv]\ndev-dependencies = ['six']"}),
    (".gitignore must contain .env", {".gitignore": "a\r\n/.env*"}, {".gitignore": ".envrc\n# .env\n!.env.example\n"}),
    ("a.py must have at most 2 lines", {"a.py": "1\r\n2\r\n"}, {"a.py": "1\n2\n3"}),
    ("never use var", {"a.js": "let variable", "a.png": b"\0 var "}, {"lib/a.js": "\nvar x"}),
    ("never use print in src/", {"tools/a.py": "print(1)", "src/a.py": ""}, {"src/a.py": "print(1)"}),
    ("README.md must not contain TODO", {"README.md": "TODOS"}, {"README.md": "TODO: x"}),
]


@pytest.mark.parametrize(("sentence", "good", "bad"), CASES)
@pytest.mark.parametrize("expected", ["passed", "violated"])
def test_a_rule_tells_a_good_tree_from_a_bad_one(project, sentence, good, bad, expected):
    for name, content in (good if expected == "passed" else bad).items():
        project.write(name, content)
    assert project.outcome(project.learn(sentence)) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_are_read_as_windows_saves_them(project, encoding):
    texts = {"README.md": "安装 pnpm\r\nTODO\r\n", "requirements.txt": "flask\r\n", "empty.txt": ""}
    for name, text in texts.items():
        project.write(name, text.encode(encoding))
    expected = {
        "README.md must mention pnpm": "passed",
        "README.md must have at most 2 lines": "passed",
        "the project must depend on flask": "passed",
        "never use TODO": "violated",
        "README.md must not contain TODO": "violated",
        "empty.txt must not be empty": "violated",
    }
    assert {sentence: project.outcome(project.learn(sentence)) for sentence in expected} == expected


@pytest.mark.parametrize("space", ["\r\n  ", "\N{NO-BREAK SPACE}"])
def test_a_phrase_is_found_across_any_space(project, space):
    project.write("README.md", f"Then run npm{space}install, once.")
    assert project.outcome(project.learn('README.md must contain "npm install"')) == "passed"


def test_a_violation_names_file_and_line(project):
    project.write("src/a.js", "one\nconsole.log(2)\n")
    assert project.run(project.learn("never use console.log"))["output"] == 'src/a.js:2 has "console.log"'


def test_a_manifest_that_cannot_be_read_is_broken_not_violated(project):
    project.write("package.json", "{")
    run = project.run(project.learn("the project must depend on zod"))
    assert run["outcome"] == "broken"
    assert "package.json" in run["output"]


def test_outside_git_nothing_tells_whether_a_present_file_is_committed(tmp_path):
    verdict = Verdict(tmp_path)
    verdict.learn("never commit .env")
    assert verdict.check()["exitCode"] == 0
    (tmp_path / ".env").touch()
    assert verdict.check()["runs"][0]["outcome"] == "broken"
