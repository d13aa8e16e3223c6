import re

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from spacekeeper.base.assets import RESOURCES
from spacekeeper.ui import theme
from spacekeeper.ui.widgets.buttons import Button, Switch
from spacekeeper.ui.widgets.labels import label

SURFACES = ["bg", "side", "raised", "hover", "tint"]
GROUNDS = [*SURFACES, "added_line", "removed_line", "warn_ground"]
INKS = ["text", "text2", "text3", "accent", "added", "removed", "warn"]
PAIRS = [
    *[(ink, ground, 4.5) for ink in INKS for ground in GROUNDS],
    *[("text", ground, 4.5) for ground in ["added_word", "removed_word", "selection"]],
    *[("on_accent", ground, 4.5) for ground in ["accent_fill", "accent_deep"]],
    *[("control", ground, 3) for ground in SURFACES[:3]],
    ("handle", "text", 4.5),
]


def luminance(colour):
    channels = [value / 255 for value in bytes.fromhex(colour[1:])]
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


def colours(pixmap):
    image = pixmap.toImage()
    points = ((x, y) for x in range(image.width()) for y in range(image.height()))
    return {image.pixelColor(x, y).name().upper() for x, y in points}


@pytest.mark.parametrize("tokens", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_contrast(tokens):
    for ink, ground, least in PAIRS:
        low, high = sorted(luminance(getattr(tokens, name)) for name in (ink, ground))
        assert (high + 0.05) / (low + 0.05) >= least, (ink, ground)


def test_only_the_tokens_hold_colours():
    sources = [*(RESOURCES.parent / "desktop").glob("*/ui/**/*.py"), *RESOURCES.glob("themes/*")]
    coloured = [
        path.name for path in sources if re.search(rb"#[0-9A-Fa-f]{6}\b", path.read_bytes())
    ]
    assert coloured == ["tokens.py"]


def test_a_switch_of_theme_repaints_labels_and_icons(qapp, show):
    words, icon = show(label("H", "title"), 40, 40), theme.icon("x", "accent")
    assert theme.LIGHT.accent in colours(icon.pixmap(48))
    theme.install(qapp, "dark")
    assert {theme.DARK.bg, theme.DARK.text} <= colours(words.grab())
    assert theme.DARK.accent in colours(icon.pixmap(48))


def test_icons_are_drawn_at_the_screens_scale():
    assert theme.icon("pin").pixmap(QSize(16, 16), 2.0).size() == QSize(32, 32)


@pytest.mark.parametrize(("mode", "expected"), [("system", theme.DARK), ("light", theme.LIGHT)])
def test_only_system_mode_follows_the_system(qapp, mode, expected):
    theme.install(qapp, mode)
    qapp.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert theme.current() is expected


def test_the_bundled_fonts_are_used():
    families = [QFontInfo(theme.font(style)).family() for style in ("body", "code")]
    assert families == ["Inter", "JetBrains Mono"]


def test_the_ring_is_for_keyboard_focus_only(qtbot, show):
    window, field, button, switch = QWidget(), QLineEdit(), Button("Go"), Switch()
    row = QHBoxLayout(window)
    for widget in (field, button, switch):
        row.addWidget(widget)
    show(window)
    qtbot.keyClick(field, Qt.Key.Key_Tab)
    assert theme.LIGHT.accent in colours(button.grab())
    qtbot.mouseClick(switch, Qt.MouseButton.LeftButton)
    assert switch.hasFocus()
    assert not theme.has_keyboard_focus(switch)
    assert theme.LIGHT.accent not in colours(button.grab())
