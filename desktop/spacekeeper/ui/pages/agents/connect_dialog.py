"""Choosing a project, and seeing what will be written there before it is."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.adapters.agents.catalog import CONNECTABLE
from spacekeeper.base.errors import SpaceError
from spacekeeper.services.connect.preview import ConnectPreview
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import given
from spacekeeper.ui.widgets.containers import card
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.text_editor import TextEditor

_FIRST = "Choose the folder in which you run it. You will see what is written before it is."
_PAUSE_IN_TYPING = 200


def code_box(name: str) -> TextEditor:
    box = TextEditor(name, read_only=True)
    box.setFixedHeight(px(230))
    return box


class ConnectDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        agent: str,
        project: str,
        connect: Callable[[str, str], object],
    ) -> None:
        folder = line_field("Project folder", "The project’s folder")
        choose = Button("Choose…", run=self._browse)
        files, adds = ChoiceField(), code_box("What is added")
        files.setAccessibleName("Files to write")
        files.setSizeAdjustPolicy(files.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        plan = column(files, card(adds, margins=(4, 4, 4, 4)), gap=8)
        summary, problem = label(_FIRST, "description", wrap=True), Banner()
        parts = (place := row((folder, 1), choose, gap=8), problem, summary, plan)
        choices = [
            ("Connect", given(lambda: self._preview, lambda seen: connect(agent, seen.project)))
        ]
        super().__init__(parent, f"Connect {CONNECTABLE[agent].title}", parts, choices, width=700)
        self._session, self._agent = session, agent
        self._folder, self._files, self._adds = folder, files, adds
        self._plan, self._summary, self._problem = plan, summary, problem
        self._preview: ConnectPreview | None = None
        self._reads = session.latest(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_IN_TYPING)
        self._pause.timeout.connect(self._read)
        files.currentIndexChanged.connect(self._show_file)
        folder.setText(project)
        folder.textChanged.connect(self._forget)
        folder.setFocus()
        plan.hide()
        if CONNECTABLE[agent].is_per_user:
            place.hide()
            summary.clear()
        self._forget()

    def _browse(self) -> None:
        chooser = QFileDialog(self, "Choose the project’s folder", self._folder.text())
        chooser.setFileMode(QFileDialog.FileMode.Directory)
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.fileSelected.connect(self._folder.setText)
        chooser.open()

    def _forget(self) -> None:
        """Only what is on screen can be agreed to."""
        self._preview = None
        self._reads.cancel()
        self.buttons[-1].setEnabled(False)
        self._pause.start()

    def _read(self) -> None:
        typed, space = self._folder.text().strip(), self._session.space
        needs_none = CONNECTABLE[self._agent].is_per_user
        if needs_none or typed.startswith("~") or Path(typed).is_absolute():
            self._reads.run(
                lambda: space.connections.preview(self._agent, typed), self._show, self._fail
            )
        elif typed:
            self._fail(SpaceError("invalid_path", "Give the folder’s whole path."))
        else:
            self._show_only(self._summary)
            self._summary.setText(_FIRST)

    def _show(self, preview: ConnectPreview) -> None:
        self._preview = preview
        self._summary.setText(preview.summary)
        self._files.clear()
        for number, file in enumerate(preview.files, 1):
            self._files.addItem(f"{number} of {len(preview.files)}: {file.heading}")
        self.buttons[-1].setEnabled(True)
        self._show_only(self._summary, self._plan)

    def _show_file(self, position: int) -> None:
        if self._preview and position >= 0:
            file = self._preview.files[position]
            self._adds.set_text(file.adds, file.path.replace(".jsonc", ".json"))

    def _fail(self, error: SpaceError) -> None:
        self._problem.show_message(error.message, "warn")
        self._show_only(self._problem)

    def _show_only(self, *shown: QWidget) -> None:
        for part in (self._problem, self._summary, self._plan):
            part.setVisible(part in shown)
        self.resize(self.width(), self.heightForWidth(self.width()))
