"""The fields that describe a background model."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog

from spacekeeper.adapters.models import local
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.models.discovery import LocalServer, find_local_servers
from spacekeeper.adapters.models.kinds import KINDS, ModelKind
from spacekeeper.base.text.lines import counted
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import show_menu
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.fields import ChoiceField, line_field

_KINDS = {"": ModelKind("None", "Jobs wait, unread, until you choose one."), **KINDS}
_FIELD = 280
_DEFAULT_FILE = (
    f"Leave it empty to download {local.DEFAULT_MODEL_NAME} "
    f"({wording.file_size(local.DEFAULT_MODEL.size)}), which is untested with Spacekeeper."
)


class ModelForm(QObject):
    edited = Signal()
    settled = Signal()  # The person picked a kind that leaves nothing to fill in.

    def __init__(self, session: Session, section: SettingsSection) -> None:
        super().__init__(section)
        self._session = session
        self.kind = ChoiceField([(name, kind.title) for name, kind in _KINDS.items()])
        self.url = line_field("Address", "http://localhost:11434/v1", width=_FIELD - 76)
        self.name = line_field("Model name", width=_FIELD)
        self.key = line_field("Key", "Unchanged", width=_FIELD - 92, secret=True)
        self.file = line_field("GGUF file", local.DEFAULT_MODEL_NAME, width=_FIELD - 96)
        self.find = Button("Find…", run=self._find)
        choose = Button("Choose…", run=self._choose_file)
        self.remove_key = Button("Remove")
        self.remove_key.setAccessibleName("Remove the saved key")
        self._kind_row = SettingsRow("Model", "", self.kind)
        self.address_row = SettingsRow(
            "Address", "Find looks for Ollama and LM Studio.", self.url, self.find
        )
        about_key = "Kept in the keyring, for this address only. Local servers need none."
        self._rows = {
            self.address_row: "url",
            SettingsRow("Model name", "", self.name): "name",
            SettingsRow("Key", about_key, self.key, self.remove_key): "key",
            SettingsRow("GGUF file", _DEFAULT_FILE, self.file, choose): "file",
        }
        for row in (self._kind_row, *self._rows):
            section.add_row(row)
        self.kind.currentIndexChanged.connect(self._change_kind)
        self.kind.activated.connect(self._pick)
        for field in (self.url, self.name, self.key, self.file):
            field.textChanged.connect(self.edited)
        self._change_kind()

    def choice(self) -> ModelChoice | None:
        kind = self.kind.value()
        return (
            ModelChoice(kind, self.url.text(), self.name.text(), self.file.text()) if kind else None
        )

    def show_choice(self, choice: ModelChoice | None) -> None:
        self.kind.set_value(choice.kind if choice else "")
        self.key.clear()
        if choice:
            self.url.setText(choice.url)
            self.name.setText(choice.name)
            self.file.setText(choice.file)

    def _change_kind(self) -> None:
        kind = _KINDS[self.kind.value()]
        # One service's key or address must not be carried over to another.
        for field in (self.url, self.name, self.key, self.file):
            field.clear()
        self.name.setPlaceholderText("Its usual model" if kind.is_agent else kind.usual_name)
        self._kind_row.set_description(kind.about)
        for row, name in self._rows.items():
            row.setVisible(name in kind.fields)
        self.edited.emit()

    def _pick(self) -> None:
        if not _KINDS[self.kind.value()].fields:
            self.settled.emit()

    def _choose_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self.file, "Choose a model", str(Path.home()), "*.gguf"
        )
        if name:
            self.file.setText(name)

    def _find(self) -> None:
        self.address_row.set_description("Looking…")
        self._session.tasks.run("slow", self, find_local_servers, self._offer)

    def _offer(self, servers: list[LocalServer]) -> None:
        def use(url: str, name: str) -> None:
            self.url.setText(url)
            self.name.setText(name)

        found = [(server, name) for server in servers for name in server.models]
        programs = " and ".join(server.program for server in servers)
        self.address_row.set_description(
            f"Found {programs}, with {counted(len(found), 'model')}."
            if servers
            else "Neither Ollama nor LM Studio is running on its usual port."
        )
        if found:
            entries = [(f"{name} ({s.program})", partial(use, s.url, name)) for s, name in found]
            show_menu(self.find, lambda: entries)
