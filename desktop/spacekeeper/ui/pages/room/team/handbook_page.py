"""The team's handbook, `charter.md`: reading it, editing it, and forming the team."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.base.text.codec import decode
from spacekeeper.records.roster import roster
from spacekeeper.records.team import charter
from spacekeeper.ui import theme
from spacekeeper.ui.editing.editor import unsaved_in
from spacekeeper.ui.editing.files.editor import FileEditor
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.parts.links import open_file, open_link
from spacekeeper.ui.parts.space_folder import SpaceFolder
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.markdown_html import render_markdown
from spacekeeper.ui.widgets.markdown_view import MarkdownView
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.plain_text import GrowingText

FORM = "Form this team"
_WHY = "A team has a handbook that every job is given, a roster, and a memory of its own."
_QUESTIONS = {
    "target": "Target: what is the team for?",
    "guardrails": "Guardrails, one to a line",
    "rhythm": "Reporting rhythm",
}


class HandbookPage(Page):
    title, icon = "Team handbook", "book-open"
    watched = (charter.PATH, roster.PATH)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._folder, self._reads = SpaceFolder(session.space), session.latest(self)
        self._has_charter = self._has_team = self._is_editing = False
        self._views, header = QStackedWidget(), PageHeader(self.title)
        self._none, self.text = EmptyState("users", "No handbook yet", _WHY), MarkdownView()
        self._reading = column(self.text, margins=(32, 20, 24, 0))
        self._views.addWidget(self._none)
        self._views.addWidget(self._reading)
        self.editor = Lazy(partial(FileEditor, session, self._folder, charter.PATH), self._views)
        self._edit, self._save = Button("Edit", keys="Ctrl+E"), Button("Save", "primary")
        self._form = Button(FORM, "primary")
        header.add_action(Button("Agents’ guardrails", "quiet", run=self._open_guardrails))
        for button, run in zip(self._buttons(), (self.edit, self.save, self.form), strict=True):
            header.add_action(button)
            button.clicked.connect(run)
            button.hide()
        column(header, (self._views, 1), on=self)
        bind(self, self.commands())
        self.text.link_clicked.connect(lambda target: open_link(session, target, ""))

    def commands(self) -> list[Command]:
        editing = [Command("Edit", self.edit, "Ctrl+E"), Command("Save", self.save, "Ctrl+S")]
        return editing + ([] if self._has_team else [Command(FORM, self.form)])

    def panes(self) -> list[QWidget]:
        return [self.editor().text if self._is_editing else self.text, *self._buttons()]

    def edit(self) -> None:
        if self._has_charter:
            self._set_editing(True)
            self.editor().setFocus()

    def save(self) -> None:
        if self._is_editing:
            self.editor().save(then=partial(self._set_editing, False))

    def form(self) -> None:
        team = self.session.space.team
        if self._has_charter:
            self.session.change(team.form)
            return
        fields = {key: GrowingText("", "body", 3, 3) for key in _QUESTIONS}
        for key, field in fields.items():
            field.setPlaceholderText(charter.DEFAULTS[key])
        FormDialog(
            self,
            self.session,
            FORM,
            {_QUESTIONS[key]: field for key, field in fields.items()},
            "Form the team",
            lambda: partial(team.form, **{key: field.text() for key, field in fields.items()}),
        ).open()

    def reload(self) -> None:
        folder, tokens = self._folder, theme.current()

        def read() -> tuple[str | None, bool]:
            file = folder.read(charter.PATH)
            html = file and render_markdown(decode(file.data), tokens)
            return html, self.session.space.team.exists()

        self._reads.run(read, self._show)
        if self.editor.built:
            self.editor.built.reload()

    def _open_guardrails(self) -> None:
        open_file(self.session, "GUARDRAILS.md")

    def _buttons(self) -> tuple[Button, ...]:
        return self._edit, self._save, self._form

    def _show(self, found: tuple[str | None, bool]) -> None:
        html, self._has_team = found
        self._has_charter = html is not None
        self.text.show_html(html or "")
        self._set_editing(self._is_editing and (self._has_charter or bool(unsaved_in(self))))

    def _set_editing(self, is_editing: bool) -> None:
        self._is_editing = is_editing
        still = self._reading if self._has_charter else self._none
        self._views.setCurrentWidget(self.editor() if is_editing else still)
        self._edit.setVisible(self._has_charter and not is_editing)
        self._save.setVisible(is_editing)
        self._form.setVisible(not self._has_team and not is_editing)
