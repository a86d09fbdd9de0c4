import shutil

import pytest

from dsh_health.base.home import dsh_home
from tests.support.cli import verdict
from tests.support.dsh import offline_dsh

HOST = """import { join } from 'node:path'
export const inject = ['sessions']
export function apply(ctx, config) {
  // throw new Error('not here')
  if (!config) throw new Error('no config')
  ctx.provide('example', { quote: /['"]/ })
}
"""
CLIENT = """window.__ModuleLoader__.load({ id: 'dsh-example', factory(require) {
  const text = `
import this`
  return { inject: ['slots'], apply(ctx) {
    const put = (name, options) => ctx.slots.inject(name, () => ctx.slots.register({ name, ...options }))
    put('settings.section', { id: 'example' })
  } }
} })
"""
PATCH = "- insert: [{ id: example, name: dsh-example, config: { a: !!js process.cwd() } }]"
DSH = {"bundle": {"patch": "./cordis.patch.yml"}, "client": {"platform": "web"}}
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


def package(project, folder="plugin", files=None, **fields):
    exports = {".": {"types": "./x.d.ts", "import": "./index.js"}, "./client": "./client.js"}
    manifest = {"name": "dsh-example", "version": "0.1.0", "type": "module", "exports": exports, "dsh": DSH} | fields
    whole = {"package.json": manifest, "index.js": HOST, "client.js": CLIENT, "cordis.patch.yml": PATCH}
    for name, content in (whole | (files or {})).items():
        if content is not None:
            project.write(f"{folder}/{name}", content)
    return project.root / folder


def problems(project, folder):
    checks = project.verdict.doctor(folder, dsh_version="0.2.1-rc.2")["checks"]
    return [f"{item['status']} {item['name']}" for item in checks if item["status"] != "ok"]


@needs_node
@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("README.md", "", []),
        ("package.json", "{", ["fail manifest"]),
        ("client.js", None, ["fail client"]),
        ("client.js", "import React from 'react'\n" + CLIENT, ["fail client-syntax"]),
        ("client.js", CLIENT + "}", ["fail client-syntax"]),
        ("client.js", CLIENT.replace("'dsh-example'", "'other'"), ["fail client-id"]),
        ("client.js", "const ID = 'other'\n" + CLIENT.replace("'dsh-example'", "ID"), ["fail client-id"]),
        ("client.js", "console.log(1)", ["fail client-id"]),
        ("client.js", CLIENT.replace("const put", "throw new Error('x')\nconst put"), ["fail client-apply"]),
        ("client.js", CLIENT.replace("['slots']", "['slots', 'nope']"), ["fail client-inject"]),
        ("client.js", CLIENT.replace("settings.section", "settings.sections"), ["fail slots"]),
        ("cordis.patch.yml", None, ["fail patch"]),
        ("cordis.patch.yml", "insert: []", ["fail patch"]),
        ("cordis.patch.yml", "- insert: [", ["fail patch"]),
        ("cordis.patch.yml", PATCH.replace("name: dsh-example", "name: typo"), ["fail row-names"]),
        ("cordis.patch.yml", f"{PATCH}\n{PATCH}", ["fail row-ids"]),
        ("index.js", None, ["fail entry"]),
        ("index.js", HOST + "}", ["fail host-syntax"]),
        ("index.js", "import './gone.js'\n" + HOST, ["fail host-imports"]),
        ("index.js", "import { Service } from '@deepseek-ai/cordis'\n" + HOST, ["fail peers"]),
        ("index.js", HOST.replace("if (!config) ", ""), ["fail host-apply"]),
        ("index.js", HOST.replace("'sessions'", "'nope'"), ["fail host-inject"]),
    ],
)
def test_a_fault_in_a_file(project, name, content, expected):
    assert problems(project, package(project, files={name: content})) == expected


@needs_node
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"dsh": {"client": DSH["client"]}}, ["fail bundle"]),
        ({"dsh": DSH | {"client": {"platform": "desktop"}}}, ["fail client-platform"]),
        ({"dsh": DSH | {"bundle": {"patch": ["./cordis.patch.yml"]}}}, []),
        ({"engines": {"dsh": ">=0.2.1"}}, ["fail dsh-version"]),
        ({"engines": {"dsh": "^0.2.0"}, "peerDependencies": {"@deepseek-ai/dsh": "^9"}}, []),
        ({"peerDependencies": {"@deepseek-ai/dsh-tools": "~0.1.5"}}, ["fail dsh-version"]),
        ({"scripts": {"postinstall": "x", "test": "y"}}, ["warn scripts"]),
        ({"dependencies": {"@deepseek-ai/cordis": "*"}}, ["fail dependencies"]),
        ({"scripts": 1, "dependencies": [], "engines": None}, []),
    ],
)
def test_a_fault_in_the_manifest(project, fields, expected):
    assert problems(project, package(project, **fields)) == expected


def test_doctor_runs_none_of_the_package(project):
    trace = "process.getBuiltinModule('fs').writeFileSync('ran', '')\n"
    problems(project, package(project, files={"index.js": trace + HOST, "client.js": trace + CLIENT}))
    assert not list(project.root.rglob("ran"))


def test_without_node_the_syntax_is_said_to_be_unchecked(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert problems(project, package(project)) == ["warn host-syntax", "warn client-syntax"]


def test_with_no_path_the_project_and_our_bundle_are_checked(project):
    done = verdict("doctor")
    assert (done.returncode, "ok   bundle client-id" in done.stdout) == (0, True)
    project.write(".dsh/skills/x/SKILL.md", "---\nname: x\ndescription: a: b\n---\n")
    done = verdict("doctor")
    assert (done.returncode, "FAIL project skills" in done.stdout) == (1, True)


def test_an_audit_finds_what_plugins_do_to_each_other(project):
    profile = dsh_home() / "profiles" / "web"
    names = ["dsh-example", "@me/twin", "dsh-gone"]
    bundles = {"profile": {"bundles": ["@deepseek-ai/dsh-base", *names]}}
    project.write(profile / "package.json", {"dependencies": dict.fromkeys(names, "1"), "dsh": bundles})
    for name in names[:2]:
        files = {"cordis.patch.yml": PATCH.replace("dsh-example", f"'{name}'")}
        folder = package(project, "new", files, name=name, dsh={"bundle": DSH["bundle"]}, exports="./index.js")
        shutil.move(folder, project.write(profile / "node_modules" / f"{name}.x").with_suffix(""))
    failures = {(issue["plugin"], issue["check"]) for issue in project.verdict.audit() if issue["status"] == "fail"}
    clashes = {(name, check) for name in names[:2] for check in ("row-ids", "provides")}
    assert failures == {("dsh-gone", "installed"), *clashes}


@pytest.mark.skipif(not shutil.which("pnpm"), reason="DSH installs plugins with pnpm")
def test_inventory_lists_what_real_dsh_installed(project, tmp_path):
    folder = package(project, scripts={"prepack": "true"}, engines={"dsh": ">=0.2.0"})
    with offline_dsh(tmp_path) as dsh:
        assert dsh.run("plugin", "--profile", "web", "add", f"link:{folder}").returncode == 0
        lines = verdict("inventory", "--audit", env=dsh.env).stdout.splitlines()
    assert "dsh-example@0.1.0 registered=true built=true profile=web" in lines
    assert "@deepseek-ai/dsh-base built-in profile=web" in lines
    assert ["prepack" in line for line in lines if line.startswith("issue:")] == [True]
