from string import Formatter

import pytest

from dsh_health.base.language import say, speaking
from tools.catalogue import CATALOGUES, messages, translations


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("catalogue", CATALOGUES, ids=lambda path: path.stem)
def test_a_catalogue_translates_every_message_and_nothing_else(catalogue):
    translated = {key: text for key, text in translations(catalogue).items() if text}
    assert translated.keys() == messages(), "run `make messages`, and fill in what is empty"
    assert [text for (english, _), text in translated.items() if placeholders(text) - placeholders(english)] == []


def test_a_counted_noun_follows_its_number_and_language():
    assert [say("{count:session(s)}: ", count=count) for count in (1, 1200)] == ["1 session: ", "1,200 sessions: "]
    with speaking("zh"):
        assert say("{count:session(s)}: ", count=1200) == "1,200 个会话："
