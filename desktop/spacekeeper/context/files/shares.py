"""`space.shares`: sharing documents and links with the team, and taking them back."""

import builtins
import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from spacekeeper.adapters.documents.formats import Text, suffix_of, text_in
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import is_utf8, one_line, shorten
from spacekeeper.base.text.names import slug
from spacekeeper.records.shares import shelf, texts
from spacekeeper.records.shares.acknowledgements import acknowledge, acknowledged
from spacekeeper.records.shares.shelf import FOLDER, INDEXED, LINK, PINNED, Edition, Share
from spacekeeper.records.team import distilled
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.content import check_size
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Summary
from spacekeeper.store.review.submission import Submission, changing

_PINS_SHARE_OF_THE_BRIEF = 0.5
_SHARED_BY_VERSIONS, _MOST_COMPARED = 0.3, 200_000
_ADDRESS = re.compile(r"https?://[^\s<>\x00-\x1f/][^\s<>\x00-\x1f]{0,2000}", re.IGNORECASE)


class CheckedFile(NamedTuple):
    """A file that has been read and checked, which is slow and needs no lock."""

    path: str
    data: bytes
    text: str


class Shares:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self, *, revoked: bool = False) -> list[Share]:
        """The latest changed first. Only a person sees the revoked ones."""
        return shelf.shares(self._store, revoked=revoked and self._store.actor.is_person)

    def get(self, name: str) -> Share:
        """By its path, or its name in `shared/`."""
        for path in (name, f"{FOLDER}/{name}") if is_utf8(name) else ():
            share = shelf.share_at(self._store, path)
            if share and (self._store.actor.is_person or not share.revoked):
                return share
        raise SpaceError("not_found", f"Nothing called {name!r} is shared.")

    def text(self, share: Share) -> Text:
        """It raises `no_text`, with the cause, for a file that has none."""
        return texts.recorded_text(self._store, share.path, share.current.hash)

    def text_of(self, path: str, data: bytes) -> str:
        """Of any document, shared or not. It raises `no_text` as `text` does."""
        return self._store.own_secrets.mask(texts.text_of(self._store, path, data).text)

    def problem(self, share: Share) -> str:
        """Of a file that came into `shared/` unchecked, by another program."""
        try:
            had_secret = self.text(share).had_secret
        except SpaceError as error:
            return error.message
        return (
            "It holds a secret. Agents get only its text, with that masked." if had_secret else ""
        )

    def acknowledged(self, share: Share, edition: Edition | None = None) -> builtins.list[str]:
        return acknowledged(self._store, share, edition or share.current)

    def acknowledge(self, given: Collection[str]) -> None:
        """As the agent that has just been given a brief with these paths."""
        acknowledge(self._store, self._store.actor.name, given)

    @property
    def pin_cap(self) -> int:
        """In characters, for all pinned shares together."""
        return int(self._store.settings.number("brief.budget") * _PINS_SHARE_OF_THE_BRIEF)

    def add(self, file: str | os.PathLike[str], mode: str = "", *, replaces: str = "") -> Outcome:
        offered = self.examine(file)
        doubt = self.doubt(offered, replaces) if replaces else ""
        outcome = self.publish(offered, mode, replaces=replaces)
        return replace(outcome, warnings=(*outcome.warnings, *filter(None, [doubt])))

    def doubt(self, offered: CheckedFile, replaces: str) -> str:
        """Why the file may be another document, and no new version. Empty if it seems to be one."""
        share = self._live(replaces)
        try:
            old, new = (_words_in(text) for text in (self.text(share).text, offered.text))
        except SpaceError:
            return ""
        is_alike = len(old & new) >= min(len(old), len(new)) * _SHARED_BY_VERSIONS
        return "" if is_alike else f"The new file has little in common with {share.title}."

    def examine(self, file: str | os.PathLike[str]) -> CheckedFile:
        source, store = Path(file).expanduser(), self._store
        if not source.is_file():
            what = "is a folder. Share the files in it" if source.is_dir() else "is not there"
            raise SpaceError("not_found", f"{one_line(str(source))} {what}.")
        suffix = source.suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]+", source.suffix) else ""
        path = f"{FOLDER}/{slug(source.stem, 'document')}{suffix}"
        if source.resolve().is_relative_to(store.root / FOLDER):
            path = source.resolve().relative_to(store.root).as_posix()
        check_size(path, source.stat().st_size)
        data = source.read_bytes()
        text = text_in(one_line(source.name), data).text
        store.gate().check(text, one_line(source.name))
        return CheckedFile(path, data, text)

    def publish(self, offered: CheckedFile, mode: str = "", *, replaces: str = "") -> Outcome:
        """A file of the same name, or the one that it `replaces`, gets a new version."""
        store = self._store
        with changing(store, FOLDER) as draft:
            old = self._live(replaces) if replaces else shelf.share_at(store, offered.path)
            old = None if old and old.revoked else old
            path = offered.path
            if old and old.mode == LINK:
                raise SpaceError("invalid", f"{old.title} is a link, which has no file.")
            if old:
                path = old.path
                if suffix_of(path) != suffix_of(offered.path):
                    stem = path[: len(path) - len(suffix_of(path))]
                    path = draft.free_path(stem + suffix_of(offered.path))
                draft.move(old.path, path, offered.data)
                draft.delete(shelf.record_for(old.path))
            else:
                draft.write(path, offered.data)
            mode = mode or (old.mode if old else INDEXED)
            self._draft_mode(draft, path, mode, len(offered.text), old)
            if old and store.read(old.path) == offered.data:
                return _submit("mode", f"Made {path} {mode}", path, draft)
            deed = ("edit", "Published a new version of") if old else ("add", "Shared")
            return _submit(deed[0], f"{deed[1]} {path}, {mode}", path, draft)

    def add_link(self, url: str, title: str = "") -> Outcome:
        """It is stored, and never fetched."""
        store, url = self._store, url.strip()
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = None
        if not (parts and _ADDRESS.fullmatch(url) and is_utf8(url)):
            raise SpaceError("invalid", "A link is a web address that starts with https://.")
        if parts.password:
            raise SpaceError("secret", "The link holds a password. Share it without one.")
        store.gate().check(f"{url}\n{title}", "The link")
        url = parts.scheme + url[len(parts.scheme) :]
        title = shorten(title, 200) or shorten(parts.netloc + parts.path.rstrip("/"), 200)
        with changing(store) as draft:
            same = next((share.path for share in self.list() if share.url == url), None)
            name, number = slug(title, LINK), 1
            path = same or f"{FOLDER}/{name}{shelf.LINK_SUFFIX}"
            while not same and draft.free_path(path) != path:
                path = f"{FOLDER}/{name}-{(number := number + 1)}{shelf.LINK_SUFFIX}"
            draft.write(path, f"# {title}\n\n<{url}>\n".encode())
            return _submit("add", f"Shared the link “{title}”", path, draft)

    def set_mode(self, name: str, mode: str) -> Outcome:
        if (share := self._live(name)).mode == LINK:
            raise SpaceError("invalid", "A link is only stored. Share the document itself.")
        characters = len(self.text(share).text) if mode != INDEXED else 0
        with changing(self._store) as draft:
            self._draft_mode(draft, share.path, mode, characters, share)
            return _submit("mode", f"Made {share.path} {mode}", share.path, draft)

    def revoke(self, name: str) -> Outcome:
        with changing(self._store, FOLDER) as draft:
            if (share := self.get(name)).revoked:
                return Outcome("applied", share.path)
            draft.delete(share.path)
            draft.delete(shelf.record_for(share.path))
            if self._store.actor.is_person:
                distilled.withdraw(self._store, draft, share.path)
            return _submit("revoke", f"Revoked {share.path}", share.path, draft)

    def restore(self, name: str) -> Outcome:
        """Bring a revoked share back as it last was."""
        store, warnings = self._store, list[str]()
        store.actor.require_person("bring a share back")
        with changing(store, FOLDER) as draft:
            if not (share := self.get(name)).revoked:
                return Outcome("applied", share.path)
            draft.write(share.path, store.history.content(share.current.hash))
            if (mode := share.mode) in shelf.MODES:
                try:
                    self._draft_mode(draft, share.path, mode, self._length(share), None)
                except SpaceError as error:
                    warnings.append(f"It is indexed now, and no longer pinned. {error.message}")
            outcome = _submit("restore", f"Brought back {share.path}", share.path, draft)
        return replace(outcome, warnings=(*outcome.warnings, *warnings))

    def _live(self, name: str) -> Share:
        if (share := self.get(name)).revoked:
            raise SpaceError("not_found", f"{share.path} has been revoked. Bring it back first.")
        return share

    def _draft_mode(
        self, draft: Draft, path: str, mode: str, characters: int, old: Share | None
    ) -> None:
        if mode not in shelf.MODES:
            raise SpaceError("invalid", f"A share's mode is one of {', '.join(shelf.MODES)}.")
        if mode == PINNED:
            self._require_room(path, characters, old)
        draft.write(shelf.record_for(path), f'mode = "{mode}"\n'.encode())

    def _require_room(self, path: str, characters: int, old: Share | None) -> None:
        others = [share for share in shelf.pinned(self._store) if share != old]
        used = sum(map(self._length, others))
        if used + characters > self.pin_cap:
            taken = f", {used:,} of which are taken" if used else ""
            raise SpaceError(
                "too_large",
                f"{path} has {characters:,} characters. Pinned shares may have {self.pin_cap:,} "
                f"together, half the brief's budget{taken}. Share it as indexed, shorten it, "
                "or raise the budget.",
            )

    def _length(self, share: Share) -> int:
        try:
            return len(self.text(share).text)
        except SpaceError:
            return 0


def _words_in(text: str) -> set[str]:
    """Not the short ones, which any two texts share."""
    return set(re.findall(r"[^\W\d]{4,}", text[:_MOST_COMPARED].casefold()))


def _submit(action: str, reason: str, path: str, draft: Submission) -> Outcome:
    draft.drop_idle_edits()  # Or a proposal for a new mode would carry the whole document.
    return draft.submit(f"share.{action}", reason, Summary("share", path, path))
