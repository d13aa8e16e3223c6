"""What a job may read of the space: the one rule, and reading by it.

Only files that history has recorded are served, by their exact path. So no link, other spelling
or letter case leads anywhere, and nothing is served that has not passed the secret gate.
"""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import text_or_none
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import split_lines
from spacekeeper.base.text.names import slug
from spacekeeper.context.recall.job_search import CAUTION
from spacekeeper.records.knowledge.record import UNREVIEWED, ledger_of
from spacekeeper.records.memory import table
from spacekeeper.records.memory.record import is_archived
from spacekeeper.records.memory.table import labelled_line
from spacekeeper.records.roster import roster
from spacekeeper.records.shares import texts
from spacekeeper.records.skills.shelf import is_given
from spacekeeper.records.team.given import as_given
from spacekeeper.store.core import roots
from spacekeeper.store.core.kinds import SKILL_FILE, Given, kind_of, skill_of
from spacekeeper.store.core.paths import MEMORY_INDEX, is_safe
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.gate import Gate

_MOST_CHARACTERS = 20_000


def _is_given_memory(store: Store, path: str) -> bool:
    return store.gives_memory and not is_archived(path)


def _is_given_skill(store: Store, path: str) -> bool:
    name = skill_of(path)
    return bool(store.cache.file(f"skills/{name}/{SKILL_FILE}")) and is_given(store, name)


def _is_in_room(store: Store, _path: str) -> bool:
    return store.settings.switch("memory.search_past_jobs") and roster.is_member(store)


_IS_GIVEN: dict[Given, Callable[[Store, str], bool]] = {
    Given.ALWAYS: lambda _store, _path: True,
    Given.NEVER: lambda _store, _path: False,
    Given.WITH_MEMORY: _is_given_memory,
    Given.WITH_ITS_SKILL: _is_given_skill,
    Given.WITH_PAST_JOBS: lambda store, _path: store.settings.switch("memory.search_past_jobs"),
    Given.TO_MEMBERS: _is_in_room,
    Given.TO_ITS_ROUTINE: lambda store, path: path == ledger_of(store.actor.routine or "/"),
}


def may_read(store: Store, path: str) -> bool:
    if not is_safe(path) or not (path == MEMORY_INDEX or store.cache.file(path)):
        return False
    return _IS_GIVEN[kind_of(path).given](store, path)


@dataclass(frozen=True)
class Excerpt:
    path: str
    text: str
    start_line: int
    end_line: int
    total_lines: int
    is_cut: bool  # One line alone was longer than an excerpt may be.

    @property
    def note(self) -> str:
        """What its reader must be told."""
        kind = kind_of(self.path)
        notes = {
            CAUTION: kind.is_conversation,
            UNREVIEWED: kind.branch == "knowledge",
            f"Line {self.end_line} is too long, and is cut.": self.is_cut,
            f"It goes on at line {self.end_line + 1}.": self.end_line < self.total_lines,
        }
        return " ".join(note for note, applies in notes.items() if applies)


class Readable:
    """`space.files`: the space as a job sees it, whoever asks."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self, path: str, start_line: int = 1, most: int = _MOST_CHARACTERS) -> Excerpt:
        """Whole lines, from `start_line` on, up to `most` characters."""
        path = self._in_space(path)
        return _excerpt(path, self._served(path, self._store.gate()), start_line, most)

    def body(self, path: str, most: int = _MOST_CHARACTERS) -> Excerpt:
        """From the first line of text below the front matter."""
        return self.bodies([path], most)[0]

    def bodies(self, paths: Sequence[str], most: int) -> list[Excerpt]:
        gate = self._store.gate()
        return [_body(path, self._served(path, gate), most) for path in paths]

    def _served(self, path: str, gate: Gate) -> str:
        name, inside = roots.split(path)
        if name and (root := self._store.roots.for_jobs().get(name)):
            return gate.mask(Readable(root)._served(inside, root.gate()))
        if not may_read(self._store, path):
            # One answer for all, so that it does not tell what is there.
            raise SpaceError("not_found", "The space has no such file that a job may read.")
        # A secret may have been named since the file was recorded.
        return gate.mask(self._text(path))

    def _in_space(self, given: str) -> str:
        path, places = PurePath(given), {n: roots.folder_of(n) for n in roots.STANDING_FILES}
        for name, folder in {"": self._store.root, **places}.items():
            if path.is_relative_to(folder):
                path = name / path.relative_to(folder)
        return posixpath.normpath(path.as_posix())

    def _text(self, path: str) -> str:
        if path == MEMORY_INDEX:
            # The file on disk may hold lines that another program added.
            clause = f"WHERE archived = 0 {table.LIST_ORDER}"
            rows = table.select_rows(self._store.cache.db, clause)
            return "".join(
                f"{labelled_line(row)}{' (pinned)' if row.pinned else ''}\n" for row in rows
            )
        if path.startswith(texts.FOLDERS) and (data := self._store.read(path)):
            return texts.text_of(self._store, path, data).text
        if (text := text_or_none(as_given(path, self._store.read(path) or b""))) is None:
            raise SpaceError("not_utf8", f"{path} is not text.")
        return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _body(path: str, text: str, most: int) -> Excerpt:
    body = Document.parse(text).body.lstrip()
    return _excerpt(path, text, text.count("\n", 0, len(text) - max(len(body), 1)) + 1, most)


def _excerpt(path: str, whole: str, start_line: int, most: int) -> Excerpt:
    lines = split_lines(whole)
    if not 1 <= start_line <= max(len(lines), 1):
        raise SpaceError("invalid", f"{path} has lines 1 to {len(lines):,}.")
    end, size = start_line - 1, 0
    while end < len(lines) and (not size or size + len(lines[end]) <= most):
        end, size = end + 1, size + len(lines[end])
    text = "".join(lines[start_line - 1 : end])
    return Excerpt(path, text[:most], start_line, end, len(lines), len(text) > most)


def space_folder(store: Store) -> str:
    name = store.settings.text("name") or store.root.name
    return f"Spaces/{slug(name, 'space')}"
