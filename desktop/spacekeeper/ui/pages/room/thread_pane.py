"""The open thread, or the start of a new one, above the composer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.ui.editing.field_draft import FieldDraft
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.pages.room.composer import Composer
from spacekeeper.ui.pages.room.conversation import Conversation
from spacekeeper.ui.pages.room.details import Details
from spacekeeper.ui.pages.room.new_thread import NewThread
from spacekeeper.ui.session.drafts import THREAD
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader, SegmentedControl

_ABOUT_THE_PROFILE = ("untrusted_agent", "not_installed")
_Sent = tuple[Thread, Message | None, list[str]]  # With the agents that it is for.


class ThreadPane(QWidget):
    opened = Signal(object)  # A thread that was just started here.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown: Thread | None = None
        self._everyone: Sequence[str] = ()
        # Each by thread, with "" for the new one.
        self._chosen: dict[str, tuple[str, ...]] = {}
        self._usual: dict[str, str] = {}
        self._refusals: dict[str, SpaceError] = {}
        self.header, self.mode = PageHeader(""), SegmentedControl(["Chat", "Details"])
        self._more = IconButton("ellipsis", "More for this thread")
        self._more.opens(self.thread_commands)
        self.header.add_action(self.mode, self._more)
        self._views, self.form = QStackedWidget(), NewThread(session.drafts)
        self.composer = Composer(session)
        self._message = FieldDraft(session.drafts, self.composer.field)
        self._views.addWidget(self.form)
        self.conversation = Lazy(partial(Conversation, session), self._views)
        self.details = Lazy(partial(Details, session), self._views)
        column(self.header, (self._views, 1), self.composer, on=self)

        self.mode.changed.connect(self._show_view)
        self.composer.send_wanted.connect(self._send)
        self.composer.stop_wanted.connect(self._stop)
        self.composer.agents_chosen.connect(self._choose)
        self.composer.open_profile.clicked.connect(self._open_profile)
        session.running.changed.connect(self._show_state)
        session.running.refused.connect(self._take_refusal)
        self.show_thread(None)

    @property
    def key(self) -> str:
        return self.shown.id if self.shown else ""

    def commands(self) -> list[Command]:
        return [
            Command("Choose who answers…", self.composer.choose_agents),
            Command("Stop this job", self._stop, "Ctrl+."),
            Command("Retry the last job", self._retry, "Ctrl+R"),
            Command("Chat or details", self._switch, "Ctrl+E"),
            *self.thread_commands(),
        ]

    def thread_commands(self) -> list[Command]:
        return [
            Command("Rename this thread…", self._rename, "F2"),
            Command("Delete this thread", self._delete),
        ]

    def show_usual(self, thread: str, agent: str) -> None:
        self._usual[thread] = agent
        self._show_state()

    def show_agents(self, everyone: Sequence[str]) -> None:
        self._everyone = everyone
        self._show_state()

    def show_thread(self, thread: Thread | None) -> None:
        old, self.shown = self.key, thread
        where = f"“{thread.title}”" if thread else "a new thread"
        self._message.show_for(THREAD + self.key, f"a message in {where}")
        if old != self.key:
            self.composer.refusal.hide()
            self.mode.set_current(0)
            if error := self._refusals.pop(self.key, None):
                self._refuse(error)
        self.header.title.setText(thread.title if thread else "New thread")
        self.mode.setVisible(thread is not None)
        self._more.setVisible(thread is not None)
        self._show_view()
        self._show_state()

    def _show_view(self) -> None:
        if self.shown is None:
            self._views.setCurrentWidget(self.form)
        else:
            view = self.details() if self.mode.current() else self.conversation()
            view.show_thread(self.shown)
            self._views.setCurrentWidget(view)

    def _show_state(self) -> None:
        running, usual = self._session.running, self._usual.get(self.key)
        fallback = [usual] if usual else ((self.shown and self.shown.agents) or self._everyone)[:1]
        self.composer.show_agents(self._everyone, self._chosen.get(self.key, fallback))
        self.composer.show_state(is_busy=running.is_busy(self.key), queued=running.queued(self.key))
        self.composer.send.set_content("Send" if self.shown else "Start")

    def _choose(self, agents: tuple[str, ...]) -> None:
        self._chosen[self.key] = agents
        self._show_state()
        self.composer.setFocus()

    def _send(self) -> None:
        space, typed, agents = self._session.space, self.composer.field.text(), self.composer.agents
        thread, options, text = self.shown, self.form.options(), typed if typed.strip() else ""
        if not text and (thread or not any(options.values())):
            return

        def post() -> _Sent:
            answerers = space.board.answerers(text, agents)
            place = thread or space.runner.open_thread(text, answerers, **options)
            return place, space.runner.ask(place.id, text, answerers) if text else None, answerers

        self.composer.refusal.hide()
        self.composer.send.setEnabled(False)
        self._session.write(self, post, partial(self._sent, self.key, typed, agents), self._refuse)

    def _sent(self, key: str, typed: str, agents: tuple[str, ...], sent: _Sent) -> None:
        thread, message, answerers = sent
        self.composer.send.setEnabled(True)
        self._session.drafts.note_sent(THREAD + key, self._message.name, typed)
        self._chosen[thread.id] = tuple(answerers) or agents
        for agent in answerers:
            if message and not message.about:
                self._session.running.answer(thread.id, message, agent)
        if not key:
            self.form.clear()
            self.opened.emit(thread)
        elif key == self.key:
            self.mode.set_current(0)
            self.conversation().go_to_end()

    def _take_refusal(self, thread: str, error: SpaceError) -> None:
        if thread == self.key and self.isVisible():
            self._refuse(error)
        else:
            self._refusals[thread] = error
            self._session.warned.emit(f"A job did not start. {error.message}")

    def _refuse(self, error: SpaceError) -> None:
        composer = self.composer
        composer.send.setEnabled(True)
        composer.open_profile.setVisible(error.code in _ABOUT_THE_PROFILE)
        composer.refusal.show_error(error, composer.field.text(), self._send)

    def _open_profile(self) -> None:
        self.composer.refusal.hide()
        self._session.page_wanted.emit("Agents", f"agent:{next(iter(self.composer.agents), '')}")

    def _stop(self) -> None:
        self._session.running.stop(self.key)

    def _retry(self) -> None:
        if self.shown:
            self.conversation().retry(self.conversation().last_job())

    def _switch(self) -> None:
        self.mode.set_current(1 - self.mode.current())

    def _rename(self) -> None:
        if thread := self.shown:
            rename, fields = self._session.space.threads.rename, {"Title": thread.title}
            work = partial(rename, thread.id)
            ChangeDialog(self, self._session, "Rename thread", fields, "Rename", work).open()

    def _delete(self) -> None:
        if thread := self.shown:
            self._stop()
            self._session.change(partial(self._session.space.threads.delete, thread.id))
