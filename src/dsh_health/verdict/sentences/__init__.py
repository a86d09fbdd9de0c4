"""Reading a sentence as a check. Every word must be accounted for: what is not understood is declined, not guessed."""

import re
from pathlib import Path

from dsh_health.base.language import say
from dsh_health.verdict.form import KINDS
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.sentences import clauses, shapes
from dsh_health.verdict.sentences.about_conduct import with_alternatives
from dsh_health.verdict.sentences.about_names import names_means
from dsh_health.verdict.sentences.places import patterns
from dsh_health.verdict.sentences.sentence import Declined, Sentence, nothing_to_check, several_rules

__all__ = ["Declined", "read_sentence"]

_LONGEST_CLAUSE = 40  # words


def read_sentence(text: str, root: Path) -> Check:
    """The check that `text` asks for, or Declined. The project at `root` tells names of files from ordinary words."""
    reader = _Reader(Sentence(text, root))
    for reading in clauses.readings(reader.sentence.text):
        if check := reader.whole(reading):
            return check
    if reader.objections:
        raise reader.objections[0]
    found = clauses.CONDITION.search(reader.sentence.text)
    raise _conditional(found[0]) if found else nothing_to_check()


def _conditional(words: str) -> Declined:
    return Declined(say('"{found}" sets a condition that no check can judge', found=words.strip()))


class _Reader:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.objections: list[Declined] = []
        self._checks: dict[str, Check | None] = {}

    def whole(self, reading: clauses.Reading) -> Check | None:
        """The check of the main clause, if the clauses around it take nothing away from it and add no other rule."""
        if clauses.PARTIAL_BAN.search(reading.main) or not (check := self._clause(reading.main)):
            return None
        advice, is_ban = "", "never " in self.sentence.plain(reading.main)
        for remark in (*reading.before, *reading.after):
            plain = self.sentence.plain(remark)
            if other := self._clause(remark):
                if {**other, "subjects": []} != {**check, "subjects": []} or check["kind"] == "commit-subject-max":
                    self.objections.insert(0, several_rules())
                    return None
                check = {**check, "subjects": list(dict.fromkeys([*check["subjects"], *other["subjects"]]))}
            elif (
                re.fullmatch(r"(?:must )?(?:ask (?:first )?|unasked )", plain)
                and "unless-asked" in KINDS[check["kind"]].syntax
            ):
                check = {**check, "unlessAsked": []}
            elif shapes.is_advice(plain.replace("directly ", "")) and names_means(self.sentence, plain):
                advice += plain
            # "Never edit it to fix a test" forbids less than "never edit it".
            elif clauses.is_harmless(remark, leading=remark in reading.before) and not (
                is_ban and plain.startswith("to ")
            ):
                advice += plain if re.match("(?:must )?(?:use|run|with) ", plain) else ""
            else:
                found = clauses.CONDITION.search(remark)
                self.objections.insert(0, _conditional(self.sentence.spelled(found[0] if found else remark)))
                return None
        if check["kind"] in ("no-code", "never-use") and "values" not in check and reading.is_about_one_part:
            return None
        check = with_alternatives(self.sentence, check, advice)
        # `npx jest` and `uv run pytest` may or may not be what "directly" forbids.
        is_direct = "directly " in self.sentence.plain(reading.main) and check["kind"] == "never-run"
        return None if is_direct and not (check.get("exceptions") or reading.before or reading.after) else check

    def _clause(self, clause: str) -> Check | None:
        if clause not in self._checks:
            self._checks[clause] = self._compiled(self.sentence.plain(clause).replace("directly ", ""))
        return self._checks[clause]

    def _compiled(self, plain: str) -> Check | None:
        if plain.count(" ") > _LONGEST_CLAUSE:
            return None
        bare = plain.replace("unasked ", "")
        main, _, excepted = bare.partition("except ")
        for words, exception in dict.fromkeys([(bare, ""), (main, excepted)]):
            for build, parts in shapes.fitting(words):
                try:
                    return self._qualified(build(self.sentence, **parts), exception, unless_asked=bare != plain)
                except Declined as declined:
                    self.objections.append(declined)
        return None

    def _qualified(self, check: Check, exception: str, *, unless_asked: bool) -> Check:
        if unless_asked and check["kind"] in ("absent", "never-use"):
            check["kind"] = "never-create" if check["kind"] == "absent" else "never-run"
        syntax = KINDS[check["kind"]].syntax
        takes_exception = not exception or ("except PATH" in syntax and shapes.is_paths(exception))
        if not takes_exception or (unless_asked and "unless-asked" not in syntax):
            raise Declined(say("a check of kind {kind} cannot make this exception", kind=check["kind"]))
        if exception:
            check["exceptions"] = [*check.get("exceptions", []), *patterns(self.sentence, exception, forbidden=True)]
        return {**check, "unlessAsked": []} if unless_asked else check
