"""Colours for Markdown source and for code."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat

from spacekeeper.base.text.lists import MARK, fence_after
from spacekeeper.ui.theme import Tokens, color, current, font
from spacekeeper.ui.theme.syntax import syntax_token
from spacekeeper.ui.widgets.text_form import qt_offset

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_LINE = 2000
_HEADING = re.compile(r"( {0,3}#{1,6} )(.*)")
_LINE_MARK = re.compile(rf"\s*(?:>\s*)*(?:{MARK} (?:\[[ xX]\] )?|[-*_]{{3,}}$)?")
_FENCES = [""]  # Each one that has been seen. Qt keeps a number for a block: its place here.
_INLINE = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|\*\*(?P<bold>[^*]+)\*\*"
    r"|(?<![\w*])(?P<mark>[*_])(?P<italic>[^\s*_][^*_]*)(?P=mark)(?!\w)"
    r"|!?\[(?P<link>[^\[\]]+)\]\([^()]*\)"
)


@cache
def _format(token: str, look: str, _in_theme: Tokens) -> QTextCharFormat:
    result = QTextCharFormat()
    if look in ("code", "fenced"):
        result.setFont(font("code"))
    if look == "code":
        result.setBackground(color("side"))
    if look in ("bold", "link"):
        result.setFontWeight(QFont.Weight.DemiBold if look == "bold" else QFont.Weight.Medium)
    result.setFontItalic(look == "italic")
    result.setForeground(color(token))
    return result


class _Highlighter(QSyntaxHighlighter):
    def mark(self, text: str, span: tuple[int, int], token: str, look: str = "") -> None:
        start, end = (qt_offset(text, position) for position in span)
        self.setFormat(start, end - start, _format(token, look, current()))


class MarkdownHighlighter(_Highlighter):
    """Dims the marks and styles what they enclose. A block's state is its open fence."""

    def highlightBlock(self, text: str) -> None:
        before = _FENCES[max(0, self.previousBlockState())]
        if (after := fence_after(text, before)) not in _FENCES:
            _FENCES.append(after)
        self.setCurrentBlockState(_FENCES.index(after))
        if after != before:
            self.mark(text, (0, len(text)), "text3", "fenced")
        elif after:
            self.mark(text, (0, len(text)), "text2", "fenced")
        elif heading := _HEADING.match(text):
            self.mark(text, heading.span(1), "text3", "bold")
            self.mark(text, heading.span(2), "text", "bold")
        elif len(text) <= _LONGEST_LINE:
            self._mark_prose(text)

    def _mark_prose(self, text: str) -> None:
        lead = _LINE_MARK.match(text)
        if lead and lead.end():
            self.mark(text, lead.span(), "text3")
        for found in _INLINE.finditer(text):
            look = found.lastgroup or ""
            self.mark(text, found.span(), "text3", "code" if look == "code" else "")
            self.mark(text, found.span(look), "accent" if look == "link" else "text", look)


class CodeHighlighter(_Highlighter):
    """Pygments colours, line by line, so that a keystroke costs one line's work."""

    def __init__(self, parent: QObject, lexer: "Lexer") -> None:
        super().__init__(parent)
        self._lexer = lexer
        self._quotes = ['"""', "'''"] if "python" in lexer.aliases else []
        self._comment = _has_block_comments(lexer)

    def highlightBlock(self, text: str) -> None:
        # Reopening the string or comment that the last line left open lexes this one in context.
        openers = ["", *self._quotes, *(["/*"] if self._comment else [])]
        state = max(0, self.previousBlockState())
        if len(text) <= _LONGEST_LINE:
            state = self._mark_line(text, openers, state)
        self.setCurrentBlockState(state)

    def _mark_line(self, text: str, openers: list[str], state: int) -> int:
        opener = openers[state]
        # The probe is coloured as a string or comment only if this line leaves one open.
        source = f"{opener}{text}\nprobe" + ("*/\n" if self._comment else "\n")
        end = len(opener) + len(text)
        run_start, run_token, state = 0, "text", 0
        for start, kind, value in self._lexer.get_tokens_unprocessed(source):
            token = syntax_token(kind)
            if token != run_token:
                run_start, run_token = start, token
            if token != "text" and start < end:
                span = max(0, start - len(opener)), min(end, start + len(value)) - len(opener)
                self.mark(text, (span[0], max(span)), token)
            if token != "text" and start <= end + 1 < start + len(value):
                run = source[run_start:end]
                state = max(range(len(openers)), key=lambda n: (n > 0 and openers[n] in run, -n))
        return state


def _has_block_comments(lexer: "Lexer") -> bool:
    tokens = lexer.get_tokens_unprocessed("/*a\nb*/\n")
    return all(kind[:1] == ("Comment",) for _, kind, value in tokens if value.strip())


def code_highlighter(parent: QObject, file_name: str) -> CodeHighlighter | None:
    """A highlighter for the language of `file_name`, if Pygments knows it."""
    return CodeHighlighter(parent, lexer) if (lexer := lexer_for(file_name)) else None


@lru_cache(maxsize=256)
def lexer_for(file_name: str) -> "Lexer | None":
    """Slow the first time, so ask for it off the window's thread before an editor does."""
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        return get_lexer_for_filename(file_name)
    except ClassNotFound:
        return None
