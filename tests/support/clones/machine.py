"""One person's computer: a home, a clock and a clone, and what that person can see there."""

import os
import re
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from spacekeeper import Space, SpaceError
from spacekeeper.base.system.folders import remove_folder
from tests.support.clocks import clock_off_by

MARKER = re.compile(r"mark\d+z")
NEEDS_REPAIR = ("history_damaged", "history_arriving")
# They quote texts, but nobody would look for a lost one there.
_GENERATED = ("events.log", "memory/MEMORY.md", "decisions/pending.md", "access.md")


def markers(*texts):
    decoded = (t.decode(errors="replace") if isinstance(t, bytes) else t or "" for t in texts)
    return set(MARKER.findall("\n".join(decoded).casefold()))


def files_in(root):
    """Contents by path, without `.space/` and the generated files."""
    found = {}
    for folder, below, names in os.walk(root, followlinks=True):
        below[:] = [name for name in below if name != ".space"]
        for file in (Path(folder, name) for name in names):
            found[file.as_posix()[len(str(root)) + 1 :]] = file.read_bytes()
    return {path: content for path, content in found.items() if path not in _GENERATED}


def copy_folder(source, target):
    """Git's objects never change, so links will do for them."""
    for folder, _, names in os.walk(source):
        os.mkdir(place := f"{target}{folder.removeprefix(str(source))}")
        copy = os.link if os.path.basename(os.path.dirname(folder)) == "objects" else shutil.copy
        for name in names:
            copy(f"{folder}/{name}", f"{place}/{name}")


def remove(folder):
    shutil.rmtree(folder, ignore_errors=True)
    remove_folder(folder)  # Slower, but it manages read-only files on Windows.


class Machine:
    def __init__(self, home):
        self.name, self.home, self.folder = home.name, home, home / "Harbour"
        self.days_off = 0
        self.may_be_damaged = False
        self.away = ""  # The folder that is a link, or has vanished.
        self.overwritten = set()  # In that folder, where no history had them any more.
        self._was_repaired_meanwhile = False
        self.undoable = []  # Revisions, each with the markers that it wrote.
        self._space = None

    @contextmanager
    def in_use(self):
        names = {"HOME": self.home, "USERPROFILE": self.home, "SPACEKEEPER_PERSON": self.name}
        names["SPACEKEEPER_HOME"] = self.home / "data"
        with ExitStack() as stack:
            stack.enter_context(patch.dict(os.environ, {k: str(v) for k, v in names.items()}))
            if self.days_off:
                stack.enter_context(clock_off_by(self.days_off))
            yield self

    @property
    def space(self):
        if self._space is None:
            self._space = Space.open(self.folder)
        return self._space

    def close(self):
        space, self._space = self._space, None
        try:
            if space:
                space.close()
        except SpaceError as error:
            if error.code not in NEEDS_REPAIR:
                raise

    def repair(self):
        self.may_be_damaged = False
        self.close()
        try:
            self._space = Space.repair(self.folder)
            self._was_repaired_meanwhile = True
        except SpaceError as error:
            if error.code != "not_damaged":
                raise

    def send_away(self, name, *, as_link):
        (self.folder / name).rename(self.home / "away")
        self.away, self._was_repaired_meanwhile = name, False
        if as_link:
            (self.folder / name).symlink_to(self.home / "away", target_is_directory=True)

    def bring_back(self):
        """What has been written in its place meanwhile stays."""
        if self.away:
            place, away, self.away = self.folder / self.away, self.home / "away", ""
            if place.is_symlink():
                place.unlink()
            elif place.exists():
                before = markers(*files_in(away).values())
                shutil.copytree(place, away, dirs_exist_ok=True)
                if self._was_repaired_meanwhile:
                    self.overwritten |= before - markers(*files_in(away).values())
                shutil.rmtree(place)
            away.rename(place)

    def on_disk(self):
        away = files_in(self.home / "away") if self.away else {}
        return markers(*files_in(self.folder).values(), *away.values())

    def in_user_root(self):
        return markers(*files_in(self.home / "data" / "User").values())

    def in_sight(self):
        """In a file, in the Inbox, or in a kept copy that a problem names. Not in history."""
        files = files_in(self.folder)
        shown = [content for path, content in files.items() if not path.startswith("proposals/")]
        inbox = self.space.inbox
        for proposal in inbox.list():
            shown += [proposal.summary.evidence.quote]
            shown += [said.quote for said in inbox.later_evidence(proposal)]
            shown += [files.get(proposal.file_for(planned)) for planned in proposal.planned]
        return markers(*shown) | self.in_kept_copies()

    def in_kept_copies(self):
        said = " ".join(problem.message for problem in self.space.health.report().problems)
        named = (copy for copy in self.folder.glob(".space/kept/*.*") if copy.name in said)
        return markers(*(c.read_bytes() for c in named if not c.name.endswith("events.log")))
