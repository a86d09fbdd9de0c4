"""Brings the catalogues in `locale/` up to date with the messages in the code. Run `make messages`."""

import ast
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment
from jinja2.ext import extract_from_ast

from dsh_health.bundle import PACKAGE as PLUGIN
from dsh_health.bundle.words import messages_in

PACKAGE = Path(__file__).resolve().parents[1] / "src" / "dsh_health"
CATALOGUES = sorted((PACKAGE / "locale").glob("*.po"))
HEADER = 'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'


def _in_python(path):
    """Babel's own extractor does not look into f-strings on Python 3.11."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("say", "say_as", "defer", "translatable"):
            *context, message = node.args
            if isinstance(message, ast.JoinedStr):
                raise SystemExit(f"{path}:{node.lineno}: an f-string cannot be translated; pass its values by name")
            if isinstance(message, ast.Constant):
                yield message.value, context[0].value if context else None


def _in_template(path):
    for _, _, message in extract_from_ast(Environment().parse(path.read_text("utf-8")), ("say",), babel_style=False):
        yield from ((text, None) for text in message)


def messages():
    """Each message in the code, with its context or None."""
    found = [*map(_in_python, PACKAGE.rglob("*.py")), *map(_in_template, PACKAGE.rglob("*.html"))]
    found += [[(text, None) for text in messages_in(path.read_text("utf-8"))] for path in PLUGIN.glob("*.js")]
    return {message for in_file in found for message in in_file}


def write(path, translation):
    """`translation` gives the text for a message and its context, or "" for one that is still to be translated."""
    new = Catalog(path.stem)
    for message, context in sorted(messages(), key=lambda key: (key[0], key[1] or "")):
        new.add(message, translation(message, context), context=context).flags.clear()
    with path.open("wb") as file:
        file.write(HEADER.format(language=path.stem).encode())
        write_po(file, new, width=120, omit_header=True)


def translations(path):
    with path.open("rb") as file:
        return {(entry.id, entry.context): entry.string for entry in read_po(file) if entry.id}


if __name__ == "__main__":
    for catalogue in CATALOGUES:
        known = translations(catalogue)
        write(catalogue, lambda *key, known=known: known.get(key, ""))
