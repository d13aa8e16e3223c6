"""A job's transcript, a page at a time. Its text is never taken for markup."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextEdit

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.text.lines import cut
from spacekeeper.context.recall.job_search import command_line, deeds_of, heading_of
from spacekeeper.records.jobs.index import SPOKEN, command_of
from spacekeeper.ui.theme import color, current, font, px
from spacekeeper.ui.widgets.invisible import reveal

_PAGE = 120_000
_COST_OF_A_TURN = 300
_LONGEST_TURN = 60_000
_PIECE = 3000
_PIECE_LINES = 60
# Type style, colour, and the room above and at the left.
_LOOKS = {
    "person": ("strong", "accent", 20, 0),
    "speaker": ("strong", "text", 20, 0),
    "aside": ("small", "text3", 14, 14),
    "failure": ("small", "removed", 14, 14),
    "command": ("path", "text", 2, 14),
    "said": ("prose", "text", 3, 0),
    "more": ("prose", "text", 14, 0),
    "output": ("path", "text2", 2, 14),
}


class StyledText(NamedTuple):
    look: str
    text: str


class Leaf(NamedTuple):
    pieces: list[StyledText]
    first: int  # The number of its first turn, from 1.
    following: int  # Of the next page's; 0 on the last page.


def leaf_of(turns: Iterable[Turn], first: int, *, everything: bool) -> Leaf:
    """Safe on any thread."""
    pieces: list[StyledText] = []
    size, speaker = 0, ""
    for number, turn in enumerate(islice(turns, first - 1, None), first):
        is_said = turn.speaker in SPOKEN
        text = turn.text.strip() if everything or is_said else ""
        command = command_line(turn) if everything or command_of(turn) else ""
        is_shown = bool(text or command or (everything and turn.failed))
        if is_shown and size > _PAGE:
            return Leaf(pieces, first, number)
        if is_shown and (turn.speaker != speaker or not is_said):
            speaker = turn.speaker
            pieces.append(StyledText(_heading_look(turn), reveal(heading_of(turn))))
        pieces += (StyledText("command", part) for part in _parts(command))
        for position, part in enumerate(_parts(text)):
            begins_anew = not position and pieces[-1].look not in ("person", "speaker")
            pieces.append(
                StyledText("output" if not is_said else "more" if begins_anew else "said", part)
            )
        if max(len(text), len(command)) > _LONGEST_TURN:
            pieces.append(
                StyledText("aside", "Cut here. `spacekeeper job transcript` prints it all.")
            )
        pieces += (StyledText("aside", reveal(deed)) for deed in deeds_of(turn))
        size += min(len(text) + len(command), _LONGEST_TURN) + _COST_OF_A_TURN if is_shown else 0
    return Leaf(pieces, first, 0)


def _heading_look(turn: Turn) -> str:
    if turn.speaker in SPOKEN:
        return "person" if turn.speaker == "person" else "speaker"
    return "failure" if turn.failed else "aside"


def _parts(text: str) -> Iterable[str]:
    text, start = text[:_LONGEST_TURN].replace("\r\n", "\n"), 0
    while start < len(text):
        lines = text[start : cut(text, start, _PIECE)].split("\n")[:_PIECE_LINES]
        part = "\n".join(lines)
        start += len(part) + text.startswith("\n", start + len(part))
        yield reveal(part.removesuffix("\n"))


class TranscriptText(QTextEdit):
    def __init__(self) -> None:
        self._tokens = current()
        self._pieces: list[StyledText] = []
        self._shown = 0
        super().__init__()
        self.setAccessibleName("Transcript")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setViewportMargins(0, 0, 16, 0)
        self.document().setDocumentMargin(0)
        self._loader = QTimer(self, interval=0)
        self._loader.timeout.connect(self._load_some)

    def text(self) -> str:
        return "\n".join(piece.text for piece in self._pieces)

    def show_pieces(self, pieces: list[StyledText]) -> None:
        """A transcript that has only grown keeps its place."""
        if not self._pieces or pieces[: len(self._pieces)] != self._pieces:
            self.clear()
            self._shown = 0
        self._pieces = pieces
        self._loader.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._tokens is not current():
            self._tokens = current()
            pieces, self._pieces = self._pieces, []
            self.show_pieces(pieces)

    def _load_some(self) -> None:
        cursor, room, is_first = QTextCursor(self.document()), _PIECE, not self._shown
        cursor.movePosition(QTextCursor.MoveOperation.End)
        while room > 0 and self._shown < len(self._pieces):
            look, text = self._pieces[self._shown]
            style, token, above, left = _LOOKS[look]
            block, letters = QTextBlockFormat(), QTextCharFormat()
            block.setTopMargin(px(above))
            block.setLeftMargin(px(left))
            block.setLineHeight(px(4), QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
            letters.setFont(font(style))
            letters.setForeground(color(token))
            (cursor.insertBlock if self._shown else cursor.setBlockFormat)(block)
            cursor.insertText(text.replace("\n", "\u2028"), letters)
            self._shown += 1
            room -= len(text) + 50 * (text.count("\n") + 1)
        if is_first:
            self.moveCursor(QTextCursor.MoveOperation.Start)
        if self._shown == len(self._pieces):
            self._loader.stop()
