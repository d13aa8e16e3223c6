"""The two sides of one tried case, with their differences marked."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, zip_longest
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from spacekeeper.base.text.diff import Span, hunks
from spacekeeper.base.text.lines import shorten
from spacekeeper.services.skills.results import Result, Run
from spacekeeper.services.skills.trials import VERDICTS
from spacekeeper.ui import theme
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme.tokens import color
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.diff_view import DiffView, FileDiff
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label, selectable
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.markdown_html import render_markdown
from spacekeeper.ui.widgets.markdown_view import MarkdownText

_GRADES = {True: "Held", False: "Did not hold", None: "Not shown by a quote"}
_MOST_FILES = 10


class _Rendered(NamedTuple):
    result: Result
    replies: list[str]
    files: list[FileDiff]


class _Side(QWidget):
    def __init__(self, name: str, mark: str) -> None:
        super().__init__()
        self._mark = mark
        self.title, self._facts = label("", "card"), label("", "meta", wrap=True)
        self.reply, self._trouble = MarkdownText(name), selectable(label("", "error", wrap=True))
        self._notes = selectable(label("", "description", wrap=True))
        parts = (self.title, self._facts, self._trouble, self.reply, self._notes, None)
        column(*parts, gap=6, on=self)

    def show_run(self, title: str, run: Run, html: str) -> None:
        self.title.setText(title)
        self._facts.setText(run.facts)
        self.reply.setExtraSelections([])
        self.reply.show_html(html)
        trouble = [run.error, *(f"Was not allowed: {title}" for title in run.refused)]
        notes = [f"Made {path}" for path in run.files[:_MOST_FILES]]
        notes += [f"And {more:,} more files."] if (more := len(run.files) - len(notes)) else []
        for text, passed, quote in run.grades:
            notes.append(f"{_GRADES[passed]}: {text}" + f"\n    “{quote}”" * bool(quote))
        for words, lines in ((self._trouble, trouble), (self._notes, notes)):
            words.setText("\n".join(reveal(line) for line in lines if line))
            words.setVisible(any(lines))

    def mark(self, spans: Sequence[Span]) -> None:
        selections = []
        for start, end in spans:
            selection = QTextEdit.ExtraSelection()
            cursor = QTextCursor(self.reply.document())
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            selection.cursor = cursor
            selection.format.setBackground(color(self._mark))
            selections.append(selection)
        self.reply.setExtraSelections(selections)


class ResultView(QWidget):
    judged = Signal(str, str)  # A result's id, and the verdict.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._renders = session.latest(self)
        self._result: Result | None = None
        self._titles = ("", "")
        self.sides = (_Side("First reply", "removed_word"), _Side("Second reply", "added_word"))
        self._asked = selectable(label("", "description", wrap=True))
        self._verdict = label("", "meta", wrap=True)
        words = ("Left is better", "No difference", "Right is better")
        choices = zip(words, VERDICTS, strict=True)
        buttons = [Button(text, run=partial(self._judge, verdict)) for text, verdict in choices]
        self._files = DiffView(always_paths=True)
        self._files.set_split(True)
        both = row((self.sides[0], 1), hairline(vertical=True), (self.sides[1], 1), gap=16)
        judging = row((self._verdict, 1), *buttons, gap=6)
        column(self._asked, hairline(), both, hairline(), judging, self._files, gap=12, on=self)

    def show_result(self, result: Result, titles: tuple[str, str]) -> None:
        if result != self._result:
            self._result, self._titles = result, titles
            self._renders.run(partial(_render, result, theme.current()), self._show)

    def _show(self, rendered: _Rendered) -> None:
        result, titles = rendered.result, self._titles
        asked = [f"“{shorten(result.prompt, 600)}”"]
        asked += [f"Expected: {shorten(result.expected, 600)}"] * bool(result.expected)
        asked += [f"Check: {text}" for text in result.assertions if result.awaits_grades]
        self._asked.setText("\n".join(map(reveal, asked)))
        runs = (result.before or Run(), result.after)
        for side, title, run, html in zip(self.sides, titles, runs, rendered.replies, strict=True):
            side.show_run(title, run, html)
        better = dict(zip(VERDICTS, (titles[0], "Neither", titles[1]), strict=True))
        self._verdict.setText(f"Your pick: {better[result.verdict]}" if result.verdict else "")
        self._files.set_files(rendered.files)
        self._files.setVisible(bool(rendered.files))
        shown = (side.reply.toPlainText() for side in self.sides)
        self._renders.run(partial(_differing, *shown), self._mark)

    def _mark(self, spans: Sequence[Sequence[Span]]) -> None:
        for side, its_own in zip(self.sides, spans, strict=True):
            side.mark(its_own)

    def _judge(self, verdict: str) -> None:
        if self._result:
            self.judged.emit(self._result.id, verdict)


def _render(result: Result, tokens: theme.Tokens) -> _Rendered:
    before, after = result.before or Run(), result.after
    replies = [render_markdown(run.reply, tokens) for run in (before, after)]
    files = []
    for path in sorted(before.texts.keys() | after.texts.keys()):
        old, new = (run.texts.get(path, "") for run in (before, after))
        same = "Both sides made the same." * (old == new)
        files.append(FileDiff(path, hunks(old, new), same))
    return _Rendered(result, replies, files)


def _differing(before: str, after: str) -> list[list[Span]]:
    """In the texts as they are rendered, counted as Qt counts."""

    def length(text: str) -> int:
        return len(text.encode("utf-16-le", "replace")) // 2

    starts = [[0, *accumulate(length(n) + 1 for n in text.split("\n"))] for text in (before, after)]
    spans: list[list[Span]] = [[], []]
    for hunk in hunks(f"{before}\n", f"{after}\n", 0):
        sides = [
            [line for line in hunk.lines if line.kind == kind] for kind in ("removed", "added")
        ]
        # Only a pair of lines has its words compared, and one of the two may have none of its own.
        pairs = [bool(old.words or new.words) for old, new in zip(*sides, strict=False)]
        for side, lines in enumerate(sides):
            for is_compared, line in zip_longest(pairs, lines):
                top = starts[side][(line.new_number or line.old_number or 1) - 1]
                for start, end in line.words if is_compared else [(0, len(line.text))]:
                    spans[side].append(
                        (top + length(line.text[:start]), top + length(line.text[:end]))
                    )
    return spans
