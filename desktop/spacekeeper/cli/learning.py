"""The commands around learning: `learn` and `job retry`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import inbox
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands
from spacekeeper.cli.past_jobs import JOB, dropped_line
from spacekeeper.cli.terminal import agrees, can_ask, tell
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.services.learning.learning import Learned

commands = Commands()
REMEDIES = {
    "no_model": "Choose one with `spacekeeper model set`.",
    "untrusted": "If it is yours, run `spacekeeper model trust`.",
    "not_downloaded": "`spacekeeper model set local` downloads it.",
    "switched_off": "`spacekeeper config set memory.save_after_job true` turns it on.",
    "untrusted_agent": "If it is yours, run `spacekeeper agent trust NAME`.",
    "untrusted_routine": "Read it with `routine show NAME`; `routine trust NAME` lets it run.",
    "daily_cap": "The setting is model.daily_tokens.",
}


@commands.in_space(
    "learn",
    arg("transcript", "without one, the queue is read", nargs="?", type=Path),
    arg("--earlier", "read what agents saved of this project", metavar="PROJECT", type=Path),
    flag("--dry-run", "with --earlier: only estimate the tokens"),
    flag("--yes", "with --earlier: do not ask after the estimate"),
)
def learn(space: Space, arguments: Arguments) -> Answer:
    """Have the background model read a finished job and propose what to keep."""
    if (arguments.earlier and arguments.transcript) or (
        arguments.dry_run and not arguments.earlier
    ):
        raise SpaceError("invalid", "Use either TRANSCRIPT or --earlier PROJECT [--dry-run].")
    if arguments.earlier:
        return _learn_earlier(space, arguments)
    if arguments.transcript:
        return answer(space.learning.learn(arguments.transcript))
    space.actor.require_person("read the queue")
    read = space.learning.read_queue()
    for learned in read:
        if learned.job.error:
            raise SpaceError(learned.job.error_code, f"{learned.job.title}: {learned.job.error}")
    return answer_for_all(read)


def answer_for_all(read: list[Learned]) -> Answer:
    text = "\n\n".join(answer(learned).text for learned in read)
    return Answer(_totals(read), text or "No job is waiting.")


def answer(learned: Learned) -> Answer:
    job = learned.job
    data = fields(learned, "dropped", "applied") | fields(job, "run", "tokens")
    data |= {"job": job.id, "proposals": list(map(inbox.data_of, learned.proposals))}
    cost = f", {job.tokens:,} tokens" if job.tokens else ""
    lines = [f"Read “{job.title}” with {job.model}{cost}."]
    lines += (
        map(inbox.text_for, learned.proposals)
        if learned.proposals or learned.applied
        else ["Nothing worth keeping."]
    )
    lines += (f"Applied {key} at once, as it is in your own words." for key in learned.applied)
    lines += map(dropped_line, learned.dropped)
    return Answer(data, "\n".join(lines))


@commands.in_space("job retry", JOB)
def job_retry(space: Space, arguments: Arguments) -> Answer:
    """Read on in a job that failed or waits, or read a finished one again."""
    space.actor.require_person("retry a job")
    space.jobs.start_over(arguments.id)
    return answer(space.learning.read(arguments.id))


def _learn_earlier(space: Space, arguments: Arguments) -> Answer:
    earlier = space.past_jobs.earlier
    plan = earlier.plan(arguments.earlier)
    estimate = fields(plan, "read_already", "excluded", "unreadable")
    estimate |= {"jobs": plan.ids, "estimated_tokens": plan.tokens, "summary": plan.describe()}
    if arguments.dry_run or not plan.unread:
        return Answer(estimate | _totals([]), plan.describe(), plan.unreadable)
    if not arguments.json:
        tell(plan.describe())
    if can_ask(arguments) and not agrees("Go on?"):
        raise SpaceError("cancelled", "Nothing was read.")

    def show(done: int) -> None:
        if not arguments.json and done < len(plan.unread):
            tell(f"Reading {done + 1:,} of {len(plan.unread):,}…")

    try:
        result = earlier.learn(plan, show)
    except KeyboardInterrupt:
        earlier.cancel(plan.ids)
        raise
    return Answer(
        estimate | _totals(result.learned) | {"failed": result.failed},
        "\n\n".join(answer(learned).text for learned in result.learned),
        (*plan.unreadable, *result.failed),
    )


def _totals(read: list[Learned]) -> dict[str, Any]:
    answers = [answer(learned).data for learned in read]
    return {
        key: [item for data in answers for item in data[key]]
        for key in ("proposals", "dropped", "applied")
    }
