"""Saying how an install or an update went."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.records.skills.installer import Installed
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.notices import Banner, BannerKind
from spacekeeper.ui.widgets.text_editor import TextEditor

_MOST_LINES = 3
_LONGEST_LINE = 300


class InstallReport(Banner):
    review_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__(dismissible=True)
        self._lines: Sequence[str] = ()
        self._to_review = ""
        self._details = self.add_action("Show all", self._show_all)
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
        if self._lines and not self.isHidden():
            lines, kind = [*lines, *self._lines], "warn" if kind == "info" else kind
        self._lines, self._to_review = lines, to_review
        first = [shorten(line, _LONGEST_LINE) for line in lines[:_MOST_LINES]]
        more = [f"And {len(lines) - len(first):,} more."] if len(lines) > len(first) else []
        self._details.setVisible(bool(more) or any(len(line) > _LONGEST_LINE for line in lines))
        self._review.setVisible(bool(to_review))
        self.show_message("\n".join(map(reveal, [f"{title}.", *first, *more])), kind)

    def _ask_for_review(self) -> None:
        self.hide()
        self.review_wanted.emit(self._to_review)

    def _show_all(self) -> None:
        text = TextEditor("Warnings", read_only=True)
        text.setFixedHeight(px(360))
        text.set_text(reveal("\n\n".join(self._lines)), "warnings.txt")
        title = counted(len(self._lines), "warning")
        Dialog(self, title, [text], leave="Close", width=720).open()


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
