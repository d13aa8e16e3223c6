"""What a person needs to see before trusting a skill."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.skills import hidden
from spacekeeper.records.skills.links import dead_links
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.powers import Power, powers_of
from spacekeeper.records.skills.shelf import Content, state_of
from spacekeeper.records.skills.soundness import has_file
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.detection import find_secrets

_SCRIPT = re.compile(
    r".*\.(?:sh|bash|zsh|fish|py|[cm]?[jt]s|rb|pl|php|lua|r|ps1|bat|cmd|vbs|applescript|exe|jar)",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\b(?:https?|wss?|s?ftp|ssh|git)://[^\s<>\"'`)\]\\]*[^\s<>\"'`)\]\\.,;:*]")
_MASKED = re.compile(r"\[masked: [^\]\n]+\]")
_TOOL = re.compile(r"[^\s,()\[\]\"']+(?:\([^)]*\))?")
_LONGEST_SHOWN = 300


class Note(NamedTuple):
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class SkillInspection:
    state: str  # Pass it to `review` as `seen`.
    scripts: tuple[Note, ...]
    addresses: tuple[Note, ...]
    tools: tuple[Note, ...]
    comments: tuple[Note, ...]
    invisible: tuple[Note, ...]
    secrets: tuple[Note, ...]  # Never the value.
    unrecorded: tuple[Note, ...]  # In the folder, but refused by the space, and so not inspected.
    dead_links: tuple[Note, ...]


def inspect(store: Store, name: str, contents: Sequence[Content]) -> SkillInspection:
    texts = {file.path: hidden.readable(file.data) for file in contents}
    files = {file.path: file.data for file in contents}
    powers, prefix = powers_of(files), f"{folder_of(name)}/"
    return SkillInspection(
        state=state_of(list(contents)),
        scripts=(*_scripts(contents), *(_note(p) for p in powers if p.kind == "Command")),
        addresses=tuple(_matches(_ADDRESS, texts)),
        tools=tuple(_tools(powers)),
        comments=tuple(Note(p, *h) for p, text in texts.items() for h in hidden.comments(p, text)),
        invisible=tuple(Note(p, *h) for p, text in texts.items() for h in hidden.invisible(text)),
        secrets=(
            *_matches(_MASKED, texts),
            *(Note(p, f.line, f.kind) for p, text in texts.items() for f in find_secrets(text)),
        ),
        unrecorded=tuple(
            Note(problem.path.removeprefix(prefix), 1, problem.message)
            for problem in store.file_problems()
            if problem.path.startswith(prefix)
        ),
        dead_links=tuple(Note(*link[:3]) for link in dead_links(files, partial(has_file, store))),
    )


def _scripts(contents: Sequence[Content]) -> Iterator[Note]:
    for file in contents:
        if file.data.startswith(b"#!"):
            first_line = file.data[:_LONGEST_SHOWN].partition(b"\n")[0]
            yield Note(file.path, 1, decode(first_line).strip())
        elif file.executable or _SCRIPT.fullmatch(file.path):
            yield Note(file.path, 1, "A script" if file.text is not None else "A binary program")


def _matches(pattern: re.Pattern[str], texts: dict[str, str]) -> Iterator[Note]:
    for path, text in texts.items():
        lines = text.split("\n") if pattern.search(text) else ()
        for number, line in enumerate(lines, 1):
            for found in dict.fromkeys(pattern.findall(line)):
                yield Note(path, number, shorten(found, _LONGEST_SHOWN))


def _tools(powers: Sequence[Power]) -> Iterator[Note]:
    for power in powers:
        if power.kind == "Tools" and "tools" in (field := power.text.partition(":"))[0]:
            tools = _TOOL.findall(field[2])
            yield from (Note(power.file, power.line, tool) for tool in tools if tool != "-")
        elif power.kind not in ("Command", "File that they use"):
            yield _note(power)


def _note(power: Power) -> Note:
    return Note(power.file, power.line or 1, shorten(power.text, _LONGEST_SHOWN))
