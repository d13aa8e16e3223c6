"""The Sync page: the remote and how this machine stands to it, backups, and purging."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QFileDialog, QVBoxLayout, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.names import slug
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import Choices
from spacekeeper.services.sync.state import OUR_SECRET
from spacekeeper.services.sync.sync import Synced, SyncStatus
from spacekeeper.store.core.change import Problem
from spacekeeper.ui.parts.progress import ProgressRow
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button, Switch
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.layout import column, replace_contents
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.plain_text import PlainText

if TYPE_CHECKING:
    from spacekeeper.services.sync.preview import SyncPreview
    from spacekeeper.services.sync.purge import Traces

Result = TypeVar("Result")
_ABOUT = (
    "Any git remote, reached with your own SSH agent or credential helper. The record is sent "
    "after every change, and everything else when you sync."
)
_AFTERWARDS = "From then on, the board and the record are sent after every change."
_OF_TRANSCRIPTS = "Those of shared jobs, with secrets masked."
_OF_BACKUPS = "One archive with the files, their history, and every job's whole transcript."
_OF_RESTORING = "Verify a backup, and open it as a space in a new folder."
_OF_PURGING = "Mask a secret that was found later, in this machine’s history."
_BRANCHES = {"space": "the space", "knowledge": "the record"}
_MOST_REFUSED = 20


class SyncPage(Page):
    title, icon = "Sync", "refresh-cw"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: SyncStatus | None = None
        self._sync, header = (
            Button("Sync now", "primary", icon=self.icon, run=self.sync),
            PageHeader(self.title),
        )
        header.add_action(self._sync)
        self.result, self.working = Banner(dismissible=True), ProgressRow(session)
        accept = partial(self.sync, Choices(accept_rewrite=True))
        self._accept = self.result.add_action("Accept the rewrite", accept)
        self.address = line_field("Address", "git@host:team/space.git", width=280)
        self._save, self.transcripts = Button("Save"), Switch()
        self._standing, self._refused = SettingsRow("Status"), QVBoxLayout()
        address = SettingsRow("Address", "Empty for none.", self.address, self._save)
        transcripts = SettingsRow("Share transcripts", _OF_TRANSCRIPTS, self.transcripts)
        remote = SettingsSection("Remote", _ABOUT, address, transcripts, self._standing)
        parts = (self.result, self.working, remote, self._refused, self._safety())
        self._scroller = ScrollColumn(*parts, spacing=20)
        column(header, (self._scroller, 1), on=self)

        for saved in (self._save.clicked, self.address.returnPressed, self.transcripts.clicked):
            saved.connect(self._set_remote)
        session.status_changed.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            Command("Sync now", self.sync),
            Command("Back up…", self._back_up),
            Command("Purge secrets from history…", self._look_for_secrets),
        ]

    def panes(self) -> list[QWidget]:
        return [self._sync if self.session.status.sync.url else self.address]

    def sync(self, choices: Choices | None = None) -> None:
        """The first time, it shows what will go and asks."""
        sync = self.session.space.sync

        def work(progress: Progress) -> "Synced | SyncPreview":
            return sync.run(progress, choices) if sync.status().is_agreed else sync.preview()

        def show(result: "Synced | SyncPreview") -> None:
            if isinstance(result, Synced):
                self._tell(result)
            else:
                self._ask_to_send(result, choices)

        self._run(work, show)

    def reload(self) -> None:
        old, status = self._shown, self.session.status.sync
        self._shown = status
        if old is None or old.url != status.url:
            self.address.setText(status.url)
        self._sync.setEnabled(bool(status.url))
        self.transcripts.setChecked(status.transcripts)
        self.transcripts.setEnabled(bool(status.url))
        self._standing.set_description(_standing(status))
        if old is None or old.refused != status.refused:
            refused = [self._refusals(status.refused)] if status.refused else []
            replace_contents(self._refused, refused)

    def _safety(self) -> QWidget:
        restore = Button("Restore…", run=self.session.restore_wanted.emit)
        return SettingsSection(
            "Backups and history",
            "",
            SettingsRow("Back up", _OF_BACKUPS, Button("Back up…", run=self._back_up)),
            SettingsRow("Restore", _OF_RESTORING, restore),
            SettingsRow(
                "Purge secrets", _OF_PURGING, Button("Look for secrets", run=self._look_for_secrets)
            ),
        )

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

    def _set_remote(self) -> None:
        sync, address = self.session.space.sync, self.address.text().strip()
        is_same = address == self.session.status.sync.url
        shares = self.transcripts.isChecked() and is_same
        self.result.hide()
        self.session.write(
            self,
            lambda: (
                sync.set_remote(address, transcripts=shares) if address else sync.remove_remote()
            ),
            lambda _remote: self.session.refresh_status(),
            self._fail,
        )

    def _ask_to_send(self, preview: "SyncPreview", choices: Choices | None) -> None:
        sync = self.session.space.sync
        send = partial(self._run, lambda progress: sync.run(progress, choices), self._tell)
        parts: list[QWidget | str] = [
            preview.summary,
            PlainText("What will go", "\n".join(preview.lines)),
            _AFTERWARDS,
        ]
        Dialog(self, "Send this space to the remote?", parts, [("Send", send)]).open()

    def _run(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        self.result.hide()
        self._accept.hide()
        self._scroller.verticalScrollBar().setValue(0)
        self.working.run(self.session.tasks, work, done, self._fail)

    def _tell(self, synced: Synced) -> None:
        # What the remote sent and was refused has a section of its own.
        self._say(synced.summary, replace(synced, refused=()).warnings)

    def _say(self, summary: str, warnings: tuple[str, ...] = ()) -> None:
        self.result.show_message(
            "\n".join((summary, *warnings[:5])), "warn" if warnings else "info"
        )
        self.session.refresh_status()

    def _fail(self, error: SpaceError) -> None:
        self._accept.setVisible(error.code == "rewritten")
        self.result.show_message(error.message, "info" if error.code == "cancelled" else "error")
        self.session.refresh_status()

    def _back_up(self) -> None:
        name = Path.home() / f"{slug(self.session.status.name, 'space')}-backup.zip"
        if chosen := QFileDialog.getSaveFileName(self, "Back up", str(name), "Backups (*.zip)")[0]:
            back_up = partial(self.session.space.sync.back_up, chosen)
            self._run(back_up, lambda made: self._say(made.summary, made.warnings))

    def _look_for_secrets(self) -> None:
        self._run(self.session.space.sync.secrets_in_history, self._ask_to_purge)

    def _ask_to_purge(self, traces: "Traces") -> None:
        from spacekeeper.services.sync.purge import WARNING

        if not traces.revisions:
            self._say(traces.summary)
            return
        sync, found = self.session.space.sync, PlainText("Where they are", traces.summary)
        purge = partial(self._run, sync.purge, lambda _: self._say("Purged.", (WARNING,)))
        Dialog(self, "Purge this machine’s history?", [found, WARNING], [("Purge", purge)]).open()


def _standing(status: SyncStatus) -> str:
    if not status.url:
        return status.error or "This space is on this machine only."
    unsent = " and ".join(_BRANCHES[branch] for branch in status.unsent)
    notes = (
        "No person on this machine has set this address. Save it to use it."
        if not status.is_trusted
        else "",
        f"Last synced {wording.ago(status.synced)}." if status.synced else "Never synced.",
        "Nothing is sent until you have synced once." if not status.is_agreed else "",
        f"Changes to {unsent} are not sent yet." if unsent else "Everything here has been sent.",
        status.error and f"The last attempt failed. {status.error}",
    )
    return " ".join(filter(None, notes))
