"""Learning from earlier jobs or exported chats: the estimate, then progress, with Cancel."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.adapters.agents.history import SEARCHED
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.services.learning.earlier import cost_of
from spacekeeper.ui.session.child_command import ChildCommand
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, titled
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.notices import Banner

TITLE = "Learn from earlier jobs"
_WHERE = (
    f"It looks for what these saved of that folder: {', '.join(SEARCHED)}. "
    "Some delete theirs after 30 days."
)
_MOST_NAMED = 3
_MOST_DAYS = 40


class _Source(NamedTuple):
    """What is gone through, and the words for it."""

    arguments: Sequence[str] = ()  # Of `learn`.
    name: str = ""
    noun: str = "earlier job"
    title: str = TITLE
    hint: str = _WHERE  # For when nothing is found.


def _spans(days: list[str]) -> dict[str, list[str]]:
    """The days under the names that can be chosen: each by itself, or by month if they are many."""
    spans: dict[str, list[str]] = {}
    for day in map(date.fromisoformat, days):
        name = f"{day:%B %Y}" if len(days) > _MOST_DAYS else f"{day.day} {day:%B %Y}"
        spans.setdefault(name if day.year > 1970 else "No date", []).append(str(day))
    return spans


class _Offer(Dialog):
    """The cost of the chosen days, and the button that reads them."""

    def __init__(
        self,
        parent: QWidget,
        source: _Source,
        plan: dict[str, Any],
        notes: Sequence[QWidget | str],
        read: Callable[[frozenset[str], list[str]], object],
    ) -> None:
        self._noun, self._plan, self._ids = source.noun, plan, frozenset[str]()
        spans = _spans([day["day"] for day in plan["days"]])
        self._since = ChoiceField([(days[0], name) for name, days in spans.items()], "From")
        self._until = ChoiceField([(days[-1], name) for name, days in spans.items()], "To")
        self._until.setCurrentIndex(len(spans) - 1)
        self._cost = label("", "body", wrap=True)
        dates = row((titled("From", self._since), 1), (titled("To", self._until), 1), gap=12)
        choice = ("Read", lambda: read(self._ids, self._arguments()))
        super().__init__(parent, source.title, [self._cost, dates, *notes], [choice])
        dates.setVisible(len(spans) > 1)
        for field in (self._since, self._until):
            field.currentIndexChanged.connect(self._show_cost)
        self._show_cost()
        self.buttons[-1].setFocus()

    def _arguments(self) -> list[str]:
        return [f"--since={self._since.value()}", f"--until={self._until.value()}"]

    def _show_cost(self) -> None:
        since, until = self._since.value(), self._until.value()
        days = [day for day in self._plan["days"] if since <= day["day"] <= until]
        self._ids = frozenset(job for day in days for job in day["jobs"])
        tokens, count = sum(day["tokens"] for day in days), len(self._ids)
        self._cost.setText(cost_of(count, self._noun, tokens, self._plan["tokens_left"]))
        self.buttons[-1].set_content(f"Read {counted(count, self._noun.split()[-1])}")
        self.buttons[-1].setEnabled(bool(count))


class EarlierBanner(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._command: ChildCommand | None = None
        self._source = _Source()
        self._ids: frozenset[str] = frozenset()
        self._before: dict[str, object] = {}
        self._button = self.add_action("Cancel", self._cancel)
        session.status_changed.connect(self._show_progress)

    def choose_project(self) -> None:
        if self._is_free() and (
            folder := QFileDialog.getExistingDirectory(self.window(), TITLE, str(Path.home()))
        ):
            self.look_at_project(Path(folder))

    def look_at_project(self, folder: Path) -> None:
        self._look(_Source([f"--earlier={folder}"], folder.name))

    def look_at_exports(self, paths: Sequence[Path]) -> None:
        name = paths[0].name if len(paths) == 1 else counted(len(paths), "file")
        files = [str(path.absolute()) for path in paths]
        self._look(_Source(files, name, "chat", "Learn from your chats", hint=""))

    def _is_free(self) -> bool:
        if self._command:
            self._session.said.emit(f"Wait for {self._source.name}, or cancel it", None)
        return not self._command

    def _look(self, source: _Source) -> None:
        if self._is_free():
            self._source = source
            self._start("--dry-run").answered.connect(self._offer)
            self._say(f"Looking for {source.noun}s in {source.name}…", "Cancel")

    def _stop(self) -> None:
        if self._command:
            self._command.stop()
            self._command.deleteLater()
            self._command = None

    def _start(self, *options: str) -> ChildCommand:
        words = ("learn", *self._source.arguments, *options)
        self._command = command = self._session.command(self, *words)
        command.failed.connect(self._fail)
        command.start()
        return command

    def _offer(self, plan: dict[str, Any]) -> None:
        self._end()
        status, source = self._session.status, self._source
        notes: list[QWidget | str] = [*plan["unreadable"][:_MOST_NAMED]]
        if plan["memories"]:
            notes.append(row(LinkButton("Import its memories…", run=self._import_memories), None))
        if not plan["jobs"] or status.obstacles:
            causes = [e.message for e in status.obstacles] if plan["jobs"] else [source.hint]
            parts = [plan["summary"], *notes, *filter(None, causes)]
            Dialog(self.window(), source.title, parts, leave="Close").open()
            return
        notes[:0] = filter(None, [plan["left_out"]])
        notes.append(f"Model: {status.model_label}. What it finds waits in the Inbox.")
        _Offer(self.window(), source, plan, notes, self._read).open()

    def _import_memories(self) -> None:
        self._session.import_wanted.emit([Path(name) for name in self._source.arguments])

    def _read(self, ids: frozenset[str], dates: list[str]) -> None:
        self._ids = ids
        self._before = {job.id: job for job in self._session.status.jobs if job.id in ids}
        self._session.duties.hold("reading", self)  # These are for our command to read.
        self._start("--yes", *dates).answered.connect(self._tell)
        self._show_progress()

    def _show_progress(self) -> None:
        if self._ids:
            ours = (job for job in self._session.status.jobs if job.id in self._ids)
            done = sum(not job.is_waiting and job != self._before.get(job.id) for job in ours)
            what = f"{self._source.noun}s of {self._source.name}"
            text = f"Reading {what}: {done:,} of {len(self._ids):,}"
            if text != self.message.text() or self.isHidden():
                self._say(text, "Cancel")

    def _tell(self, answer: dict[str, Any]) -> None:
        self._end()
        found = f"{counted(len(answer['proposals']), 'proposal')} for the Inbox"
        self._session.said.emit(f"Finished the {self._source.noun}s: {found}", None)
        if failed := answer.get("failed"):
            text = f"{counted(len(failed), 'job')} could not be read. {failed[0]}"
            self._say(text, "Dismiss", is_error=True)

    def _fail(self, error: SpaceError) -> None:
        self._end()
        self._say(error.message, "Dismiss", is_error=True)

    def _cancel(self) -> None:
        self._stop()
        session, ids, self._ids = self._session, self._ids, frozenset()
        self.hide()
        if ids:
            session.said.emit("Cancelled. Starting again reads on from here", None)
            session.write(self, lambda: session.space.past_jobs.earlier.cancel(ids), self._release)

    def _end(self) -> None:
        self._stop()
        self.hide()
        self._ids = frozenset()
        self._release()

    def _release(self, _result: None = None) -> None:
        if not self._ids:
            self._session.duties.let_go(self)
            self._session.refresh_status()

    def _say(self, text: str, action: str, *, is_error: bool = False) -> None:
        self._button.set_content(action)
        self.show_message(text, "error" if is_error else "info")
