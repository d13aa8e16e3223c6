"""One line of a team's list: `- TEXT [key: value; key: value]`. No text can pass as a field."""

import re
from collections.abc import Mapping

from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.lists import Outline

_SIGNS = re.compile(r"[\[\]<]|~(?=~)|(?<=~)~|\\(?=[!-/:-@\[-`{-~]|$)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_FIELD = re.compile(r"([a-z]+): ((?:\\.|[^\\;])*)")


def escaped(text: str) -> str:
    return _SIGNS.sub(r"\\\g<0>", one_line(text))


def unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def with_fields(marked: str, fields: Mapping[str, str]) -> str:
    """`marked` is escaped already. Empty fields are left out."""
    pairs = (f"{key}: " + escaped(value).replace(";", r"\;") for key, value in fields.items())
    inside = "; ".join(pair for pair in pairs if not pair.endswith(": "))
    return f"{marked} [{inside}]" if inside else marked


def split_fields(marked: str) -> tuple[str, dict[str, str]]:
    """The text, still escaped, and the fields at its end."""
    text, bracket, inside = marked.replace("\xa0", " ").rpartition(" [")
    if not (bracket and inside.endswith("]") and _FIELD.match(inside)):
        return marked, {}
    return text, {key: unescaped(value) for key, value in _FIELD.findall(inside[:-1])}


def addition(content: bytes | None, header: str, line: str) -> bytes:
    """What goes at the end of a list's file to add `line`, with that file's line ends."""
    if not content:
        return f"{header}{line}\n".encode()
    return encode_exactly(Outline(decode_exactly(content)).with_lines(line))[len(content) :]
