"""The commands around learning: `learn` and `job retry`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacekeeper.adapters.agents.catalog import KNOWN
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import inbox
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands
from spacekeeper.cli.past_jobs import JOB, dropped_line
from spacekeeper.cli.terminal import agrees, can_ask, piped_text, tell
from spacekeeper.space import Space
from spacekeeper.store.core.activity import day_of

if TYPE_CHECKING:
    from spacekeeper.adapters.transcripts.conversation import Transcript
    from spacekeeper.services.learning.earlier import Plan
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


def why_an_agent(error: SpaceError) -> str:
    """For a person who is refused as an agent. It tells an agent of no way round."""
    variables = (name for row in KNOWN.values() for name in row.variables)
    variable = next(filter(os.environ.get, variables), "")
    if error.code != "refused" or not variable or os.environ.get("SPACEKEEPER_AGENT"):
        return ""
    unset = f"unset {variable}, or " if sys.stdin and sys.stdin.isatty() else ""
    return (
        f"This counts as an agent's command because {variable} is set. If you typed it, an "
        f"editor's extension has set that: {unset}use a terminal outside the editor, or the window."
    )


_ELSEWHERE = {
    "skills": "holds a skill. `spacekeeper skill install` takes it.",
    "memories": "holds memories, not a conversation. `spacekeeper memory import` takes it.",
    "project": "is a project's folder. `spacekeeper learn --earlier` reads its jobs.",
}


@commands.in_space(
    "learn",
    arg(
        "files",
        "a transcript, an export of chats, or - for a pasted chat; without one, the queue is read",
        metavar="FILE",
        nargs="*",
        type=Path,
    ),
    arg("--earlier", "read what agents saved of this project", metavar="PROJECT", type=Path),
    arg("--since", "of many: those last changed from this day on", metavar="DATE", default=""),
    arg("--until", "of many: those up to and with this day", metavar="DATE", default=""),
    flag("--dry-run", "of many: only estimate the tokens"),
    flag("--yes", "of many: do not ask after the estimate"),
)
def learn(space: Space, arguments: Arguments) -> Answer:
    """Have the background model read finished jobs or chats, and propose what to keep."""
    files, days = arguments.files, (day_of(arguments.since), day_of(arguments.until))
    if arguments.earlier and files:
        raise SpaceError("invalid", "Use either FILE or --earlier PROJECT.")
    if arguments.earlier:
        return _learn_many(space, space.past_jobs.earlier.plan(arguments.earlier, *days), arguments)
    are_exports = [_is_export(path) for path in files]
    if files and all(are_exports):
        return _learn_many(space, space.past_jobs.earlier.plan_chats(files, *days), arguments)
    if files[1:] or any(days) or arguments.dry_run:
        raise SpaceError(
            "invalid",
            "Several files, --since, --until and --dry-run are for exports of chats, "
            "or for --earlier PROJECT.",
        )
    if files:
        source = _pasted_chat() if str(files[0]) == "-" else files[0]
        return answer(space, space.learning.read(space.learning.queue(source).id))
    space.actor.require_person("read the queue")
    read = space.learning.read_queue()
    for learned in read:
        if learned.job.error:
            raise SpaceError(learned.job.error_code, f"{learned.job.title}: {learned.job.error}")
    return answer_for_all(space, read)


def answer_for_all(space: Space, read: list[Learned]) -> Answer:
    return Answer(_totals(read), _text(space, read) or "No job is waiting.")


def answer(space: Space, learned: Learned) -> Answer:
    data = _totals([learned]) | fields(learned.job, "run", "tokens") | {"job": learned.job.id}
    return Answer(data, _text(space, [learned]))


def _text(space: Space, read: list[Learned]) -> str:
    backed = space.backed_by()
    return "\n\n".join(_lines(each, backed.get(each.job.run, [])) for each in read)


def _lines(learned: Learned, backs: list[str]) -> str:
    job = learned.job
    found = [
        *map(inbox.text_for, learned.proposals),
        *(
            f"It backs “{title}”, which waits in the Inbox."
            for title in backs
            if title not in job.proposed
        ),
        *(f"Applied {key} at once, as it is in your own words." for key in learned.applied),
    ]
    cost = f", {job.tokens:,} tokens" if job.tokens else ""
    head = f"Read “{job.title}” with {job.model}{cost}."
    return "\n".join(
        [head, *(found or ["Nothing worth keeping."]), *map(dropped_line, learned.dropped)]
    )


@commands.in_space("job retry", JOB)
def job_retry(space: Space, arguments: Arguments) -> Answer:
    """Read on in a job that failed or waits, or read a finished one again."""
    space.actor.require_person("retry a job")
    space.jobs.start_over(arguments.id)
    return answer(space, space.learning.read(arguments.id))


def _is_export(path: Path) -> bool:
    from spacekeeper.services.learning.handed_in import kind_of

    kind = "transcript" if str(path) == "-" else kind_of(path)
    if kind in _ELSEWHERE:
        raise SpaceError("not_a_transcript", f"{path.name or path} {_ELSEWHERE[kind]}")
    return kind == "chats"


def _pasted_chat() -> Transcript:
    from spacekeeper.adapters.transcripts.formats import open_pasted

    if chat := open_pasted(piped_text()):
        return chat
    raise SpaceError(
        "not_a_transcript",
        "The text does not say who speaks. Begin each message with “You:” or “Assistant:”. "
        "`spacekeeper memory import -` takes a list of memories.",
    )


def _learn_many(space: Space, plan: Plan, arguments: Arguments) -> Answer:
    earlier = space.past_jobs.earlier
    estimate = fields(plan, "read_already", "excluded", "unreadable", "tokens_left", "memories")
    estimate |= {"days": list(map(fields, plan.days())), "left_out": plan.left_out()}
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
        _text(space, result.learned),
        (*plan.unreadable, *result.failed),
    )


def _totals(read: list[Learned]) -> dict[str, Any]:
    return {
        "proposals": [inbox.data_of(proposal) for each in read for proposal in each.proposals],
        "dropped": [item for each in read for item in each.dropped],
        "applied": [key for each in read for key in each.applied],
    }
