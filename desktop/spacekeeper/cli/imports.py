"""The `memory import` command."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.records.memory.import_preview import ImportCandidate, ImportPreview

commands = Commands()


def numbers(text: str) -> list[range]:
    spans = (part.partition("-") for part in text.split(","))
    return [range(int(first), int(last or first) + 1) for first, _, last in spans]


@commands.in_space(
    "memory import",
    arg("paths", "without one, lists what this machine has", metavar="PATH", nargs="*", type=Path),
    flag("--preview", "number what would be imported, and change nothing"),
    arg("--only", "the preview's numbers to import, such as 1,4-6", metavar="N", type=numbers),
    arg("--project", "theirs, in place of the one that each comes from", metavar="DIR_OR_NAME"),
)
def memory_import(space: Space, arguments: Arguments) -> Answer:
    """Bring in another tool's memories, or split a CLAUDE.md or AGENTS.md."""
    if not arguments.paths:
        return _places(space)
    preview = space.importer.preview(*arguments.paths, project=arguments.project)
    chosen = _chosen(preview.new, arguments.only)
    data = {"known": preview.known, "skipped": preview.skipped}
    if arguments.preview:
        rows = [{"number": number, **_data(each)} for number, each in chosen.items()]
        lines = [f"{n}. {shorten(each.text, 160)}  ({each.source})" for n, each in chosen.items()]
        lines.append(f"{_memories(len(chosen))} would be imported.")
        data |= {"memories": rows, "warnings": preview.notes}
        return Answer(data, "\n".join(lines + _left_out(preview)), preview.notes)
    imported = space.importer.apply(list(chosen.values()))
    answer = written(imported.outcome)
    said = f"Imported {_memories(len(imported.memories))}. `spacekeeper undo` takes them back."
    if imported.outcome.status == "proposed":
        said = answer.text
    elif not imported.memories:
        said = "There is nothing new to import."
    data |= {"memories": list(map(_data, imported.memories)), "warnings": preview.notes}
    data["imported"] = len(imported.memories)
    return Answer(answer.data | data, "\n".join([said, *_left_out(preview)]), preview.notes)


def _places(space: Space) -> Answer:
    places = space.importer.places()
    lines = (f"{p.tool}: spacekeeper memory import {shlex.quote(str(p.path))}" for p in places)
    none = "No other tool's memories were found. Give a file or a folder."
    return listed((fields(place, "tool", "path") for place in places), lines, none)


def _chosen(new: list[ImportCandidate], only: list[range] | None) -> dict[int, ImportCandidate]:
    if any(not span or span.start < 1 or span[-1] > len(new) for span in only or ()):
        raise SpaceError("invalid", f"The preview has {_memories(len(new))}; see `--preview`.")
    numbered = enumerate(new, 1)
    return {n: each for n, each in numbered if only is None or any(n in span for span in only)}


def _data(candidate: ImportCandidate) -> dict[str, object]:
    ids = {"id": candidate.updates or candidate.id, "updates": candidate.updates or None}
    return (
        fields(candidate, "title", "text", "type", "source")
        | ids
        | fields(candidate.item, "tags", "paths")
        | {"project": candidate.item.project or None}
    )


def _left_out(preview: ImportPreview) -> list[str]:
    known = [f"Here already: {preview.known:,}."] if preview.known else []
    return known + [f"Skipped {each.source}: {each.reason}" for each in preview.skipped]


def _memories(number: int) -> str:
    return counted(number, "memory", "memories")
