"""`skill try`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, count, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands
from spacekeeper.cli.skills import NAME
from spacekeeper.cli.terminal import agrees, can_ask, progress_line, require_consent, tell
from spacekeeper.space import Space

if TYPE_CHECKING:
    from concurrent.futures import Future

    from spacekeeper.adapters.agents.assignment import Request
    from spacekeeper.records.skills.cases import Case
    from spacekeeper.services.skills.results import Result, Run
    from spacekeeper.services.skills.subject import Subject

commands = Commands()
_MARKS = {True: "held", False: "did not hold", None: "not shown by a quote"}


@commands.in_space(
    "skill try",
    NAME,
    arg("--proposal", "compare today's text with this proposal's", metavar="ID", default=""),
    arg("--agent", "which of the space's agents runs it", metavar="A", default=""),
    arg("--prompt", "a request, in place of its cases", metavar="TEXT", action="append"),
    flag("--triggers", "run its trigger requests instead"),
    arg("--should", "a request that should load it", metavar="TEXT", action="append"),
    arg("--should-not", "a request that should not", metavar="TEXT", action="append"),
    arg("--repeat", "run each case this often", metavar="N", type=count, default=1),
    arg("--time-limit", "for each run (300)", metavar="SECONDS", type=count),
    flag("--last", "run nothing, and print the results that are kept"),
    flag("--grade", "as --last, after grading what is not yet graded"),
    flag("--yes", "start without asking; the agent's requests are then refused"),
)
def try_skill(space: Space, arguments: Arguments) -> Answer:
    """Run a skill's cases with today's text and a proposal's, or without and with the skill."""
    from spacekeeper.services.skills.results import summary

    trials = space.trials
    subject = trials.subject(arguments.name, arguments.proposal)
    looks = arguments.last or arguments.grade
    ids, warnings = (None, list(subject.problems)) if looks else _run(space, subject, arguments)
    try:
        if not arguments.last:
            trials.grade(subject)
    except SpaceError as error:
        if arguments.grade:
            raise
        warnings.append(f"Not every assertion was graded. {error.message}")
    results = [result for result in trials.results(subject) if ids is None or result.id in ids]
    is_stale = any(result.state != subject.state for result in results)
    warnings += ["The text has changed since these runs."] * is_stale
    for result in results:
        errors = (f"{title}: {run.error}" for title, run in _sides(subject, result) if run.error)
        warnings += (f"“{shorten(result.prompt, 60)}”. {error}" for error in errors)
    said = summary(results, subject.titles) if results else "It has not been tried."
    data = {
        "name": subject.name,
        "proposal": subject.proposal or None,
        "cases": list(map(_data, results)),
        "stale": is_stale,
        "summary": said,
        "warnings": warnings,
    }
    return Answer(data, "\n\n".join([*(_text(subject, r) for r in results), said]), warnings)


def _run(space: Space, subject: Subject, arguments: Arguments) -> tuple[set[str], list[str]]:
    from spacekeeper.services.skills.trial_run import TIME_LIMIT, TrialWatch, decide

    def ask(request: Request, answer: Future[bool]) -> None:
        question = f"\n{request.title}\n{request.details}\nAllow it?"
        decide(answer, can_ask(arguments) and agrees(question))

    limit = TIME_LIMIT if arguments.time_limit is None else arguments.time_limit
    cases = _cases(space, subject, arguments)
    plan = space.trials.plan(subject, cases, arguments.agent, arguments.repeat)
    offers = (f"  {case.origin}: {shorten(case.prompt, 200)}" for case in cases if case.origin)
    (require_consent if can_ask(arguments) else tell)("\n".join([plan.notice(limit), *offers]))
    with progress_line(arguments) as show:
        results = space.trials.run(plan, TrialWatch(show, ask, time_limit=limit))
    return {result.id for result in results}, list(plan.cautions)


def _cases(space: Space, subject: Subject, arguments: Arguments) -> list[Case]:
    from spacekeeper.records.skills.cases import Case

    kinds = ((arguments.prompt, None), (arguments.should, True), (arguments.should_not, False))
    typed = [Case(text, should_trigger=should) for texts, should in kinds for text in texts or ()]
    return typed or space.trials.usual_cases(subject, triggers=arguments.triggers)


def _sides(subject: Subject, result: Result) -> list[tuple[str, Run]]:
    sides = zip(subject.titles, (result.before, result.after), strict=True)
    return [(title, run) for title, run in sides if run]


def _data(result: Result) -> dict[str, Any]:
    runs = {"before": result.before, "after": result.after}
    sides = {key: run and fields(run) | {"passed": run.passed} for key, run in runs.items()}
    return fields(result) | sides


def _text(subject: Subject, result: Result) -> str:
    should = {None: "", True: " (should load it)", False: " (should not load it)"}
    lines = [f"> {shorten(result.prompt, 300)}{should[result.should_trigger]}"]
    for title, run in _sides(subject, result):
        if result.should_trigger is not None:
            lines.append(f"{title}: {run.error or ('loaded' if run.loaded else 'not loaded')}")
            continue
        lines += [f"\n{title} ({run.facts})", *(f"  {n}" for n in run.reply.splitlines())]
        lines += [f"  Failed: {run.error}"] * bool(run.error)
        lines += [f"  Made {path}" for path in run.files]
        lines += [f"  Was not allowed: {title}" for title in run.refused]
        for text, passed, quote in run.grades:
            lines.append(f"  [{_MARKS[passed]}] {text}" + f" “{quote}”" * bool(quote))
    if result.awaits_grades:
        lines += ["\nFor you to judge:", *(f"  {text}" for text in result.assertions)]
    return "\n".join(lines)
