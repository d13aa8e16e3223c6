"""A list of revisions with the difference that one made, or that lies between any two."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from spacekeeper.store.core.change import Revision
from spacekeeper.ui.session.page import View, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.diff_view import DiffView, FileDiff
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.navigation import SegmentedControl
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex

_ICONS = {"person": "user", "agent": "bot", "supervisor": "settings", "outside": "pencil"}
_ROWS_HEIGHT = 190


class Past(NamedTuple):
    """Something with a history. The first two are called off the window's thread."""

    revisions: Callable[[], Sequence[Revision]]  # Newest first.
    compare: Callable[[Revision | None, Revision], list[FileDiff]]  # None is before the first.
    go_back: Callable[[Revision], object]
    restore_file: Callable[[Revision], object] | None = None
    # For a list with gaps, where the row below a revision is not the one before it.
    own_change: Callable[[Revision], list[FileDiff]] | None = None


class HistoryView(View):
    def __init__(
        self,
        session: Session,
        action: str = "Restore",
        *,
        is_page: bool = False,
        has_files: bool = False,
    ) -> None:
        """As a page it lists at the side, and its action applies to the newest revision too."""
        super().__init__(session)
        self._is_page = is_page
        self._past: Past | None = None
        self._revisions: Sequence[Revision] = ()
        self._positions = RowIndex.of([]).positions
        self._lists, self._diffs = session.latest(self), session.latest(self)
        self.list = RowList("Revisions")
        self.list.selection_changed.connect(self._compare)
        self.diff = DiffView(always_paths=is_page or has_files)
        self._caption = ElidedLabel("", "meta")
        layouts = SegmentedControl(["Inline", "Side by side"])
        layouts.changed.connect(self.diff.set_split)
        self.action = Button(action, icon="rotate-ccw", run=self._go_back)
        self._one_file = Button("Restore one file…", run=self._restore_file)
        actions = (self._one_file, self.action) if has_files else (self.action,)
        self.bar = row((self._caption, 1), layouts, *actions, margins=(32, 10, 32, 0), gap=8)
        self.scroller = ScrollColumn(self.diff, width=1200)
        detail = column(self.bar, (self.scroller, 1))
        if is_page:
            list_and_detail(column(8, self.list), detail, on=self)
        else:
            rows: QWidget = column(self.list, margins=(24, 8, 24, 8))
            rows.setMaximumHeight(px(_ROWS_HEIGHT))
            column((rows, 2), hairline(), (detail, 3), on=self)

    def show_past(self, past: Past) -> None:
        self._past = past
        self.list.set_current_key(None)
        self.invalidate()

    def panes(self) -> list[QWidget]:
        return [self.list, self.diff, self.action]

    def chosen(self) -> Revision | None:
        """The revision that is selected alone."""
        keys = self.list.selected_keys() if self.list.selected_count() == 1 else []
        return self._revisions[self._positions[keys[0]]] if keys else None

    def reload(self) -> None:
        if past := self._past:
            self._lists.run(lambda: _indexed(past.revisions()), self._show_revisions)

    def _show_revisions(self, found: tuple[Sequence[Revision], RowIndex]) -> None:
        was_at_top = self.list.currentIndex().row() <= 0 and self.list.selected_count() <= 1
        self._revisions, self._positions = found[0], found[1].positions
        self.list.set_rows(self._revisions, self._row, found[1])
        if was_at_top and self._revisions:
            self.list.set_current_key(self._revisions[0].revision)
        self._compare()

    def _row(self, revision: Revision) -> Row:
        author = wording.sentence_case(wording.who(revision.actor, self.session.space.actor))
        icon = _ICONS.get(revision.actor.partition(":")[0], "user")
        detail = f"{author} · {wording.moment(revision.time)}"
        return Row(
            revision.revision,
            wording.plainly(revision.reason, self.session.space.actor),
            detail,
            icon,
            wording.seconds(revision.time),
        )

    def _compare(self) -> None:
        keys, past = self.list.selected_keys(), self._past
        if not keys or past is None:
            self._diffs.cancel()
            self.diff.set_files([])
            self._caption.setText("" if self._revisions else "There is no revision to show.")
            self.action.setEnabled(False)
            return
        first, last = self._positions[keys[0]], self._positions[keys[-1]]
        newer, before = self._revisions[first], last + (first == last)
        older = self._revisions[before] if before < len(self._revisions) else None
        self._caption.setText(
            f"From {wording.moment(self._revisions[last].time)} to {wording.moment(newer.time)}"
            if first != last
            else "What this changed. Select two to compare them."
        )
        self.action.setEnabled(first == last and (first > 0 or self._is_page))
        self._one_file.setEnabled(self.action.isEnabled())
        if first == last and past.own_change:
            self._diffs.run(partial(past.own_change, newer), self.diff.set_files)
        else:
            self._diffs.run(partial(past.compare, older, newer), self.diff.set_files)

    def _go_back(self) -> None:
        if self._past and (revision := self.chosen()):
            self._past.go_back(revision)

    def _restore_file(self) -> None:
        if self._past and self._past.restore_file and (revision := self.chosen()):
            self._past.restore_file(revision)


def _indexed(revisions: Sequence[Revision]) -> tuple[Sequence[Revision], RowIndex]:
    return revisions, RowIndex.of([revision.revision for revision in revisions])
