"""Importing memories: a preview, then one Change. The source is only ever read."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, repeat
from pathlib import Path

from spacekeeper.adapters.importers.origins import folder_of_notes, folder_ruled_by
from spacekeeper.adapters.importers.places import Place, places
from spacekeeper.adapters.importers.sources import SourceFile, is_code, read_source, shown
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.system.repositories import repository_above
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.names import slug
from spacekeeper.records.memory import table
from spacekeeper.records.memory.import_preview import (
    ACTION,
    IMPORTED,
    Holdings,
    ImportCandidate,
    ImportPreview,
    SkippedItem,
    candidates,
)
from spacekeeper.records.memory.patterns import EXCEPT
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.record import project_name
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.draft import FULL_FOLDER, Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Summary
from spacekeeper.store.review.submit import submit

_OWN_FOLDERS = ("memory", "proposals", ".space")
_OFFER = "import"


@dataclass(frozen=True)
class Imported:
    outcome: Outcome
    memories: Sequence[ImportCandidate]


class Importer:
    def __init__(self, store: Store) -> None:
        self._store = store

    def places(self) -> list[Place]:
        """Where other tools keep memories on this machine."""
        self._store.actor.require_person("look for memories on this machine")
        return places(self._store.root)

    def offer(self) -> list[Place]:
        """The places to mention unasked: none, once the person has imported or declined."""
        is_over = not self._store.actor.is_person or _OFFER in self._store.local.get("offered")
        return [] if is_over or self._store.read_only else self.places()

    def end_offer(self) -> None:
        with self._store.writing():
            self._store.local.add("offered", _OFFER)

    def preview(self, *paths: Path | SourceFile, project: str | None = None) -> ImportPreview:
        """Of several paths, one that cannot be read is skipped; alone, it raises.

        Each item gets the project that it comes from, unless `project` is given.
        """
        store = self._store
        if not (store.actor.is_person or store.settings.switch("memory.give_to_jobs")):
            raise SpaceError("refused", "“Give memory to jobs” is switched off in this space.")
        preview, gate, holdings = ImportPreview(), store.gate(), Holdings(store)
        projects = Projects(store)
        named = None if project is None else projects.named(project)
        own = tuple(f"{store.root.resolve() / folder}{os.sep}" for folder in _OWN_FOLDERS)
        for given in paths:
            if isinstance(given, SourceFile):
                items = given.contents.items
                items[:] = (replace(item, project=named or "") for item in items)
                holdings.sort(candidates(given, gate, preview), preview)
                continue
            path = Path(os.path.abspath(os.path.expanduser(given)))
            try:
                files = [
                    f for f in read_source(path) if not os.path.realpath(f.path).startswith(own)
                ]
                if not files:
                    raise SpaceError("invalid", f"{path} is part of this space already.")
            except SpaceError as error:
                if len(paths) == 1:
                    raise SpaceError(error.code, gate.mask(error.message)) from None
                preview.skipped.append(
                    SkippedItem(gate.mask(shown(path)), gate.mask(error.message))
                )
                continue
            for file in files:
                _place(file, projects, named)
                holdings.sort(candidates(file, gate, preview), preview)
        return preview

    def apply(self, chosen: Sequence[ImportCandidate]) -> Imported:
        """What has arrived in the space since the preview is left out."""
        store = self._store
        with store.writing():
            fresh = ImportPreview()
            Holdings(store).sort(chosen, fresh)
            if not fresh.new:
                return Imported(Outcome("applied", ""), ())
            draft = Draft(store)
            paths = _Paths(store, draft)
            for candidate in fresh.new:
                if candidate.updates:
                    self._update(candidate, draft)
                else:
                    draft.write(paths.take(candidate.title), candidate.content.encode())
            origin = _origin(fresh.new)
            what = counted(len(fresh.new), "memory", "memories")
            change = Change(store.actor, ACTION, f"Imported {what} from {origin}", draft.edits)
            first, is_one = fresh.new[0], len(fresh.new) == 1
            title, text = (first.title, first.text) if is_one else (f"{what} from {origin}", "")
            summary = Summary("memory", title, first.updates or first.id, text, source=origin)
            outcome = submit(store, change, summary)
            if store.actor.is_person:
                self.end_offer()
        return Imported(outcome, fresh.new)

    def _update(self, candidate: ImportCandidate, draft: Draft) -> None:
        """Its pin, its title and its place stay as the person left them."""
        (memory,) = table.select(self._store.cache.db, "WHERE id = ?", candidate.updates)
        document = Document.parse(decode_exactly(draft.read(memory.path)))
        if description := Document.parse(candidate.content).get("description"):
            document = document.with_value("description", description)
        document = document.with_value(IMPORTED, candidate.version).with_text(candidate.text)
        draft.write(memory.path, str(document).encode())


class _Paths:
    """Free paths for many new memories, filling one folder after another."""

    def __init__(self, store: Store, draft: Draft) -> None:
        self._draft = draft
        self._folders = self._room(store)
        self._uses: Counter[str] = Counter()

    def take(self, title: str) -> str:
        stem = f"{next(self._folders)}/{slug(title, 'memory')}"
        # Counting here spares a search from 2 upwards for each of many equal titles.
        self._uses[stem] += 1
        suffix = f"-{self._uses[stem]}" if self._uses[stem] > 1 else ""
        return self._draft.free_path(f"{stem}{suffix}.md")

    @staticmethod
    def _room(store: Store) -> Iterator[str]:
        month = f"memory/{clock.today():%Y-%m}"
        for folder in chain(("memory", month), (f"{month}-{n}" for n in count(2))):
            yield from repeat(folder, FULL_FOLDER - store.cache.count(folder, most=FULL_FOLDER))


def _place(file: SourceFile, projects: Projects, named: str | None) -> None:
    """Give its items their project, and the files of the folder whose rules they are."""
    project, below = "", ""
    if folder := folder_ruled_by(file.included_by or file.path):
        top = repository_above(folder) or folder
        # A CLAUDE.md among the downloads, or in an agent's home, is no project's.
        if is_code(top) or projects.is_known(top):
            project, below = projects.of(top), folder.relative_to(top).as_posix().strip(".")
    elif folder := folder_of_notes(file.path):
        project = projects.of(folder)
    for number, item in enumerate(file.contents.items):
        paths = (
            tuple(_below(below, glob) for glob in item.paths or ["**"])
            if project and below
            else item.paths
        )
        own = project if folder else project_name(item.project)
        file.contents.items[number] = replace(
            item, project=own if named is None else named, paths=paths
        )


def _below(folder: str, glob: str) -> str:
    """One without a slash held at any depth, and still does."""
    if glob.startswith(EXCEPT):
        return EXCEPT + _below(folder, glob.removeprefix(EXCEPT))
    depth = "" if "/" in glob.rstrip("/") or glob == "**" else "**/"
    return f"{folder}/{depth}{glob.removeprefix('./').lstrip('/')}"


def _origin(chosen: Sequence[ImportCandidate]) -> str:
    files = {candidate.file for candidate in chosen}
    return files.pop() if len(files) == 1 else counted(len(files), "file")
