"""Shared: the team's files and links, how jobs get each, and who has acknowledged it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.adapters.documents import formats
from spacekeeper.base.text.lines import counted
from spacekeeper.context.files.shares import CheckedFile
from spacekeeper.records.shares.shelf import DISTILLED, INDEXED, LINK, MODES, PINNED, Share
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.parts.links import follow, open_shared
from spacekeeper.ui.parts.record_detail import Detail
from spacekeeper.ui.parts.records import Deed, Emptiness, RecordsPage
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, titled
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.rows import Row

_MEANINGS = {
    INDEXED: "Indexed: searched by passage, and quoted",
    PINNED: "Pinned: given whole to every job",
    DISTILLED: "Distilled: indexed, and read for learnings",
    LINK: "Link: stored, never fetched",
}
_ICONS = {PINNED: "pin", DISTILLED: "sparkles", LINK: "external-link"}
_KINDS = (
    "Documents (*.md *.markdown *.txt *.pdf *.docx *.xlsx *.pptx *.html *.htm *.csv);;All files (*)"
)


class Shown(NamedTuple):
    share: Share
    seen: dict[int, list[str]]  # By version, the agents that have acknowledged it.
    problem: str


class SharedPage(RecordsPage[Shown]):
    title, icon = "Files and links", "folder-open"
    watched = ("shared",)

    def read(self, tab: int) -> Sequence[Shown]:
        shares = self.session.space.shares
        return [
            Shown(
                share,
                {edition.number: shares.acknowledged(share, edition) for edition in share.editions},
                "" if share.revoked else shares.problem(share),
            )
            for share in sorted(shares.list(revoked=True), key=lambda share: bool(share.revoked))
        ]

    def row(self, record: Shown) -> Row:
        share, number = record.share, record.share.current.number
        seen = ", ".join(record.seen[number])
        facts = (share.mode.capitalize(), f"v{number}", f"seen by {seen or 'no agent yet'}")
        icon = "circle-slash" if share.revoked else _ICONS.get(share.mode, "file-text")
        group, time = "Revoked" if share.revoked else "Shared", wording.seconds(share.current.time)
        return Row(share.path, share.title, " · ".join(facts), icon, time, group, record.problem)

    def detail(self, record: Shown) -> Detail:
        share, who = record.share, partial(wording.who, me=self.session.space.actor)
        revoked = share.revoked and f"{wording.ago(share.revoked)}, by {who(share.revoked_by)}"
        facts = [("Address", share.url), ("Path", share.path), ("Revoked", revoked)]
        for edition in reversed(share.editions):
            seen = ", ".join(record.seen[edition.number]) or "no agent yet"
            said = f"Shared {wording.ago(edition.time)} by {who(edition.actor)}."
            facts.append((f"Version {edition.number}", f"{said} Acknowledged by {seen}."))
        badge = "Revoked: no agent gets it" if share.revoked else _MEANINGS[share.mode]
        return Detail(badge, share.title, facts, warning=record.problem)

    def emptiness(self, tab: int) -> Emptiness:
        sentence = f"Drop {formats.NAMES} files here, of up to 50 MB each."
        return Emptiness("Nothing is shared", sentence)

    def additions(self) -> Sequence[Command]:
        share = Command("Share files…", self._choose, "Ctrl+N")
        return [Command("Add a link…", self._add_link), share]

    def deeds(self) -> Sequence[Deed[Shown]]:
        def to_mode(name: str, mode: str, keys: str) -> Deed[Shown]:
            def applies(shown: Shown) -> bool:
                return _is_file(shown) and (shown.share.mode != mode or mode == DISTILLED)

            return Deed(name, lambda shown: self._set_mode(shown.share.path, mode), keys, applies)

        return [
            Deed("Open", self._open, "O"),
            Deed("Bring it back", self._restore, "B", lambda shown: shown.share.revoked),
            Deed("New version…", self._choose_version, "V", _is_file),
            to_mode("Pin it", PINNED, "P"),
            to_mode("Only index it", INDEXED, "I"),
            to_mode("Distil it", DISTILLED, "D"),
            Deed("Revoke", self._revoke, "Del", lambda shown: not shown.share.revoked),
        ]

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        mode = ChoiceField([(mode, _MEANINGS[mode]) for mode in (INDEXED, PINNED, DISTILLED)])
        known = self.session.status.settings["brief.budget"]
        note = (
            f"Pinned shares may fill half of the {int(known):,} characters that a job starts with. "
            "A file of a name that is shared already becomes its new version."
        )
        what = paths[0].name if len(paths) == 1 else counted(len(paths), "file")

        def share_all() -> None:
            for path in paths:
                self._share(path, mode.value())

        share = ("Share", share_all)
        mode.setAccessibleName("How jobs get it")
        Dialog(self, f"Share {what}", [titled("How jobs get it", mode), note], [share]).open()
        return True

    def _choose(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Share files", str(Path.home()), _KINDS)[0]:
            self.take_dropped([*map(Path, names)])

    def _choose_version(self, shown: Shown) -> None:
        if name := QFileDialog.getOpenFileName(self, "New version", str(Path.home()), _KINDS)[0]:
            self._offer_version(shown.share, Path(name))

    def _offer_version(self, share: Share, file: Path) -> None:
        shares = self.session.space.shares

        def read() -> tuple[CheckedFile, str]:
            return (offered := shares.examine(file)), shares.doubt(offered, share.path)

        def ask(found: tuple[CheckedFile, str]) -> None:
            offered, doubt = found
            publish = partial(shares.publish, offered, share.mode, replaces=share.path)
            said = f"Jobs then get {file.name} in place of version {share.current.number}."
            parts: list[QWidget | str] = [said, *([Banner(doubt, "warn")] if doubt else [])]
            choice = ("Replace it", partial(self._publish, publish, share.mode))
            Dialog(self, f"Replace {share.title}?", parts, [choice]).open()

        self.session.said.emit(f"Reading {file.name}…", None)
        self.session.tasks.run("slow", self, read, ask)

    def _share(self, file: Path, mode: str) -> None:
        session, shares = self.session, self.session.space.shares
        session.said.emit(f"Reading {file.name}…", None)
        session.tasks.run(
            "slow",
            self,
            partial(shares.examine, file),
            lambda read: self._publish(partial(shares.publish, read, mode), mode),
        )

    def _restore(self, shown: Shown) -> None:
        self._publish(partial(self.session.space.shares.restore, shown.share.path), INDEXED)

    def _set_mode(self, path: str, mode: str) -> None:
        self._publish(partial(self.session.space.shares.set_mode, path, mode), mode)

    def _publish(self, work: Callable[[], Outcome], mode: str) -> None:
        def go_on(outcome: Outcome) -> None:
            self.reveal(outcome.id)
            self.session.tasks.run("slow", self, partial(_index, self.session.space))
            if mode == DISTILLED and outcome.status == "applied":
                self._distil(outcome.id)

        self.session.change(work, go_on)

    def _distil(self, path: str) -> None:
        def tell(answer: dict[str, list[str]]) -> None:
            found = counted(len(answer["proposals"]), "learning")
            said = " ".join(answer["warnings"]) or f"{path} gave {found} for team memory."
            self.notice.show_message(said, "warn" if answer["warnings"] else "info")

        command = self.session.command(self, "share", "mode", path, DISTILLED)
        command.answered.connect(tell)
        command.failed.connect(lambda error: self.notice.show_message(error.message, "error"))
        self.notice.show_message(f"The background model is reading {path}…")
        command.start()

    def _add_link(self) -> None:
        add, fields = self.session.space.shares.add_link, {"Address": "https://", "Title": ""}
        hint = "It is stored, and never fetched."
        ChangeDialog(self, self.session, "Add a link", fields, "Add", add, hint=hint).open()

    def _open(self, shown: Shown) -> None:
        if shown.share.url:
            follow(shown.share.url, "")
        else:
            open_shared(self.session, shown.share)

    def _revoke(self, shown: Shown) -> None:
        space = self.session.space
        self.session.change(
            partial(space.shares.revoke, shown.share.path),
            lambda _outcome: self.session.tasks.run("slow", self, partial(_index, space)),
        )


def _index(space: Space) -> None:
    space.passages.catch_up()


def _is_file(shown: Shown) -> bool:
    return shown.share.mode in MODES and not shown.share.revoked
