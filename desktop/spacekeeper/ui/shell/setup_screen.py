"""Set-up's one screen: what this computer has, and one button that makes use of it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.adapters.importers.sources import shown
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.services.setup.readers import Reader
from spacekeeper.services.setup.setup import usual_folder
from spacekeeper.services.setup.survey import FoundProject, Survey, survey
from spacekeeper.ui.session.first_reading import Wanted
from spacekeeper.ui.session.tasks import LatestRead, Tasks
from spacekeeper.ui.widgets.buttons import Button, Switch
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection, hairline
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.notices import EmptyState

_ABOUT = "Nothing has been changed yet, and all of it can be taken back."
_CONNECTING = (
    "Their agents get your memory at every job. Their earlier jobs are read, newest first."
)
_NO_PROJECT = (
    "No agent here has saved a job yet. Add the folder that you work in, or go on without."
)
_OWN_MEMORY = (
    "{} keeps notes of its own, which nobody reviews. This switches that off in the ticked "
    "projects, until you disconnect them."
)


class SetupScreen(QWidget):
    confirmed = Signal(object, object)  # The space's folder, and what is `Wanted`.
    left = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks, self._looks = tasks, LatestRead(tasks, self, "slow")
        self._space: Path | None = None
        self._picked: ModelChoice | None = None  # It outlasts adding a folder.
        self._added: list[Path] = []
        self._dropped: Sequence[Path] = ()
        self._found: tuple[Survey, Path] | None = None
        self._ticks: dict[Path, Switch] = {}
        self._sections, self._body = vertical(gap=24), QStackedWidget()
        heading = column(
            label("Here is what this computer has", "title"), label(_ABOUT, "description"), gap=6
        )
        self._body.addWidget(EmptyState("search", "Looking at this computer…", "It is only read."))
        self._body.addWidget(ScrollColumn(heading, self._sections, width=680, margins=(32, 36)))
        self._place = ElidedLabel("", "meta")
        self._go = Button("Set up", "primary", run=self._confirm)
        back = Button("Back", run=self.left.emit)
        foot = row((self._place, 1), back, self._go, gap=8, margins=(32, 12, 32, 12))
        column((self._body, 1), hairline(), foot, on=self)

    def look(self, space: Path | None, dropped: Sequence[Path]) -> None:
        """`space` is the one that is open, and `dropped` the files that wait for one."""
        self._dropped = dropped
        self._space, self._added, self._ticks, self._picked = space, [], {}, None
        self._look()

    def _look(self) -> None:
        def work() -> tuple[Survey, Path]:
            folder = usual_folder(self._space)
            return survey(folder, self._added), folder

        self._body.setCurrentIndex(0)
        self.setFocus()  # Or it would pass to Back, and Return would press that.
        self._go.setEnabled(False)
        self._looks.run(work, self._show, self._fail)

    def _fail(self, error: SpaceError) -> None:
        self.left.emit()
        self._tasks.failed.emit(error)

    def _show(self, found: tuple[Survey, Path]) -> None:
        self._found, (seen, folder) = found, found
        # Where the text goes comes first, as a long list of projects would push it out of sight.
        sections = [self._reading(seen), self._projects(seen), self._the_rest(seen)]
        replace_contents(self._sections, sections)
        self._place.setText(f"Your space is a folder of plain files: {shown(folder)}")
        self._show_cost()
        self._body.setCurrentIndex(1)
        self._go.setEnabled(True)
        if self.isVisible():
            self._go.setFocus()

    def _projects(self, seen: Survey) -> QWidget:
        section = SettingsSection("Projects", _CONNECTING if seen.projects else _NO_PROJECT)
        before, self._ticks = self._ticks, {}
        for project in seen.projects:
            why_not = seen.left_out.get(project.path, "")
            is_on = before[project.path].isChecked() if project.path in before else not why_not
            tick = self._ticks[project.path] = Switch(checked=is_on)
            tick.clicked.connect(self._show_cost)
            facts = filter(None, (shown(project.path), project.summary, why_not))
            section.add_row(SettingsRow(project.path.name, " · ".join(facts), tick))
        section.add_row(SettingsRow("Another project", "", Button("Add a folder…", run=self._add)))
        return section

    def _reading(self, seen: Survey) -> QWidget:
        titles = [each.title for each in seen.readers]
        titles[0] += " (in use)" if seen.has_reader else " (recommended)" if titles[1:] else ""
        self._reader = ChoiceField([(str(number), title) for number, title in enumerate(titles)])
        choices = [each.choice for each in seen.readers]
        self._reader.setCurrentIndex(choices.index(self._picked) if self._picked in choices else 0)
        self._reader.currentIndexChanged.connect(self._show_cost)
        self._cost, self._only_ours = SettingsRow("Who reads the jobs", "", self._reader), Switch()
        section = SettingsSection(
            "Reading", "It only proposes. You decide what is kept.", self._cost
        )
        if own := sorted({name for each in seen.projects for name in each.with_own_memory}):
            about = _OWN_MEMORY.format(_titles(own))
            section.add_row(SettingsRow("Leave remembering to Spacekeeper", about, self._only_ours))
        else:
            self._only_ours.setParent(section)
            self._only_ours.hide()
        return section

    def _the_rest(self, seen: Survey) -> QWidget:
        tools = ", ".join(dict.fromkeys(place.tool for place in seen.memories))
        dropped = ", ".join(file.name for file in self._dropped)
        found = {
            "What you dropped": dropped and f"{dropped} comes next, once your space is made.",
            "Agents": _titles(seen.agents) or "None that we know is installed.",
            "Memories": tools and f"From {tools}. The Memory page offers to import them.",
            "Skills": seen.skills
            and f"{counted(len(seen.skills), 'skill')}. The Skills page installs them.",
        }
        return SettingsSection(
            "Also here", "", *(SettingsRow(k, str(v)) for k, v in found.items() if v)
        )

    def _choices(self) -> tuple[Reader, list[FoundProject]]:
        assert self._found
        seen = self._found[0]
        ticked = [each for each in seen.projects if self._ticks[each.path].isChecked()]
        return seen.readers[self._reader.currentIndex()], ticked

    def _show_cost(self) -> None:
        if self._found:
            self._cost.set_description(self._found[0].cost_of(*self._choices()))

    def _add(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a project", str(Path.home())):
            self._added.append(Path(folder).resolve())
            self._picked = self._choices()[0].choice
            self._look()

    def _confirm(self) -> None:
        if self._found:
            (seen, folder), (reader, ticked) = self._found, self._choices()
            declined = [each.path for each in seen.projects if each not in ticked]
            own_memory = False if self._only_ours.isChecked() else None
            self.confirmed.emit(folder, Wanted(ticked, reader.choice, declined, own_memory))


def _titles(agents: Sequence[str]) -> str:
    return ", ".join(WITH_HOME[name].title for name in agents)
