"""Dresses the application in a theme, and keeps it in step with the system's setting."""

from dataclasses import asdict
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTemporaryDir, Signal, Slot
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QWidget

from spacekeeper.base.assets import RESOURCES
from spacekeeper.ui.theme import fonts
from spacekeeper.ui.theme.focus import note_focus_change
from spacekeeper.ui.theme.icons import tinted_svg
from spacekeeper.ui.theme.tokens import DARK, LIGHT, Tokens, color, current, set_current

Mode = Literal["system", "light", "dark"]

_SCHEMES = {
    "system": Qt.ColorScheme.Unknown,
    "light": Qt.ColorScheme.Light,
    "dark": Qt.ColorScheme.Dark,
}
_PALETTE_ROLES = {
    "bg": ["Window", "Base", "Button", "ToolTipText", "Light"],
    "raised": ["AlternateBase"],
    "line": ["Mid", "Midlight"],
    "control": ["Dark"],
    "shadow": ["Shadow"],
    "text": ["WindowText", "Text", "ButtonText", "HighlightedText", "ToolTipBase"],
    "text3": ["PlaceholderText"],
    "accent": ["Link", "LinkVisited"],
    "accent_fill": ["Accent"],
    "on_accent": ["BrightText"],
    "selection": ["Highlight"],
}
_MARKS = {
    "on_accent": ["check", "bullet"],
    "text2": ["check", "minus"],
    "text3": ["chevron-down", "chevron-up", "chevron-right"],
}


def install(app: QApplication, mode: Mode = "system") -> None:
    """Apply the theme. Call it before making widgets, and again to switch mode."""
    (_styler() or _Styler(app)).set_mode(mode)


def dress(window: QWidget) -> None:
    """Under an application's style sheet, Qt styles a widget anew for each parent that it gets."""
    if styler := _styler():
        window.setStyleSheet(styler.sheet)
        styler.changed.connect(window.setStyleSheet)


def _styler() -> "_Styler | None":
    app = QApplication.instance()
    return (
        app.findChild(_Styler, options=Qt.FindChildOption.FindDirectChildrenOnly) if app else None
    )


class _Styler(QObject):
    changed = Signal(str)

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app, self.sheet = app, ""
        self._mode: Mode = "system"
        self._marks = QTemporaryDir()
        fonts.load()
        app.setStyle("Fusion")
        app.setFont(fonts.font())
        app.focusChanged.connect(note_focus_change)
        app.styleHints().colorSchemeChanged.connect(self._follow)

    def set_mode(self, mode: Mode) -> None:
        self._mode = mode
        # The title bar and native dialogs follow this hint.
        self._app.styleHints().setColorScheme(_SCHEMES[mode])
        self._follow(self._app.styleHints().colorScheme())

    @Slot(Qt.ColorScheme)
    def _follow(self, system: Qt.ColorScheme) -> None:
        scheme = system if self._mode == "system" else _SCHEMES[self._mode]
        tokens = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
        if tokens is not current() or not self.sheet:
            set_current(tokens)
            self._app.setPalette(_palette())
            self.sheet = _style_sheet(tokens, Path(self._marks.path()))
            self.changed.emit(self.sheet)


def _palette() -> QPalette:
    palette = QPalette()
    for token, roles in _PALETTE_ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], color(token))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], color("control"))
    return palette


def _style_sheet(tokens: Tokens, folder: Path) -> str:
    colours = asdict(tokens)
    # A style sheet takes pictures only from files, and caches them by path.
    marks = folder / ("dark" if tokens is DARK else "light")
    marks.mkdir(parents=True, exist_ok=True)
    for token, names in _MARKS.items():
        for name in names:
            (marks / f"{name}-{token}.svg").write_bytes(tinted_svg(name, colours[token]))
    template = Template((RESOURCES / "themes" / "theme.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(
        colours,
        marks=marks.as_posix(),
        inner_height=fonts.px(30) - 2,
        field_height=fonts.px(30) - 4,
    )
    tones = (f'QLabel[tone="{name}"] {{ color: {value}; }}\n' for name, value in colours.items())
    return sheet + "".join(tones) + f"QLabel:disabled {{ color: {tokens.control}; }}"
