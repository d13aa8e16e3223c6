"""The banner that offers, until it is answered, what other tools keep on this machine."""

from functools import partial

from PySide6.QtCore import QTimer

from spacekeeper.adapters.importers.places import Place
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
