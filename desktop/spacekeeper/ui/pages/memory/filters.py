"""The row that narrows the list of memories to a project, a type or a tag, and sorts it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.records.memory.keys import TYPES
from spacekeeper.records.memory.shelf import EVERYTHING, Listing
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.commands import Choice, show_menu
from spacekeeper.ui.widgets.layout import row

_ORDERS = {"changed": "Latest", "oldest": "Oldest", "title": "By title", "project": "By project"}


class Filters(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.listing = EVERYTHING
        self._project = LinkButton("All projects", "meta", "text2", run=self._choose_project)
        self._type = LinkButton("All types", "meta", "text2", run=self._choose_type)
        self._tag = LinkButton("All tags", "meta", "text2", run=self._choose_tag)
        self._order = LinkButton(_ORDERS["changed"], "meta", "text2", run=self._choose_order)
        row(
            self._project,
            self._type,
            self._tag,
            None,
            self._order,
            margins=(4, 4, 4, 0),
            gap=6,
            on=self,
        )

    def clear(self) -> None:
        if self.listing != (plain := EVERYTHING._replace(order=self.listing.order)):
            self._show(plain)

    def _choose_project(self) -> None:
        names = {name: name for name in self._session.status.projects}
        self._offer(self._project, "project", {None: "All projects", "": "For everywhere", **names})

    def _choose_type(self) -> None:
        self._offer(self._type, "type", {"": "All types", **{t: t.capitalize() for t in TYPES}})

    def _choose_tag(self) -> None:
        def offer(tags: list[str]) -> None:
            self._offer(self._tag, "tag", {"": "All tags", **{tag: f"#{tag}" for tag in tags}})

        self._session.tasks.run("read", self, self._session.space.memory.tags, offer)

    def _choose_order(self) -> None:
        self._offer(self._order, "order", _ORDERS)

    def _offer(self, button: LinkButton, key: str, names: Mapping[Any, str]) -> None:
        choices: list[Choice] = [
            (name, partial(self._show, self.listing._replace(**{key: value})))
            for value, name in names.items()
        ]
        show_menu(button, lambda: choices)

    def _show(self, listing: Listing) -> None:
        self.listing = listing
        self._project.setText(
            "All projects" if listing.project is None else listing.project or "For everywhere"
        )
        self._type.setText(listing.type.capitalize() or "All types")
        self._tag.setText(f"#{listing.tag}" if listing.tag else "All tags")
        self._order.setText(_ORDERS[listing.order])
        self.changed.emit()
