"""The commands of a shell line."""

import re
import shlex
from contextlib import suppress
from typing import NamedTuple

_LONGEST = 4_000  # Characters. What follows them in a line is a script or a file's content.
_HEREDOC = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?(?:\n\s*\2\b|\Z)", re.DOTALL)
_MERGED_STREAM = re.compile(r"\d?>&[\d-]")
_STREAM_NUMBER = re.compile(r"(?<=\s)[12](?=>)")
_OPERATORS = "();<>|&\n"
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "while", "do", "done", "{", "}", "!"})


class Command(NamedTuple):
    words: tuple[str, ...]  # Unquoted, without redirections.
    is_piped_into: bool


def commands_in(line: str) -> list[Command]:
    """In order. A quote that is never closed ends the list."""
    found: list[Command] = []
    words: list[str] = []
    is_piped_into = is_redirection = False
    for token in [*_tokens(line), ";"]:
        if not token or token.strip(_OPERATORS):
            if not is_redirection and (words or token not in _KEYWORDS):
                words.append(token)
            is_redirection = False
        elif "<" in token or ">" in token:
            is_redirection = True
        else:
            found += [Command(tuple(words), is_piped_into)] if words else []
            words, is_piped_into, is_redirection = [], token.strip() in ("|", "|&"), False
    return found


def _tokens(line: str) -> list[str]:
    plain = _HEREDOC.sub(r"\3", line[:_LONGEST].replace("\\\n", " "))
    plain = _STREAM_NUMBER.sub("", _MERGED_STREAM.sub("", plain))
    lines = (text for text in plain.split("\n") if not text.lstrip().startswith("#"))
    lexer = shlex.shlex("\n".join(lines), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    tokens: list[str] = []
    with suppress(ValueError):
        tokens.extend(lexer)
    return tokens
