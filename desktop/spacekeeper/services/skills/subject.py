"""What a trial compares, and the cases that it can do so on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.skills import cases, trust
from spacekeeper.records.skills.assessment import Files, sides
from spacekeeper.records.skills.cases import Case
from spacekeeper.records.skills.names import is_portable
from spacekeeper.records.skills.shelf import SkillShelf, state_of
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import Inbox

_MOST_OFFERED = 3


@dataclass(frozen=True)
class Subject:
    name: str
    proposal: str  # Its id; empty where the skill is tried alone.
    key: str  # What its results are kept under.
    before: Files  # Empty for "without the skill".
    after: Files
    cases: tuple[Case, ...]  # Trigger requests too.
    problems: tuple[str, ...]
    inputs: Mapping[str, bytes]
    job: str = ""  # The run file of the job that led to the proposal.

    @property
    def titles(self) -> tuple[str, str]:
        if self.before:
            return "Today’s text", "The proposal"
        return "Without the skill", "With the skill"

    @cached_property
    def state(self) -> str:
        """Adding a case does not make a result old."""
        return " ".join(state_of([*given(side).values()]) for side in (self.before, self.after))


def given(files: Files) -> Files:
    """Without the cases, which hold the answers."""
    return {path: file for path, file in files.items() if not path.startswith(f"{cases.FOLDER}/")}


def subject_of(store: Store, inbox: Inbox, name: str, proposal_id: str) -> Subject:
    before: Files = {}
    job = ""
    if proposal_id:
        proposal, changes = inbox.get(proposal_id), inbox.changes(proposal_id)
        names = {skill_of(path) for change in changes for path in (change.source, change.path)}
        if proposal.kind != "skill" or proposal.root or name not in {*names, proposal.title}:
            raise SpaceError("invalid", f"{proposal_id} is no proposal for the skill {name}.")
        (before, after), job = sides(store, changes), proposal.summary.evidence.job
        if SKILL_FILE not in after or len(names) > 1:
            raise SpaceError("invalid", "It removes or renames the skill. Try the skill alone.")
        # The next edit of the same job makes another proposal of this one.
        name, key = names.pop(), f"{proposal.actor} {proposal.title} {job}" if job else proposal.id
    else:
        after = {file.path: file for file in SkillShelf(store).contents(name)}
        key = receipts.identity_of(store, receipts.main_file(f"skills/{name}"))
    # Today's cases come first, so that a proposal cannot rewrite its own test.
    inputs = {path: file.data for path, file in {**after, **before}.items()}
    found, problems = _cases(before, after, inputs)
    return Subject(name, proposal_id, key, before, after, found, problems, inputs, job)


def require_allowed(store: Store, name: str) -> None:
    if trust.withheld(store, name):
        raise SpaceError("held_back", f"{name} is held back. Allow what it runs before trying it.")


def offered(jobs: Jobs, subject: Subject, used_by: list[Job]) -> list[Case]:
    """The request of the job that led to the proposal, then those of jobs that used the skill."""
    every = jobs.list()
    led = [job for job in every if subject.job and subject.job in (job.run, job.id)]
    loaded = (job for job in every if subject.name in job.skills)
    found: dict[str, Case] = {}
    for job in (*led, *used_by, *loaded):
        if len(found) < _MOST_OFFERED and (request := _request(jobs, job)):
            origin = "The job that led to the proposal" if job in led else "A job that used it"
            found.setdefault(request, Case(request, origin=origin))
    return list(found.values())


def _request(jobs: Jobs, job: Job) -> str:
    """The run file has only its start."""
    turns = jobs.turns(job.id) if jobs.transcript_file(job.id).exists() else ()
    return next((turn.text for turn in turns if turn.speaker == "person"), job.request).strip()


def _cases(
    before: Files, after: Files, inputs: Mapping[str, bytes]
) -> tuple[tuple[Case, ...], tuple[str, ...]]:
    found: list[Case] = []
    problems: list[str] = []
    for side, path in ((s, p) for s in (before, after) for p in (cases.CASES, cases.TRIGGERS)):
        read = cases.read_cases(side[path].data if path in side else None, path)
        problems += read.problems
        known = {(cases.file_of(case), case.prompt) for case in found}
        for case in read.cases:
            if missing := ", ".join(_missing(case, inputs)):
                problems.append(
                    f"{path}: case {case.place + 1} is left out, as it lacks {missing}."
                )
            elif (path, case.prompt) not in known:
                origin = "From the proposal" if before and side is after else ""
                found.append(replace(case, origin=origin))
    return tuple(found), tuple(dict.fromkeys(problems))


def _missing(case: Case, inputs: Mapping[str, bytes]) -> Iterator[str]:
    return (path for path in case.files if not (is_portable(path) and input_of(inputs, path)))


def input_of(inputs: Mapping[str, bytes], path: str) -> str:
    """Cases name their files from the skill's top, or from their own folder."""
    return next((p for p in (path, f"{cases.FOLDER}/{path}") if p in inputs), "")
