"""One message of a conversation: who said it, what they said and did, and how that ended."""

from collections.abc import Iterator

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.pages.room.cards import card_for
from spacekeeper.ui.pages.room.reader import Block, ShownMessage
from spacekeeper.ui.pages.room.tool_calls import ToolCallList
from spacekeeper.ui.parts.links import open_link
from spacekeeper.ui.parts.write_back_list import WriteBack
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import paint_icon, px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.labels import Badge, ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, horizontal, replace_contents, vertical
from spacekeeper.ui.widgets.markdown_view import MarkdownText
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.paint import CENTRE, draw_text, fill

PHASES = {
    "preparing": "Preparing…",
    "working": "Working…",
    "held": "Waiting for you",
    "stopping": "Stopping…",
    "handing_back": "Handing files back…",
}
_ENDINGS = {"cancelled": "Stopped", "held": "Stopped waiting for approval"}
_VERDICTS = {
    "proposal.apply": "Approved",
    "proposal.reject": "Refused",
    "learning.promote": "Promoted",
    "decision.record": "Recorded",
    "member.add": "Let in",
}
_AVATAR = 26


class MessageView(QWidget):
    retry_wanted = Signal(str)  # With its job.

    def __init__(self, session: Session, entry: ShownMessage) -> None:
        super().__init__()
        self.entry, self._session = entry, session
        self._blocks: list[tuple[Block, MarkdownText | ToolCallList]] = []
        self._ended_as: object = None
        kind, _, name = entry.message.sender.partition(":")
        self._kind, self._name = kind, name or wording.who(kind, session.space.actor)
        self._time, self._state = label("", "meta"), Badge("", "accent")
        self._head = horizontal(
            ElidedLabel(self._name, "card"), self._time, self._state, None, gap=8
        )
        self._head.addStrut(px(_AVATAR))
        self._said, self._ending, self._has_tools = vertical(gap=4), vertical(gap=8), False
        margins = (px(_AVATAR) + 12, 0, 0, 0)
        column(self._head, self._said, self._ending, margins=margins, gap=4, on=self)
        self._state.hide()

    def show_entry(self, entry: ShownMessage) -> Iterator[None]:
        """It yields between parts, so that a long reply can be built over several turns."""
        self.entry, message = entry, entry.message
        card = card_for(message, self._session.status)
        self._time.setText(wording.ago(message.time))
        self._state.setText(PHASES.get(entry.phase, ""))
        self._state.setVisible(bool(entry.phase))
        # A card says what its message does, unless that is a reminder.
        blocks = () if card and message.sender != "supervisor" else entry.blocks
        for position, block in enumerate(blocks):
            if self._blocks[position : position + 1] == [] or self._blocks[position][0] != block:
                self._show_block(position, block)
                yield
        self._drop_blocks(len(blocks))
        files = entry.job and (entry.job.written, entry.job.rejected)
        if self._ended_as != (ended_as := (message, card, entry.decision, files)):
            self._ended_as = ended_as
            replace_contents(self._ending, [card(self._session, message)] if card else self._end())
            if message.ending and not self._has_tools:
                self._add_tools()
            yield

    def paintEvent(self, event: QPaintEvent) -> None:
        place = QRect(0, 0, px(_AVATAR), px(_AVATAR))
        with QPainter(self) as painter:
            if self._kind == "person":
                fill(painter, place, "hover", place.height() / 2)
                draw_text(painter, place, self._name[:1].upper(), "meta_strong", "text2", CENTRE)
            else:
                fill(painter, place, "tint", 7)
                icon = "bot" if self._kind == "agent" else "clock"
                paint_icon(painter, place.adjusted(*[px(5)] * 2, *[-px(5)] * 2), icon, "accent")

    def _show_block(self, position: int, block: Block) -> None:
        if position < len(self._blocks) and type(self._blocks[position][0]) is not type(block):
            self._drop_blocks(position)
        if position == len(self._blocks):
            self._blocks.append(
                (block, self._prose() if isinstance(block, str) else ToolCallList())
            )
            self._said.addWidget(self._blocks[-1][1])
        view = self._blocks[position][1]
        self._blocks[position] = (block, view)
        if isinstance(view, MarkdownText):
            view.show_html(str(block))
        elif not isinstance(block, str):
            view.show_steps(block)

    def _prose(self) -> MarkdownText:
        prose = MarkdownText(f"Said by {self._name}")
        prose.link_clicked.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        return prose

    def _drop_blocks(self, kept: int) -> None:
        while len(self._blocks) > kept:
            _, view = self._blocks.pop()
            view.hide()
            view.deleteLater()

    def _follow(self, target: str) -> None:
        message = self.entry.message
        open_link(self._session, target, "" if self.entry.phase else message.time, message.thread)

    def _end(self) -> list[QWidget]:
        message, job, decision = self.entry.message, self.entry.job, self.entry.decision
        parts: list[QWidget] = []
        if decision:
            verdict = _VERDICTS.get(decision.action, "Withdrawn")
            who = wording.who(decision.actor, self._session.space.actor)
            parts.append(label(f"{verdict} by {who}", "meta"))
        if message.ending == "failed":
            parts.append(failure := Banner(message.error or "The job failed.", "error"))
            failure.add_action("Retry", self._retry)
        elif note := _ENDINGS.get(message.ending) or (message.job and self._silence()):
            parts.append(label(note, "meta"))
        if job and (job.written or job.rejected):
            parts.append(WriteBack(self._session, job))
        return parts

    def _silence(self) -> str:
        return "" if self.entry.blocks or self.entry.phase else "Finished without a word"

    def _add_tools(self) -> None:
        self._has_tools = True
        for icon, name, act in (
            ("copy", "Copy this reply", self._copy),
            ("rotate-ccw", "Retry this job", self._retry),
            ("circle-play", "Open this job", self._open_job),
        ):
            self._head.addWidget(IconButton(icon, name, size=24, run=act))

    def _copy(self) -> None:
        self._session.copy(self.entry.message.text, "Copied")

    def _retry(self) -> None:
        self.retry_wanted.emit(self.entry.message.job)

    def _open_job(self) -> None:
        if self.entry.job:
            self._session.page_wanted.emit("Jobs", self.entry.job.id)
        else:
            self._session.said.emit("That job ran on another machine, or was removed", None)
