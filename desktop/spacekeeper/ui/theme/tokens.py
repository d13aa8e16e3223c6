"""The colours of each theme, and which theme is showing."""

from dataclasses import dataclass

from PySide6.QtGui import QColor


@dataclass(frozen=True)
class Tokens:
    """Every colour of one theme, as #RRGGBB (the shadow as #AARRGGBB)."""

    bg: str
    side: str
    raised: str
    hover: str
    tint: str
    line: str
    control: str
    handle: str
    text: str
    text2: str
    text3: str
    accent: str
    accent_fill: str
    accent_deep: str
    on_accent: str
    selection: str
    added: str
    added_line: str
    added_word: str
    removed: str
    removed_line: str
    removed_word: str
    warn: str
    warn_ground: str
    shadow: str


LIGHT = Tokens(
    bg="#FFFFFF",
    side="#F5F5F7",
    raised="#FAFAFB",
    hover="#EAEAEE",
    tint="#EEEFFD",
    line="#E5E5EA",
    control="#868893",
    handle="#C9CAD1",
    text="#1C1D22",
    text2="#4E505B",
    text3="#656773",
    accent="#4F52D3",
    accent_fill="#4F52D3",
    accent_deep="#3F42A9",
    on_accent="#FFFFFF",
    selection="#D5D7FA",
    added="#17692F",
    added_line="#EAF8EE",
    added_word="#BFEBCB",
    removed="#B3261E",
    removed_line="#FDEFEE",
    removed_word="#F8CBC7",
    warn="#855200",
    warn_ground="#FDF3DC",
    shadow="#38000000",
)

DARK = Tokens(
    bg="#1A1B1F",
    side="#131417",
    raised="#212228",
    hover="#2A2B32",
    tint="#272943",
    line="#2D2E36",
    control="#747784",
    handle="#464853",
    text="#ECECF1",
    text2="#B4B6C2",
    text3="#9799A6",
    accent="#A3A7FF",
    accent_fill="#5B5FE0",
    accent_deep="#494CB3",
    on_accent="#FFFFFF",
    selection="#3B3E78",
    added="#7FDB9B",
    added_line="#19291F",
    added_word="#215233",
    removed="#FF9C96",
    removed_line="#2F1E21",
    removed_word="#662A2E",
    warn="#F0C26B",
    warn_ground="#332A17",
    shadow="#80000000",
)

_showing = LIGHT


def current() -> Tokens:
    """The theme that is showing. Ask when painting, so that a switch needs only a repaint."""
    return _showing


def set_current(tokens: Tokens) -> None:
    global _showing
    _showing = tokens


def color(token: str) -> QColor:
    """The colour that the field `token` of `Tokens` has now."""
    return QColor(getattr(_showing, token))
