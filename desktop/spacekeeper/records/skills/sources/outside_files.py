"""Bringing along the files of a source that a skill links to outside its own folder."""

import posixpath
from collections import deque
from collections.abc import Mapping
from urllib.parse import quote

from spacekeeper.base.text.codec import text_or_none
from spacekeeper.base.text.names import first_free
from spacekeeper.records.skills.links import (
    OWN_FOLDER,
    Link,
    is_page,
    leads_into,
    links_in,
    paths_in,
    relinked,
)
from spacekeeper.records.skills.names import is_portable
from spacekeeper.records.skills.soundness import MOST_BYTES, MOST_FILES
from spacekeeper.records.skills.sources.tree import Tree, TreeFile, is_private, places_of
from spacekeeper.store.core.kinds import SKILL_FILE

FOLDER = "bundled"
# A page that comes along may link on to the whole of its repository.
_MOST_HOPS = 2
_MOST_BROUGHT = 200
_MOST_ABOVE = 8


class OutsideFiles:
    """Only what the source itself holds is taken. What is not is named later, as a dead link."""

    def __init__(
        self, tree: Tree, inside: str, files: Mapping[str, TreeFile], names: Mapping[str, str]
    ) -> None:
        """`names` has the name of each skill of the source, by its folder."""
        self.brought: dict[str, TreeFile] = {}
        self.relinks: dict[str, dict[str, str]] = {}  # By page: what to write for each link.
        self.left: dict[str, None] = {}  # Paths that lead somewhere in the source, but not here.
        self._members, self._inside, self._files, self._names = tree.whole, inside, files, names
        self._below, self._title = tree.below, tree.title
        self._room = MOST_BYTES - sum(file.size for file in files.values())
        self._above = [posixpath.join(inside, *[".."] * up) for up in range(1, _MOST_ABOVE + 1)]
        self._placed: dict[str, str] = {}
        self._pages = deque((p, posixpath.join(inside, p), 0) for p in files if is_page(p))
        while self._pages:
            self._follow(*self._pages.popleft())

    def _follow(self, page: str, origin: str, hops: int) -> None:
        member = self._files.get(page) or self.brought[page]
        text = text_or_none(member.read(MOST_BYTES)) or ""
        for link in links_in(page, text):
            if link.is_personal:
                self._follow_personal(link)
                continue
            is_whole = not hops and any(leads_into(self._files, p) for p in link.places())
            target = "" if is_whole else self._target(link, origin)
            if place := target and self._place(target, hops):
                if link.variable:
                    new = (OWN_FOLDER if link.kind == "plugin" else link.variable) + place
                else:
                    new = _from_page(page, place)
                    new = quote(new) if " " in new else new
                if new != link.written.rstrip("/"):
                    ending = "/" * link.written.endswith("/")
                    self.relinks.setdefault(page, {})[link.written] = new + ending
        if not hops:
            named = paths_in(relinked(text, page, self.relinks.get(page, {})))
            self.left |= dict.fromkeys(path for path in named if self._is_left(page, path))

    def _follow_personal(self, link: Link) -> None:
        """Its author had it in a folder such as `~/.claude/skills`, where it will not be."""
        name, _, rest = link.path.rstrip("/").partition("/")
        for home in (self._inside, *self._names):
            if name not in (self._names[home], posixpath.basename(home) or self._title):
                continue
            if rest and posixpath.join(home, rest) in self._below:
                place = rest if home == self._inside else f"../{self._names[home]}/{rest}"
                ending = "/" * link.written.endswith("/")
                self.relinks.setdefault(link.file, {})[link.written] = OWN_FOLDER + place + ending
                return
            if link.file == SKILL_FILE and not rest:  # As often, this says where to install it.
                self.left[link.written] = None

    def _is_left(self, page: str, path: str) -> bool:
        """A bare path may as well mean the reader's own project, so it is never rewritten."""
        own = (posixpath.normpath(posixpath.join(top, path)) for top in ("", f"{page}/.."))
        if path.startswith("../") or any(p in self._files or p in self.brought for p in own):
            return False
        places = (posixpath.normpath(posixpath.join(top, path)) for top in self._above)
        if not (target := next((p for p in places if p in self._members), "")):
            return False
        home = self._home_of(target)
        return not home or self._names[home] != posixpath.basename(home)

    def _home_of(self, target: str) -> str:
        return next((place for place in places_of(target) if place in self._names), "")

    def _target(self, link: Link, origin: str) -> str:
        """Its place in the source."""
        starts = [posixpath.dirname(origin), self._inside]
        if link.variable:  # Whichever folder above is the plugin's. Some take it for their own.
            starts = [self._inside] * (link.kind != "plugin") + self._above
        places = (posixpath.normpath(posixpath.join(start, link.path)) for start in starts)
        return next((p for p in places if p in self._below), "")

    def _place(self, target: str, hops: int) -> str:
        """Where it will be, from the skill's top; empty if it stays behind."""
        if home := self._home_of(target):
            rest = target[len(home) + 1 :]
            own = home == self._inside
            return rest or "." if own else posixpath.join("..", self._names[home], rest).rstrip("/")
        if target not in self._placed and hops < _MOST_HOPS:
            self._bring(target, hops)
        return self._placed.get(target, "")

    def _bring(self, target: str, hops: int) -> None:
        wanted = {
            path: member
            for path in self._below[target]
            if not ((member := self._members[path]).flaw or member.link)
            and not is_private(path, self._inside)
        }
        count, size = len(self.brought) + len(wanted), sum(m.size for m in wanted.values())
        is_too_much = count > min(_MOST_BROUGHT, MOST_FILES - len(self._files)) or size > self._room
        holds_a_skill = any(f"{home}/".startswith(f"{target}/") for home in self._names)
        if not wanted or is_too_much or holds_a_skill:
            return
        shared = posixpath.commonpath([f"/{target}", f"/{self._inside}"])
        below = (p for p in f"/{target}"[len(shared) :].split("/") if p not in ("", ".."))
        taken = {path.casefold() for path in self._files}
        if target in wanted:
            taken |= {path.casefold() for path in self.brought}
        stem, suffix = posixpath.splitext("/".join([FOLDER, *below]))
        place = first_free(stem, suffix, lambda path: leads_into(taken, path.casefold()))
        self._placed[target], self._room = place, self._room - size
        for path, member in wanted.items():
            if is_portable(new := place + path[len(target) :]) and new not in self.brought:
                self.brought[new], self._placed[path] = member, new
                # A repository's front page links to all of it, and none of that is the skill's.
                far = _MOST_HOPS if path.lstrip("./").lower() == "readme.md" else hops + 1
                self._pages += [(new, path, far)] if is_page(new) else []


def _from_page(page: str, place: str) -> str:
    if place.startswith("../"):
        return "../" * page.count("/") + place
    return posixpath.relpath(f"/{place}", posixpath.dirname(f"/{page}"))
