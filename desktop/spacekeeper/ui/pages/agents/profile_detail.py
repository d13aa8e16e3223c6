"""One agent: its profile, and what this person allows it on this machine."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QVBoxLayout, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.roster.profile import Profile
from spacekeeper.space import Space
from spacekeeper.store.care import known_spaces
from spacekeeper.store.care.known_spaces import KnownSpace
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.field_editor import FieldEditor, Typed
from spacekeeper.ui.pages.agents.profile_form import ProfileForm, needs_command
from spacekeeper.ui.session.drafts import AGENT
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button, Switch
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection, hairline
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, replace_contents, row
from spacekeeper.ui.widgets.notices import Banner

_SECRETS = "Give it the space’s secrets"
_HERE = "These hold on this machine only, and end when the program or the command changes."


class ProfileStatus(NamedTuple):
    profile: Profile
    obstacle: SpaceError | None
    gets_secrets: bool
    readable: list[str]
    other_spaces: list[KnownSpace]


def standings(space: Space) -> list[ProfileStatus]:
    own, others = space.profiles, [s for s in known_spaces.listed() if s.folder != space.path]
    return [
        ProfileStatus(p, own.obstacle(p), own.gets_secrets(p), own.readable_spaces(p), others)
        for p in own.list()
    ]


class ProfileDetail(FieldEditor):
    """The editor of the agent that is chosen."""

    def __init__(self, session: Session) -> None:
        form = ProfileForm()
        super().__init__(session, AGENT, form.fields)
        self._standing: ProfileStatus | None = None
        self._switches: dict[str, Switch] = {}  # By a space's id, with "" for the secrets.
        self._title, self._path = ElidedLabel("", "title"), ElidedLabel("", "path")
        self._obstacle, self.form = Banner(), form
        self._trust = self._obstacle.add_action("Trust it", self._give_trust)
        self._allowed = QVBoxLayout()
        parts = (self._title, self._obstacle, self.collisions, self.form, 18, self._allowed)
        scroller = ScrollColumn(*parts, spacing=14)
        remove = Button("Remove", "quiet", run=self.remove)
        self._save = Button("Save", keys="Ctrl+S", run=self.save)
        foot = row((self._path, 1), remove, self._save, gap=8)
        foot = column(self.notices, foot, margins=(32, 12, 32, 12), gap=8)
        column((scroller, 1), hairline(), foot, on=self)
        self.state_changed.connect(self._show_button)

    def show_standing(self, standing: ProfileStatus) -> None:
        old, self._standing = self._standing, standing
        profile, obstacle = standing.profile, standing.obstacle
        self._title.setText(profile.name)
        self._path.setText(profile.path)
        saved = {part: getattr(profile, part).strip() for part in self.form.fields}
        self._show_saved(profile.name, profile.name, saved)
        if obstacle is None:
            self._obstacle.hide()
        elif self._obstacle.isHidden() or self._obstacle.message.text() != reveal(obstacle.message):
            self._obstacle.show_message(reveal(obstacle.message), "warn")
            self._trust.setVisible(obstacle.code == "untrusted_agent")
        if old is None or old.other_spaces != standing.other_spaces:
            replace_contents(self._allowed, [self._permissions(standing.other_spaces)])
        for key, switch in self._switches.items():
            switch.setChecked(key in standing.readable if key else standing.gets_secrets)

    def remove(self) -> None:
        if standing := self._standing:
            remove = self.session.space.profiles.remove
            self.session.change(partial(remove, standing.profile.name))

    def _write(self, key: str, typed: Typed) -> Outcome:
        # Only what the person changed: saving new instructions is no consent to a command.
        texts = {part: draft.text.strip() for part, draft in typed.items()}
        bases = {part: draft.base for part, draft in typed.items()}
        profiles = self.session.space.profiles
        if not needs_command(texts.get("program") or profiles.get(key).program):
            texts.pop("command", None)
        return profiles.edit(key, bases=bases, **texts)

    def _show_button(self) -> None:
        self._save.setEnabled(self._can_save_shown())

    def _permissions(self, spaces: list[KnownSpace]) -> QWidget:
        section = SettingsSection("What you allow it", _HERE)
        rows = {"": (_SECRETS, "As environment variables. They are masked in its output.")}
        rows |= {space.id: (f"Let it read {space.name}", str(space.folder)) for space in spaces}
        self._switches = {key: Switch() for key in rows}
        for key, switch in self._switches.items():
            switch.clicked.connect(partial(self._allow, key))
            section.add_row(SettingsRow(*rows[key], switch))
        return section

    def _allow(self, key: str, _checked: bool = False) -> None:
        if self._standing:
            profiles, name = self.session.space.profiles, self._standing.profile.name
            on = self._switches[key].isChecked()
            self._grant(
                lambda: (
                    profiles.allow_space(name, key, on) if key else profiles.allow_secrets(name, on)
                )
            )

    def _give_trust(self) -> None:
        if self._standing:
            profile, trust = self._standing.profile, self.session.space.profiles.trust
            self._grant(partial(trust, profile.name, seen=profile.fingerprint))

    def _grant(self, work: Callable[[], None]) -> None:
        self.session.settle(work)
        self.session.duties.try_again("starts")
