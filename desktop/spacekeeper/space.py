"""`Space`: the one object that the doors hold. Its areas load when they are first used."""

import os
import pkgutil
import sqlite3
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from spacekeeper import catalog
from spacekeeper.adapters.agents.catalog import acting_agent, surrounding_agent
from spacekeeper.base.errors import SpaceError
from spacekeeper.context.brief import brief
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.context.rendering.thread_folder import has_unended_jobs
from spacekeeper.records.memory.memories import Memories
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.team.decisions import Decisions
from spacekeeper.records.team.pending import Pending
from spacekeeper.records.team.team import Team
from spacekeeper.records.team.team_memory import TeamMemory
from spacekeeper.records.threads.threads import Threads
from spacekeeper.services.connect.skill_state import copies_are_behind
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.sync import Sync
from spacekeeper.store.care import known_spaces
from spacekeeper.store.care.config import Config
from spacekeeper.store.care.health import Health
from spacekeeper.store.care.secret_keeper import Secrets
from spacekeeper.store.core import foundation, roots
from spacekeeper.store.core.activity import Activity
from spacekeeper.store.core.actors import Actor, job_thread, this_person
from spacekeeper.store.core.change import Change, Edit, Outcome, Revision
from spacekeeper.store.core.comparison import Difference, differences
from spacekeeper.store.core.disclosure import as_seen
from spacekeeper.store.core.store import Store, Update
from spacekeeper.store.core.wiring import Wiring
from spacekeeper.store.review.inbox import Inbox
from spacekeeper.store.review.proposal import Proposal

if TYPE_CHECKING:
    from spacekeeper.context.brief.brief import Brief
    from spacekeeper.context.files.documents import Documents
    from spacekeeper.context.files.shares import Shares
    from spacekeeper.context.files.unsaved import UnsavedTexts
    from spacekeeper.context.files.workspace import Workspace
    from spacekeeper.context.recall.citations import Citations
    from spacekeeper.context.recall.meaning import Meaning
    from spacekeeper.context.recall.passages import Passages
    from spacekeeper.context.recall.readable import Readable
    from spacekeeper.records.jobs.jobs import Jobs
    from spacekeeper.records.knowledge.record import Knowledge
    from spacekeeper.records.memory.importer import Importer
    from spacekeeper.records.skills.skills import Skills
    from spacekeeper.records.tasks.board import Board
    from spacekeeper.services.connect.connections import Connections
    from spacekeeper.services.connect.hook_space import HookSpace
    from spacekeeper.services.learning.answers import Answerer
    from spacekeeper.services.learning.background_model import BackgroundModel
    from spacekeeper.services.learning.distiller import Distilled
    from spacekeeper.services.learning.effects import Effects
    from spacekeeper.services.learning.learning import Learning
    from spacekeeper.services.learning.past_jobs import PastJobs
    from spacekeeper.services.runner.profiles import Profiles
    from spacekeeper.services.runner.routines import Routines
    from spacekeeper.services.runner.runner import Runner
    from spacekeeper.services.setup.setup import Setup
    from spacekeeper.services.skills.library import Library
    from spacekeeper.services.skills.trials import Trials
    from spacekeeper.services.supervisor.supervisor import Supervisor
    from spacekeeper.services.tidy.tidy import Tidy


Area = TypeVar("Area")


def _place(folder: str | os.PathLike[str]) -> Path:
    root = Path(folder).expanduser().resolve()
    if not foundation.is_space(root):
        raise SpaceError("no_space", f"{root} is not a space: it has no space.toml.")
    return root


def _actor(agent: str | None, *, in_job: bool = False) -> Actor:
    routine = os.environ.get("SPACEKEEPER_ROUTINE", "")
    is_personal = in_job and not job_thread()
    return Actor.agent(agent, routine, is_personal=is_personal) if agent else this_person()


def _unopened(folder: str | os.PathLike[str], agent: str | None) -> Store:
    return Store(_place(folder), _actor(agent), Wiring(catalog.RECORD_KINDS))


class _Area(cached_property[Area]):
    """An area that is loaded at first use, and made from the store and the areas that it needs."""

    def __init__(self, place: str, *needs: str) -> None:
        def make(space: "Space") -> Area:
            area: Callable[..., Area] = pkgutil.resolve_name(f"{__package__}.{place}")
            return area(space._store, *(attrgetter(name)(space) for name in needs))

        super().__init__(make)


class Space:
    """A space or a root, as one actor has it open. Get one from `open` or `create`."""

    skills: "_Area[Skills]" = _Area("records.skills.skills:Skills")
    library: "_Area[Library]" = _Area("services.skills.library:Library", "skills", "jobs")
    trials: "_Area[Trials]" = _Area(
        "services.skills.trials:Trials", "inbox", "jobs", "past_jobs", "model"
    )
    tidying: "_Area[Tidy]" = _Area("services.tidy.tidy:Tidy", "meaning", "jobs")
    unsaved: "_Area[UnsavedTexts]" = _Area("context.files.unsaved:UnsavedTexts")
    threads: "_Area[Threads]" = _Area("records.threads.threads:Threads")
    board: "_Area[Board]" = _Area("records.tasks.board:Board")
    knowledge: "_Area[Knowledge]" = _Area("records.knowledge.record:Knowledge")
    routines: "_Area[Routines]" = _Area("services.runner.routines:Routines")
    profiles: "_Area[Profiles]" = _Area("services.runner.profiles:Profiles")
    runner: "_Area[Runner]" = _Area(
        "services.runner.runner:Runner", "jobs", "past_jobs", "sync.before_job"
    )
    jobs: "_Area[Jobs]" = _Area("records.jobs.jobs:Jobs")
    model: "_Area[BackgroundModel]" = _Area(
        "services.learning.background_model:BackgroundModel", "config", "jobs"
    )
    learning: "_Area[Learning]" = _Area("services.learning.learning:Learning", "jobs", "model")
    past_jobs: "_Area[PastJobs]" = _Area("services.learning.past_jobs:PastJobs", "jobs", "learning")
    effects: "_Area[Effects]" = _Area("services.learning.effects:Effects", "jobs", "past_jobs")
    setup: "_Area[Setup]" = _Area(
        "services.setup.setup:Setup", "connections", "model", "past_jobs", "jobs", "inbox"
    )
    files: "_Area[Readable]" = _Area("context.recall.readable:Readable")
    citations: "_Area[Citations]" = _Area("context.recall.citations:Citations")
    connections: "_Area[Connections]" = _Area(
        "services.connect.connections:Connections", "skills", "past_jobs"
    )
    importer: "_Area[Importer]" = _Area("records.memory.importer:Importer")
    shares: "_Area[Shares]" = _Area("context.files.shares:Shares")
    passages: "_Area[Passages]" = _Area("context.recall.passages:Passages")
    asking: "_Area[Answerer]" = _Area("services.learning.answers:Answerer", "workspace", "model")

    def __init__(self, folder: Path, actor: Actor, reached_from: "Space | None" = None) -> None:
        wiring = Wiring(
            catalog.RECORD_KINDS,
            may_evolve=lambda name: self.skills.may_evolve(name),
            rank=lambda *search: self.meaning.rank(*search),
            judge_claimed=self._judge_claimed,
            root_store=self._root_store,
        )
        store = Store(folder, actor, wiring, reached_from._store if reached_from else None)
        self._store: Store = store
        self._roots: dict[str, Space] = reached_from._roots if reached_from else {}
        self._others: dict[Path, Space] = {}
        self._opening = threading.Lock()
        self.repaired = ""
        self.memory = Memories(store)
        self.inbox = Inbox(store, catalog.PROPOSAL_KINDS)
        self.team = Team(store)
        self.team_memory = TeamMemory(store, self.inbox)
        self.decisions = Decisions(store)
        self.pending = Pending(store)
        self.activity = Activity(store)
        self.config = Config(store)
        self.secrets = Secrets(
            store, self._mask_again, lambda: self.connections.look_for_missed_jobs()
        )
        self.sync = Sync(store, self.tend)
        self.health = Health(store)

    @classmethod
    def open(
        cls, folder: str | os.PathLike[str], *, agent: str | None = None, in_job: bool = False
    ) -> Self:
        """Open a space as `agent`, as the agent that the environment names, or as this person.

        What an agent proposes `in_job` is private, unless that job runs in a team's thread.
        """
        in_job = in_job or bool(surrounding_agent())
        space = cls(_place(folder), _actor(agent or acting_agent(), in_job=in_job))
        store = space._store
        try:
            store.open()
            store.listen(space.sync.notice)
            space.secrets.catch_up()
            space.tend()
            if store.actor.is_person:
                known_spaces.remember(store.root)
                if has_unended_jobs(store.id):
                    space.runner.recover()
        except BaseException:
            store.close()
            raise
        return space

    @classmethod
    def create(cls, folder: str | os.PathLike[str], name: str = "") -> Self:
        """Make a space of a folder, adopting the files that it holds."""
        foundation.found(Path(folder).expanduser().resolve(), name)
        return cls.open(folder)

    @classmethod
    def open_or_create(cls, folder: Path, name: str = "") -> Self:
        return cls.open(folder) if foundation.is_space(folder) else cls.create(folder, name)

    @classmethod
    def clone(
        cls,
        address: str,
        folder: str | os.PathLike[str],
        progress: Progress | None = None,
        transcripts: bool = False,
    ) -> Self:
        """Make a space in a new or empty folder from a git remote."""
        from spacekeeper.services.sync.clone import clone

        actor = Actor.agent(agent) if (agent := acting_agent()) else this_person()
        root = Path(folder).expanduser().resolve()
        clone(address, root, actor, progress or Progress(), transcripts)
        return cls.open(root)

    @classmethod
    def restore(
        cls,
        archive: str | os.PathLike[str],
        folder: str | os.PathLike[str],
        progress: Progress | None = None,
    ) -> Self:
        """Verify a backup, and make a space of it in a new or empty folder."""
        from spacekeeper.services.sync.backup import restore

        root = Path(folder).expanduser().resolve()
        restore(Path(archive).expanduser(), root, progress or Progress())
        return cls.open(root)

    @classmethod
    def repair(cls, folder: str | os.PathLike[str]) -> Self:
        """Set aside the state files or the history that are damaged, and go on without them.

        A new history starts from today's files. `repaired` says what was done.
        """
        from spacekeeper.store.care.repair import repair

        _actor(acting_agent()).require_person("start a new history")
        done = repair(_unopened(folder, None), lambda: cls.open(folder))
        space = cls.open(folder)
        space.repaired = done
        return space

    @staticmethod
    def for_hook(folder: Path, agent: str, project: Path) -> "HookSpace":
        """Without opening the space, which could mean waiting for it."""
        from spacekeeper.services.connect.hook_space import HookSpace

        return HookSpace(_unopened(folder, agent), project)

    def close(self) -> None:
        try:
            if self._store.private.is_dir():
                # On a full disk this would hide how the work itself ended. Opening does it too.
                with suppress(OSError, sqlite3.OperationalError):
                    self.tend()
                    self.sync.send_soon(to_fetch=True)
        finally:
            self._store.close()
            while self._others:
                self._others.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self._store.root

    @property
    def name(self) -> str:
        return self._store.settings.text("name") or self.path.name

    @property
    def projects(self) -> Projects:
        return Projects(self._store)

    @property
    def actor(self) -> Actor:
        return self._store.actor

    def holds(self, *names: str) -> bool:
        """Whether it has any of these files, or a file in any of these folders."""
        cache = self._store.cache
        return any(cache.file(name) or cache.count(name, most=1) for name in names)

    def area(self, make: Callable[[Store], Area]) -> Area:
        """The area of a kind of record that has no name here, such as `space.area(Recipes)`."""
        return make(self._store)

    def root(self, name: str) -> "Space":
        """The "Agent" or the "User" root, which works as a space does. It closes with this one."""
        return self if self._store.roots.get(name) is self._store else self._roots[name]

    @property
    def root_name(self) -> str:
        """Empty, unless this is a root."""
        return self._store.root_name

    def holder_of(self, path: str) -> tuple["Space", str]:
        """Who holds a path such as `User/USER.md` or `Spaces/NAME/docs`, and the path inside."""
        top, name, below = (*path.split("/", 2), "", "")[:3]
        if top == "Spaces" and name:
            if not (known := self.workspace.spaces().get(name)):
                raise SpaceError("not_found", f"You have no space called {name!r}.")
            if known.folder != self.path:
                self.actor.require_person("work in another space; an agent can `fetch` from it")
            return self._other(known.folder), below
        name, inside = roots.split(path)
        return self.root(name) if name else self, inside

    @cached_property
    def workspace(self) -> "Workspace":
        from spacekeeper.context.files.workspace import Workspace

        return Workspace(self._store, lambda folder: self._other(folder)._store)

    @cached_property
    def documents(self) -> "Documents":
        from spacekeeper.context.files.documents import Documents

        return Documents(self._store, lambda: self.skills)

    @cached_property
    def meaning(self) -> "Meaning":
        from spacekeeper.context.recall.meaning import Meaning

        return Meaning(
            self._store, (lambda: self.passages.corpus(), lambda: self.past_jobs.corpus())
        )

    @cached_property
    def supervisor(self) -> "Supervisor":
        from spacekeeper.services.supervisor.supervisor import Supervisor

        return Supervisor(self._store, self)

    def distil(self, share: str, must_stop: Callable[[], bool] = bool) -> "Distilled":
        from spacekeeper.services.learning.distiller import distil

        return distil(self._store, self.model, self.shares.get(share), must_stop)

    def brief(self, request: str = "", project: str | None = None) -> brief.Brief:
        """What matches `request` comes first. `project` is a folder or a name; by default, here."""
        name = self.projects.here() if project is None else self.projects.named(project)
        sees_all = project is None and not name and self.actor.is_person
        recipient = Recipient(name, self.projects.folder_of(name), self.actor.name, sees_all)
        return brief.build(self._store, recipient, request=request)

    def brief_for_chat(self, request: str = "", project: str | None = None) -> "Brief":
        from spacekeeper.context.brief import for_chat

        name = self.projects.here() if project is None else self.projects.named(project)
        return for_chat.build(self._store, name, request)

    def memories_of(self, *memory_ids: str) -> tuple[Memories, list[str]]:
        """The memories of the space or the root that holds these, and their ids there."""
        root, ids = self.workspace.locate_all(memory_ids)
        return self.memories_in(root), ids

    def change_memories(self, ids: Sequence[str], change: Callable[..., Outcome]) -> Outcome:
        """Call a method of `Memories`, once for each place that holds any of them."""
        places: dict[str, list[str]] = {}
        for root, inside in map(self.workspace.locate, ids):
            places.setdefault(root, []).append(inside)
        # The space's own last, as that is the one that the window offers to undo.
        return [change(self.memories_in(root), *places[root]) for root in sorted(places)[::-1]][-1]

    def memories_in(self, root: str | None) -> Memories:
        """Those of a root, or with no name the space's own."""
        return (self.root(root) if root else self).memory

    def overtaken(self, proposals: Sequence[Proposal] | None = None) -> dict[str, str]:
        """The proposals that later changes have made pointless: why, by id."""
        from spacekeeper.services.learning.overtaken import overtaken

        return overtaken(
            self._store, self.inbox, self.inbox.list() if proposals is None else proposals
        )

    def backed_by(self) -> dict[str, list[str]]:
        """By a job's run file, the titles of the waiting proposals that it is evidence for."""
        titles: dict[str, list[str]] = {}
        for proposal in self.inbox.list():
            for found in (proposal.summary.evidence, *self.inbox.later_evidence(proposal)):
                titles.setdefault(found.job, []).append(proposal.title)
        return titles

    def log(self, limit: int | None = None) -> list[Revision]:
        """Newest first."""
        return as_seen(self._store, self._store.timeline.newest_first(limit))

    def history(self, path: str) -> list[Revision]:
        """The revisions of a file, a folder or a memory's id, newest first."""
        from spacekeeper.context.files.past import revisions_of

        return revisions_of(self._store, path)

    def differences(self, older: Revision | None, newer: Revision) -> list[Difference]:
        return differences(self._store, older, newer)

    def undo(self, revision: str | None = None) -> Outcome:
        return self.workspace.undoing.undo(revision)

    def redo(self) -> Outcome:
        return self.workspace.undoing.redo()

    def refresh(self, hints: Collection[str] | None = None, *, with_roots: bool = False) -> None:
        """Catch up with other programs' edits: everywhere, or only at the hinted paths."""
        self._store.catch_up(hints)
        if hints is None or with_roots:
            self._store.catch_up_roots()
        self.secrets.catch_up()

    def listen(self, listener: Callable[[Update], None]) -> None:
        """A root's paths come under its name, such as `User/USER.md`."""
        self._store.listen(listener)

    def tend(self) -> None:
        """Bring the generated files up to date. Opening and closing do it too."""
        for kind in self._store.wiring.kinds:
            kind.tend(self._store)
        for name in self._store.roots.existing():
            self._roots[name].tend()
        if copies_are_behind(self._store):
            with suppress(OSError):  # A sandboxed agent cannot; its next hook will.
                self.connections.refresh_skills()

    def repack(self) -> bool:
        from spacekeeper.store.core.upkeep import repack_if_due

        self.sync.repack()
        return not self._store.read_only and repack_if_due(self._store.history.folder)

    def reindex(self) -> None:
        with self._store.writing():
            self._store.cache.rebuild(self._store.history)
            self.passages.forget_all()
            self._store.catch_up()

    def _root_store(self, folder: Path) -> Store:
        root = Space(folder, self.actor, reached_from=self)
        self._roots[root.root_name] = root
        return root._store

    def _other(self, folder: Path) -> "Space":
        """It closes with this one."""
        with self._opening:
            if folder != self.path and folder not in self._others:
                agent = None if self.actor.is_person else self.actor.name
                self._others[folder] = Space.open(folder, agent=agent)
        return self._others.get(folder, self)

    def _judge_claimed(self, agent: str, edits: Sequence[Edit]) -> Change | None:
        from spacekeeper.context.writeback.agent_edits import file_if_it_waits

        return file_if_it_waits(self._store, agent, edits)

    def _mask_again(self) -> None:
        from spacekeeper.records.jobs.intake import mask_again
        from spacekeeper.services.skills.results import mask_results

        mask_again(self._store, self.jobs)
        mask_results(self._store)
        self.passages.forget_all()
        self.tend()
