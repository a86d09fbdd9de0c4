"""A command line to its simple commands."""

import json
import random
import subprocess
import sys

import pytest

from dsh_health.calls.commands import Meaning, outline, simple_commands


def programs(line, **options):
    return " ".join(command.program for command in simple_commands(line, **options))


def files(line, **options):
    commands = simple_commands(line, folder="/p", **options)
    return " ".join(
        f"{kind[0]}:{path.removeprefix('/p/')}"
        for command in commands
        for kind in ("reads", "edits", "changes")
        for path in getattr(command, kind)
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a && b || c; d | e & f\ng", "a b c d e f g"),
        ("echo 'a; b' \"c | d\" e\\;f # g; h", "echo"),
        ("echo $'it\\'s; a'; b", "echo b"),
        ('echo "$(a "x)" | b) `c`" ${d:-e f} $((1 << 2)); g', "a b c echo g"),
        ("cat <<'A' <<-B | sort\nrm x\nA\n\trm y\n\tB\nls", "cat sort ls"),
        ("cat <<EOF\r\nEOFX\r\nrm x\r\nEOF\r\nls", "cat ls"),
        ("git commit -m \"$(cat <<'EOF'\nDon't (ever\nrm x\nEOF\n)\" && ls", "cat git ls"),
        ("bash <<EOF\nrm x\nEOF", "bash rm"),
        ("for f in a b; do X=1 /bin/rm $f; done", "rm"),
        ("case $x in\n a*) ls;;\n b) pwd;;\nesac", "ls pwd"),
        ("f() { ls; }; a=(x y); ((i++)); (cd x; pwd)", "ls cd pwd"),
        ("diff <(a) <(b) 2>&1 \\\n c", "a b diff"),
        ("sudo -u me timeout -s 9 5 uv run python3.12 -m pytest", "sudo timeout uv python pytest"),
        ("bash -lc 'a; b' && eval c", "bash a b eval c"),
        ("python -c 'rm x'; command -v rm; pnpm test; yarn jest", "python command pnpm yarn jest"),
        ("docker compose exec -u me web rake", "docker rake"),
        ('pwsh -NoProfile -Command "Remove-Item a"; cmd /c del b', "pwsh rm cmd rm"),
    ],
)
def test_a_posix_line(line, expected):
    assert programs(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Write-Host 'it''s; a' \"b`\"; c\"; GIT.exe status", "echo git"),
        ('Set-Location "C:\\a\\"; Get-ChildItem | ForEach-Object { Remove-Item $_ }', "cd ls foreach-object rm"),
        ("$text = @'\nit's\nrm x\n'@\n$n = Get-Content a <# rm; y #>", "cat"),
        ("if (Test-Path a) { del a } else { & 'C:\\Program Files\\Git\\git.exe' `\r\n init }", "test-path rm git"),
    ],
)
def test_a_powershell_line(line, expected):
    commands = simple_commands(line, powershell=True)
    assert " ".join(command.program for command in commands if command.program) == expected


@pytest.mark.parametrize(
    ("line", "operands", "options"),
    [
        ("sed -i.bak s/a/b/ f", "s/a/b/ f", "-i -i=.bak"),
        ("sed --in-place -E s/a/b/ f", "s/a/b/ f", "-E -i"),
        ("git -C x commit -am 'a' --message=b --no-verify", "commit", "-C -C=x -a -m -m=a -m=b -n"),
        ("git push origin +main", "push origin +main", "-f"),
        ("kubectl --context x get", "get", "--context --context=x"),
        ("rm -Rf -- -x", "-x", "-f -r"),
        ("Remove-Item -Recurse -FORCE -Path x", "x", "-f -path -path=x -r"),
        ("npm run test", "test", ""),
        ("npm t", "test", ""),
        ("cargo +nightly publish", "publish", "+nightly"),
        ("go test -race ./...", "test ./...", "-race"),
        ("python -m pip install -U x", "pip install x", "-U -m"),
    ],
)
def test_options_have_one_spelling(line, operands, options):
    command = simple_commands(line)[0]
    assert (command.operands, sorted(command.options)) == (operands.split(), options.split())


@pytest.mark.parametrize(
    "line", ["make -n ci", "make -kn ci", "git push -n", "git clean -nd", "pytest --version", "Remove-Item a -WhatIf"]
)
def test_a_dry_run_only_asks(line):
    assert (simple_commands(line)[0].only_asks, files(line)) == (True, "")


@pytest.mark.parametrize("line", ["make ci", "git commit -n", "echo --help", "git commit -m --help"])
def test_these_do_more_than_ask(line):
    assert not simple_commands(line)[0].only_asks


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("echo x >a 2>/dev/null; make &>b; sort <c", "e:a c:b r:c"),
        ("[[ a > b ]]; echo 'x > y' >&2", ""),
        ("echo x | sudo tee -a a; make | tee b", "e:a c:b"),
        ("sed -i '' -e s/a/b/ a b; sed -n 1p c; perl -pi -e s/a/b/ d", "e:a e:b r:c e:d"),
        ("grep -A 3 -e x a; head -n 5 b", "r:a r:b"),
        ("cp a b; mv -t d c", "r:a c:b c:b/a c:c c:d c:d/c"),
        ("find a -name '*.x' -delete; find b -exec rm {} \\; ; find c | xargs sed -i s/a/b/; find d", "c:a c:b e:c"),
        ("git rm --cached a; git checkout main -- b; git -C c restore d; git checkout e", "c:b c:c/d"),
        ("(cd a; rm b); rm c; cd d; bash -c 'cd e; rm f'; rm g", "c:a/b c:c c:d/e/f c:d/g"),
        ('pushd a; pushd b; popd; popd; rm "$PWD/c d"', "c:c d"),
        ("curl -sSo a x; docker exec db rm b", "c:a"),
    ],
)
def test_files_of_a_posix_line(line, expected):
    assert files(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Set-Content -Value 'x' -Path a\\b.sql -Encoding utf8; Add-Content c 'y' 2>$null", "e:a/b.sql e:c"),
        ("(Get-Content a) -replace 'x','y' | Set-Content a", "r:a e:a"),
        ("'x' | Out-File -FilePath a; npm test *> b", "e:a c:b"),
        ("sl a; Remove-Item b,c -Recurse; Copy-Item -Destination D:\\e -Path f", "c:a/b c:a/c r:a/f c:D:/e c:D:/e/f"),
        ("Get-ChildItem a -Filter *.sql | Remove-Item", "c:a"),
    ],
)
def test_files_of_a_powershell_line(line, expected):
    assert files(line, powershell=True) == expected


def test_a_command_knows_its_surroundings():
    *_, git = simple_commands("A='x y' sudo git commit -F - <<EOF\nFix it\nEOF")
    assert (git.stdin, git.values, git.wrappers[0].assignments) == ("Fix it\n", {"-F": ["-"]}, ["A=x y"])


def test_tools_are_known_by_their_arguments():
    assert Meaning("shell", {"command": "ls", "workdir": "a"}, "/p").commands[0].folder == "/p/a"
    assert Meaning("save", {"path": "a", "content": ""}).commands[0].edits == ["a"]
    assert Meaning("str_replace_editor", {"command": "view", "path": "a"}).commands[0].reads == ["a"]
    assert Meaning("post", {"channel": "a", "content": "x"}).commands == []


def test_any_text_is_read_to_its_end():
    pieces = [*"'\"`\\$(){}<>|&;#@-=\n \0é", "<<", "$(", "EOF", "sh -c ", "sudo ", "rm ", "cd ", "@'\n", "<#", "-m"]
    chance = random.Random(1)
    for _ in range(3000):
        line = "".join(chance.choices(pieces, k=chance.randrange(30)))
        assert Meaning(chance.choice(["bash", "pwsh"]), {"command": line}).line == line


@pytest.mark.parametrize("piece", ["$(", "(", "sudo ", "eval ", '"$(', "a ", "cat <<A "])
def test_depth_and_length_are_no_danger(piece):
    assert programs("pwd; " + piece * 20_000).startswith("pwd")


def test_numpy_is_not_needed():
    code = "import sys, dsh_health.calls.places; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_outline_of_a_call_has_all_that_its_meaning_has():
    pieces = "git push|rm a|cat b|sudo|xargs|find c|cp d e|sh -c 'tee f'|> g|< h|sed -i s/a/b/ i|gc j|$(ls k)|'c'at l"
    pieces = [*pieces.split("|"), "|", "|", ";", "&&", """python -c 'open("m"); open("n", "w")'"""]
    chance = random.Random(1)
    for _ in range(2000):
        tool, arguments = chance.choice(["bash", "pwsh"]), {"command": " ".join(chance.choices(pieces, k=5))}
        found = outline(tool, json.dumps(arguments).encode())
        for command in Meaning(tool, arguments).commands:
            assert not command.program or command.program in found, arguments
            assert not command.reads or "reads" in found, arguments
            assert not (command.edits or command.changes) or found & {"edits", "changes", "destination", "named"}


def test_of_a_command_that_is_given_twice_the_last_runs():
    assert outline("bash", b'{"command": "true", "command": "git push"}') == {"git"}
