"""Home's sections. Each is built anew from what was read, and is None with nothing to say."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.services.connect.health import ConnectionHealth
from spacekeeper.services.learning.effects import Repeat, Report
from spacekeeper.ui.pages.home.chart import WeekChart
from spacekeeper.ui.parts.job_wording import HEALTH
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import Badge

_MOST_ROWS = 3
_TITLES = {
    "No memory yet": "Mistakes that keep coming back",
    "Came back despite a memory": "Came back despite a memory",
    "Ended": "Stopped since you kept a memory",
}


def waiting(session: Session) -> QWidget | None:
    if not (proposals := session.status.proposals):
        return None
    section = SettingsSection(f"Waiting for you: {len(proposals):,}")
    for place, proposal in enumerate(proposals[:_MOST_ROWS]):
        show = partial(session.page_wanted.emit, "Inbox", proposal.id)
        button = Button("Review", "normal" if place else "primary", run=show)
        button.setAccessibleDescription(proposal.title)
        facts = filter(None, (proposal.headline, proposal.project, proposal.recurrence))
        section.add_row(SettingsRow(reveal(proposal.title), " · ".join(facts), button))
    return section


def mistakes(session: Session, report: Report) -> list[QWidget]:
    sections: list[QWidget] = []
    for group, title in _TITLES.items():
        # One whose proposal waits is listed there.
        if repeats := [each for each in report.groups.get(group, ()) if not each.proposal]:
            rows = (_repeat(session, each) for each in repeats[:_MOST_ROWS])
            sections.append(SettingsSection(title, "", *rows))
    if any(report.weeks.values()):
        stopped = (
            f"Guards have stopped {counted(report.stopped, 'command')}." if report.stopped else ""
        )
        sections.append(SettingsSection("Repeats", stopped, WeekChart(report.weeks)))
    return sections


def agents(session: Session, connections: Sequence[ConnectionHealth]) -> QWidget | None:
    """One row for each agent, in the state of its worst connection."""
    section, order = SettingsSection("Agents"), [*HEALTH]
    for title in dict.fromkeys(each.title for each in connections):
        own = [each for each in connections if each.title == title]
        worst = max(own, key=lambda each: order.index(each.state))
        last = max((each.last_brief or "" for each in own), default="")
        facts = shorten(", ".join(Path(each.project).name for each in own), 80)
        facts += f" · last job {wording.ago(last)}" if last else ""
        steps = [step.how for step in worst.approvals if not step.done]
        trouble = steps[0] if steps else worst.errors[0].message if worst.errors else ""
        show = Button("Show", "quiet", run=partial(session.page_wanted.emit, "Agents", ""))
        section.add_row(
            SettingsRow(
                title, "\n".join(filter(None, (facts, trouble))), Badge(*HEALTH[worst.state]), show
            )
        )
    return section if connections else None


def spent(session: Session, report: Report) -> QWidget | None:
    if not (session.status.jobs or any(report.tokens.values())):
        return None
    status, tokens = session.status, report.tokens
    reading = f"{counted(tokens['reading'], 'token')} for {counted(len(status.jobs), 'job')}"
    reading += f", {status.tokens_today:,} of them today" if status.tokens_today else ""
    given = f"{counted(tokens['briefs'], 'token')}, at four characters to a token"
    rows = SettingsRow("Reading jobs", reading), SettingsRow("Memory given to agents", given)
    return SettingsSection("Spent", "", *rows)


def _repeat(session: Session, repeat: Repeat) -> QWidget:
    memory = repeat.memory
    page, key, name = (
        ("Memory", memory.id, "Open the memory")
        if memory
        else ("Jobs", repeat.jobs[0].id, "Open the job")
    )
    show = Button(name, "quiet", run=partial(session.page_wanted.emit, page, key))
    return SettingsRow(
        reveal(shorten(memory.title if memory else repeat.text, 120)), repeat.summary, show
    )
