"""Reading a sentence as a check. Every word must be accounted for: what is not understood is declined, not guessed."""

import re
from pathlib import Path

from dsh_health.verdict.ledger import Check
from dsh_health.verdict.sentences import advice, chinese, english
from dsh_health.verdict.sentences.sentence import Sentence, Unfit
from dsh_health.verdict.sentences.vocabulary import HAN


class Declined(Exception):
    """The sentence cannot be checked faithfully."""

    def __init__(self, reason: str, suggestion: str) -> None:
        super().__init__(reason)
        self.reason, self.suggestion = reason, suggestion


def read_sentence(text: str, root: Path) -> Check:
    """The check that `text` asks for, or Declined. The project at `root` tells names of files from ordinary words."""
    sentence, objections = Sentence(text, root), list[str]()
    if check := _compiled(sentence, objections):
        return check
    own, example = advice.suggestions(sentence)
    raise Declined(advice.reason(sentence, objections), own if _compiled(Sentence(own, root), []) else example)


def _compiled(sentence: Sentence, objections: list[str]) -> Check | None:
    readings = [(english.main_clause(sentence.text), english.FORMS)]
    if re.search(f"[{HAN}]", sentence.text):
        readings.insert(0, (chinese.main_clause(sentence.text), chinese.FORMS))
    for clause, forms in readings:
        for pattern, build in forms:
            if found := re.fullmatch(pattern, clause, re.IGNORECASE):
                try:
                    return build(sentence, **{name: part.strip() for name, part in found.groupdict("").items()})
                except Unfit as unfit:
                    objections.append(str(unfit))
    return None
