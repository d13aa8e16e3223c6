"""A document's text, converted once and kept in the cache with its secrets masked."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from spacekeeper.adapters.documents.formats import CONVERTED, Text, plain_text, suffix_of, text_in
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.store import Store

FOLDERS = ("shared/", "docs/")
BESIDE = ".txt"  # What a converted text adds to its file's name, in a rendered folder.


def text_of(store: Store, path: str, data: bytes) -> Text:
    """It raises `no_text`, with the cause, for a file that has none."""
    if plain_text(path, data) is not None:
        return text_in(path, data)
    return _kept(store, path, content_hash(data), lambda: data)


def recorded_text(store: Store, path: str, hashed: str) -> Text:
    """Of the version with this hash, whose bytes are only read if they are needed."""
    if suffix_of(path) in CONVERTED:
        return _kept(store, path, hashed, lambda: store.history.content(hashed))
    return text_of(store, path, store.history.content(hashed))


def is_converted(path: str) -> bool:
    """Whether jobs get its text in place of, or beside, its bytes."""
    return path.startswith(FOLDERS) and suffix_of(path) in CONVERTED


def _kept(store: Store, path: str, hashed: str, read: Callable[[], bytes]) -> Text:
    file = _folder(store) / f"{hashed}{suffix_of(path)[:8]}.json"
    kept: Any = read_derived(file, _whole)
    if kept is None:
        kept = _converted(store, path, read())
        with suppress(OSError):  # A sandboxed agent cannot, and converts it again next time.
            write_atomically(file, json.dumps(kept).encode(), private=True)
    if "error" in kept:
        raise SpaceError(*kept["error"])
    text = store.own_secrets.mask(kept["text"])
    return Text(text, tuple(kept["pages"]), kept["had_secret"] or text != kept["text"])


def _whole(kept: dict[str, Any]) -> dict[str, Any]:
    keys = ("error",) if "error" in kept else ("text", "pages", "had_secret")
    return {key: kept[key] for key in keys}


def forget_all(store: Store) -> None:
    shutil.rmtree(_folder(store), ignore_errors=True)


def _converted(store: Store, path: str, data: bytes) -> dict[str, object]:
    try:
        found = text_in(path, data)
    except SpaceError as error:
        return {"error": [error.code, error.message]}
    masked = store.gate().mask(found.text)
    return found._replace(text=masked, had_secret=masked != found.text)._asdict()


def _folder(store: Store) -> Path:
    return store.cache.folder / "texts"
