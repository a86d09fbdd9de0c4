"""What a trial's copy holds, and what the fingerprint of a setup notices."""

import json
import subprocess
import sys

import pytest

from dsh_health.base.errors import HealthError
from dsh_health.compare.changes import describe, setup_changes
from dsh_health.verdict.trials.cases import Case
from dsh_health.verdict.trials.fingerprint import fingerprint
from dsh_health.verdict.trials.workspace import Templates
from tests.support.git import require_git
from tests.trials.projects import python

SKILL = "---\nname: {0}\ndescription: How to {0}\n---\nSteps.\n"
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="few Windows users may make links")


@pytest.fixture
def copy_of(project, tmp_path_factory):
    def copy(setup_from=None, **case):
        templates = Templates(project.root, tmp_path_factory.mktemp("scratch"), setup_from)
        return templates.of(Case("a", "task", "check", **case)).folder

    return copy


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts)
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def test_the_copy_has_the_working_tree_but_nothing_ignored_secret_or_remote(project, copy_of):
    project.add_case()
    project.commit({".gitignore": "build/\n*.local.md\n", "src/a.py": "old", "gone.txt": "", "中文 名.txt": "名"})
    project.git("remote", "add", "origin", "../elsewhere.git")
    (project.root / "gone.txt").unlink()
    project.write({"src/a.py": "new", "new.txt": "", "build/out": "", ".env": "KEY=1", "src/AGENTS.local.md": "Mine."})
    copy = copy_of()
    assert contents(copy) == {
        ".gitignore": "build/\n*.local.md\n",
        "src/a.py": "new",
        "src/AGENTS.local.md": "Mine.",
        "new.txt": "",
        "中文 名.txt": "名",
    }
    for question in (["remote"], ["status", "--porcelain"]):
        assert subprocess.check_output(["git", *question], cwd=copy) == b""


def test_a_folder_that_is_no_repository_still_has_its_ignored_files_left_out(tmp_path):
    require_git()
    root, scratch = tmp_path / "plain", tmp_path / "scratch"
    for folder in (root, scratch):
        folder.mkdir()
    for name, text in {".gitignore": "*.key", "a.key": "secret", "a.txt": ""}.items():
        (root / name).write_text(text, "utf-8")
    assert set(contents(Templates(root, scratch, None).of(Case("a", "task", "check")).folder)) == {
        ".gitignore",
        "a.txt",
    }
    assert not (root / ".git").exists()


@needs_links
def test_no_link_leads_out_of_the_copy(project, copy_of, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "rules.md").write_text("Shared rules.")
    project.write({"src/a.py": "a", ".dsh/skills/ship/SKILL.md": "ship"})
    links = {"relative": "src/a.py", "absolute": project.root / "src", "up": "..", "out": tmp_path / "private.txt"}
    links |= {"chain": "out", "AGENTS.md": tmp_path / "rules.md", ".dsh/skills/ship/out": tmp_path / "private.txt"}
    links[".verdict/ledger.json"] = tmp_path / "private.txt"
    (project.root / ".verdict").mkdir()
    for name, target in links.items():
        (project.root / name).symlink_to(target)
    copy = copy_of()
    assert {path.name: path.resolve() for path in copy.rglob("*") if path.is_symlink()} == {
        "relative": copy / "src/a.py",
        "absolute": copy / "src",
    }
    assert contents(copy) == {
        "src/a.py": "a",
        "relative": "a",
        "AGENTS.md": "Shared rules.",
        ".dsh/skills/ship/SKILL.md": "ship",
    }


def test_a_pinned_workspace_gets_todays_guidance_and_the_reverse(project, copy_of):
    old = {
        "code.py": "old",
        "AGENTS.md": "old",
        "CLAUDE.md": "old",
        ".dsh/skills/old.md": "old",
        ".gitignore": "*.local.md",
    }
    project.commit(old)
    project.git("rm", "--quiet", "CLAUDE.md", ".dsh/skills/old.md")
    new = {"code.py": "new", "AGENTS.md": "new", ".agents/skills/new/SKILL.md": "new", "AGENTS.local.md": "mine"}
    project.write(new)
    status = project.git("status", "--porcelain")
    assert contents(copy_of(ref="HEAD")) == new | {"code.py": "old", ".gitignore": "*.local.md"}
    assert contents(copy_of("HEAD")) == old | {"code.py": "new", "AGENTS.local.md": "mine"}
    assert project.git("status", "--porcelain") == status


def test_a_subfolder_gets_the_instructions_above_it(project, copy_of):
    project.write({"AGENTS.md": "Top.", "app/AGENTS.md": "App.", "app/ui/AGENTS.md": "UI.", "other/AGENTS.md": "No."})
    project.write({"app/main.py": "", ".dsh/skills/ship.md": "ship"})
    expected = {"AGENTS.md": "Top.\n\nApp.", "ui/AGENTS.md": "UI.", "main.py": "", ".dsh/skills/ship.md": "ship"}
    assert contents(copy_of(workspace="app")) == expected


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ({"workspace": ".."}, "outside the project"),
        ({"workspace": "nowhere"}, "is missing"),
        ({"workspace": "build"}, "git ignores it"),
        ({"ref": "--all"}, "no commit"),
    ],
)
def test_a_workspace_that_cannot_be_copied_is_refused(project, copy_of, case, cause):
    project.commit({".gitignore": "build/", "build/out": ""})
    with pytest.raises(HealthError, match=cause):
        copy_of(**case)


@pytest.mark.slow
def test_dsh_gets_the_task_and_the_setup_of_the_ref_and_each_trial_a_fresh_copy(project):
    project.commit({"AGENTS.md": "Committed rule.", ".dsh/skills/ship/SKILL.md": SKILL.format("ship")})
    project.write({"AGENTS.md": "Edited rule."})
    task = '--help me\nwith "this" & $that，谢谢'
    project.add_case("fresh", "--setup", python("open('once', 'x')"), task=task)
    hook = {"GIT_DIR": str(project.root / ".git"), "GIT_INDEX_FILE": str(project.root / ".git/index")}
    status = project.git("status", "--porcelain", "--branch")
    assert project.run("before", "--setup-from", "HEAD", repeat=2, env=hook)["counts"]["passed"] == 2
    seen = project.dsh.model.requests[0].text
    assert all(text in seen for text in (task, "Committed rule.", "How to ship"))
    assert "Edited rule." not in seen
    assert project.git("status", "--porcelain", "--branch") == status


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("project/src/CLAUDE.md", "New.", ["instructions src/CLAUDE.md added"]),
        ("project/.dsh/skills/ship/run.sh", "new", ["skill .dsh/skills/ship changed"]),
        (".dsh/skills/mine.md", "new", ["skill $DSH_HOME/skills/mine.md added"]),
        (".dsh/profiles/web/node_modules/tidy/index.js", "new", ["plugin web/tidy changed"]),
        (".dsh/profiles/web/cordis.patch.yml", "- {id: tools, disabled: !!js a.b}", ["configuration tools added"]),
        (".dsh/profiles/web/cordis.patch.yml", "# note\n- {id: ui-settings-general, config: {theme: dark}}", []),
        (".dsh/.credentials.yaml", "key: new", []),
        ("project/.dsh/skills/ship/.env", "KEY=new", []),
        ("project/src/a.py", "new", []),
    ],
)
def test_what_counts_as_a_change_of_setup(project, monkeypatch, name, text, expected):
    monkeypatch.setenv("DSH_HOME", str(project.dsh.home))
    project.write({"src/a.py": "", ".dsh/skills/ship/SKILL.md": SKILL.format("ship")})
    project.write({"../.dsh/profiles/web/package.json": json.dumps({"dependencies": {"tidy": "link:../tidy"}})})
    project.write({"../.dsh/profiles/web/node_modules/tidy/index.js": "old"})
    before = fingerprint(project.root)
    project.write({f"../{name}": text})
    assert list(map(describe, setup_changes(before, fingerprint(project.root)))) == expected


def test_a_commit_has_its_submodules_as_they_were(project, copy_of, tmp_path):
    def commit_to(folder, text):
        (folder / "lib.txt").write_text(text, "utf-8")
        project.git("-C", folder, "add", "--all")
        project.git("-C", folder, "commit", "--quiet", "--message=Change")

    def add_submodule(folder, source, path):
        allowed = ("-C", folder, "-c", "protocol.file.allow=always", "submodule", "--quiet")
        project.git(*allowed, "add", "--name", "named", source, path)
        project.git(*allowed, "update", "--init", "--recursive")

    for name in ("inner", "library"):
        project.git("init", "--quiet", tmp_path / name)
    commit_to(tmp_path / "inner", "inner")
    add_submodule(tmp_path / "library", tmp_path / "inner", "deep")
    commit_to(tmp_path / "library", "old")
    add_submodule(project.root, tmp_path / "library", "vendor/a lib")
    project.commit({"app/a.txt": ""})
    ref = project.git("rev-parse", "HEAD").strip()
    commit_to(project.root / "vendor/a lib", "new")
    project.commit({})
    expected = {"vendor/a lib/lib.txt": "old", "vendor/a lib/deep/lib.txt": "inner"}
    assert contents(copy_of(ref=ref)).items() >= expected.items()
    assert project.git("status", "--porcelain") == ""
    project.git("rm", "--quiet", "--force", "vendor/a lib")
    assert contents(copy_of(ref=ref)).items() >= expected.items()
    (project.root / ".git/modules").rename(tmp_path / "gone")
    with pytest.raises(HealthError, match="submodule vendor/a lib"):
        copy_of(ref=ref)
    assert contents(copy_of(ref=ref, workspace="app")) == {"a.txt": ""}
