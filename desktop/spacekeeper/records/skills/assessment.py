"""What a change to a skill breaks or adds, for whoever is about to apply it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacekeeper.base.text.codec import decode, text_or_none
from spacekeeper.base.text.line_edits import line_edits
from spacekeeper.base.text.lines import counted, one_line, shorten, split_lines
from spacekeeper.records.skills import cases
from spacekeeper.records.skills.format import fields_of, format_problems
from spacekeeper.records.skills.inspection import inspect
from spacekeeper.records.skills.links import dead_links, is_page, siblings_in
from spacekeeper.records.skills.names import folder_of, some_of
from spacekeeper.records.skills.overlaps import overlapping
from spacekeeper.records.skills.shelf import Content, SkillShelf, is_given
from spacekeeper.records.skills.soundness import has_file
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.core.store import Store

Files = Mapping[str, Content]  # By their paths in the skill.
_NEWS = {
    "invisible": "Invisible text",
    "scripts": "A new script",
    "tools": "A new tool grant",
    "addresses": "A new address",
    "comments": "A comment that previews hide",
}
_MANY_LINES = 10


class Caution(NamedTuple):
    kind: str  # "format", "dead_link", "overlap", "cut", "cases", or a field of an inspection.
    message: str


@dataclass(frozen=True)
class Assessment:
    added: int  # Lines.
    removed: int
    cautions: tuple[Caution, ...]
    pages: Mapping[str, str]  # The Markdown files that it changes, as they would be.

    @property
    def lines(self) -> str:
        return f"{counted(self.added, 'line')} added, {self.removed:,} removed"


def sides(store: Store, changes: Sequence[FileChange]) -> tuple[Files, Files]:
    """The skill as it is, and as these changes leave it."""
    name, shelf = skill_of(changes[0].source), SkillShelf(store)
    is_there = store.cache.file(f"{folder_of(name)}/{SKILL_FILE}")
    is_seen = is_there and (store.actor.is_person or is_given(store, name))
    before = {file.path: file for file in shelf.contents(name)} if is_seen else {}
    gone = {_inside(change.source) for change in changes}
    after = {path: file for path, file in before.items() if path not in gone}
    for change in changes:
        if (data := change.after) is not None:
            path = _inside(change.path)
            after[path] = Content(path, content_hash(data), change.executable, data)
    return before, after


def assess(store: Store, changes: Sequence[FileChange]) -> Assessment:
    if not (changes := [c for c in changes if skill_of(c.source) and skill_of(c.path)]):
        return Assessment(0, 0, (), {})
    before, after = sides(store, changes)
    was, name = skill_of(changes[0].source), skill_of(changes[0].path)
    counts = {_inside(change.path): _counted(change) for change in changes}
    stays = after and was == name
    cautions = [Caution("dead_link", said) for said in left_behind(store, [] if stays else [was])]
    if after:
        cautions += _cuts(before, counts)
        cautions += _format(was, before, name, after)
        cautions += _dead_links(store, before, after)
        cautions += _overlap(store, was, before, after)
        cautions += _news(store, name, before, after)
    pages = {path: after[path].text or "" for path in counts if is_page(path) and path in after}
    added, removed = (sum(count[side] for count in counts.values()) for side in (0, 1))
    return Assessment(added, removed, tuple(dict.fromkeys(cautions)), pages)


def left_behind(store: Store, gone: Sequence[str]) -> tuple[str, ...]:
    """A warning of the skills that link to these, which are removed or renamed."""
    query = "SELECT name, text FROM skill_texts WHERE instr(text, '../')"
    rows = store.cache.db.execute(query) if gone else ()
    found = {name for name, text in rows if not siblings_in(text).isdisjoint(gone)}
    others = [n for n in sorted(found - {*gone}) if store.actor.is_person or is_given(store, n)]
    return (f"That leaves dead links in {some_of(others)}.",) if others else ()


def _inside(path: str) -> str:
    return path.split("/", 2)[2]


def _counted(change: FileChange) -> tuple[int, int]:
    old, new = (split_lines(text_or_none(side) or "") for side in (change.before, change.after))
    edits = line_edits(old, new)
    return sum(len(edit.new) for edit in edits), sum(len(edit.old) for edit in edits)


def _cuts(before: Files, counts: Mapping[str, tuple[int, int]]) -> Iterator[Caution]:
    for path, (added, removed) in counts.items():
        had = len(split_lines(before[path].text or "")) if path in before else 0
        if removed - added >= max(_MANY_LINES, had / 3) and had:
            yield Caution("cut", f"It removes {removed:,} of the {had:,} lines of {path}.")


def _format(was: str, before: Files, name: str, after: Files) -> Iterator[Caution]:
    known = {p.message for p in format_problems(was, _main(before))} if before else set()
    for problem in format_problems(name, _main(after)):
        if problem.message not in known:
            effect = " Agents may not load the skill like this." if problem.blocks else ""
            yield Caution("format", f"{SKILL_FILE}, line {problem.line}: {problem.message}{effect}")
    if (file := after.get(cases.CASES)) and file != before.get(cases.CASES):
        yield from (Caution("cases", said) for said in cases.read_cases(file.data).problems)


def _dead_links(store: Store, before: Files, after: Files) -> Iterator[Caution]:
    old, new = (
        dead_links({p: f.data for p, f in side.items()}, lambda p: has_file(store, p), named=True)
        for side in (before, after)
    )
    known = {(link.file, link.written) for link in old}
    for link in new:
        if (link.file, link.written) not in known:
            place = f"{link.file}, line {link.line}"
            yield Caution("dead_link", f"A dead link: {link.written} is missing ({place}).")


def _overlap(store: Store, name: str, before: Files, after: Files) -> Iterator[Caution]:
    old, new = (fields_of(_main(side)).get("description") for side in (before, after))
    if old != new:
        others = {s.name: s.description for s in SkillShelf(store).list() if s.name != name}
        known = overlapping(old, others)
        if names := [other for other in overlapping(new, others) if other not in known]:
            yield Caution("overlap", f"Its description now overlaps with that of {some_of(names)}.")


def _news(store: Store, name: str, before: Files, after: Files) -> Iterator[Caution]:
    old, new = (inspect(store, name, list(side.values())) for side in (before, after))
    for kind, what in _NEWS.items():
        known = {(note.file, note.text) for note in getattr(old, kind)}
        for note in getattr(new, kind):
            is_file = kind == "scripts" and note.file != SKILL_FILE
            said = f"{shorten(one_line(note.text), 120)} ({note.file}, line {note.line})"
            if is_file and note.file in before and before[note.file] != after[note.file]:
                yield Caution(kind, f"A script changes: {note.file}.")
            elif (note.file, note.text) not in known:
                yield Caution(kind, f"{what}: {note.file if is_file else said}.")


def _main(files: Files) -> str:
    return decode(files[SKILL_FILE].data) if SKILL_FILE in files else ""
