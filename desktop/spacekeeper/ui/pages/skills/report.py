"""Saying how an install or an update went."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.installer import Installed
from spacekeeper.ui.parts.warning_list import WarningList
from spacekeeper.ui.widgets.notices import BannerKind


class InstallReport(WarningList):
    review_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__(dismissible=True)
        self._to_review = ""
        self._review = self.add_action("Review it", self._ask_for_review)

    def show_install(self, result: Installed) -> None:
        """With nothing to warn of, and no one skill to review, it stays hidden."""
        lines = [*(f"{r.source}: {r.message}" for r in result.refused), *result.warnings]
        only = result.installed[0] if len(result.installed) == 1 else ""
        failed = result.refused and not (result.installed or result.proposals)
        if lines or only:
            kind: BannerKind = "error" if failed else "warn" if lines else "info"
            self.show_lines(summary(result), lines, kind, only)

    def show_lines(
        self, title: str, lines: Sequence[str], kind: BannerKind, to_review: str = ""
    ) -> None:
        # Where one step follows another, the warnings of the first have hardly been read.
        if self.lines and not self.isHidden():
            lines, kind = [*lines, *self.lines], "warn" if kind == "info" else kind
        self._to_review = to_review
        self._review.setVisible(bool(to_review))
        self.show_warnings(lines, kind, f"{title}.")

    def _ask_for_review(self) -> None:
        self.hide()
        self.review_wanted.emit(self._to_review)


def summary(result: Installed) -> str:
    updated = set(result.updated)
    deeds = {
        "installed": [name for name in result.installed if name not in updated],
        "updated": result.updated,
        "skipped": result.skipped,
    }
    said = [
        f"{deed} {names[0] if len(names) == 1 else counted(len(names), 'skill')}"
        for deed, names in deeds.items()
        if names
    ]
    said += [f"could not install {len(result.refused):,}"] if said and result.refused else []
    said += (
        [f"{counted(len(result.proposals), 'proposal')} in the Inbox"] if result.proposals else []
    )
    text = ", ".join(
        (["cancelled"] if result.cancelled else []) + (said or ["nothing was installed"])
    )
    return text[0].upper() + text[1:]
