"""The Sync page: the remote and how this machine stands to it, backups, and purging."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.names import slug
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.sync import SyncStatus
from spacekeeper.ui.pages.sync.remote_section import RemoteSection, Words
from spacekeeper.ui.parts.progress import ProgressRow
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button, Switch
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.plain_text import PlainText

if TYPE_CHECKING:
    from spacekeeper.services.sync.purge import Traces

Result = TypeVar("Result")
_OF_THE_SPACE = Words(
    title="Remote",
    about="Where the team shares this space. Git reaches it with your own SSH agent or "
    "credential helper.",
    subject="this space",
    address="Address",
    example="git@host:team/space.git",
    save="Save",
    automatic="Sync automatically",
)
_OF_THE_ROOTS = Words(
    title="Your private remote",
    about="It takes your User and Agent roots to your other computers. Choose one that only you "
    "can read.",
    subject="your roots",
    address="Private address",
    example="git@host:you/private.git",
    save="Set",
    automatic="Sync the roots automatically",
    unsent="your roots",
)
_FIRST_SYNC = "Needed once on each computer."
_OF_ROOTS_IN_BACKUPS = "Your User and Agent roots. Leave them out of a backup that others get."
_OF_TRANSCRIPTS = "Those of shared jobs, with secrets masked."
_OF_BACKUPS = "One archive with the files, their history, and every job's whole transcript."
_OF_RESTORING = "Verify a backup, and open it as a space in a new folder."
_OF_RESTORING_ROOTS = "From a backup that has them. What this replaces stays in their history."
_OF_PURGING = "Mask a secret that was found later, in this machine’s history."


class SyncPage(Page):
    title, icon = "Sync", "refresh-cw"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        sync, self._reads = session.space.sync, session.latest(self)
        self._remote = RemoteSection(session, self, sync, _OF_THE_SPACE)
        self._private = RemoteSection(session, self, sync.private, _OF_THE_ROOTS)
        self._sync = Button("Sync now", "primary", icon=self.icon, run=self._remote.sync)
        header = PageHeader(self.title)
        header.add_action(self._sync)
        self.result, self.working = Banner(dismissible=True), ProgressRow(session)
        self._accept_rewrite: Callable[[], object] | None = None
        self._accept = self.result.add_action("Accept the rewrite", self._accept_it)
        self.transcripts, self._with_roots = Switch(), Switch()
        self.transcripts.clicked.connect(self._share_transcripts)
        transcripts = SettingsRow("Share transcripts", _OF_TRANSCRIPTS, self.transcripts)
        self._remote.rows.add_row(transcripts)
        self._sync_roots = Button("Sync the roots", run=self._private.sync)
        self._private.rows.add_row(SettingsRow("Sync them now", _FIRST_SYNC, self._sync_roots))
        parts = (self.result, self.working, self._remote, self._private, self._safety())
        self._scroller = ScrollColumn(*parts, spacing=20)
        column(header, (self._scroller, 1), on=self)
        session.status_changed.connect(self.invalidate)
        # Nothing watches the roots' folders, so no event says that their changes have gone.
        self._look_again = QTimer(self, interval=5000, singleShot=True)
        self._look_again.timeout.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            Command("Sync now", self._remote.sync),
            Command("Back up…", self._back_up),
            Command("Purge secrets from history…", self._look_for_secrets),
        ]

    def panes(self) -> list[QWidget]:
        return [self._sync if self.session.status.sync.url else self._remote.address]

    def reload(self) -> None:
        status = self.session.status.sync
        self._remote.show_status(status)
        self._sync.setEnabled(bool(status.url))
        self.transcripts.setChecked(status.transcripts)
        self.transcripts.setEnabled(status.is_trusted)
        self._reads.run(self.session.space.sync.private.status, self._show_private)

    def run(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        accept_rewrite: Callable[[], object] | None = None,
    ) -> None:
        self.result.hide()
        self._accept_rewrite = accept_rewrite
        self._scroller.verticalScrollBar().setValue(0)
        self.working.run(self.session.tasks, work, done, self.fail)

    def say(self, summary: str, warnings: tuple[str, ...] = ()) -> None:
        text = "\n".join((summary, *warnings[:5]))
        self._accept.hide()
        self.result.show_message(text, "warn" if warnings else "info")
        self.result.setVisible(bool(text))
        self.session.refresh_status()

    def fail(self, error: SpaceError) -> None:
        self._accept.setVisible(error.code == "rewritten" and bool(self._accept_rewrite))
        self.result.show_message(error.message, "info" if error.code == "cancelled" else "error")
        self._scroller.verticalScrollBar().setValue(0)
        self.session.refresh_status()

    def _accept_it(self) -> None:
        if self._accept_rewrite:
            self._accept_rewrite()

    def _share_transcripts(self) -> None:
        self._remote.set(transcripts=self.transcripts.isChecked())

    def _show_private(self, status: SyncStatus) -> None:
        self._private.show_status(status)
        self._sync_roots.setEnabled(bool(status.url))
        if status.is_automatic:
            self._look_again.start()

    def _safety(self) -> QWidget:
        restore = Button("Restore…", run=self.session.restore_wanted.emit)
        roots = Button("Restore the roots…", run=self._restore_roots)
        return SettingsSection(
            "Backups and history",
            "",
            SettingsRow("Back up", _OF_BACKUPS, Button("Back up…", run=self._back_up)),
            SettingsRow("Include your roots", _OF_ROOTS_IN_BACKUPS, self._with_roots),
            SettingsRow("Restore", _OF_RESTORING, restore),
            SettingsRow("Restore your roots", _OF_RESTORING_ROOTS, roots),
            SettingsRow(
                "Purge secrets", _OF_PURGING, Button("Look for secrets", run=self._look_for_secrets)
            ),
        )

    def _back_up(self) -> None:
        name = Path.home() / f"{slug(self.session.status.name, 'space')}-backup.zip"
        if chosen := QFileDialog.getSaveFileName(self, "Back up", str(name), "Backups (*.zip)")[0]:
            back_up = partial(
                self.session.space.sync.back_up, chosen, with_roots=self._with_roots.isChecked()
            )
            self.run(back_up, lambda made: self.say(made.summary, made.warnings))

    def _restore_roots(self) -> None:
        title, private = "Restore your roots", self.session.space.sync.private
        if chosen := QFileDialog.getOpenFileName(self, title, str(Path.home()), "*.zip")[0]:
            self.run(
                lambda _progress: private.restore(chosen),
                lambda files: self.say(f"Put back {counted(files, 'file')} of your roots."),
            )

    def _look_for_secrets(self) -> None:
        self.run(self.session.space.sync.secrets_in_history, self._ask_to_purge)

    def _ask_to_purge(self, traces: "Traces") -> None:
        from spacekeeper.services.sync.purge import WARNING

        if not traces.revisions:
            self.say(traces.summary)
            return
        sync, found = self.session.space.sync, PlainText("Where they are", traces.summary)
        purge = partial(self.run, sync.purge, lambda _: self.say("Purged.", (WARNING,)))
        Dialog(self, "Purge this machine’s history?", [found, WARNING], [("Purge", purge)]).open()
