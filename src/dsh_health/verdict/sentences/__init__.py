"""Reading a sentence as a check. Every word must be accounted for: what is not understood is declined, not guessed."""

import re
from pathlib import Path

from dsh_health.verdict.ledger import Check
from dsh_health.verdict.sentences import chinese, english
from dsh_health.verdict.sentences.advice import advice
from dsh_health.verdict.sentences.sentence import Declined, Sentence, Unfit
from dsh_health.verdict.sentences.vocabulary import HAN

__all__ = ["Declined", "read_sentence"]


def read_sentence(text: str, root: Path) -> Check:
    """The check that `text` asks for, or Declined. The project at `root` tells names of files from ordinary words."""
    sentence = Sentence(text, root)
    # The English words of a Chinese sentence are operands, and the other way round.
    languages = (chinese, english) if re.search(f"[{HAN}]", sentence.text) else (english,)
    objections = []
    for language in languages:
        clause = language.main_clause(sentence.text)
        for pattern, build in language.FORMS:
            if found := re.fullmatch(pattern, clause, re.IGNORECASE):
                try:
                    return build(sentence, **{name: part.strip() for name, part in found.groupdict("").items()})
                except Unfit as unfit:
                    objections.append(str(unfit))
    raise advice(sentence, objections)
