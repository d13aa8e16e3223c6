"""The space's own secrets: named values that are refused at every door."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.care.secret_recheck import Recheck
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Choice
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.notices import Banner, Inset

_ABOUT = (
    "Values kept in this computer’s keyring. Like anything that looks like a key, they are never "
    "saved in the space, sent to a model or given to a job."
)


def remedies(parent: QWidget, session: Session, name: str) -> list[Choice]:
    """For a secret whose value is missing."""
    return [
        ("Enter it again…", partial(_ask_for_value, parent, session, name)),
        ("Drop it…", partial(_ask_to_drop, parent, session, name)),
    ]


def _ask_for_value(parent: QWidget, session: Session, name: str) -> None:
    value = line_field(f"Value of {name}", "Value", secret=True)

    def entered(recheck: Recheck) -> None:
        session.said.emit(" ".join([f"{name} is in the keyring.", *recheck.warnings]), None)

    def save() -> None:
        session.write(parent, partial(session.space.secrets.add, name, value.text()), entered)

    text = "It goes into this computer’s keyring, and the work that waited goes on."
    Dialog(parent, f"Enter {name} again", [text, value], [("Save", save)]).open()


def _ask_to_drop(parent: QWidget, session: Session, name: str) -> None:
    drop = partial(session.write, parent, partial(session.space.secrets.remove, name))
    text = "Its value is no longer looked for, not even in the jobs and files that wait now."
    Dialog(parent, f"Drop {name}?", [text], [("Drop", drop)]).open()


def _button(name: str, text: str, run: Callable[[], object]) -> Button:
    button = Button(text, "quiet", run=run)
    button.setAccessibleName(f"{text} {name}")
    return button


class SecretsSection(SettingsSection):
    def __init__(self, session: Session) -> None:
        super().__init__("This space’s secrets", _ABOUT)
        self._session = session
        self._causes: dict[str, str] = {}  # By name: why its value is missing, if it is.
        self._reads = session.latest(self)
        self.name = line_field("Secret’s name", "NAME", width=200)
        self.value = line_field("Secret’s value", "Value", secret=True)
        self.add = Button("Add secret", run=self._add)
        self.value.returnPressed.connect(self._add)
        self.result = Banner(dismissible=True)
        self._listed = column(secrets := vertical())
        self._secrets = secrets
        self.add_row(row(self.name, (self.value, 1), self.add, margins=(16, 12, 16, 12), gap=8))
        self.add_row(Inset(self.result))
        self.add_row(self._listed)
        self._listed.hide()

    def reload(self) -> None:
        self._reads.run(self._read, self._show)

    def _read(self) -> dict[str, str]:
        secrets = self._session.space.secrets
        return dict.fromkeys(secrets.names(), "") | dict(secrets.missing())

    def _show(self, causes: dict[str, str]) -> None:
        if causes != self._causes:
            self._causes = causes
            self._listed.setVisible(bool(causes))
            replace_contents(self._secrets, [self._row(*entry) for entry in causes.items()])

    def _row(self, name: str, cause: str) -> QWidget:
        if not cause:
            return SettingsRow(
                name, "", _button(name, "Remove", partial(self._ask_to_remove, name))
            )
        buttons = (_button(name, *choice) for choice in remedies(self, self._session, name))
        return SettingsRow(name, f"{cause} Nothing is saved or sent without it.", *buttons)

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

    def _ask_to_remove(self, name: str) -> None:
        remove = partial(self._session.space.secrets.remove, name)
        run = partial(self._session.write, self, remove, failed=self._refused)
        text = "Its value leaves the keyring, and this cannot be undone."
        Dialog(self, f"Remove {name}?", [text], [("Remove", run)]).open()
