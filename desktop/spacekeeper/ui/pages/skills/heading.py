"""The top of an opened skill: its name, its tabs, its switch, and what is known of it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.ui.pages.skills.card import Mark, marks_of
from spacekeeper.ui.parts.usage_line import UsageLine
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button, IconButton, Switch
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import Badge, ElidedLabel
from spacekeeper.ui.widgets.layout import column, horizontal, replace_contents, row
from spacekeeper.ui.widgets.navigation import PageHeader

TABS = ("Files", "Preview", "History", "Review", "Proposals")


class SkillHeading(QWidget):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self._marks: list[Mark] = []
        self.tabs = PageHeader(reveal(name), TABS)
        self.back = IconButton("arrow-left", "All skills")
        self.more = IconButton("ellipsis", "More")
        self.switch = Switch("Self-evolving")
        self.tabs.add_leading(self.back)
        self.try_it = Button("Try it", icon="circle-play")
        self.tabs.add_action(self.switch, self.more)
        self._badges, self._facts = horizontal(gap=6), ElidedLabel("", "meta")
        self.usage = UsageLine(session)
        self.usage.show_for(folder_of(name))
        self._line = row(
            self._badges, (self._facts, 1), self.usage, self.try_it, margins=(20, 0, 20, 0), gap=10
        )
        self._line.setFixedHeight(px(38))
        column(self.tabs, self._line, hairline(), on=self)

    def show_skill(self, skill: Skill | None, overlaps: Sequence[str]) -> None:
        for part in (self.switch, self.more, self._line):
            part.setVisible(skill is not None)
        if not skill:
            return
        self.switch.setChecked(skill.self_evolving)
        self.tabs.set_count(TABS.index("Proposals"), len(skill.proposals) or None)
        if (marks := marks_of(skill)) != self._marks:
            self._marks = marks
            replace_contents(self._badges, [Badge(m.text, m.kind, m.icon) for m in marks])
        author = wording.who(skill.updated_by, self._session.space.actor)
        source = f" · From {reveal(skill.source)}" if skill.source else ""
        lists = {"Overlaps with": overlaps, "Only for": skill.projects, "Tags:": skill.tags}
        said = "".join(
            f"{key} {reveal(', '.join(words))} · " for key, words in lists.items() if words
        )
        self._facts.setText(f"{said}Changed by {author} {wording.ago(skill.updated)}{source}")
