"""The banners that offer to bring in other tools' memories, and to sort ours by project."""

from functools import partial

from PySide6.QtCore import QTimer

from spacekeeper.adapters.importers.places import Place
from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory.record import Memory
from spacekeeper.ui.session.session import AFTER_LAUNCH, Session
from spacekeeper.ui.widgets.buttons import Action
from spacekeeper.ui.widgets.notices import Banner


class ImportOffer(Banner):
    def __init__(self, session: Session, review: Action) -> None:
        super().__init__(dismissible=True)
        self._session = session
        self.add_action("Review and import…", review)
        self.dismissed.connect(self._end)
        # Looking loads every agent's reader, which must not hold up the first page.
        look = partial(session.tasks.run, "read", self, lambda: session.space.importer.offer())
        QTimer.singleShot(AFTER_LAUNCH, self, partial(look, self._show))

    def _show(self, places: list[Place]) -> None:
        if places:
            *others, last = dict.fromkeys(place.tool for place in places)
            tools = f"{', '.join(others)} and {last}" if others else last
            self.show_message(f"Bring what you have: this computer has memories from {tools}.")

    def _end(self) -> None:
        self._session.write(self, self._session.space.importer.end_offer)


class SortOffer(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__(dismissible=True)
        self._session = session
        self.add_action("Sort by project…", self._propose)
        look = partial(
            session.tasks.run, "read", self, lambda: session.space.tidying.sorting.unsorted()
        )
        QTimer.singleShot(AFTER_LAUNCH, self, partial(look, self._show))

    def _show(self, unsorted: dict[str, list[Memory]]) -> None:
        if count := sum(map(len, unsorted.values())):
            what = counted(count, "memory", "memories")
            self.show_message(f"Every project is given {what} that one project’s jobs taught.")

    def _propose(self) -> None:
        self.hide()
        show = partial(self._session.page_wanted.emit, "Inbox", "")
        self._session.write(self, self._session.space.tidying.sorting.propose, lambda _: show())
