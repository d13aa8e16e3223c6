"""What is shared. Any file in `shared/` is; its versions are read from history.

`shared/.records/NAME.toml` holds a mode other than indexed. Revoking deletes the file, so every
way to it closes at once, while history keeps it for the people who follow a citation.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.toml import parse_toml
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.content import BAD_RECORD
from spacekeeper.store.core.paths import below
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.timeline import Version

FOLDER, RECORDS = "shared", "shared/.records"
PINNED, INDEXED, DISTILLED = MODES = ("pinned", "indexed", "distilled")
LINK, LINK_SUFFIX = "link", ".link.md"
_ADDRESS = re.compile(r"<(https?://[^\s<>]+)>")
_LATEST_FIRST = """
    SELECT path FROM touches WHERE path > ? AND path < ? AND path NOT GLOB 'shared/.*'
    GROUP BY path ORDER BY max(number) DESC
"""


class Edition(NamedTuple):
    number: int
    hash: str
    time: str
    actor: str
    revision: str


class Share(NamedTuple):
    path: str
    title: str
    mode: str
    url: str
    editions: tuple[Edition, ...]  # Oldest first.
    current: Edition
    revoked: str = ""  # When.
    revoked_by: str = ""


def is_share(path: str) -> bool:
    return path.startswith(f"{FOLDER}/") and not path.startswith(f"{FOLDER}/.")


def check_mode(record: bytes) -> None:
    if _mode_in(record, otherwise="") not in MODES:
        choices = ", ".join(f'"{mode}"' for mode in MODES)
        raise SpaceError(
            BAD_RECORD, f"A share's record is a line of TOML: mode = one of {choices}."
        )


def record_for(path: str) -> str:
    return f"{RECORDS}/{path.removeprefix(f'{FOLDER}/')}.toml"


def path_of(path: str) -> str:
    """The share that a record is for. Any other path stays as it is."""
    is_record = path.startswith(f"{RECORDS}/") and path.endswith(".toml")
    return FOLDER + path.removeprefix(RECORDS).removesuffix(".toml") if is_record else path


def _revoked_mode(store: Store, path: str, revocation: Revision) -> str:
    """The mode that a revoked share had, whose record went with it."""
    touches = store.timeline.touches(revocation)
    records = (t.before for t in touches if t.path.startswith(RECORDS) and path_of(t.path) == path)
    record = next(records, None)
    return _mode_in(store.history.content(record)) if record else ""


def live_paths(store: Store) -> list[str]:
    """The latest changed first."""
    return [path for path in _all_paths(store) if store.cache.file(path)]


def shares(store: Store, *, revoked: bool = False) -> list[Share]:
    """The latest changed first."""
    paths = _all_paths(store) if revoked else live_paths(store)
    return [share for path in paths if (share := share_at(store, path))]


def pinned(store: Store) -> Iterator[Share]:
    """The oldest pin first, so that a new one never pushes it out of the brief."""
    found = []
    for record in store.cache.files(RECORDS):
        if record.path.endswith(".toml") and _mode_in(store.content(record)) == PINNED:
            since = next(store.timeline.versions(record.path)).revision
            found.append((since.time, store.timeline.path_today(path_of(record.path), since)))
    for path in dict.fromkeys(path for _, path in sorted(found)):
        if (share := share_at(store, path)) and share.mode == PINNED and not share.revoked:
            yield share


def share_at(store: Store, path: str) -> Share | None:
    """None if there never was one, or if it has been renamed."""
    versions = list(store.timeline.versions(path)) if is_share(path) else []
    last = next((version.touch.after for version in versions if version.touch.after), None)
    if last is None:
        return None
    revision, touch = versions[0]
    if not touch.after and any(t.moved_from == path for t in store.timeline.touches(revision)):
        return None
    editions = _editions(versions)
    current = next(edition for edition in editions if edition.hash == last)
    names = dict.fromkeys(version.touch.path for version in versions)
    records = filter(None, (store.read(record_for(name)) for name in names))
    title, mode, url = path.removeprefix(f"{FOLDER}/"), _mode_in(next(records, b"")), ""
    if path.endswith(LINK_SUFFIX):
        text = store.shown(decode(store.history.content(last)))
        if address := _ADDRESS.search(text):
            heading = text.lstrip().partition("\n")[0]
            title = heading[1:].strip() if heading.startswith("# ") else title
            mode, url = LINK, address[1]
    if touch.after:
        return Share(path, title, mode, url, editions, current)
    mode = mode if url else _revoked_mode(store, path, revision) or mode
    return Share(path, title, mode, url, editions, current, revision.time, revision.actor)


def version_of(store: Store, path: str, content_hash: str) -> int:
    editions = _editions(list(store.timeline.versions(path)))
    return next((edition.number for edition in editions if edition.hash == content_hash), 1)


def last_revocation(store: Store) -> str:
    """The id of the latest Change that took a share away; empty if none has."""
    query = """
        SELECT change FROM touches JOIN revisions USING (number)
        WHERE path > ? AND path < ? AND after IS NULL AND path NOT GLOB 'shared/.*'
        ORDER BY number DESC LIMIT 1
    """
    row = store.cache.db.execute(query, below(FOLDER)).fetchone()
    return str(row[0]) if row else ""


def _all_paths(store: Store) -> list[str]:
    return [path for (path,) in store.cache.db.execute(_LATEST_FIRST, below(FOLDER))]


def _editions(versions: list[Version]) -> tuple[Edition, ...]:
    """The same bytes keep their number, so undoing a new version brings the old one back."""
    first: dict[str, Edition] = {}
    for revision, touch in reversed(versions):
        if touch.after and touch.after not in first:
            details = (revision.time, revision.actor, revision.revision)
            first[touch.after] = Edition(len(first) + 1, touch.after, *details)
    return tuple(first.values())


def _mode_in(record: bytes, otherwise: str = INDEXED) -> str:
    try:
        mode = str(parse_toml(record).get("mode")).strip().lower()
    except ValueError:
        return otherwise
    return mode if mode in MODES else otherwise
