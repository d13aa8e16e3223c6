"""The space's own secrets: named values that are refused at every door."""

from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from spacekeeper.errors import SpaceError
from spacekeeper.store.secrets.recheck import Recheck
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.layout import replace_contents, row
from spacekeeper.ui.widgets.notices import Banner, inset

_ABOUT = (
    "Values kept in this computer’s keyring. Like anything that looks like a key, they are never "
    "saved in the space, sent to a model or put in a brief."
)


class SecretsSection(SettingsSection):
    def __init__(self, session: Session) -> None:
        super().__init__("This space’s secrets", _ABOUT)
        self._session = session
        self._names: list[str] = []
        self._reads = session.latest(self)
        self.name = line_field("Secret’s name", "NAME", width=200)
        self.value = line_field("Secret’s value", "Value", secret=True)
        self.add = Button("Add secret")
        self.add.clicked.connect(self._add)
        self.value.returnPressed.connect(self._add)
        self.result = Banner(dismissible=True)
        self._listed = QWidget()
        self._secrets = QVBoxLayout(self._listed)
        self._secrets.setContentsMargins(0, 0, 0, 0)
        self._secrets.setSpacing(0)
        self.add_row(row(self.name, (self.value, 1), self.add, margins=(16, 12, 16, 12), gap=8))
        self.add_row(inset(self.result))
        self.add_row(self._listed)
        self._listed.hide()

    def reload(self) -> None:
        self._reads.run(self._session.space.secrets.names, self._show)

    def _show(self, names: list[str]) -> None:
        if names != self._names:
            self._names = names
            self._listed.setVisible(bool(names))
            replace_contents(self._secrets, [self._row(name) for name in names])

    def _row(self, name: str) -> QWidget:
        remove = Button("Remove", "quiet")
        remove.setAccessibleName(f"Remove {name}")
        remove.clicked.connect(partial(self._ask_to_remove, name))
        return SettingsRow(name, "", remove)

    def _add(self) -> None:
        name, value = self.name.text().strip(), self.value.text()
        self.result.show_message("Checking the space and its history for it…")
        add = partial(self._session.space.secrets.add, name, value)
        self._session.write(self, add, partial(self._added, name), self._refused)

    def _added(self, name: str, recheck: Recheck) -> None:
        self.name.clear()
        self.value.clear()
        found = " ".join(recheck.warnings) or "Neither the space nor its history holds it."
        self.result.show_message(f"Added {name}. {found}", "warn" if recheck.warnings else "info")

    def _refused(self, error: SpaceError) -> None:
        self.result.show_message(error.message, "error")

    def _ask_to_remove(self, name: str, _checked: bool = False) -> None:
        remove = partial(self._session.space.secrets.remove, name)
        run = partial(self._session.write, self, remove, failed=self._refused)
        text = "Its value leaves the keyring, and this cannot be undone."
        Dialog(self, f"Remove {name}?", [text], [("Remove", run)]).open()
