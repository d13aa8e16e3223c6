"""Handing a job's changes to their owners, as the agent's Changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.front_matter import Document
from spacekeeper.context.rendering import generated, layout
from spacekeeper.context.writeback.agent_edits import hand_back, on_todays_files
from spacekeeper.context.writeback.inspection import ChangedFile, Inspection
from spacekeeper.records.jobs.jobs import Job, WrittenFile
from spacekeeper.records.knowledge.rules import without_repeats
from spacekeeper.records.team import smriti, team_memory
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.kinds import APPLY, MEGABYTE, kind_of, skill_of
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.replay import ReplayedFile
from spacekeeper.store.core.store import Store

# More proposals of one kind than a person would read one by one become a single one.
_MOST_SINGLE_PROPOSALS = 20
# Contents are held in memory until their Change lands.
_LARGEST_BATCH = 200 * MEGABYTE
# These are no fault of the file, so handing back is tried again.
_PASSING = ("busy", "disk", "gone", "unfinished", "no_keyring", "damaged", "history_arriving")


def write_back(inspection: Inspection, job: Job, routine: str) -> list[WrittenFile]:
    """Doing it again, as after a crash, changes and proposes nothing twice."""
    by_owner: dict[str, list[ChangedFile]] = defaultdict(list)
    for changed in inspection.changed:
        by_owner[changed.lane.owner].append(changed)
    written = []
    for owner, changes in by_owner.items():
        root = layout.ROOT_OF.get(owner)
        store = inspection.space.roots.get(root) if root else inspection.space
        store.catch_up({changed.lane.source for changed in changes})
        written += _Owner(inspection, store, owner, job, Actor.agent(job.agent, routine)).take(
            changes
        )
    return written


@dataclass
class _Owner:
    inspection: Inspection
    store: Store
    name: str
    job: Job
    agent: Actor

    def take(self, changes: Sequence[ChangedFile]) -> list[WrittenFile]:
        written = [w for c in changes if c.lane.source == smriti.PATH for w in self._learnings(c)]
        waiting = list(_batches([c for c in changes if c.lane.source != smriti.PATH]))
        while waiting:
            batch = waiting.pop(0)
            try:
                with self.store.writing():
                    written += self._take_batch(batch)
            except _ApartError:
                waiting += [[changed] for changed in batch]
            except SpaceError as error:
                if error.code in _PASSING:
                    raise
                for changed in batch:
                    self.inspection.reject(changed.path, error)
        return written

    def _learnings(self, changed: ChangedFile) -> Iterator[WrittenFile]:
        """Team memory takes no edit: each line that the job added is proposed by itself."""
        given = changed.rendered.item.given if changed.rendered else None
        edited = changed.file.read_bytes() if changed.file else None
        agent, thread, run = self.agent, self.inspection.thread.name, self.job.run
        try:
            texts = team_memory.new_lines(given, edited)
        except SpaceError as error:
            self.inspection.reject(changed.path, error)
            return
        if not texts:
            message = "Team memory changes only by promotion. A new line proposes a learning."
            self.inspection.reject(changed.path, SpaceError("refused", message))
        for text in texts:
            try:
                outcome = team_memory.propose(self.store, agent, text, thread=thread, job=run)
            except SpaceError as error:
                if error.code in _PASSING:
                    raise
                self.inspection.reject(changed.path, error)
            else:
                if outcome.status == "proposed":
                    yield WrittenFile(changed.path, self.name, outcome.status, outcome.id)

    def _take_batch(self, batch: Sequence[ChangedFile]) -> list[WrittenFile]:
        store, skill = self.store, skill_of(batch[0].lane.source)
        steps = {changed.path: step for changed in batch if (step := self._step(changed))}
        if not steps:
            return []
        since = self.inspection.manifest.note(f"since {self.name}")
        rendered_at = store.timeline.find(since) if since else store.timeline.newest_first(1)[0]
        found = on_todays_files(store, list(steps.values()), rendered_at)
        # A skill is judged whole. Of other files, one in trouble must not hold up the rest.
        can_part = len(batch) > 1 and not skill
        if found.has_conflict and can_part:
            raise _ApartError
        where = f", in the job “{self.job.title}”"
        try:
            outcome = hand_back(store, self.agent, found, self.job.run, where)
        except SpaceError as error:
            raise (_ApartError if can_part else error) from None
        proposal = outcome.id if outcome.status == "proposed" else ""
        return [WrittenFile(path, self.name, outcome.status, proposal) for path in steps]

    def _step(self, changed: ChangedFile) -> ReplayedFile | None:
        """What the job wants of the source. None if it has only changed what we added."""
        source, item = changed.lane.source, changed.rendered and changed.rendered.item
        content = changed.file.read_bytes() if changed.file else None
        base = (item.base or None) if item else None
        if item and item.given is not None and content is not None:
            given, original = item.given, self.store.history.content(base) if base else b""
            if changed.path == generated.INSTRUCTIONS:
                given, content = (_ended(generated.own_part(text)[0]) for text in (given, content))
            if content == given:
                return None
            content, _ = merge_contents(source, given, original, content)
        elif not item and content is not None and kind_of(source).is_memory:
            content = self._with_origin(content)
        elif content is not None:
            content = without_repeats(self.store, source, base, content)
        if content is None and base is None:
            return None
        keeps_bit = item and item.executable == changed.executable
        return ReplayedFile(
            source, base, source, content, None if keeps_bit else changed.executable
        )

    def _with_origin(self, memory: bytes) -> bytes:
        return str(Document.parse(memory.decode()).with_value("source", self.job.run)).encode()


class _ApartError(Exception):
    """The batch must be handed in a file at a time."""


def _batches(changes: Sequence[ChangedFile]) -> Iterator[list[ChangedFile]]:
    """Each becomes one Change: a skill, a proposal, or files that are saved as they are."""
    groups: dict[str, list[ChangedFile]] = defaultdict(list)
    for changed in changes:
        rule, skill = kind_of(changed.lane.source), skill_of(changed.lane.source)
        kind = "saved" if rule.agent is APPLY else "memory" if rule.is_memory else "file"
        groups[f"skills/{skill}" if skill else kind].append(changed)
    for kind, group in groups.items():
        if kind.startswith("skills/"):
            yield group
        elif kind == "saved" or len(group) > _MOST_SINGLE_PROPOSALS:
            yield from _within_size(group)
        else:
            yield from ([changed] for changed in group)


def _within_size(group: Sequence[ChangedFile]) -> Iterator[list[ChangedFile]]:
    batch: list[ChangedFile] = []
    size = 0
    for changed in group:
        if size > _LARGEST_BATCH:
            yield batch
            batch, size = [], 0
        batch.append(changed)
        size += changed.file.stat().st_size if changed.file else 0
    yield batch


def _ended(text: bytes) -> bytes:
    return text.rstrip(b"\n") + b"\n" if text.strip() else b""
