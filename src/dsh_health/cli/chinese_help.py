"""Help in Chinese. click wraps at spaces and takes each character for one column; neither holds in Chinese."""

import inspect
from collections.abc import Iterable

import click

from dsh_health.formats.document import Block, Item, Paragraph
from dsh_health.formats.terminal import to_terminal

_CLICKS_WORDS = {
    "Options": "选项",
    "Commands": "命令",
    "Show this message and exit.": "显示此帮助并退出。",
    "Show the version and exit.": "显示版本并退出。",
}


class ChineseFormatter(click.HelpFormatter):
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, prefix or "用法：")

    def write_heading(self, heading: str) -> None:
        self.write(f"{' ' * self.current_indent}{_CLICKS_WORDS.get(heading, heading)}：\n")

    def write_text(self, text: str) -> None:
        for number, paragraph in enumerate(inspect.cleandoc(text).split("\n\n")):
            if number:
                self.write_paragraph()
            if paragraph.startswith("\b"):
                super().write_text(paragraph)
            else:
                self._write_blocks([Paragraph([paragraph])])

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        self._write_blocks([Item(term, [_CLICKS_WORDS.get(text, text)]) for term, text in rows])

    def _write_blocks(self, blocks: list[Block]) -> None:
        for line in to_terminal(blocks, self.width - self.current_indent).split("\n"):
            self.write(f"{' ' * self.current_indent}{line}\n")
