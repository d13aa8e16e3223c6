"""Ending a job: hand its files back, record it, reply in its thread. A crash repeats no step."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import cast

from spacekeeper.adapters.agents.programs.wording import title_of
from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.adapters.transcripts.replies import INTERRUPTION, is_refusal
from spacekeeper.adapters.transcripts.tool_calls import tool_turns
from spacekeeper.base.errors import SpaceError
from spacekeeper.context.rendering import render
from spacekeeper.context.rendering.manifest import Manifest
from spacekeeper.context.rendering.thread_folder import ThreadFolder
from spacekeeper.context.writeback.inspection import Inspection
from spacekeeper.context.writeback.set_aside import set_aside
from spacekeeper.context.writeback.write_back import write_back
from spacekeeper.records.jobs import run_file
from spacekeeper.records.jobs.intake import take_in
from spacekeeper.records.jobs.jobs import Job, Jobs, JobState
from spacekeeper.records.threads.record import Thread
from spacekeeper.records.threads.threads import LONGEST_MESSAGE, Threads, draft_message
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.services.runner.context import view_for
from spacekeeper.services.runner.progress import JobProgress, JobStep
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing

_CUT = "\n\n[The rest is in the job's transcript.]"
_FAILED = " (failed)"


@dataclass(frozen=True)
class JobRecords:
    store: Store
    jobs: Jobs
    past_jobs: PastJobs
    # Told of each job that ends. After a crash, they may be told again.
    on_end: Sequence[Callable[[JobProgress, Job], None]] = ()

    def capture(self, progress: JobProgress, thread: str) -> Job:
        turns = _turns(progress)
        transcript = Transcript(progress.agent, progress.session, progress.started, "", turns)
        with self.store.writing():
            state = cast(JobState, progress.ending or "running")
            job = replace(
                take_in(self.store, self.jobs, transcript, state=state),
                thread=thread,
                project=progress.project,
                failure=progress.error,
                agent_tokens=progress.tokens,
                written=progress.written,
                rejected=progress.rejected,
            )
            return self.jobs.save(run_file.write(self.store, job))

    def end(self, desk: ThreadFolder, progress: JobProgress) -> Job:
        """Call it while holding the desk."""
        threads = Threads(self.store)
        # A thread can be deleted while its job runs. The job's files still go back.
        thread = threads.find(progress.thread) or Thread("deleted", progress.thread, "", (), "", "")
        progress = replace(progress, phase="handing_back")
        progress.save(desk.running)
        if progress.has_begun and not progress.is_handed_back:
            progress = self._hand_back(desk, progress, thread)
        job = self.capture(progress, thread.name)
        if thread.created and not threads.reply_of(job.id):
            self._reply(thread, progress)
        if self.past_jobs.exclusions().project_over(progress.project):
            job = self.past_jobs.delete_transcript(job.id)
        for note in self.on_end:
            with suppress(SpaceError):  # A file that cannot be written is listed as a problem.
                note(progress, job)
        desk.running.unlink()
        return job

    def _hand_back(self, desk: ThreadFolder, progress: JobProgress, thread: Thread) -> JobProgress:
        store = self.store
        with closing(Manifest(desk.rendered)) as manifest:
            differences = manifest.differences()
            inspection = Inspection(store, manifest, thread)
            # Without the folder itself, nothing says that its files were meant to be deleted.
            if differences and differences.folders:
                inspection.take(differences)
                job = self.jobs.find(progress.job) or self.capture(progress, thread.name)
                written = write_back(inspection, job, progress.routine)
                progress = replace(progress, written=tuple(written))
            rejected = (*progress.rejected, *inspection.rejected.values())
            progress = replace(progress, rejected=rejected, is_handed_back=True)
            # After a crash past this point, the next job finds them as strays, so none is lost.
            progress.save(desk.running)
            if differences:
                set_aside(store, progress.job, desk.rendered, inspection.rejected)
            if differences and thread.created:
                view = view_for(store, thread, progress.agent, progress.project)
                render.render(store, manifest, view, manifest.differences())
        return progress

    def _reply(self, thread: Thread, progress: JobProgress) -> None:
        store, agent = self.store, Actor.agent(progress.agent)
        # Joined, harmless messages can look like a secret; and one may have been named meanwhile.
        text = store.gate().mask(progress.answer)
        text = text[:LONGEST_MESSAGE] + _CUT if len(text) > LONGEST_MESSAGE else text
        details = {"job": progress.job, "ending": progress.ending, "error": progress.error}
        with changing(store) as draft:
            message = draft_message(draft, thread, agent, text, about=progress.about, **details)
            draft.write(message.path, store.gate().mask_file(message.render()))
            draft.submit("thread.reply", f"Replied in “{thread.title}”", by=agent)


def steps_in(turns: Iterator[Turn]) -> list[JobStep]:
    """A finished job's steps, from its transcript."""
    steps = []
    for turn in turns:
        if turn.speaker == "assistant":
            steps.append(JobStep(turn.text))
        elif turn.command:
            state = "failed" if turn.failed or is_refusal(turn.text) else "done"
            steps.append(
                JobStep(
                    turn.text, title_of(turn.tool, turn.command), state, turn.files, turn.command
                )
            )
        elif turn.speaker == "tool":
            title, _, output = turn.text.partition("\n")
            state = "failed" if title.endswith(_FAILED) else "done"
            steps.append(JobStep(output, title.removesuffix(_FAILED), state, turn.files))
    return steps


def _turns(progress: JobProgress) -> Iterator[Turn]:
    yield Turn("person", progress.prompt)
    for step in progress.steps:
        if step.title:
            yield _tool_turn(step)
        elif step.text.strip():
            yield Turn("assistant", step.text)
    if saved := tuple(written.path for written in progress.written):
        yield Turn("injected", "", saved)


def _tool_turn(step: JobStep) -> Turn:
    tool, is_done = step.title.partition(": ")[0], step.state == "done"
    if step.command:
        output = f"{INTERRUPTION}\n{step.text}" if step.state == "running" else step.text
        call, *_ = tool_turns(
            tool, {"command": step.command}, output, failed=None if is_done else True
        )
        return replace(call, files=step.files)
    title = step.title if is_done else step.title + _FAILED
    failed = step.state == "failed" and not is_refusal(step.text)
    return Turn("tool", f"{title}\n{step.text}", step.files, tool=tool, failed=failed)
