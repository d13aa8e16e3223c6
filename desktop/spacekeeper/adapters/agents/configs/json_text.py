"""JSON, with comments and trailing commas, edited as text so that all else stays as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from spacekeeper.adapters.agents.configs.addition import (
    Addition,
    Notes,
    commands_of,
    nested,
    value_at,
)

EMPTY = "{}\n"
_SPACE = " \t\r\n"
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|[\[{{,]\s*+,|(,)(?=\s*+[\]}}])", re.DOTALL)
_GAP = re.compile(r"[\s:]*")
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r'\n([ \t]+)"')
_DECODER = json.JSONDecoder()

Place = Sequence[str | int]


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int
    comma: int | None


class _Container:
    """The object or list at a place, and where its members are in the text."""

    def __init__(self, text: str, place: Place) -> None:
        self.bare = _blanked(_COMMENT, text)
        self._plain = _blanked(_LAST_COMMA, self.bare)
        self._read(self._skip(0))
        for key in place:
            self._read(self.member(key).value_start)

    def member(self, key: str | int) -> _Member:
        # Of two equal keys the last counts.
        return next(member for member in reversed(self.members) if member.key == key)

    def _read(self, opening: int) -> None:
        self.opening, self.members = opening, list[_Member]()
        at = self._skip(opening + 1)
        while self.bare[at] not in "]}":
            key, start = len(self.members), at
            if self.bare[opening] == "{":
                key, at = _DECODER.raw_decode(self._plain, at)
            value_start = self._skip(at)
            _, end = _DECODER.raw_decode(self._plain, value_start)
            at = self._skip(end)
            comma = at if self.bare[at] == "," else None
            self.members.append(_Member(key, start, value_start, end, comma))
            at = self._skip(at + 1) if comma else at
        self.closing = at

    def _skip(self, at: int) -> int:
        return _end_of(_GAP, self.bare, at)


def parse(text: str) -> Any:
    return json.loads(_blanked(_LAST_COMMA, _blanked(_COMMENT, text)))


def add(text: str, addition: Addition, notes: Notes) -> str:
    data, keys = parse(text), addition.keys
    is_item = addition.kind == "item"
    depth = max(n for n in range(len(keys) + 1) if value_at(data, keys[:n]) is not None)
    if depth == len(keys):
        return _insert(text, keys, None, addition.value, notes)
    notes |= {_note("made", keys[:n]): "" for n in range(depth + 1, len(keys) + is_item)}
    value = nested(keys[depth + 1 :], [addition.value] if is_item else addition.value)
    return _insert(text, keys[:depth], keys[depth], value, notes)


def remove(text: str, addition: Addition, notes: Notes) -> str:
    place: list[str | int] = list(addition.keys)
    if addition.kind == "item":
        items = value_at(parse(text), addition.keys)
        place.append(number := next(n for n, item in enumerate(items) if addition.is_item(item)))
        if commands_of(items[number]) - (ours := commands_of(addition.value)):
            commands = [value_at(hook, ["command"]) for hook in items[number]["hooks"]]
            place += ["hooks", commands.index(min(ours))]
    text = _delete(text, place, notes)
    while _note("made", place := place[:-1]) in notes:
        box = _Container(text, place)
        if text[box.opening + 1 : box.closing].strip():
            break
        del notes[_note("made", place)]
        text = _delete(text, place, notes)
    return text


def _insert(text: str, place: Place, key: str | None, value: Any, notes: Notes) -> str:
    box = _Container(text, place)
    end = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := _FIRST_INDENT.search(text)) else "  "
    last = box.members[-1] if box.members else None
    has_lines = "\n" in text[box.opening : box.closing]
    label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
    if has_lines or (last is None and ("\n" in text.strip() or not place)):
        outer = _indent_at(text, box.opening)
        is_below = last and "\n" in text[box.opening : last.start]
        indent = _indent_at(text, last.start) if last and is_below else outer + step
        lines = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}"
        piece, padding = lines.replace("\n", end + indent), "" if has_lines else end + outer
    else:
        piece, padding = f" {label}{json.dumps(value, ensure_ascii=False)}", ""
    if padding:
        notes[_note("padded", place)] = padding
    at = len(text[: box.closing].rstrip(_SPACE))
    text = f"{text[:at]}{piece}{',' if last and last.comma else ''}{padding}{text[at:]}"
    return f"{text[: last.end]},{text[last.end :]}" if last and not last.comma else text


def _delete(text: str, place: Place, notes: Notes) -> str:
    box = _Container(text, place[:-1])
    gone = box.member(place[-1])
    start, end = len(text[: gone.start].rstrip(_SPACE)), gone.end
    rest_of_line = box.bare[end : box.closing + 1].partition("\n")[0].strip(f"{_SPACE},")
    if rest_of_line and _ends_in_line_comment(text[:start]):
        start = gone.start  # Or what follows would land in that comment.
    if len(box.members) == 1:
        padding = notes.pop(_note("padded", place[:-1]), "")
        if text.startswith(padding, end) and "\n" not in text[box.opening : start]:
            end += len(padding)
    if gone.comma:
        return text[:start] + text[end : gone.comma] + text[gone.comma + 1 :]
    if len(box.members) > 1 and (comma := box.members[-2].comma):
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]


def _ends_in_line_comment(text: str) -> bool:
    return _blanked(_COMMENT, f"{text}x").endswith(" ")


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for what the pattern's group matches, so that every position stays."""
    return pattern.sub(lambda found: re.sub("[^\n]", " ", found[1]) if found[1] else found[0], text)


def _indent_at(text: str, position: int) -> str:
    start = text.rfind("\n", 0, position) + 1
    return text[start : _end_of(_INDENT, text, start)]


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _note(what: str, place: Place) -> str:
    return f"{what} {json.dumps(list(place))}"
