"""The look: colour tokens, type, icons and the style sheet. No colour is written elsewhere."""

from spacekeeper.ui.theme.focus import has_keyboard_focus
from spacekeeper.ui.theme.fonts import font, px
from spacekeeper.ui.theme.icons import app_icon, icon, paint_icon
from spacekeeper.ui.theme.style import Mode, dress, install
from spacekeeper.ui.theme.tokens import DARK, LIGHT, Tokens, color, current

__all__ = [
    "DARK",
    "LIGHT",
    "Mode",
    "Tokens",
    "app_icon",
    "color",
    "current",
    "dress",
    "font",
    "has_keyboard_focus",
    "icon",
    "install",
    "paint_icon",
    "px",
]
