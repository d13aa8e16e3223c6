"""The banner that offers, until it is answered, what other tools keep on this machine."""

from spacekeeper.adapters.importers.places import Place
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Action
from spacekeeper.ui.widgets.notices import Banner


class ImportOffer(Banner):
    def __init__(self, session: Session, review: Action) -> None:
        super().__init__(dismissible=True)
        self._session = session
        self.add_action("Review and import…", review)
        self.dismissed.connect(self._end)
        # The importer is loaded on the worker too, so that the first page is not held up.
        session.tasks.run("read", self, lambda: session.space.importer.offer(), self._show)

    def _show(self, places: list[Place]) -> None:
        if places:
            *others, last = dict.fromkeys(place.tool for place in places)
            tools = f"{', '.join(others)} and {last}" if others else last
            self.show_message(f"Bring what you have: this computer has memories from {tools}.")

    def _end(self) -> None:
        self._session.write(self, self._session.space.importer.end_offer)
