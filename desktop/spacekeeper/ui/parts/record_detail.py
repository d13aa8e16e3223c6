"""One record in full: its words, its facts, and the buttons for what can be done with it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.parts.links import follow
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button, IconButton
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import Badge, label, prose, selectable
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.markdown_view import MarkdownText
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.plain_text import PlainText

_LONGEST_TITLE, _LONGEST_LABEL, _LONGEST_BODY = 90, 1500, 20_000
_MOST_FACTS = 24


class Detail(NamedTuple):
    badge: str
    words: str
    facts: Sequence[tuple[str, str]] = ()  # One without a value is left out.
    body: str = ""  # Shown exactly, in a box.
    warning: str = ""
    is_struck: bool = False
    result: str = ""  # Rendered Markdown, below the rest.


class DetailPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: Detail | None = None
        self._commands: Sequence[Command] = ()
        self._badge, self._warning = Badge("", "accent"), Banner()
        self._title, self._prose = selectable(label("", "title", wrap=True)), prose()
        self._facts, result, box = vertical(gap=8), vertical(), vertical()
        self.result = Lazy(_result, result)
        self.body = Lazy(partial(PlainText, "Text", most_lines=16), box)
        parts = (row(self._badge, None), self._title, self._prose, self._warning, self._facts)
        scroller = ScrollColumn(*parts, box, result, spacing=14, margins=(24, 20))
        self._buttons = [Button("", run=partial(self._run, position)) for position in range(2)]
        self._more = IconButton("ellipsis", "More")
        self._more.opens(lambda: self._commands[len(self._buttons) :])
        foot = row(None, self._more, *self._buttons[::-1], margins=(16, 12, 20, 12), gap=8)
        self._foot = column(hairline(), foot)
        column((scroller, 1), self._foot, on=self)

    def show_detail(self, detail: Detail, commands: Sequence[Command]) -> None:
        self._commands = commands
        for position, button in enumerate(self._buttons):
            button.setVisible(position < len(commands))
            if position < len(commands):
                button.set_content(commands[position].name, commands[position].keys)
        self._more.setVisible(len(commands) > len(self._buttons))
        self._foot.setVisible(bool(commands))
        if detail != self._shown:
            self._shown = detail
            self._show_words(detail)
            facts = [_fact(*fact) for fact in detail.facts[:_MOST_FACTS] if fact[1]]
            replace_contents(self._facts, facts)
            if detail.result or self.result.built:
                self.result().show_html(detail.result)
                self.result().setVisible(bool(detail.result))

    def _show_words(self, detail: Detail) -> None:
        self._badge.setText(detail.badge)
        is_short, is_cut = len(detail.words) <= _LONGEST_TITLE, len(detail.words) > _LONGEST_LABEL
        for words, is_used in ((self._title, is_short), (self._prose, not is_short)):
            words.setText(
                reveal(detail.words[:_LONGEST_LABEL] + ("…" if is_cut else "")) if is_used else ""
            )
            words.setVisible(is_used)
            font = words.font()
            font.setStrikeOut(detail.is_struck)
            words.setFont(font)
        self._warning.show_message(detail.warning, "warn")
        self._warning.setVisible(bool(detail.warning))
        if body := detail.body or detail.words * is_cut:
            self.body().show_text(
                body[:_LONGEST_BODY] + ("\n…" if len(body) > _LONGEST_BODY else "")
            )
            self.body().show()
        else:
            self.body.hide()

    def _run(self, position: int) -> None:
        self._commands[position].run()


def _result() -> MarkdownText:
    view = MarkdownText("Result")
    view.link_clicked.connect(lambda target: follow(target, ""))
    return view


def _fact(name: str, value: str) -> QWidget:
    heading = label(name, "description", tone="text3")
    heading.setFixedWidth(px(104))
    heading.setAlignment(Qt.AlignmentFlag.AlignTop)
    return row(heading, (label(reveal(value[:_LONGEST_LABEL]), wrap=True), 1), gap=8)
