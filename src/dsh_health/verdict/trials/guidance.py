"""The instructions and skills that DSH reads in a project: the part of a setup that travels with a trial."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from dsh_health.verdict.agents_md import INSTRUCTION_NAMES
from dsh_health.verdict.trials.trees import Listing, stays_inside, whole_tree

SKILL_FOLDERS = (PurePosixPath(".dsh/skills"), PurePosixPath(".agents/skills"))

Guidance = dict[PurePosixPath, Path]  # a file's place in the project -> where its content is


def is_skill(place: PurePosixPath) -> bool:
    return any(place.is_relative_to(folder) for folder in SKILL_FOLDERS)


def guidance_in(tree: Listing) -> Guidance:
    """DSH knows nothing of .gitignore, so ignored instructions and skills count too."""
    folders = {PurePosixPath()} | {
        folder for parent in {f.parent for f in tree.files} for folder in (parent, *parent.parents)
    }
    places = sorted(
        (folder / name for folder in folders for name in INSTRUCTION_NAMES), key=lambda p: (len(p.parts), p)
    )
    found = {place: tree.folder / place for place in places if (tree.folder / place).is_file()}
    for folder in SKILL_FOLDERS:
        found |= {folder / inner: source for inner, source in skill_files(tree.folder / folder)}
    return found


def guidance_at(committed: Listing, working: Listing) -> Guidance:
    """A commit's guidance, with today's ignored files, such as AGENTS.local.md, which no commit could hold."""
    known = set(working.files)
    ignored = {
        place: source for place, source in guidance_in(working).items() if known.isdisjoint((place, *place.parents))
    }
    return ignored | guidance_in(committed)


def skill_files(folder: Path) -> Iterator[tuple[PurePosixPath, Path]]:
    """The files of each `<name>.md` and `<name>/SKILL.md`. A skill may be a link; links out of it are not followed."""
    for skill in sorted(folder.iterdir()) if folder.is_dir() else ():
        if skill.suffix == ".md" and skill.is_file():
            yield PurePosixPath(skill.name), skill
        elif (skill / "SKILL.md").is_file():
            for inner in whole_tree(skill, skipping=("__pycache__",)).files:
                source = skill / inner
                if source.is_file() and (inner.name == "SKILL.md" or stays_inside(source, skill)):
                    yield skill.name / inner, source
