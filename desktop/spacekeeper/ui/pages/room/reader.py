"""A thread's conversation, made ready to show. All of it runs off the window's thread."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.services.runner.progress import JobProgress, JobStep
from spacekeeper.space import Space
from spacekeeper.store.core.change import Revision
from spacekeeper.ui.parts.links import citation_links
from spacekeeper.ui.theme import current
from spacekeeper.ui.widgets.markdown_chunks import chunks
from spacekeeper.ui.widgets.markdown_html import render_markdown

# Markdown, or a run of tool calls.
Block = str | tuple[JobStep, ...]
_MOST_BLOCKS = 100
_LEFT_OUT = "*The beginning is left out here. The job’s transcript has all of it.*"


class ShownMessage(NamedTuple):
    """A message, or a reply that is still being written."""

    message: Message
    blocks: tuple[Block, ...]  # Their Markdown is HTML by now.
    job: Job | None = None
    phase: str = ""  # While its job runs.
    decision: Revision | None = None

    @property
    def key(self) -> str:
        return self.message.job or self.message.path


class Talk(NamedTuple):
    entries: list[ShownMessage]
    earlier: int  # Messages before the first entry.


class ConversationReader:
    """Of one thread, one read at a time. It renders only what is new since the last."""

    def __init__(self, space: Space, thread: Thread) -> None:
        self._space, self._thread = space, thread
        self._links = citation_links(space, thread.name)
        self._finished: dict[Message, tuple[Block, ...]] = {}
        self._growing: dict[str, str] = {}

    def read(self, most: int, progress: JobProgress | None) -> Talk:
        threads = self._space.threads
        messages = threads.messages(self._thread.id) if threads.find(self._thread.id) else []
        entries = [self._entry(message) for message in messages[-most:]]
        self._finished = {entry.message: entry.blocks for entry in entries}
        if progress and all(entry.key != progress.job for entry in entries):
            entries.append(self._live(progress))
        # A reply stands where it began, so that it does not jump past what it asked meanwhile.
        entries.sort(key=lambda entry: entry.job.time if entry.job else entry.message.time)
        return Talk(list({e.key: e for e in entries}.values()), max(0, len(messages) - most))

    def _entry(self, message: Message) -> ShownMessage:
        space = self._space
        job = space.jobs.find(message.job) if message.job else None
        if (blocks := self._finished.get(message)) is None:
            steps = space.runner.steps(job.id) if job else []
            blocks = self._rendered(steps or [JobStep(message.text)], {})
        decision = space.threads.decision_on(message) if message.about and not message.job else None
        return ShownMessage(message, blocks, job, decision=decision)

    def _live(self, progress: JobProgress) -> ShownMessage:
        sender = f"agent:{progress.agent}"
        message = Message("", self._thread.name, progress.started, sender, "", progress.job)
        return ShownMessage(
            message, self._rendered(progress.steps, self._growing), phase=progress.phase
        )

    def _rendered(self, steps: Sequence[JobStep], known: dict[str, str]) -> tuple[Block, ...]:
        """`known` is left holding what this used."""
        blocks = list(_blocks(steps))
        if len(blocks) > _MOST_BLOCKS:
            blocks = [_LEFT_OUT, *blocks[-_MOST_BLOCKS:]]
        used = {
            text: known.get(text) or render_markdown(text, current(), links=self._links)
            for text in blocks
            if isinstance(text, str)
        }
        known.clear()
        known.update(used)
        return tuple(used[block] if isinstance(block, str) else block for block in blocks)


def _blocks(steps: Sequence[JobStep]) -> Iterator[Block]:
    said = (step for step in steps if step.title or step.text.strip())
    for are_calls, run in groupby(said, key=lambda step: bool(step.title)):
        if are_calls:
            yield tuple(run)
        else:
            yield from chunks("\n\n".join(step.text for step in run))
