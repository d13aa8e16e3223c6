"""Keeps the parts of a text that Qt's editors would change, or choke on."""

from itertools import chain

_BOM = "\ufeff"
# Qt makes a line break of each of these, so a visible symbol takes its place while editing.
_STAND_INS = {"\r": "␍", "\u2029": "⁋", "\ufdd0": "␂", "\ufdd1": "␃"}
# Qt lays out a whole line on each keystroke, so a longer one is shown in parts.
_LONGEST_LINE = 10_000


class TextForm:
    """`shown` is the text to edit; `restore` gives an edited one the original's form."""

    def __init__(self, text: str) -> None:
        self._bom = _BOM if text.startswith(_BOM) else ""
        # With mixed endings each CR shows, and so each line keeps its own.
        self._ending = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        self._originals: dict[str, str] = {}
        self.shown = text.removeprefix(self._bom).replace(self._ending, "\n")
        for original, symbol in _STAND_INS.items():
            if original in self.shown:
                stand_in = self._unused(symbol)
                self._originals[stand_in] = original
                self.shown = self.shown.replace(original, stand_in)
        lines = self.shown.split("\n")
        self._continues = self._unused("↳") if max(map(len, lines)) > _LONGEST_LINE else ""
        if self._continues:
            self.shown = "\n".join(map(self._fold, lines))

    def restore(self, shown: str) -> str:
        text = self.unfold(shown).replace("\n", self._ending)
        for stand_in, original in self._originals.items():
            text = text.replace(stand_in, original)
        return self._bom + text

    def unfold(self, shown: str) -> str:
        """Join each line that starts with the continuation mark to the one before."""
        if not self._continues:
            return shown
        return shown.replace("\n" + self._continues, "").replace(self._continues, "")

    def _fold(self, line: str) -> str:
        starts = range(0, len(line), _LONGEST_LINE)
        return f"\n{self._continues}".join(line[start : start + _LONGEST_LINE] for start in starts)

    def _unused(self, symbol: str) -> str:
        if symbol not in self.shown:
            return symbol
        used = set(chain(self.shown, _STAND_INS, _BOM))
        return next(other for other in map(chr, range(0xE000, 0x110000)) if other not in used)


def qt_offset(text: str, position: int) -> int:
    """A position in `text` as Qt counts it, in UTF-16 units."""
    if text.isascii():
        return position
    return len(text[:position].encode("utf-16-le", "surrogatepass")) // 2
