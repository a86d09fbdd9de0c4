"""`dsh-health bundle`. Whatever really installs needs pnpm, and so runs with the browser tests."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from dsh_health.bundle import NAME, PACKAGE
from tests.bundle.web import bundle, install, plugin_copy, serving
from tests.support.cli import verdict


def profile(dsh, name="web"):
    return json.loads((dsh.home / "profiles" / name / "package.json").read_text())


def test_doctor_passes_on_the_bundle(dsh):
    path = bundle(dsh, "path").stdout.strip()
    assert Path(path) == PACKAGE
    done = verdict("doctor", path, "--format", "json")
    assert {check["status"] for check in json.loads(done.stdout)["checks"]} == {"ok"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["install", "--dsh", "no-such-dsh"], "cannot find no-such-dsh"),
        (["install", "--profile", "../web"], "not the name of a profile"),
        (["remove", "--profile", ".."], "not the name of a profile"),
        (["install", "--profile", ""], "not the name of a profile"),
    ],
)
def test_bad_arguments_change_nothing(dsh, arguments, cause):
    before = sorted(dsh.user.rglob("*"))
    done = bundle(dsh, *arguments)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert sorted(dsh.user.rglob("*")) == before


@pytest.mark.slow
def test_without_pnpm_it_says_so_and_leaves_no_copy(dsh):
    done = bundle(dsh, "install", PATH=str(dsh.workspace))
    assert done.returncode == 1
    assert "DSH needs pnpm" in done.stderr
    assert not (dsh.home / NAME).exists()


@pytest.mark.e2e
def test_install_again_and_remove(dsh):
    install(dsh)
    install(dsh, "headless")
    copy = Path(bundle(dsh, "path").stdout.strip())
    loaded = dsh.home / "profiles" / "web" / "node_modules" / NAME
    assert copy.is_relative_to(dsh.home)
    assert loaded.resolve().is_relative_to(dsh.home)
    python = json.loads((loaded / "package.json").read_text())["dshHealth"]["python"]
    assert Path(python).parent == Path(sys.executable).parent
    assert verdict("doctor", copy).returncode == 0

    (loaded / "client.js").write_text("// of an older release")
    install(dsh)
    assert (loaded / "client.js").read_bytes() == (plugin_copy(dsh) / "client.js").read_bytes()
    assert profile(dsh)["dsh"]["profile"]["bundles"].count(NAME) == 1
    assert bundle(dsh, "install", PATH=str(dsh.workspace)).returncode == 1
    assert [str(folder) for folder in copy.parent.iterdir()] == [bundle(dsh, "path").stdout.strip()] != [str(copy)]

    assert "Removed" in bundle(dsh, "remove").stdout
    assert NAME not in json.dumps(profile(dsh))
    assert not copy.parent.exists()
    assert "not installed" in bundle(dsh, "remove").stdout
    assert NAME in profile(dsh, "headless")["dependencies"]


@pytest.mark.e2e
def test_dsh_needs_neither_our_package_nor_the_copy(dsh):
    install(dsh, python=str(dsh.user / "deleted-venv" / "python"))
    shutil.rmtree(dsh.home / NAME)
    with serving(dsh) as web:
        status, answer = web.call("health.sessions")
    assert (status, "Cannot start Python" in answer["error"]) == (503, True)
    install(dsh)
    shutil.rmtree(dsh.home / NAME)
    assert bundle(dsh, "remove").returncode == 0


@pytest.mark.e2e
def test_the_npm_dsh_verdict_is_in_the_way(dsh):
    rival = dsh.user / "rival"
    rival.mkdir()
    manifest = {"name": "dsh-verdict", "version": "0.6.1", "type": "module", "main": "index.js"}
    (rival / "package.json").write_text(json.dumps(manifest | {"dsh": {"bundle": {"patch": "./cordis.patch.yml"}}}))
    (rival / "cordis.patch.yml").write_text("- insert: [{ id: dsh-verdict, name: dsh-verdict }]")
    (rival / "index.js").write_text("export function apply(ctx) { ctx.provide('verdict', {}) }")
    assert dsh.run("plugin", "--profile", "web", "add", f"file:{rival}").returncode == 0
    done = bundle(dsh, "install")
    assert done.returncode == 1
    assert NAME not in profile(dsh)["dependencies"]
    assert dsh.run(*done.stderr.splitlines()[-1].split()[1:]).returncode == 0
    install(dsh)
