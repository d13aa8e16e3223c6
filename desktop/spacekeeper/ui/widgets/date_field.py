"""A field for a day, which is given and read as in `2026-03-02`."""

from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QDateEdit

from spacekeeper.ui.theme.fonts import px

_ISO = Qt.DateFormat.ISODate


class DateField(QDateEdit):
    def __init__(self, name: str, day: str, limits: tuple[str, str]) -> None:
        super().__init__(QDate.fromString(day, _ISO))
        self.setAccessibleName(name)
        self.setDisplayFormat("d MMM yyyy")
        self.setCalendarPopup(True)
        self.setDateRange(QDate.fromString(limits[0], _ISO), QDate.fromString(limits[1], _ISO))
        self.setFixedWidth(px(150))

    def value(self) -> str:
        return self.date().toString(_ISO)
