"""The throwaway copies that trials run in."""

import os
import shutil
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.agents_md import INSTRUCTION_NAMES
from dsh_health.verdict.ledger import ledger_path
from dsh_health.verdict.project import DATA_FOLDER
from dsh_health.verdict.trials.cases import Case
from dsh_health.verdict.trials.fingerprint import files_digest
from dsh_health.verdict.trials.guidance import guidance_at, guidance_in, is_skill
from dsh_health.verdict.trials.trees import Listing, committed_tree, git, stays_inside, top_of, working_tree

_PROJECT = "workspace"
# The user's git settings must not sign, hook or refuse the one commit of a copy.
_PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_COMMITTER = ("-c", "user.name=verdict", "-c", "user.email=verdict@localhost", "-c", "gc.auto=0")


class Template(NamedTuple):
    folder: Path
    digest: str  # of the starting files, without instructions and skills


def workspace_place(root: Path, case: Case) -> PurePosixPath:
    """A case's workspace, relative to the top of the repository. Case files come from anyone, so none may leave it."""
    folder, top = Path(os.path.realpath(root / case.workspace)), top_of(root)
    if not folder.is_relative_to(top):
        raise HealthError(
            say(
                "case {name}: its workspace {workspace} is outside the project {top}",
                name=case.name,
                workspace=case.workspace,
                top=top,
            )
        )
    return PurePosixPath(folder.relative_to(top).as_posix())


def copy_path(scratch: Path, root: Path, case: Case) -> Path:
    """A workspace keeps its place in the project, so that rules about paths can be checked on a trial's logs."""
    folder, project = (root / case.workspace).resolve(), root.resolve()
    return scratch.resolve() / _PROJECT / (folder.relative_to(project) if folder.is_relative_to(project) else "")


def project_of(copy: Path) -> Path:
    """What stands for the project's root, given a `copy_path`."""
    tops = (path for path in (copy, *copy.parents) if path.name == _PROJECT and path.parent.name.startswith("verdict-"))
    return next(tops, copy)


class Templates:
    """Builds each distinct workspace once, under `scratch`, so that edits during a run reach no trial."""

    def __init__(self, root: Path, scratch: Path, setup_from: str | None) -> None:
        self._root, self._top, self._scratch = root, top_of(root), scratch
        self._trees: dict[str | None, Listing] = {None: working_tree(self._top)}
        self._built: dict[tuple[PurePosixPath, str | None], Template] = {}
        source = self._tree(setup_from)
        self.guidance = guidance_at(source, self._tree(None)) if setup_from else guidance_in(source)
        ledger = ledger_path(source.folder / root.relative_to(self._top))
        self._ledger = ledger if ledger.is_file() and stays_inside(ledger, source.folder) else None

    def _tree(self, ref: str | None) -> Listing:
        if ref and ref not in self._trees:
            self._trees[ref] = committed_tree(self._top, ref, self._scratch / f"commit-{len(self._trees)}")
        return self._trees[ref]

    def of(self, case: Case) -> Template:
        key = workspace_place(self._root, case), case.ref or None
        if key not in self._built:
            place, tree = key[0], self._tree(key[1])
            files = [file.relative_to(place) for file in tree.files if place in file.parents]
            source = tree.folder / place
            if absent := [str(path) for path in tree.absent if path.is_relative_to(place) or path in place.parents]:
                raise HealthError(
                    say(
                        "case {name}: its commit needs the submodule {path} as it was then, which is not here. "
                        "Fetch it with `git submodule update --init --recursive`",
                        name=case.name,
                        path=absent[0],
                    )
                )
            if not source.is_dir() or (place.parts and not files and any(source.iterdir())):
                raise HealthError(
                    say(
                        "case {name}: its workspace {workspace} is missing, or git ignores it",
                        name=case.name,
                        workspace=case.workspace,
                    )
                )
            folder = self._scratch / f"template-{len(self._built)}"
            folder.mkdir()
            wanted = Listing(source, [file for file in files if _is_copied(file, source)])
            self._built[key] = Template(folder, _copy_files(wanted, folder))
            self._lay_guidance(place, folder)
            _copy_links(wanted, folder)
            git(folder, "init", "--quiet", "--template=", "--initial-branch=main", **_PLAIN_GIT)
            git(folder, "add", "--all", "--force", **_PLAIN_GIT)
            git(folder, *_COMMITTER, "commit", "--quiet", "--allow-empty", "--message=Start", **_PLAIN_GIT)
        return self._built[key]

    def _lay_guidance(self, workspace: PurePosixPath, folder: Path) -> None:
        """The workspace becomes the top, so the instructions above it are joined there, in DSH's order."""
        for place, source in sorted(self.guidance.items(), key=lambda item: len(item[0].parts)):
            if is_skill(place):
                _copy_file(source, folder / place)
            elif workspace.is_relative_to(place.parent):
                with (folder / place.name).open("ab") as file:
                    file.write(b"\n\n" * bool(file.tell()) + source.read_bytes())
            elif workspace in place.parents and (target := folder / place.relative_to(workspace)).parent.is_dir():
                _copy_file(source, target)
        if self._ledger:  # AGENTS.md tells the agent to run `verdict check`
            _copy_file(self._ledger, ledger_path(folder))


def _is_copied(file: PurePosixPath, source: Path) -> bool:
    """Skills are laid over the copy, and verdict's own files hold the checks, which the agent is not to read."""
    if DATA_FOLDER in file.parts or is_skill(file):
        return False
    return stays_inside(source / (file.parent if file.name in INSTRUCTION_NAMES else file), source)


def _copy_files(tree: Listing, folder: Path) -> str:
    """Copy the regular files but for instructions, and return their digest."""
    copied = []
    for file in tree.files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        if file.name not in INSTRUCTION_NAMES and not (tree.folder / file).is_symlink():
            copied.append((file, Path(shutil.copy(tree.folder / file, folder / file))))
    return files_digest(copied)


def _copy_links(tree: Listing, folder: Path) -> None:
    """Every link becomes relative. An absolute one would lead back into the user's working tree."""
    for file in tree.files:
        if file.name not in INSTRUCTION_NAMES and (source := tree.folder / file).is_symlink():
            target = os.path.relpath(os.path.realpath(source), os.path.realpath(source.parent))
            with suppress(OSError):  # guidance has taken its place, or this is Windows, where few may make links
                (folder / file).symlink_to(target, source.is_dir())


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
