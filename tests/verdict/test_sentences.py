import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_health.verdict.form import as_form, parse_form
from dsh_health.verdict.sentences import Declined, read_sentence
from tests.support.paths import CHECKOUT


def _readings(name):
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            expected = line[2:]
        elif line and not line.startswith("#"):
            yield line, expected


READINGS = list(_readings("readings.txt"))
CHECKABLE = [sentence for sentence, expected in READINGS if expected != "candidate"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ("README.md", "LICENSE", "说明.md", "src/app.py", "docs/index.md", "migrations/0001.sql"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return folder


def reading(sentence, root):
    try:
        check = read_sentence(sentence, root)
    except Declined:
        return "candidate"
    assert parse_form(as_form(check)) == check
    return as_form(check)


@pytest.mark.parametrize(("sentence", "expected"), [*READINGS, *_readings("paraphrases.txt")])
def test_reading(sentence, expected, root):
    assert reading(sentence, root) == expected


@pytest.mark.parametrize("condition", [" unless it is slow", " on Fridays", " for new features", "，除非很慢"])
def test_no_form_ignores_a_trailing_condition(condition, root):
    extended = (
        sentence.rstrip(".!。！") + condition for sentence in CHECKABLE if not re.search("because|[;—(,，]", sentence)
    )
    assert [sentence for sentence in extended if reading(sentence, root) != "candidate"] == []


@pytest.mark.parametrize("condition", ["On release branches ", "if possible, ", "it is not true that ", "发布时"])
def test_no_form_ignores_a_leading_condition(condition, root):
    assert [sentence for sentence in CHECKABLE if reading(condition + sentence, root) != "candidate"] == []


WORDS = sorted({word for sentence, _ in READINGS for word in sentence.split()})


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8))
def test_any_text_gives_a_check_with_operands_or_is_declined(root, words):
    with suppress(Declined):
        check = read_sentence(" ".join(words), root)
        assert all(word.strip() for word in [*check["subjects"], *check.get("values", [])])


def test_every_sentence_and_form_in_the_manual_is_a_check(root):
    def examples(heading, column):
        rows = page.partition(heading)[2].partition("\n\n")[0].splitlines()[2:]
        return [example for row in rows for example in re.findall("`(.+?)`", row.split("|")[column])]

    page = (CHECKOUT / "docs" / "rules.md").read_text(encoding="utf-8")
    sentences, forms = examples("| About |", 2), examples("| Form |", 1)
    assert min(len(sentences), len(forms)) > 5
    assert all(read_sentence(sentence, root) for sentence in sentences)
    assert all(map(parse_form, forms))
