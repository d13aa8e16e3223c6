"""`space.citations`: which file an agent's words name, and what that file held at the time."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.citations import mentions
from spacekeeper.base.text.codec import text_or_none
from spacekeeper.base.text.names import slug
from spacekeeper.context.recall.readable import space_folder
from spacekeeper.records.shares import texts
from spacekeeper.store.care import known_spaces
from spacekeeper.store.core import roots
from spacekeeper.store.core.paths import is_safe
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.timeline import Version

_RENDERED = re.compile(r".*/rendered/[^/]+/[0-9a-f]{16}/work/")
_NATIVE_SKILLS = re.compile(r"\.\w+/(?=skills/)")
_INSTRUCTIONS = re.compile(r"workspaces/([^/]+)/AGENTS\.md")
_LONGEST_PATH = 1000
_SPACE = ""


class Citation(NamedTuple):
    root: str  # "Agent", "User", or empty for the space.
    path: str
    first: int = 0  # 0 where no line is named.
    last: int = 0


class CitedText(NamedTuple):
    text: str | None  # None for what is not text.
    saved: str  # When this version was.
    today: str  # Its path now; empty if it is gone.
    has_changed: bool


class Citations:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, text: str, thread: str = "") -> list[tuple[int, int, Citation]]:
        """Where `text` names a file that history has, in order."""
        named: dict[str, Citation | None] = {}
        found, taken = [], bytearray(len(text))
        for start, end, path, first, last in mentions(text, str(self._store.root)):
            if path not in named:
                named[path] = self.named(path, thread)
            if (file := named[path]) and not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                found.append((start, end, file._replace(first=first, last=last)))
        return sorted(found)

    def named(self, path: str, thread: str = "") -> Citation | None:
        """`path` is as a job saw it: in the space, in its rendered folder, or absolute."""
        if len(path) > _LONGEST_PATH:
            return None
        stores = self._stores()
        for root, inside in self._readings(path.replace("\\", "/"), thread):
            if root in stores and is_safe(inside) and any(stores[root].timeline.versions(inside)):
                return Citation(root, inside)
            if texts.is_converted(inside.removesuffix(texts.BESIDE)) and path.endswith(
                texts.BESIDE
            ):
                return self.named(path.removesuffix(texts.BESIDE), thread)
        return None

    def read(self, citation: Citation, time: str) -> CitedText:
        """As it was at `time`; if it was not there then, the nearest version that was."""
        self._store.actor.require_person("read a file as it was")
        store, moment = self._stores().get(citation.root), _moment(time)
        versions = store.timeline.versions(citation.path) if store else ()
        then: Version | None = None
        for version in (version for version in versions if version.touch.after):
            then = version
            if _moment(version.revision.time) <= moment:
                break
        if not (store and then and then.touch.after):
            raise SpaceError("not_found", f"History has no file {citation.path!r}.")
        now = store.cache.file(store.timeline.path_today(then.touch.path, then.revision))
        text = text_or_none(store.history.content(then.touch.after))
        if then.touch.path.startswith(texts.FOLDERS):
            with suppress(SpaceError):
                text = texts.recorded_text(store, then.touch.path, then.touch.after).text
        return CitedText(
            text and self._store.gate().mask(text),
            then.revision.time,
            now.path if now else "",
            now is None or now.hash != then.touch.after,
        )

    def _stores(self) -> dict[str, Store]:
        return {_SPACE: self._store, **self._store.roots.existing()}

    def _readings(self, path: str, thread: str) -> Iterator[tuple[str, str]]:
        """Each root and path that it may mean, the likeliest first."""
        for root, store in self._stores().items():
            if path.startswith(start := f"{store.root.as_posix()}/"):
                yield root, path.removeprefix(start)
        rendered = _RENDERED.match(path)
        path = posixpath.normpath(path[rendered.end() :] if rendered else path)
        path = path[native.end() :] if (native := _NATIVE_SKILLS.match(path)) else path
        top, _, rest = path.partition("/")
        if top == "Spaces":
            name, _, inside = rest.partition("/")
            # Any name but another space's, as this one may have been renamed since.
            if f"{top}/{name}" == space_folder(self._store) or name not in self._other_spaces:
                yield _SPACE, inside
        elif top == "Thread":
            yield _SPACE, f"threads/{thread}/{rest}"
        elif top in (roots.AGENT, roots.USER):
            yield top, rest
        elif profile := _INSTRUCTIONS.fullmatch(path):
            yield _SPACE, f"agents/{profile[1]}.md"
        elif rendered and top != "skills":
            yield roots.AGENT, path
        else:
            yield from ((root, path) for root in (_SPACE, roots.AGENT, roots.USER))

    @cached_property
    def _other_spaces(self) -> set[str]:
        return {slug(s.name, "space") for s in known_spaces.listed() if s.id != self._store.id}


def _moment(time: str) -> datetime:
    """Now, for a time that cannot be read."""
    try:
        return datetime.fromisoformat(time).astimezone(UTC)
    except (ValueError, OverflowError):
        return clock.now()
