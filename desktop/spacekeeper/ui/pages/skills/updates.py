"""Showing what an update would change, before it is taken."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.assessment import Assessment, Caution
from spacekeeper.records.skills.skills import Skills
from spacekeeper.records.skills.updates import PendingUpdate, UpdateCheck
from spacekeeper.ui.editing.history.differences import change_diffs
from spacekeeper.ui.parts.review.skill_review import show_cautions
from spacekeeper.ui.theme.fonts import px
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.diff_view import DiffView, FileDiff
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.rows import Row
from spacekeeper.ui.widgets.tick_list import TickList

_KEPT = "You changed {} too. Yours stays, and the source’s waits in the Inbox."


class ShownUpdate(NamedTuple):
    pending: PendingUpdate
    assessment: Assessment
    diffs: list[FileDiff]


def shown_updates(skills: Skills, check: UpdateCheck) -> list[ShownUpdate]:
    """Call it off the window's thread."""
    shown = []
    for pending in check.pending:
        found = skills.assess(pending.changes)
        kept = (Caution("conflict", _KEPT.format(path)) for path in pending.conflicts)
        found = replace(found, cautions=(*kept, *found.cautions))
        diffs = (d._replace(path=d.path.split("/", 2)[-1]) for d in change_diffs(pending.changes))
        shown.append(ShownUpdate(pending, found, list(diffs)))
    return shown


class UpdateView(ScrollColumn):
    def __init__(self) -> None:
        self._lines, self._cautions = label("", "meta"), Banner()
        self._diff = DiffView(always_paths=True)
        super().__init__(
            self._lines, self._cautions, self._diff, width=900, spacing=8, margins=(0, 0)
        )
        self.setFixedHeight(px(380))

    def show_update(self, update: ShownUpdate) -> None:
        self._lines.setText(update.assessment.lines)
        show_cautions(self._cautions, update.assessment)
        self._diff.set_files(update.diffs)


def ask_which_updates(
    parent: QWidget,
    updates: Sequence[ShownUpdate],
    take: Callable[[list[PendingUpdate]], object],
) -> Dialog:
    ticks, view = TickList("Updates"), UpdateView()
    listing = column((ticks, 1), ticks.all_or_none, gap=8)
    listing.setFixedWidth(px(260))

    def ticked() -> list[PendingUpdate]:
        return [u.pending for u in updates if u.pending.name not in ticks.unticked]

    def show_count() -> None:
        dialog.buttons[-1].set_content(f"Take {counted(len(ticked()), 'update')}")
        dialog.buttons[-1].setEnabled(bool(ticked()))

    parts, title = [row(listing, (view, 1), gap=16)], f"Found {counted(len(updates), 'update')}"
    dialog = Dialog(parent, title, parts, [("Take", lambda: take(ticked()))], width=900)
    ticks.ticks_changed.connect(show_count)
    ticks.current_key_changed.connect(lambda _key: view.show_update(ticks.current_item()))
    ticks.offer(updates, _row)
    ticks.setFocus()
    return dialog


def _row(update: ShownUpdate) -> Row:
    name, cautions = update.pending.name, update.assessment.cautions
    warnings = f"{counted(len(cautions), 'warning')} · " * bool(cautions)
    return Row(name, name, warnings + update.assessment.lines)
