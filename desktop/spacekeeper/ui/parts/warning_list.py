"""A banner with the first of many warnings, and a way to read them all."""

from collections.abc import Sequence

from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.notices import Banner, BannerKind
from spacekeeper.ui.widgets.text_editor import TextEditor

_MOST_LINES = 3
_LONGEST_LINE = 300


class WarningList(Banner):
    def __init__(self, *, dismissible: bool = False) -> None:
        super().__init__(dismissible=dismissible)
        self.lines: Sequence[str] = ()
        self._details = self.add_action("Show all", self._show_all)

    def show_warnings(self, lines: Sequence[str], kind: BannerKind, title: str = "") -> None:
        self.lines = lines
        first = [shorten(line, _LONGEST_LINE) for line in lines[:_MOST_LINES]]
        more = [f"And {len(lines) - len(first):,} more."] if len(lines) > len(first) else []
        self._details.setVisible(bool(more) or any(len(line) > _LONGEST_LINE for line in lines))
        self.show_message("\n".join(map(reveal, filter(None, [title, *first, *more]))), kind)

    def _show_all(self) -> None:
        text = TextEditor("Warnings", read_only=True)
        text.setFixedHeight(px(360))
        text.set_text(reveal("\n\n".join(self.lines)), "warnings.txt")
        Dialog(self, counted(len(self.lines), "warning"), [text], leave="Close", width=720).open()
