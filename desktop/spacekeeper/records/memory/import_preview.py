"""What an import would do: each item, checked against the gate and what the space holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from spacekeeper.adapters.importers.items import ImportItem, fingerprint
from spacekeeper.adapters.importers.passages import bears_on_items
from spacekeeper.adapters.importers.sources import SourceFile, shown
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document, tidy
from spacekeeper.base.text.lines import is_utf8, one_line, shorten
from spacekeeper.base.text.lists import without_bullet
from spacekeeper.records.memory import record, table
from spacekeeper.records.memory.keys import MOST_OF_A_LIST, Keys
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.content import check_size
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.secrets.gate import Gate

ACTION = "memory.import"
# The key that holds the fingerprint of the text as it was imported, which outlasts edits.
IMPORTED = "imported"
_LONGEST_DESCRIPTION = 500


@dataclass(frozen=True)
class ImportCandidate:
    id: str  # The same for the same item. It becomes the memory's id.
    version: str  # The fingerprint of its text.
    title: str
    text: str
    source: str
    file: str
    type: str
    content: str  # The memory's file.
    item: ImportItem
    updates: str = ""  # The id of the memory that an earlier version of it became.


@dataclass(frozen=True)
class SkippedItem:
    source: str
    reason: str


@dataclass
class ImportPreview:
    new: list[ImportCandidate] = field(default_factory=list)
    skipped: list[SkippedItem] = field(default_factory=list)
    known: int = 0  # How many the space has already, archived or in the Inbox too.
    notes: list[str] = field(default_factory=list)


class Holdings:
    """What the space has, by which a second import knows the first."""

    def __init__(self, store: Store) -> None:
        self._store = store
        memories = table.select(store.cache.db, "")
        self._by_source = {memory.source: memory for memory in memories}
        self._ids = {memory.id for memory in memories}
        self._by_file = defaultdict[str, list[str]](list)
        # By the fingerprint of a text: the project and the subject of each memory that has it.
        self._said = defaultdict[str, set[tuple[str, str]]](set)
        for memory in memories:
            subject = memory.name if memory.source else ""
            for mark in (memory.id, fingerprint(memory.text)):
                self._said[mark].add((memory.project, subject))
            self._by_file[memory.source.partition(", ")[0]].append(memory.text)
        for proposal in proposals.select(store.cache.db):
            self._said[fingerprint(proposal.text)].add((proposal.project, ""))
            for planned in proposal.planned if proposal.action == ACTION else ():
                document = Document.parse(decode(store.read(proposal.file_for(planned))))
                self._said[document.get(IMPORTED)].add(
                    (document.get("project"), document.get("name"))
                )

    def sort(self, candidates: Iterable[ImportCandidate], into: ImportPreview) -> None:
        for candidate in candidates:
            item = candidate.item
            earlier = self._by_source.get(candidate.source) if item.has_identity else None
            was = _imported(self._store.read(earlier.path)) if earlier else ""
            if was == candidate.version or self._holds(candidate, is_update=bool(was)):
                into.known += 1
            elif earlier and was and _is_touched(earlier, was):
                reason = "It has changed, but its memory here was edited or archived, and is kept."
                into.skipped.append(SkippedItem(candidate.source, reason))
            else:
                self._ids.add(candidate.id)
                self._said[candidate.version].add((item.project, item.title))
                into.new.append(replace(candidate, updates=earlier.id if earlier and was else ""))

    def _holds(self, candidate: ImportCandidate, *, is_update: bool) -> bool:
        """The same words about another subject, or in another project, are another memory."""
        item = candidate.item
        subject = shorten(item.title, record.LONGEST_TITLE) if item.has_identity else ""
        # Without its heading, "Push to main" is not the memory that stood under "Never".
        heading = item.text.removesuffix(item.bare)
        bare = (
            [fingerprint(item.bare)]
            if item.bare and not (item.paths or bears_on_items(heading))
            else []
        )
        holders = (each for mark in (candidate.version, *bare) for each in self._said.get(mark, ()))
        if candidate.id in self._ids and not is_update:
            return True
        if any(
            record.holds_in(project, item.project) and (not subject or name in ("", subject))
            for project, name in holders
        ):
            return True
        # A section whose lines were imported one by one, while the file was shorter.
        earlier = (
            ""
            if is_update or not item.has_identity
            else "\n".join(self._by_file.get(candidate.file, ()))
        )
        said = (item.bare or item.text).splitlines()
        lines = [
            without_bullet(line).strip(" :")
            for line in said
            if any(map(str.isalnum, line)) and not line.startswith("#")
        ]
        return bool(earlier and lines) and all(line in earlier for line in lines)


def _imported(content: bytes | None) -> str:
    return Document.parse(decode(content)).get(IMPORTED)


def _is_touched(memory: Memory, as_imported: str) -> bool:
    return memory.archived or fingerprint(memory.text) != as_imported


def candidates(file: SourceFile, gate: Gate, into: ImportPreview) -> Iterator[ImportCandidate]:
    """What cannot be a memory is named in `into`, never with its text."""
    name = gate.mask(one_line(shown(file.path)))
    into.notes += (gate.mask(f"{name}: {note}") for note in file.contents.notes)
    if file.problem:
        into.skipped.append(SkippedItem(name, gate.mask(file.problem)))
    # A secret can span items, or be one only by the line above it.
    has_parts = any(item.lines for item in file.contents.items[1:2])
    secret_lines = {
        line: found.kind
        for found in (gate.findings(file.text) if has_parts else ())
        for line in range(
            found.line, found.line + file.text.count("\n", found.start, found.end) + 1
        )
    }
    for item in file.contents.items:
        source = f"{name}, {item.place}" if item.place else name
        try:
            kinds = [secret_lines[line] for line in item.lines if line in secret_lines]
            yield _checked(item, name, source, gate, kinds)
        except SpaceError as error:
            into.skipped.append(SkippedItem(gate.mask(one_line(source)), error.message))


def _checked(
    item: ImportItem, file: str, source: str, gate: Gate, secrets: list[str]
) -> ImportCandidate:
    text = tidy(item.text).strip()
    if item.skip or not text:
        raise SpaceError("invalid", item.skip or "It has no text.")
    name = shorten(item.title, record.LONGEST_TITLE)
    mark = fingerprint(text)
    setting = [item.project, *item.paths, name if item.has_identity else ""]
    own_id = fingerprint("\n".join([*setting, text]))
    keys = {
        "id": own_id,
        "name": name,
        "description": shorten(item.description, _LONGEST_DESCRIPTION),
        "type": item.type,
        "source": source,
        IMPORTED: mark,
    }
    document = Document.parse("")
    for key, value in keys.items():
        document = document.with_value(key, value) if value else document
    place = Keys(project=item.project or None, tags=item.tags[:MOST_OF_A_LIST], paths=item.paths)
    content = str(place.put_into(document).with_text(text))
    if "\0" in content or not is_utf8(content):
        raise SpaceError("not_utf8", "It is not UTF-8 text.")
    check_size("memory/new.md", len(content.encode()))
    if secrets := secrets or [found.kind for found in gate.findings(content)]:
        raise SpaceError("secret", f"It holds what looks like a secret: {secrets[0]}.")
    title, _ = record.headline(name, text)
    return ImportCandidate(own_id, mark, title, text, source, file, item.type, content, item)
