"""A proposal's changes as numbered choices, of which a person may take some."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import text_or_none
from spacekeeper.base.text.diff import Hunk, apply_hunks, hunks
from spacekeeper.base.text.front_matter import Document
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.replay import FileChange

Kind = Literal["hunk", "add", "delete", "replace", "move", "run_bit"]


class Choice(NamedTuple):
    number: int  # From 1, over all of the proposal's files.
    path: str
    kind: Kind  # "replace" is the whole of a file that is not text.
    hunk: Hunk | None  # Also the lines of a text file that is added or deleted.
    conflict: bool

    @property
    def identity(self) -> tuple[object, ...]:
        """The same after other lines of its file have changed."""
        lines = self.hunk.lines if self.hunk else ()
        return (self.path, self.kind, *((n.kind, n.text) for n in lines if n.kind != "context"))


@dataclass(frozen=True)
class ChoiceList:
    changes: tuple[FileChange, ...]
    choices: tuple[Choice, ...]
    state: str

    @classmethod
    def of(cls, changes: Sequence[FileChange]) -> "ChoiceList":
        parts = ((change, kind, hunk) for change in changes for kind, hunk in _parts(change))
        choices = (
            Choice(number, change.path, kind, hunk, change.conflict)
            for number, (change, kind, hunk) in enumerate(parts, 1)
        )
        return cls(tuple(changes), tuple(choices), state_of(changes))

    def only(self, numbers: Collection[int]) -> list[FileChange]:
        if not numbers or not all(1 <= number <= len(self.choices) for number in numbers):
            raise SpaceError("invalid", f"Choose among the hunks 1 to {len(self.choices)}.")
        by_path: dict[str, list[Choice]] = {}
        for choice in self.choices:
            by_path.setdefault(choice.path, []).append(choice)
        narrowed = (_narrowed(c, by_path.get(c.path, []), set(numbers)) for c in self.changes)
        return [change for change in narrowed if change]

    def chosen(self, numbers: Collection[int], contents: Mapping[str, bytes]) -> list[FileChange]:
        """A move stays in conflict, as it could replace a file that no choice shows."""
        taken = self.only(numbers) if numbers or (self.choices and not contents) else []
        by_source = {change.source: change for change in taken}
        for path, content in contents.items():
            change = file_named(self.changes, path)
            runs = change.executable if change.before is None else change.was_executable
            in_place = replace(change, path=change.source, executable=runs)
            by_source[change.source] = replace(
                by_source.get(change.source, in_place), after=content
            )
        return [replace(c, conflict=c.conflict and c.path != c.source) for c in by_source.values()]


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What a person takes of a proposal; by default, all of it. `Inbox.apply` has the parts."""

    hunks: Collection[int] | None = None
    take: Collection[str] = ()
    text: str | None = None
    file: str = ""
    contents: Mapping[str, bytes] | None = None

    def __post_init__(self) -> None:
        ways = (self.hunks is not None, bool(self.take), self.text is not None)
        if sum(ways) > 1 or (self.file and self.text is None):
            raise SpaceError("invalid", "Give one of: hunks, files to take, a text with its file.")

    def of(self, changes: Sequence[FileChange]) -> list[FileChange]:
        if self.text is not None:
            return _with_text(changes, self.text, self.file)
        if self.contents is not None:
            return ChoiceList.of(changes).chosen(self.hunks or (), self.contents)
        if self.hunks is not None:
            return ChoiceList.of(changes).only(self.hunks)
        taken = {file_named(changes, path).path for path in self.take}
        return [replace(c, conflict=c.conflict and c.path not in taken) for c in changes]

    def verb(self, changes: Sequence[FileChange]) -> str:
        if self.contents or self.text is not None:
            return "Edited and applied"
        if self.hunks is not None and len(self.hunks) < len(ChoiceList.of(changes).choices):
            return "Applied part of"
        return "Applied"


def state_of(changes: Sequence[FileChange]) -> str:
    """Differs whenever what a person would be shown differs."""
    facts = [
        (c.source, c.path, c.was_executable, c.executable, _hash(c.before), _hash(c.after))
        for c in changes
    ]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def file_named(changes: Sequence[FileChange], path: str) -> FileChange:
    """By its path in the space, or in its skill."""
    for change in changes:
        if change.path in (path, f"skills/{skill_of(change.path)}/{path}"):
            return change
    raise SpaceError("not_found", f"This proposal does not change {path!r}.")


def _with_text(changes: Sequence[FileChange], text: str, file: str) -> list[FileChange]:
    if not text.strip() or not (file or len(changes) == 1):
        raise SpaceError("invalid", "This needs a text, and the one file that it is for.")
    edited = file_named(changes, file) if file else changes[0]
    if not skill_of(edited.path):
        if edited.after is None:
            raise SpaceError("invalid", f"This proposal writes no text to {edited.path}.")
        text = str(Document.parse(edited.after.decode()).with_text(text))
    own = replace(edited, after=text.encode(), conflict=False)
    return [own if change is edited else change for change in changes]


def _hash(content: bytes | None) -> str:
    return "" if content is None else content_hash(content)


def _parts(change: FileChange) -> Iterator[tuple[Kind, Hunk | None]]:
    before, after = text_or_none(change.before), text_or_none(change.after)
    found = [] if before is None or after is None else hunks(before, after)
    if change.before is None or change.after is None:
        if change.before != change.after:
            yield "add" if change.before is None else "delete", next(iter(found), None)
        return
    if change.source != change.path:
        yield "move", None
    for hunk in found:
        yield "hunk", hunk
    if not found and change.before != change.after:
        yield "replace", None
    if change.executable != change.was_executable:
        yield "run_bit", None


def _narrowed(change: FileChange, offered: list[Choice], numbers: set[int]) -> FileChange | None:
    kinds = {choice.kind for choice in offered if choice.number in numbers}
    if not kinds or kinds & {"add", "delete"}:
        return change if kinds else None
    after = change.after if "replace" in kinds else change.before
    if "hunk" in kinds:
        in_file = (choice for choice in offered if choice.kind == "hunk")
        taken = [place for place, choice in enumerate(in_file) if choice.number in numbers]
        old, new = (text_or_none(side) or "" for side in (change.before, change.after))
        after = apply_hunks(old, new, taken).encode()
    return replace(
        change,
        path=change.path if "move" in kinds else change.source,
        after=after,
        executable=change.executable if "run_bit" in kinds else change.was_executable,
    )
