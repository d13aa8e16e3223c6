"""A part of the window that is built only when it is first needed."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtWidgets import QBoxLayout, QStackedWidget, QWidget

Part = TypeVar("Part", bound=QWidget)


class Lazy(Generic[Part]):
    """Styling a widget costs about a millisecond, and most are never looked at."""

    def __init__(self, make: Callable[[], Part], place: QStackedWidget | QBoxLayout) -> None:
        self._make = make
        self._place = place
        self.built: Part | None = None

    def __call__(self) -> Part:
        if self.built is None:
            self.built = self._make()
            self._place.addWidget(self.built)
        return self.built

    def hide(self) -> None:
        if self.built:
            self.built.hide()
