"""Lucide icons, tinted by token and drawn as vectors so that they are sharp at any scale."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from spacekeeper.base.assets import RESOURCES
from spacekeeper.ui.theme.tokens import current


def tinted_svg(name: str, colour: str) -> bytes:
    source = (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")
    lighter = source.replace('stroke-width="2"', 'stroke-width="1.8"')
    return lighter.replace("currentColor", colour).encode()


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(tinted_svg(name, colour))


def paint_icon(painter: QPainter, rect: QRect, name: str, token: str = "text3") -> None:
    """Draw the icon `name` over `rect`."""
    _renderer(name, getattr(current(), token)).render(painter, QRectF(rect))


class _TokenEngine(QIconEngine):
    def __init__(self, name: str, token: str) -> None:
        super().__init__()
        self._name, self._token = name, token

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        token = "control" if mode == QIcon.Mode.Disabled else self._token
        paint_icon(painter, rect, self._name, token)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        if not pixmap.isNull():
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _TokenEngine(self._name, self._token)


@cache
def icon(name: str, token: str = "text3") -> QIcon:
    """An icon for actions and item views, which follows the theme by itself."""
    return QIcon(_TokenEngine(name, token))


def app_icon() -> QIcon:
    """Spacekeeper's own icon."""
    return QIcon(str(RESOURCES / "icons" / "spacekeeper.svg"))
