"""Putting a copy of the plugin into one of DSH's profiles, through DSH's own `plugin` command, and taking it out."""

import os
import re
import shutil
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.home import dsh_home
from dsh_health.base.language import say
from dsh_health.base.masking import mask
from dsh_health.bundle import NAME, PACKAGE
from dsh_health.bundle.words import messages_in, translated
from dsh_health.verdict.files import read_json, write_json
from dsh_health.verdict.processes import run_command

RIVAL = "dsh-verdict"
_NO_PNPM = 127
_PATIENCE_S = 600


def write_plugin(folder: Path) -> None:
    """The plugin's files, with their translations, to run with this very Python."""
    sources = {file.name: file.read_text("utf-8") for file in PACKAGE.iterdir()}
    messages = sorted({message for source in sources.values() for message in messages_in(source)})
    for name, source in sources.items():
        (folder / name).write_text(translated(source, messages), "utf-8")
    manifest = read_json(folder / "package.json")
    manifest["dshHealth"]["python"] = sys.executable
    write_json(folder / "package.json", manifest)


class Profile:
    """One of DSH's profiles. Our copy is in DSH's home, so nothing that pip does can take a file away from DSH."""

    def __init__(self, name: str, dsh: str = "dsh") -> None:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise HealthError(say("{name!r} is not the name of a profile.", name=name))
        self.name, self._dsh = name, dsh
        self._copies = dsh_home() / NAME / name
        self._manifest = dsh_home() / "profiles" / name / "package.json"

    def _source_of(self, package: str) -> str:
        """Where the profile has a package from; empty if it has none of this name."""
        return str(((read_json(self._manifest) or {}).get("dependencies") or {}).get(package, ""))

    def copy(self) -> Path | None:
        """The folder that the installed plugin came from."""
        source = self._source_of(NAME)
        return next((folder for folder in self._copies.glob("copy-*") if source.endswith(folder.name)), None)

    def install(self) -> None:
        """Install the plugin or bring it up to date, to run with this very Python."""
        if self._source_of(RIVAL):
            cure = f"dsh plugin --profile {self.name} remove {RIVAL}"
            raise HealthError(
                say(
                    "the npm package {rival} is in the way: only one plugin can provide ctx.verdict and its routes. "
                    "Your rules stay and keep working. Remove it first:\n  {cure}",
                    rival=RIVAL,
                    cure=cure,
                )
            )
        executable = self._executable()
        if self.copy() is None:
            self.remove()  # pnpm adds nothing while the source of an earlier install is missing
        self._copies.mkdir(parents=True, exist_ok=True)
        # A new folder each time: pnpm does not read one again, and a failure leaves the last install whole.
        copy = Path(tempfile.mkdtemp(prefix="copy-", dir=self._copies))
        try:
            write_plugin(copy)
            # With file:, unlike link:, the profile gets files of its own, so DSH starts even if the copy is deleted.
            self._plugin(executable, "add", f"file:{copy}")
        finally:
            self._drop_unused_copies()

    def remove(self) -> bool:
        """Whether it was installed."""
        if installed := bool(self._source_of(NAME)):
            self._plugin(self._executable(), "remove", NAME)
        self._drop_unused_copies()
        return installed

    def _drop_unused_copies(self) -> None:
        used = self.copy()
        for folder in list(self._copies.glob("copy-*")):
            if folder != used:
                shutil.rmtree(folder)
        with suppress(OSError):  # while they hold a copy
            self._copies.rmdir()
            self._copies.parent.rmdir()

    def _executable(self) -> str:
        # DSH's own wheel may be installed beside us, in an environment that is not activated.
        places = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
        if found := shutil.which(os.path.expanduser(self._dsh), path=places):
            return os.path.abspath(found)
        raise HealthError(say("cannot find {dsh}. Put DSH on PATH, or name it with --dsh.", dsh=self._dsh))

    def _plugin(self, executable: str, *arguments: str) -> None:
        command = [executable, "plugin", "--profile", self.name, *arguments]
        home = dsh_home()
        done = run_command(command, home, timeout=_PATIENCE_S, env=os.environ | {"DSH_HOME": str(home)})
        if done.exit_code == 0:
            return
        lines = [say("`{command}` failed:", command=" ".join(command))]
        lines.append(mask(done.output.strip()) or done.ending)
        if done.exit_code == _NO_PNPM:
            lines.append(say("DSH needs pnpm for this: npm install -g pnpm"))
        raise HealthError("\n".join(lines))
