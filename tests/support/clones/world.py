"""Three machines and their remote, and the account of what must stay and what must not leave."""

import itertools
from dataclasses import dataclass

from spacekeeper import Space
from spacekeeper.adapters.models.base import ModelChoice
from tests.support.clones.machine import Machine, copy_folder, files_in, markers, remove
from tests.support.remotes import bare, everything_on, git

NAMES = ("Ana", "Ben", "Cy")
_FIRST_TEXTS = 8


@dataclass
class Job:
    machine: Machine
    id: str
    title: str  # This and the next two are markers.
    quote: str
    fact: str


def build(folder, model):
    """Level clones with a few texts each, and copies to restore. Paths are fixed from here on."""
    live = folder / "live"
    url, machines = str(bare(live / "remote.git")), [Machine(live / name) for name in NAMES]
    for machine in machines:
        with machine.in_use():
            if machine is machines[0]:
                _found(machine, url)
            else:
                Space.clone(url, machine.folder).close()
            machine.space.model.set(ModelChoice("openai", model.url, "scripted"))
            machine.space.sync.run()
            machine.space.sync.back_up(machine.home / "backup.zip")
            machine.close()
    remove(live / "remote.git/hooks")
    git(url, "config", "receive.autogc", "false")
    live.rename(folder / "start")


def _found(machine, url):
    Space.create(machine.folder).close()
    space, texts = machine.space, (f"mark{number}z" for number in range(_FIRST_TEXTS))
    for number in range(4):
        space.memory.add(f"It is {next(texts)}.", f"Berth {number}")
    for _ in range(2):
        space.board.add(f"Do {next(texts)}")
        space.knowledge.context(f"Saw {next(texts)}")
    space.sync.set_remote(url)


class World:
    def __init__(self, folder, model, is_automatic):
        self.is_automatic = is_automatic
        self.start, self.live, self.model = folder / "start", folder / "live", model
        copy_folder(self.start, self.live)
        self.remote = self.live / "remote.git"
        self.machines = [Machine(self.live / name) for name in NAMES]
        self._numbers = itertools.count()
        self.jobs = []
        self.owed = {self.new_marker() for _ in range(_FIRST_TEXTS)}  # Acknowledged, not removed.
        self.personal = set()  # Of private jobs.
        self.taken_back = set()  # Before they were sent.
        self.local = set()  # Owed to their own machine alone.

    def close(self):
        try:
            for machine in self.machines:
                with machine.in_use():
                    machine.close()
        finally:
            remove(self.live)

    def new_marker(self):
        return f"mark{next(self._numbers)}z"

    def ever_sent(self):
        return markers(everything_on(self.remote))

    def on_remote_now(self):
        return markers(git(self.remote, "grep", "-h", "", "space", "knowledge"))

    def take_back(self, machine, texts):
        """Those that the machine has in no other file, and has not sent, must never be sent."""
        self.taken_back |= texts - machine.on_disk() - self.ever_sent()

    def assert_nothing_leaked(self):
        if private := self.personal | self.taken_back:
            leaked = private & self.ever_sent()
            assert not leaked, f"Private, and on the remote: {sorted(leaked)}"

    def assert_nothing_lost(self):
        """What is the team's must have reached everybody, unless it waits in a kept copy."""
        sights, aside = [], set()
        for machine in self.machines:
            with machine.in_use():
                sights.append(machine.in_sight())
                aside |= machine.in_user_root() | machine.in_kept_copies()
                self.owed -= machine.overwritten
        lost = self.owed - aside.union(*sights)
        assert not lost, f"Acknowledged, and nowhere in sight: {sorted(lost)}"
        stuck = self.owed - self.local - aside - set.intersection(*sights)
        assert not stuck, f"Not on every machine: {sorted(stuck)}"

    def differences(self):
        """The paths in which the clones differ, apart from jobs and proposals that stayed home."""
        sent = set(git(self.remote, "ls-tree", "-rz", "--name-only", "space").split("\0"))
        clones = [files_in(machine.folder) for machine in self.machines]
        return sorted(
            path
            for path in set().union(*clones)
            if (path in sent or not path.startswith(("runs/", "proposals/")))
            and len({files.get(path) for files in clones}) > 1
        )
