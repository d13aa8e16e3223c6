"""One remote on the Sync page: its address, how this machine stands to it, and what it refused."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from PySide6.QtWidgets import QFileDialog, QVBoxLayout, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.private import Syncing
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import Choices
from spacekeeper.services.sync.result import Synced
from spacekeeper.services.sync.state import OUR_SECRET
from spacekeeper.services.sync.status import SyncStatus
from spacekeeper.store.core.change import Problem
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button, IconButton, Switch
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.layout import column, replace_contents
from spacekeeper.ui.widgets.plain_text import PlainText

if TYPE_CHECKING:
    from spacekeeper.services.sync.preview import SyncPreview

Result = TypeVar("Result")
_OF_ADDRESS = "A git address, or a folder on a shared drive. Empty for none."
_OF_AUTOMATIC = "Sends ten seconds after your last change, and fetches every half minute."
_AFTERWARDS = "From then on it syncs by itself, unless you switch that off."
_BRANCHES = {"space": "the space", "knowledge": "the record"}
_MOST_REFUSED = 20


class Words(NamedTuple):
    """What tells the two sections apart, also for a screen reader."""

    title: str
    about: str
    subject: str
    address: str
    example: str
    save: str
    automatic: str
    unsent: str = ""


class Outcomes(Protocol):
    """The page's one progress bar and banner."""

    def run(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        accept_rewrite: Callable[[], object] | None = None,
    ) -> None: ...
    def say(self, summary: str, warnings: tuple[str, ...] = ()) -> None: ...
    def fail(self, error: SpaceError) -> None: ...


class RemoteSection(QWidget):
    def __init__(
        self, session: Session, outcomes: Outcomes, syncing: Syncing, words: Words
    ) -> None:
        super().__init__()
        self._session, self._outcomes, self._syncing, self._words = (
            session,
            outcomes,
            syncing,
            words,
        )
        self._status = SyncStatus()
        self.address = line_field(words.address, words.example, width=220)
        choose = IconButton("folder", f"Choose a folder for {words.subject}")
        save, self._automatic = Button(words.save, run=self._set_address), Switch()
        self.standing, self._refused = SettingsRow("Status"), QVBoxLayout()
        self._mode = SettingsRow(words.automatic, _OF_AUTOMATIC, self._automatic)
        address = SettingsRow(words.address, _OF_ADDRESS, self.address, choose, save)
        self.rows = SettingsSection(words.title, words.about, address, self._mode, self.standing)
        column(self.rows, self._refused, gap=20, on=self)
        self.address.returnPressed.connect(self._set_address)
        choose.clicked.connect(self._choose_folder)
        self._automatic.clicked.connect(lambda: self.set(manual=not self._automatic.isChecked()))

    def show_status(self, status: SyncStatus) -> None:
        old, self._status = self._status, status
        if old.url != status.url:
            self.address.setText(status.url)
        self._automatic.setChecked(not status.is_manual)
        self._automatic.setEnabled(status.is_trusted)
        self.standing.set_description(_standing(status, self._words))
        if old.refused != status.refused:
            refused = [self._refusals(status.refused)] if status.refused else []
            replace_contents(self._refused, refused)

    def sync(self, choices: Choices | None = None) -> None:
        """The first time, it shows what will go and asks."""
        syncing = self._syncing

        def work(progress: Progress) -> "Synced | SyncPreview":
            return syncing.run(progress, choices) if syncing.status().synced else syncing.preview()

        def show(result: "Synced | SyncPreview") -> None:
            if isinstance(result, Synced):
                self._tell(result)
            else:
                self._ask_to_send(result, choices)

        self._outcomes.run(work, show, partial(self.sync, Choices(accept_rewrite=True)))

    def set(self, **options: Any) -> None:
        """For the address that is saved, whatever is typed."""
        self._change(partial(self._syncing.set_remote, self._status.url, **options))

    def _set_address(self) -> None:
        address, syncing = self.address.text().strip(), self._syncing
        self._change(partial(syncing.set_remote, address) if address else syncing.remove_remote)

    def _change(self, work: Callable[[], object]) -> None:
        def done(remote: object) -> None:
            self.address.setText(getattr(remote, "url", ""))
            self._outcomes.say("")

        self._session.tasks.run("slow", self, work, done, self._outcomes.fail)

    def _choose_folder(self) -> None:
        title = f"A folder for {self._words.subject}"
        if folder := QFileDialog.getExistingDirectory(self, title, str(Path.home())):
            self.address.setText(folder)
            self._set_address()

    def _refusals(self, refused: tuple[Problem, ...]) -> QWidget:
        more = len(refused) - _MOST_REFUSED
        about = f"`spacekeeper remote show` lists {more:,} more." if more > 0 else ""
        section = SettingsSection("Not synced", about)
        for problem in refused[:_MOST_REFUSED]:
            choices = {}
            if problem.code != OUR_SECRET:
                choices["Keep this machine’s"] = Choices(keep_ours=(problem.path,))
            if problem.code in ("secret", OUR_SECRET):
                choices["Not a secret"] = Choices(false_alarms=(problem.path,))
            buttons = (Button(name, run=partial(self.sync, each)) for name, each in choices.items())
            section.add_row(SettingsRow(problem.path, problem.message, *buttons))
        return section

    def _ask_to_send(self, preview: "SyncPreview", choices: Choices | None) -> None:
        work = partial(self._syncing.run, choices=choices)
        parts: list[QWidget | str] = [
            preview.summary,
            PlainText("What will go", "\n".join(preview.lines)),
            *(() if self._status.is_manual else (_AFTERWARDS,)),
        ]
        send = ("Send", partial(self._outcomes.run, work, self._tell))
        Dialog(self, f"Send {self._words.subject} to the remote?", parts, [send]).open()

    def _tell(self, synced: Synced) -> None:
        # What the remote sent and was refused has a section of its own.
        self._outcomes.say(synced.summary, replace(synced, refused=()).warnings)


def _standing(status: SyncStatus, words: Words) -> str:
    if not status.url:
        return status.error or "On this machine only."
    unsent = " and ".join(_BRANCHES[branch] for branch in status.unsent)
    waiting = f"Changes to {words.unsent or unsent} are not sent yet."
    last = f"Last synced {wording.ago(status.synced)}." if status.synced else "Never synced."
    notes = (
        "No person on this machine has set this address. Save it to use it."
        if not status.is_trusted
        else "",
        "Up to date." if status.word == "Synced" else last,
        "Nothing is sent until you have synced once." if not status.synced else "",
        waiting if unsent else "Everything here has been sent.",
        status.error and f"The last attempt failed. {status.error}",
        "It is tried again by itself." if status.error and status.is_automatic else "",
    )
    return " ".join(filter(None, notes))
