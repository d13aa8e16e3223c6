"""Memories in JSON: a saved mem0 result, or the graph of the reference MCP memory server."""

import json
from collections.abc import Iterator
from typing import Any

from spacekeeper.adapters.importers.items import Contents, ImportItem
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten

_UNKNOWN = "It is JSON, but neither a saved mem0 result nor an MCP memory graph."
_NO_TEXT = "It has no text."


def read_json(source: str) -> Contents:
    try:
        value = json.loads(source)
    except (ValueError, RecursionError) as error:
        contents = Contents(list(_json_lines(source)))
        if all(item.skip for item in contents.items):
            is_lines = isinstance(error, json.JSONDecodeError) and error.msg == "Extra data"
            message = _UNKNOWN if is_lines else f"It is not valid JSON: {error}."
            raise SpaceError("unknown_format", message) from error
        return contents
    entries = _entries(value)
    contents = Contents()
    for number, entry in enumerate(entries, 1):
        contents.items += _items(entry, f"item {number}")
    if entries and all(item.skip for item in contents.items):
        raise SpaceError("unknown_format", _UNKNOWN)
    total = value.get("count") if isinstance(value, dict) else None
    if isinstance(total, int) and total > len(entries):
        contents.notes.append(
            f"It holds {len(entries):,} of {total:,} memories. Save and import the other pages too."
        )
    return contents


def _entries(value: Any) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = [value.get(key) for key in ("results", "memories", "entities", "relations")]
    lists = [entries for entries in lists if isinstance(entries, list)]
    return [entry for entries in lists for entry in entries or ()] if lists else [value]


def _json_lines(source: str) -> Iterator[ImportItem]:
    for number, line in enumerate(source.split("\n"), 1):
        try:
            value = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            yield ImportItem("", f"line {number}", skip="It is not valid JSON.")
        else:
            yield from () if value is None else _items(value, f"line {number}")


def _items(entry: Any, place: str) -> Iterator[ImportItem]:
    match entry:
        case {"memory": str(text)} if text.strip():
            own_id = shorten(str(entry.get("id") or ""), 80)
            yield ImportItem(text, f"id {own_id}" if own_id else place, has_identity=bool(own_id))
        case {"name": str(name), "observations": list(observations)}:
            kind = entry.get("entityType")
            subject = f"{name} ({kind})" if kind and isinstance(kind, str) else name
            yield from () if observations else [ImportItem(subject, place)]
            for text in observations:
                if isinstance(text, str) and text.strip():
                    yield ImportItem(f"{subject}: {text.strip()}", place)
                else:
                    yield ImportItem("", place, skip=_NO_TEXT)
        case {"from": str(source), "to": str(target), "relationType": str(verb)}:
            yield ImportItem(f"{source} {verb.replace('_', ' ')} {target}", place)
        case _:
            yield ImportItem("", place, skip=_NO_TEXT)
