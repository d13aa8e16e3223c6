"""One agent: its profile, and what this person allows it on this machine."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QVBoxLayout, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.records.roster.profile import Profile
from spacekeeper.space import Space
from spacekeeper.store.care import known_spaces
from spacekeeper.store.care.known_spaces import KnownSpace
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.conflicts import Refusal
from spacekeeper.ui.editing.field_draft import DraftCollision, FieldDraft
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


class ProfileDetail(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._standing: ProfileStatus | None = None
        self._programs: dict[str, str] = {}  # Those chosen and not saved, by the agent's name.
        self._switches: dict[str, Switch] = {}  # By a space's id, with "" for the secrets.
        self._title, self._path = ElidedLabel("", "title"), ElidedLabel("", "path")
        self._obstacle, self._refusal, self.form = Banner(), Refusal(session), ProfileForm()
        self._trust = self._obstacle.add_action("Trust it")
        fields = self.form.fields.items()
        self._typed = [FieldDraft(session.drafts, field, part) for part, field in fields]
        collision = DraftCollision(session, self._typed, self._save_shown)
        self._allowed, scroller = QVBoxLayout(), ScrollColumn(spacing=14)
        for part in (self._title, self._obstacle, collision, self.form, column(4)):
            scroller.body.addWidget(part)
        scroller.body.addLayout(self._allowed)
        remove, self._save = Button("Remove", "quiet"), Button("Save", keys="Ctrl+S")
        foot = row((self._path, 1), remove, self._save, gap=8)
        foot = column(self._refusal, foot, margins=(32, 12, 32, 12), gap=8)
        column((scroller, 1), hairline(), foot, on=self)
        self.form.program.currentIndexChanged.connect(self._note_program)
        session.drafts.changed.connect(self._show_button)
        self._trust.clicked.connect(self._give_trust)
        self._save.clicked.connect(self._save_shown)
        remove.clicked.connect(self.remove)

    def show_standing(self, standing: ProfileStatus) -> None:
        old, self._standing = self._standing, standing
        profile, obstacle = standing.profile, standing.obstacle
        self._title.setText(profile.name)
        self._path.setText(profile.path)
        self.form.program.set_value(self._programs.get(profile.name, profile.program))
        for field in self._typed:
            saved = getattr(profile, field.name).strip()
            field.show_for(AGENT + profile.name, profile.name, saved)
        self._show_button()
        if obstacle is None:
            self._obstacle.hide()
        elif self._obstacle.isHidden() or self._obstacle.message.text() != reveal(obstacle.message):
            self._obstacle.show_message(reveal(obstacle.message), "warn")
            self._trust.setVisible(obstacle.code == "untrusted_agent")
        if old is None or old.other_spaces != standing.other_spaces:
            replace_contents(self._allowed, [self._permissions(standing.other_spaces)])
        for key, switch in self._switches.items():
            switch.setChecked(key in standing.readable if key else standing.gets_secrets)

    def unsaved(self, names: Collection[str]) -> list[str]:
        return [name for name in names if name in self._programs or self._drafts_of(name)]

    def save_all(self, names: Collection[str], then: Callable[[], object]) -> None:
        if not (edited := self.unsaved(names)):
            then()
            return
        name, again = edited[0], partial(self.save_all, names, then)
        drafts, program = self._drafts_of(name), self._programs.get(name)
        # Only what the person changed: saving new instructions is no consent to a command.
        texts = {draft.field: draft.text.strip() for draft in drafts}
        bases = {draft.field: draft.base for draft in drafts}

        def edit() -> Outcome:
            profiles = self._session.space.profiles
            if not needs_command(program or profiles.get(name).program):
                texts.pop("command", None)
            return profiles.edit(name, program=program, bases=bases, **texts)

        def go_on(_outcome: Outcome) -> None:
            if self._programs.get(name) == program:
                self._programs.pop(name, None)
            for draft in drafts:
                self._session.drafts.note_saved(draft)
            self._session.refresh_status()
            again()

        def refuse(error: SpaceError) -> None:
            self._refusal.show_error(error, "\n".join(texts.values()), again)

        self._refusal.hide()
        self._session.change(edit, go_on, refuse)

    def remove(self) -> None:
        if standing := self._standing:
            remove = self._session.space.profiles.remove
            self._session.change(partial(remove, standing.profile.name))

    def _drafts_of(self, name: str) -> list[UnsavedText]:
        found = (self._session.drafts.get(AGENT + name, field.name) for field in self._typed)
        return list(filter(None, found))

    def _shown(self) -> list[str]:
        return [self._standing.profile.name] if self._standing else []

    def _save_shown(self) -> None:
        self.save_all(self._shown(), lambda: None)

    def _note_program(self) -> None:
        if self._standing:
            profile, chosen = self._standing.profile, self.form.program.currentData()
            self._programs.pop(profile.name, None)
            if chosen and chosen != profile.program:
                self._programs[profile.name] = chosen
            self._show_button()

    def _show_button(self) -> None:
        self._save.setEnabled(bool(self.unsaved(self._shown())))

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
            profiles, name = self._session.space.profiles, self._standing.profile.name
            on = self._switches[key].isChecked()
            self._grant(
                lambda: (
                    profiles.allow_space(name, key, on) if key else profiles.allow_secrets(name, on)
                )
            )

    def _give_trust(self) -> None:
        if self._standing:
            profile, trust = self._standing.profile, self._session.space.profiles.trust
            self._grant(partial(trust, profile.name, seen=profile.fingerprint))

    def _grant(self, work: Callable[[], None]) -> None:
        """No file of the space changes, so nothing else would announce it."""
        self._session.write(self, work)
        self._session.write(self, lambda: None, self._look_again)

    def _look_again(self, _result: None) -> None:
        self._session.refresh_status()
        self._session.duties.try_again("starts")
