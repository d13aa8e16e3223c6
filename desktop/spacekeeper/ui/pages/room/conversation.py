"""A thread's messages, kept up to date as its job writes, without ever making the window wait."""

import time
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QTimer

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.threads.record import Thread
from spacekeeper.ui.pages.room.message import MessageView
from spacekeeper.ui.pages.room.reader import ConversationReader, Talk
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column

_AT_A_TIME = 30
_REST_BETWEEN_READS = 60
_SECONDS_A_TURN = 0.008
_NEAR_THE_END = 24
_NOTHING_YET = "Nothing has been said yet. Write the first request below."


class Conversation(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.views: dict[str, MessageView] = {}
        self._thread: Thread | None = None
        self._reader: ConversationReader | None = None
        self._most = _AT_A_TIME
        self._is_reading = self._must_read_again = False
        self._from_end: int | None = 0  # Held as the conversation grows; None holds the top.
        self._building: Iterator[None] = iter(())
        self.scroller = ScrollColumn(width=720, spacing=18, margins=(20, 16))
        self.scroller.setAccessibleName("Conversation")
        self._earlier = LinkButton(run=self._show_earlier)
        self._nothing = label(_NOTHING_YET, "meta", wrap=True)
        for part in (self._earlier, self._nothing):
            self.scroller.body.addWidget(part)
            part.hide()
        column(self.scroller, on=self)
        self._builder = QTimer(self, interval=0)
        self._builder.timeout.connect(self._build_some)
        self._rest = QTimer(self, singleShot=True, interval=_REST_BETWEEN_READS)
        self._rest.timeout.connect(self._read_if_wanted)
        bar = self.scroller.verticalScrollBar()
        bar.rangeChanged.connect(self._hold_place)
        bar.valueChanged.connect(self._note_place)
        session.status_changed.connect(self.invalidate)
        session.running.progressed.connect(self._notice_progress)

    def show_thread(self, thread: Thread | None) -> None:
        if (thread and thread.id) != (self._thread and self._thread.id):
            self._thread, self._most, self._from_end = thread, _AT_A_TIME, 0
            self._reader = ConversationReader(self.session.space, thread) if thread else None
            self._building = iter(())
            self._keep_only(set())
            self._earlier.hide()
            self._nothing.hide()
            self._rest.stop()
            self.invalidate()

    def go_to_end(self) -> None:
        self._from_end = 0
        self._hold_place()

    def last_job(self) -> str:
        replies = (view.entry.message for view in self.views.values() if view.entry.message.ending)
        return max(((reply.time, reply.job) for reply in replies), default=("", ""))[1]

    def retry(self, job_id: str) -> None:
        if self._thread and job_id:
            self.session.running.retry(self._thread.id, job_id)
            self.go_to_end()

    def reload(self) -> None:
        self._must_read_again = True
        if not self._rest.isActive():
            self._read_if_wanted()

    def _notice_progress(self, thread: str) -> None:
        if self._thread and thread == self._thread.id:
            self.invalidate()

    def _read_if_wanted(self) -> None:
        if self._must_read_again and not self._is_reading and self._reader and self._thread:
            self._is_reading, self._must_read_again = True, False
            progress = self.session.running.progress(self._thread.id)
            read, take = partial(self._reader.read, self._most, progress), self._take
            done = partial(take, self._reader)
            self.session.tasks.run("read", self, read, done, done)

    def _take(self, reader: ConversationReader, talk: Talk | SpaceError) -> None:
        self._is_reading = False
        if reader is not self._reader:
            self._read_if_wanted()
            return
        self._rest.start()
        if isinstance(talk, SpaceError):
            self.session.tasks.failed.emit(talk)
        else:
            self._building = self._build(talk)
            self._builder.start()
            self._build_some()

    def _build_some(self) -> None:
        limit = time.monotonic() + _SECONDS_A_TURN
        for _ in self._building:
            if time.monotonic() > limit:
                return
        self._builder.stop()

    def _build(self, talk: Talk) -> Iterator[None]:
        """From the end, which is what is on screen."""
        self._keep_only({entry.key for entry in talk.entries})
        self._earlier.setText(f"Show earlier messages ({talk.earlier:,})")
        self._earlier.setVisible(talk.earlier > 0)
        self._nothing.setVisible(not talk.entries)
        body = self.scroller.body
        for after, entry in enumerate(reversed(talk.entries)):
            if (view := self.views.get(entry.key)) is None:
                view = self.views[entry.key] = MessageView(self.session, entry)
                view.retry_wanted.connect(self.retry)
            if body.indexOf(view) != body.count() - 1 - after or body.indexOf(view) < 0:
                body.removeWidget(view)
                body.insertWidget(body.count() - after, view)
            yield from view.show_entry(entry)

    def _keep_only(self, keys: set[str]) -> None:
        for key in self.views.keys() - keys:
            view = self.views.pop(key)
            self.scroller.body.removeWidget(view)
            view.hide()
            view.deleteLater()

    def _show_earlier(self) -> None:
        bar = self.scroller.verticalScrollBar()
        self._most += _AT_A_TIME
        self._from_end = bar.maximum() - bar.value()
        self.reload()

    def _hold_place(self) -> None:
        if (from_end := self._from_end) is not None:
            bar = self.scroller.verticalScrollBar()
            bar.setValue(bar.maximum() - from_end)
            self._from_end = from_end

    def _note_place(self, value: int) -> None:
        is_at_end = self.scroller.verticalScrollBar().maximum() - value < _NEAR_THE_END
        self._from_end = 0 if is_at_end else None
