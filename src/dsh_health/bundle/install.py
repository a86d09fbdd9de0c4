"""Putting a copy of the plugin into one of DSH's profiles, through DSH's own `plugin` command, and taking it out."""

import os
import re
import shutil
import sys
import sysconfig
from contextlib import suppress

from dsh_health.bundle import NAME, PACKAGE
from dsh_health.errors import HealthError
from dsh_health.home import dsh_home
from dsh_health.language import say
from dsh_health.masking import mask
from dsh_health.verdict.files import read_json, write_json
from dsh_health.verdict.processes import run_command

RIVAL = "dsh-verdict"
_NO_PNPM = 127
_PATIENCE_S = 600


class Profile:
    """One of DSH's profiles. `copy` is in DSH's home, so nothing that pip does can take a file away from DSH."""

    def __init__(self, name: str, dsh: str = "dsh") -> None:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise HealthError(say(f"{name!r} is not the name of a profile.", f"{name!r} 不是有效的配置档名称。"))
        self.name, self._dsh = name, dsh
        self.copy = dsh_home() / NAME / name
        self._manifest = dsh_home() / "profiles" / name / "package.json"

    def has(self, package: str) -> bool:
        return package in ((read_json(self._manifest) or {}).get("dependencies") or {})

    def install(self) -> None:
        """Install the plugin or bring it up to date, to run with this very Python."""
        if self.has(RIVAL):
            cure = f"dsh plugin --profile {self.name} remove {RIVAL}"
            raise HealthError(
                say(
                    f"the npm package {RIVAL} is in the way: only one plugin can provide ctx.verdict and its routes. "
                    f"Your rules stay and keep working. Remove it first:\n  {cure}",
                    f"npm 包 {RIVAL} 与本插件冲突：ctx.verdict 及其路由只能由一个插件提供。"
                    f"你的规则会保留并继续生效。请先移除它：\n  {cure}",
                )
            )
        executable = self._executable()
        shutil.rmtree(self.copy, ignore_errors=True)
        self.copy.mkdir(parents=True)
        for file in PACKAGE.iterdir():
            shutil.copyfile(file, self.copy / file.name)
        manifest = read_json(self.copy / "package.json")
        manifest["dshHealth"]["python"] = sys.executable
        write_json(self.copy / "package.json", manifest)
        try:
            # With file:, unlike link:, the profile gets files of its own, so DSH starts even if the copy is deleted.
            self._plugin(executable, "add", f"file:{self.copy}")
        finally:
            self._drop_unused_copy()

    def remove(self) -> bool:
        """Whether it was installed."""
        if installed := self.has(NAME):
            self._plugin(self._executable(), "remove", NAME)
        self._drop_unused_copy()
        return installed

    def _drop_unused_copy(self) -> None:
        if not self.has(NAME):
            shutil.rmtree(self.copy, ignore_errors=True)
            with suppress(OSError):  # another profile has a copy
                self.copy.parent.rmdir()

    def _executable(self) -> str:
        # DSH's own wheel may be installed beside us, in an environment that is not activated.
        places = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
        if found := shutil.which(os.path.expanduser(self._dsh), path=places):
            return os.path.abspath(found)
        raise HealthError(
            say(
                f"cannot find {self._dsh}. Put DSH on PATH, or name it with --dsh.",
                f"找不到 {self._dsh}。请把 DSH 加入 PATH，或用 --dsh 指定。",
            )
        )

    def _plugin(self, executable: str, *arguments: str) -> None:
        command = [executable, "plugin", "--profile", self.name, *arguments]
        home = dsh_home()
        done = run_command(command, home, timeout=_PATIENCE_S, env=os.environ | {"DSH_HOME": str(home)})
        if done.exit_code == 0:
            return
        lines = [say(f"`{' '.join(command)}` failed:", f"`{' '.join(command)}` 失败：")]
        lines.append(mask(done.output.strip()) or done.ending)
        if done.exit_code == _NO_PNPM:
            lines.append(say("DSH needs pnpm for this: npm install -g pnpm", "DSH 需要 pnpm：npm install -g pnpm"))
        raise HealthError("\n".join(lines))
