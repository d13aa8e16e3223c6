"""Trying a trigger against past jobs: what it would have matched, and how that went."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.jobs import Job, Jobs, turn_from
from spacekeeper.records.memory.patterns import literal_words, matching, parted
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.record import holds_in
from spacekeeper.services.learning.traps import is_red_test

_MOST_JOBS = 500


@dataclass(frozen=True)
class Trial:
    commands: int
    jobs: int
    failed: int  # Not for a red test, which the command is there to show.

    @property
    def all_failed(self) -> bool:
        return 0 < self.commands == self.failed

    def sentence(self, *, is_guard: bool) -> str:
        if not self.commands:
            return "Matches no command of a past job"
        what = f"{counted(self.commands, 'command')} in {counted(self.jobs, 'job')}"
        outcome = f"{self.failed:,} failed" if self.failed else "none failed"
        if self.all_failed:
            outcome = f"all {self.failed:,} failed" if self.failed > 1 else "it failed"
        return f"Would have {'stopped' if is_guard else 'been given at'} {what}; {outcome}"


def try_on_past_jobs(
    jobs: Jobs, projects: Projects, patterns: Sequence[str], project: str
) -> Trial:
    """On the latest ones of that project, or of all if it is empty."""
    own = [job for job in jobs.list() if holds_in(project, projects.of(job.project))]
    matched = [list(_matches(jobs, job, patterns)) for job in own[:_MOST_JOBS]]
    turns = [turn for each in matched for turn in each]
    failed = sum(turn.failed and not is_red_test(turn.text) for turn in turns)
    return Trial(len(turns), sum(map(bool, matched)), failed)


def _matches(jobs: Jobs, job: Job, patterns: Sequence[str]) -> Iterator[Turn]:
    # Most lines are told apart without being parsed.
    wanted, _ = parted(patterns)
    signs = [json.dumps(literal_words(p)[0], ensure_ascii=False)[1:-1].encode() for p in wanted]
    with suppress(FileNotFoundError), jobs.transcript_file(job.id).open("rb") as lines:
        likely = (
            line for line in lines if b'"command": ' in line and any(s in line for s in signs)
        )
        for turn in map(turn_from, likely):
            if turn.speaker == "tool" and matching(patterns, turn.command):
                yield turn
