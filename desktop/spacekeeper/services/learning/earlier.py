"""Learning from many conversations: what agents saved of a project, or an export of chats."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from spacekeeper.adapters.agents.history import earlier_jobs
from spacekeeper.adapters.importers.chat_memories import read_exported
from spacekeeper.adapters.models.failures import HOLDS
from spacekeeper.adapters.transcripts.conversation import EarlierJob, Transcript, Turn
from spacekeeper.adapters.transcripts.exports import chats
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.exclusions import Exclusions
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.services.learning.background_model import CHARACTERS_PER_TOKEN
from spacekeeper.services.learning.digest import digest
from spacekeeper.services.learning.learning import Learned, Learning
from spacekeeper.services.learning.parts import parts
from spacekeeper.services.learning.stoppage import MOST_FAILED
from spacekeeper.store.core.store import Store

# A request also carries the instructions and related memories, and gets a reply.
_CHARACTERS_PER_REQUEST = 20_000
_TOKENS_PER_REQUEST = 1_500
_CHARACTERS_PER_LINE = 20
# An export can only be read from its start, so each pass keeps this many bytes of chats.
_HELD_AT_ONCE = 100_000_000
_BYTES_PER_TURN = 400
_LATEST = 10**10


class Day(NamedTuple):
    day: str
    jobs: list[str]
    tokens: int


@dataclass
class Plan:
    noun: str = "earlier job"
    since: date | None = None  # Of a conversation's last change. Both ends count.
    until: date | None = None
    costs: dict[EarlierJob, int] = field(default_factory=dict)  # The tokens of each unread one.
    unread: list[EarlierJob] = field(default_factory=list)  # Oldest first.
    tokens_left: int = 0  # Under today's cap.
    read_already: int = 0
    excluded: int = 0
    off_the_record: int = 0
    outside_dates: int = 0
    memories: int = 0  # That the export holds besides, which are for the importer.
    unreadable: list[str] = field(default_factory=list)  # Each with its cause.

    @property
    def ids(self) -> list[str]:
        return [id_of(each.agent, each.session) for each in self.unread]

    @property
    def tokens(self) -> int:
        return sum(self.costs[each] for each in self.unread)

    def days(self) -> list[Day]:
        """By these, other dates can be priced without reading everything again."""
        days: dict[date, list[EarlierJob]] = {}
        for each in self.unread:
            days.setdefault(_day_of(each.modified), []).append(each)
        return [
            Day(str(day), replace(self, unread=some).ids, replace(self, unread=some).tokens)
            for day, some in sorted(days.items())
        ]

    def covers(self, modified: float) -> bool:
        return (self.since or date.min) <= _day_of(modified) <= (self.until or date.max)

    def describe(self) -> str:
        cost = cost_of(len(self.unread), self.noun, self.tokens, self.tokens_left)
        return f"{cost} {self.left_out()}".strip()

    def left_out(self) -> str:
        counts = {
            "Read already": self.read_already,
            "Outside these dates": self.outside_dates,
            "Excluded": self.excluded,
            "Marked “do not remember”": self.off_the_record,
            "Unreadable": len(self.unreadable),
        }
        sentences = [f"{what}: {count:,}." for what, count in counts.items() if count]
        if self.memories:
            memories = counted(self.memories, "memory", "memories")
            sentences.append(f"The export also holds {memories}, which Import takes.")
        return " ".join(sentences)


def cost_of(count: int, noun: str, tokens: int, tokens_left: int) -> str:
    if not count:
        return f"There is no {noun} to read."
    cost = f"about {tokens:,} tokens" if tokens else "no tokens"
    cap = f" The daily cap leaves {tokens_left:,} today, so it will stop part of the way."
    return f"Reading {counted(count, noun)} takes {cost}.{cap if tokens > tokens_left else ''}"


@dataclass
class Result:
    learned: list[Learned] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # Each with its cause.


class Earlier:
    def __init__(self, store: Store, jobs: Jobs, learning: Learning) -> None:
        self._store = store
        self._jobs = jobs
        self._learning = learning

    def plan(self, project: Path, since: date | None = None, until: date | None = None) -> Plan:
        """It stores nothing, and asks no model."""
        plan, project = self._begin(Plan(since=since, until=until)), project.expanduser().resolve()
        if not project.is_dir():
            raise SpaceError("not_found", f"{project} is not a folder.")
        Exclusions.of(self._store).require_none("", str(project))
        for found in earlier_jobs(project):
            self._add(plan, found, partial(_open_job, found))
        return plan

    def plan_chats(
        self, exports: Iterable[Path], since: date | None = None, until: date | None = None
    ) -> Plan:
        """The same for ChatGPT's and Claude.ai's exports."""
        plan = self._begin(Plan("chat", since, until))
        for path in exports:
            if path.suffix.lower() != ".json" and (remembered := read_exported(path)):
                plan.memories += len(remembered.items)
            for chat in chats(path, plan.unreadable.append):
                if chat.is_off_the_record:
                    plan.off_the_record += 1
                    continue
                transcript = chat.transcript()
                size = sum(len(turn.text.encode()) + _BYTES_PER_TURN for turn in transcript.turns)
                found = EarlierJob(
                    path,
                    transcript.agent,
                    transcript.session,
                    chat.changed,
                    size,
                    number=chat.number,
                )
                self._add(plan, found, chat.transcript)
        # A chat that is in several exports is read from the newest.
        plan.unread.sort(key=attrgetter("modified"))
        newest = set({(each.agent, each.session): each for each in plan.unread}.values())
        plan.unread = [each for each in dict.fromkeys(plan.unread) if each in newest]
        return plan

    def learn(self, plan: Plan, progress: Callable[[int], object] = lambda _done: None) -> Result:
        """One job at a time, so that whatever stops it leaves the others out of the queue."""
        self._store.actor.require_person("learn from earlier jobs")
        if plan.unread and (obstacles := self._learning.model.obstacles()):
            raise obstacles[0]
        result, in_a_row, open_one = Result(), 0, transcripts_of(plan)
        for done, found in enumerate(plan.unread):
            progress(done)
            job = None
            try:
                job = self._learning.queue(open_one(done))
                result.learned.append(self._learning.read(job.id))
                in_a_row = 0
            except SpaceError as error:
                in_a_row += job is not None
                if error.code in HOLDS or in_a_row == min(MOST_FAILED, len(plan.unread)):
                    note = (
                        f"It stopped after {done:,} of {len(plan.unread):,}; start it again later."
                    )
                    raise SpaceError(error.code, f"{error.message} {note}") from error
                if error.code != "empty_transcript":  # Opened and closed again: no loss.
                    name = job.title if job else found.path.name
                    result.failed.append(f"{name}: {error.message}")
        progress(len(plan.unread))
        return result

    def cancel(self, job_ids: Iterable[str]) -> None:
        """Take those that were begun out of the queue. Starting again reads on from there."""
        self._store.actor.require_person("cancel a reading")
        with self._store.writing():
            for job in map(self._jobs.find, job_ids):
                if job and job.is_waiting:
                    self._jobs.update(job.id, reading="skipped", error="", error_code="")

    def _begin(self, plan: Plan) -> Plan:
        self._store.actor.require_person(f"learn from {plan.noun}s")
        if plan.since and plan.until and plan.since > plan.until:
            raise SpaceError("invalid", f"{plan.since} is after {plan.until}.")
        cap = self._store.settings.number("model.daily_tokens")
        return replace(plan, tokens_left=max(0, cap - self._jobs.tokens_today()))

    def _add(self, plan: Plan, found: EarlierJob, open_it: Callable[[], Transcript]) -> None:
        if not plan.covers(found.modified):
            plan.outside_dates += 1
            return
        job = self._jobs.find(id_of(found.agent, found.session))
        is_free = self._store.settings.text("model.kind") == "builtin"
        try:
            sizes = filter(None, self._unread(found, job, open_it))
            characters = next(sizes, 0) if is_free else sum(sizes)
        except SpaceError as error:
            plan.excluded += error.code == "excluded"
            plan.unreadable += [] if error.code == "excluded" else [error.message]
            return
        if characters:
            plan.unread.append(found)
            plan.costs[found] = 0 if is_free else tokens_for(characters)
        elif job:
            plan.read_already += 1

    def _unread(
        self, found: EarlierJob, job: Job | None, open_it: Callable[[], Transcript]
    ) -> Iterator[int]:
        """The characters that a model would be given, a turn at a time."""
        # An export may have been made long before it was handed in, so its times prove nothing.
        if job and job.reading == "done" and job.updated and not found.number:  # noqa: SIM102
            if found.modified < datetime.fromisoformat(job.updated).timestamp():
                return
        transcript = open_it()
        Exclusions.of(self._store).require_none(
            id_of(found.agent, found.session), transcript.folder
        )
        if job and job.read < job.size:
            yield (
                sum(part.size for part in parts(self._jobs.turns(job.id), job.read, job.size)) or 1
            )
        last_place = self._jobs.last_place(job) if job else 0
        if job and job.size and found.number:
            last_place = min(last_place, self._alike_until(job, open_it()))
        yield from characters_in(transcript, last_place)

    def _alike_until(self, job: Job, chat: Transcript) -> int:
        """The last place before the chat goes another way than what is stored, as after an edit."""
        stored = {turn.place: turn.text for turn in self._jobs.turns(job.id)}
        mask = self._store.gate().mask
        other = (turn for turn in chat.turns if stored.get(turn.place, turn.text) != turn.text)
        return next((t.place - 1 for t in other if stored[t.place] != mask(t.text)), sys.maxsize)


def transcripts_of(plan: Plan) -> Callable[[int], Transcript]:
    """What opens each of the unread ones, by its position. They are asked for in order."""
    held: dict[EarlierJob, Transcript] = {}

    def open_one(position: int) -> Transcript:
        found = plan.unread[position]
        if not found.number:
            return _open_job(found)
        if found not in held:
            held.update(_next_chats(plan.unread[position:]))
        if found not in held:
            raise SpaceError("not_found", "It has changed since it was first read.")
        return held.pop(found)

    return open_one


def _open_job(found: EarlierJob) -> Transcript:
    transcript = open_transcript(found.path, found.session)
    return replace(transcript, folder=transcript.folder or found.folder)


def _next_chats(coming: list[EarlierJob]) -> Iterator[tuple[EarlierJob, Transcript]]:
    """They are held in memory: on disk, their secrets would not be masked."""
    totals = accumulate((each.size for each in coming), initial=0)
    wanted = [each for each, before in zip(coming, totals, strict=False) if before < _HELD_AT_ONCE]
    for path in dict.fromkeys(each.path for each in wanted):
        by_number = {each.number: each for each in wanted if each.path == path}
        with closing(chats(path, lambda _cause: None)) as stream:
            for chat in stream:
                found, transcript = by_number.pop(chat.number, None), chat.transcript()
                if found and found.session == transcript.session:
                    yield found, replace(transcript, turns=_unpacked(_packed(transcript)))
                if not by_number:
                    break


def _packed(transcript: Transcript) -> list[tuple[Turn, bytes]]:
    """One emoji makes a text take four bytes for each of its characters."""
    return [(replace(turn, text=""), turn.text.encode()) for turn in transcript.turns]


def _unpacked(packed: list[tuple[Turn, bytes]]) -> Iterator[Turn]:
    return (replace(turn, text=text.decode()) for turn, text in packed)


def _day_of(seconds: float) -> date:
    return date.fromtimestamp(min(seconds, _LATEST))


def characters_in(transcript: Transcript, after: int = 0) -> Iterator[int]:
    for whole, shown in digest(transcript.turns):
        if whole.place > after and whole.speaker != "injected":
            yield shown.size + _CHARACTERS_PER_LINE if shown else 1


def tokens_for(characters: int) -> int:
    requests = math.ceil(characters / _CHARACTERS_PER_REQUEST)
    return characters // CHARACTERS_PER_TOKEN + requests * _TOKENS_PER_REQUEST
