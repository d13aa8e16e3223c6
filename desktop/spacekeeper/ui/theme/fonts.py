"""The bundled fonts and the type scale, which grows with the system's font."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QFontInfo

from spacekeeper.base.assets import RESOURCES

SANS = "Inter"
MONO = "JetBrains Mono"

# Family, pixels and weight where the system's font is 13 px.
_STYLES = {
    "title": (SANS, 22, 600),
    "page": (SANS, 15, 600),
    "card": (SANS, 14, 600),
    "prose": (SANS, 14, 400),
    "body": (SANS, 13, 400),
    "strong": (SANS, 13, 500),
    "meta": (SANS, 12, 400),
    "meta_strong": (SANS, 12, 500),
    "small": (SANS, 11, 500),
    "age": (SANS, 11, 400),
    "code": (MONO, 13, 400),
    "path": (MONO, 11, 400),
}
_scale = 1.0


@cache
def load() -> None:
    """Register the fonts and measure the system's, once."""
    global _scale
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    _scale = max(1.0, QFontInfo(system).pixelSize() / 13)
    for path in sorted((RESOURCES / "fonts").glob("*.?tf")):
        QFontDatabase.addApplicationFont(str(path))


def px(size: float) -> int:
    """A size from the design, grown with the system's font."""
    return round(size * _scale)


def font(style: str = "body") -> QFont:
    """One step of the type scale: a key of `_STYLES`."""
    return QFont(_font(style, _scale))


@cache
def _font(style: str, _at_scale: float) -> QFont:
    family, size, weight = _STYLES[style]
    result = QFont(family)
    result.setPixelSize(px(size))
    result.setWeight(QFont.Weight(weight))
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # Contextual alternates draw "->" as an arrow, which is not what the file holds.
    result.setFeature(QFont.Tag("calt"), 0)
    if family == MONO:
        result.setFeature(QFont.Tag("liga"), 0)
        result.setStyleHint(QFont.StyleHint.Monospace)
    return result
