"""What a source yields, before anything is checked against the space."""

import re
import unicodedata
import uuid
from dataclasses import dataclass, field

from spacekeeper.base.errors import SpaceError

MOST_ITEMS = 50_000
_FINGERPRINTS = uuid.UUID("3b0d9c1e-7a44-4f6b-b1d2-58e6c0a97f13")
# Fingerprints are stored in memories, so this must stay as it is.
_BULLET = re.compile(r"^\s*[-*+]\s+", re.MULTILINE)


@dataclass(frozen=True)
class ImportItem:
    text: str
    place: str = ""  # Where in its file, such as "line 12"; empty for the whole file.
    title: str = ""
    type: str = "fact"
    description: str = ""
    bare: str = ""  # The text without the headings that were put before it.
    # Whether its place names it for good, so that another text there is a newer version of it.
    has_identity: bool = False
    lines: range = range(0)
    skip: str = ""  # Why it is no memory.
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # The globs of the files that it holds for.
    project: str = ""  # As its note names it.


@dataclass
class Contents:
    items: list[ImportItem] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # Files that this one only points to.
    notes: list[str] = field(default_factory=list)


def too_many() -> SpaceError:
    return SpaceError("too_large", f"It holds over {MOST_ITEMS:,} items. Import a part of it.")


def fingerprint(text: str) -> str:
    """The same for texts that differ only in letter case, spacing, bullets or a last full stop."""
    words = _BULLET.sub("", unicodedata.normalize("NFC", text)).casefold().split()
    return str(uuid.uuid5(_FINGERPRINTS, ascii(" ".join(words).rstrip("."))))
