"""The review screen: what a person needs to judge a skill, each find in its place in the source."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.base.text.lines import shorten
from spacekeeper.records.skills.hidden import readable
from spacekeeper.records.skills.inspection import Note
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.ui.pages.skills.findings import Findings, findings_of
from spacekeeper.ui.pages.skills.folder import SkillFolder
from spacekeeper.ui.session.page import View, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.highlighter import lexer_for
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.notices import Banner, Inset
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.text_editor import LARGEST_EDITED, TextEditor

_MEANINGS = {
    "invisible": "Agents read this, and you would not see it: {}",
    "comments": "Agents read this comment: {}",
    "unrecorded": "{}",
    "secrets": "{} The original of a masked file is in the quarantine.",
}


class ReviewTab(View):
    watched = ("skills",)

    def __init__(self, session: Session, folder: SkillFolder) -> None:
        super().__init__(session)
        self._folder = folder
        self._found: Findings | None = None
        self._skill: Skill | None = None
        self._reads, self._sources = session.latest(self), session.latest(self)
        self.list, self._absent = RowList("Findings", single=True), label("", "meta", wrap=True)
        self._news, self._meaning = Banner(dismissible=True), Banner()
        self._quarantine = self._meaning.add_action(
            "Open Problems", partial(session.page_wanted.emit, "Problems", "")
        )
        self._path, self.source = ElidedLabel("", "path"), TextEditor("Source", read_only=True)
        self._views, self._diff = QStackedWidget(), DiffView(always_paths=True)
        self._views.addWidget(column(self._path, self.source, margins=(24, 8, 8, 0), gap=12))
        self._changes = Lazy(
            partial(ScrollColumn, self._diff, width=1200, margins=(24, 16)), self._views
        )
        self._note = ElidedLabel("", "meta")
        self._mark = Button("Mark as reviewed", "primary", run=self.mark_reviewed)
        self._mark.setEnabled(False)
        foot = row((self._note, 1), self._mark, margins=(24, 12, 20, 12), gap=8)
        notices = (Inset(self._news), Inset(self._meaning))
        listing = column((self.list, 1), column(self._absent, margins=(20, 8, 16, 12)))
        list_and_detail(listing, column(*notices, (self._views, 1), hairline(), foot), on=self)
        self.list.current_key_changed.connect(self._show_current)

    def panes(self) -> list[QWidget]:
        return [self.list, self.source, self._mark]

    def show_skill(self, skill: Skill) -> None:
        if self._skill and self._skill.reviewed != skill.reviewed:
            self.invalidate()
        self._skill = skill
        self._mark.setVisible(skill.held_back or not skill.reviewed)
        if skill.held_back:
            self._note.setText("Until then, no agent on this machine gets this skill.")
        elif skill.reviewed:
            self._note.setText("This skill is reviewed.")
        else:
            self._note.setText("Until then, every change by an agent waits for you.")

    def mark_reviewed(self) -> None:
        if self._found and not self._mark.isHidden():
            folder, seen = self._folder, self._found.state
            self.session.change(partial(folder.skills.review, folder.name, seen=seen))
            self.list.setFocus()

    def reload(self) -> None:
        self._reads.run(partial(findings_of, self._folder.skills, self._folder.name), self._show)

    def _show(self, found: Findings | None) -> None:
        old, self._found = self._found, found
        self._mark.setEnabled(found is not None)
        if not found:
            return
        if old and old.state != found.state and not self._mark.isHidden():
            self._news.show_message("This skill has changed since you began to look.", "warn")
        self._absent.setText(found.absent)
        self.list.show_rows(found.items, lambda item: item.row, found.lookup)
        self._show_current()

    def _show_current(self) -> None:
        if not (found := self._found) or not (item := self.list.current_item()):
            return
        _, kind, note = item
        self._meaning.hide()
        if note is None:
            self._sources.cancel()
            self._diff.set_files(found.changes)
            self._views.setCurrentWidget(self._changes())
            return
        if kind in _MEANINGS:
            said = _MEANINGS[kind].format(shorten(reveal(note.text), 600))
            self._meaning.show_message(said, "warn")
            self._quarantine.setVisible(kind in ("secrets", "unrecorded"))
        self._sources.run(partial(_source, self._folder, note.file), partial(self._show_note, note))

    def _show_note(self, note: Note, text: str) -> None:
        self._views.setCurrentIndex(0)
        if (self._path.text(), self.source.text()) != (reveal(note.file), text):
            self._path.setText(reveal(note.file))
            self.source.set_text(text, note.file)
        if note.line:
            self.source.show_line(note.line)


def _source(folder: SkillFolder, path: str) -> str:
    lexer_for(path)
    data = file.data if (file := folder.read(path)) else b""
    text = readable(data[:LARGEST_EDITED]).replace("\r\n", "\n")
    if data and not text:
        return "This file is not text."
    return reveal(text) + (
        "\n\nThe rest is too long to show here." if len(data) > LARGEST_EDITED else ""
    )
