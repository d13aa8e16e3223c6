"""TOML, edited by inserting whole lines, so that taking them out leaves the file as it was."""

import copy
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from spacekeeper.adapters.agents.configs.addition import Addition, Notes, nested, value_at
from spacekeeper.base.text.lines import split_lines

EMPTY = ""
parse = tomllib.loads


def add(text: str, addition: Addition, notes: Notes) -> str:
    wanted = table = parse(text)
    for key in addition.keys[:-1]:
        table = table.setdefault(key, {})
    table[addition.keys[-1]] = addition.value
    for at, lines in _insertions(text, addition):
        piece = lines.replace("\n", "\r\n") if "\r\n" in text else lines
        if _reads_as(edited := text[:at] + piece + text[at:], wanted):
            notes[".".join(addition.keys)] = piece
            return edited
    raise ValueError(f"{addition.keys[0]} is an inline table; write it as [{addition.keys[0]}]")


def remove(text: str, addition: Addition, notes: Notes) -> str:
    import tomlkit

    *outer, last = addition.keys
    kept = parse(text)
    del value_at(kept, outer)[last]
    pruned = copy.deepcopy(kept)
    if outer and not value_at(pruned, outer):
        del value_at(pruned, outer[:-1])[outer[-1]]
    piece = notes.pop(".".join(addition.keys), "")
    for edited in (text.replace(piece, "", 1), _without_tables(text, addition.keys)):
        if _reads_as(edited, kept, pruned):
            return edited
    # The last resort, as it takes the comments below a table along.
    table = document = tomlkit.parse(text)
    for key in outer:
        table = table[key]
    del table[last]
    return tomlkit.dumps(document)


def _without_tables(text: str, keys: Sequence[str]) -> str:
    """For when someone has changed our lines, or written among them. Comments stay."""
    ours = re.compile(rf"\s*\[{re.escape('.'.join(keys))}[.\]]")
    kept, is_ours = [], False
    for line in split_lines(text):
        if line.lstrip().startswith("["):
            is_ours = bool(ours.match(line))
        if not is_ours or line.lstrip().startswith("#"):
            kept.append(line)
    return "".join(kept)


def _insertions(text: str, addition: Addition) -> Iterator[tuple[int, str]]:
    """Places and lines that may work; parsing tells which do."""
    import tomlkit

    table, key = addition.keys[0], addition.keys[-1]
    line = tomlkit.dumps({key: addition.value}).strip()
    if len(addition.keys) == 1:
        yield 0, f"{line}\n"
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    yield len(text), gap + tomlkit.dumps(nested(addition.keys, addition.value))
    for header in re.finditer(rf"""^[ \t]*\[\s*["']?{table}["']?\s*\][^\r\n]*""", text, re.M):
        yield header.end(), f"\n{line}"
    yield 0, f"{table}.{line}\n"


def _reads_as(text: str, *wanted: Any) -> bool:
    with suppress(tomllib.TOMLDecodeError):
        return parse(text) in wanted
    return False
