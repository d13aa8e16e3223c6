"""One memory: what its file says, and how that file is written."""

import re
import uuid
from dataclasses import dataclass

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.base.text.marks import without_marks
from spacekeeper.records.memory import keys

ARCHIVE = "memory/archive/"
LONGEST_TITLE = 200
EVERYWHERE = "everywhere"  # What people call having no project.

_MISREAD = "Its front matter is not `key: value` lines between two `---`, so it is read as text."
_DERIVED_TITLE = 70
_SUMMARY = 160
_PATH_IDS = uuid.UUID("6f1c7a52-3d0e-4b8a-9c41-5e2b7d90a3f6")
_HEADING = re.compile(r"#{1,6}[ \t]+([^\n]*)")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2})[.!?](?= [^a-z]|$)|[。！？]|$")
_LOOKS_LIKE_FRONT_MATTER = re.compile(r"\s*---[ \t]*[\r\n]+(?:\{|(?i:id|name|type|pinned)\s*[:=])")


@dataclass(frozen=True)
class Memory:
    id: str
    title: str
    text: str
    path: str
    pinned: bool
    archived: bool
    type: str
    source: str  # Where it came from, such as a run file; empty if it was written by hand.
    name: str  # The title where the file gives one; otherwise `title` comes from the text.
    summary: str
    updated: str
    hash: str
    problem: str = ""
    project: str = ""  # Empty for one that holds everywhere.
    is_sorted: bool = False  # Its file names a project, or says that it has none.
    tags: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()  # What a person would say when it is needed.
    when: tuple[str, ...] = ()
    guard: bool = False
    paths: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    failure: str = ""  # The key of the failure that it answers.

    @property
    def has_trigger(self) -> bool:
        return bool(self.when or self.paths or self.requires)


def parse(path: str, content: bytes, content_hash: str, updated: str) -> Memory:
    document = Document.parse(decode(content))
    name = shorten(
        document.get("name") or document.get("title") or document.title_on_top, LONGEST_TITLE
    )
    title, summary = headline(name, document.text)
    kind = document.get("type").lower()
    is_misread = not document.has_front_matter and _LOOKS_LIKE_FRONT_MATTER.match(document.body)
    return Memory(
        id=one_line(document.get("id")) or path,
        title=title or path.rpartition("/")[2].rpartition(".")[0],
        text=document.text,
        path=path,
        pinned=keys.is_on(document, "pinned"),
        archived=is_archived(path),
        type=kind if kind in keys.TYPES else "fact",
        source=one_line(document.get("source")),
        name=name,
        summary=shorten(document.get("description"), _SUMMARY) or summary,
        updated=updated,
        hash=content_hash,
        problem=_MISREAD if is_misread else keys.fault_in(document),
        project=project_name(next(iter(document.items("project")), "")),
        is_sorted=document.entry("project") is not None,
        tags=keys.list_in(document, "tags"),
        cues=keys.list_in(document, "cues"),
        when=keys.list_in(document, "when"),
        guard=keys.is_on(document, "guard"),
        paths=keys.list_in(document, "paths"),
        requires=keys.list_in(document, "requires"),
        failure=document.get("failure"),
    )


def project_name(given: str) -> str:
    name = shorten(given.strip("[]"), LONGEST_TITLE)
    return "" if name.casefold() in (EVERYWHERE, "null", "~") else name


def holds_in(own: str, project: str) -> bool:
    """Whether what belongs to the project `own` holds in `project`."""
    return own.casefold() in ("", project.casefold())


def headline(name: str, text: str) -> tuple[str, str]:
    """The title, and one line of what follows it."""
    start = text[: _SUMMARY * 8].lstrip()
    if heading := _HEADING.match(start):
        title = name or shorten(heading[1].rstrip("# "), LONGEST_TITLE)
        return title, shorten(without_marks(start[heading.end() :]), _SUMMARY)
    plain = without_marks(start).lstrip()
    if name:
        # An import puts the headings on a line before the text, and the title has said them.
        trail, _, rest = plain.partition(":\n\n")
        is_said = rest and "\n" not in trail and trail.endswith(name.rpartition(" › ")[2])
        return name, shorten(rest if is_said else plain, _SUMMARY)
    end = _SENTENCE_END.search(plain.partition("\n")[0].rstrip())
    assert end
    title = shorten(plain[: end.start()], _DERIVED_TITLE)
    return title, shorten(plain if title.endswith("…") else plain[end.end() :], _SUMMARY)


def is_archived(path: str) -> bool:
    return path[: len(ARCHIVE)].lower() == ARCHIVE


def id_for_path(path: str) -> str:
    """The id that a bare file is given, so that its old path still leads to it after a move."""
    return str(uuid.uuid5(_PATH_IDS, path))
