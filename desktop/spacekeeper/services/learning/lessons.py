"""Lessons: the evidence for one that a model proposes, and those that code finds across jobs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.text.lines import one_line
from spacekeeper.records.jobs.findings import Trap
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.memory.projects import Projects
from spacekeeper.services.learning.digest import GAP
from spacekeeper.services.learning.quotes import stands_in
from spacekeeper.services.learning.traps import (
    is_operand,
    is_red_test,
    is_slip,
    only_looks,
    trap_at,
)

FEWEST_JOBS = 3

NO_FAILURE = "The command that it names did not fail in this job."
NO_WAY_ROUND = "The command that it names as working did not work after the failure."
NO_TRAP = "A red test, a wrong path or a typo is no lesson."

_SHORTEST_COMMAND = 2
_LONGEST_FORM = 120
_ANYWHERE = "on this machine"
_CODE = re.compile(r"`([^`\n]+)`")
# Only these words of an output go into a memory, as output is untrusted.
_SET_UP_FAULT = re.compile(
    r"command not found|is not recognized|no module named|cannot find module|permission denied"
    r"|(?:unknown|invalid|illegal|unrecognized) (?:option|flag|argument)"
    r"|externally-managed-environment|connection refused|missing script|(?<=: )not found",
    re.IGNORECASE,
)


class Sighting(NamedTuple):
    job: Job
    trap: Trap


class Lesson(NamedTuple):
    """One that code has worded. `wrong` and `right` are the commands, less what varies."""

    title: str
    text: str
    wrong: str
    right: str
    example: Sighting
    project: str  # Empty for one that holds anywhere on this machine.

    def is_told_by(self, statement: str) -> bool:
        words = set(re.findall(r"[\w./=:-]*\w", statement))
        wrong, right = (set(re.findall(r"[\w./=:-]*\w", form)) for form in (self.wrong, self.right))
        # A sample that happens to use `python3` does not say that `python` fails.
        return right <= words and (
            wrong <= words or bool(words & {"use", "Use", "always", "Always"})
        )


def verified(failed: str, worked: str, text: str, turns: Sequence[Turn]) -> Trap | str:
    """The trap that a model's two commands show in the transcript, or why they show none."""
    steps = [turn for turn in turns if turn.speaker == "tool"]
    named = [worked] if worked.strip() else _CODE.findall(text)
    fault = NO_FAILURE
    for start, failure in enumerate(steps):
        if not (failure.failed and failure.command and _shows(failed, failure)):
            continue
        fault = NO_WAY_ROUND
        for end, step in enumerate(steps[start + 1 :], start + 1):
            if not step.failed and any(_is_part(command, step.command) for command in named):
                if _is_trap(failure, steps[start + 1 : end], step):
                    return trap_at(failure, step.command)
                fault = NO_TRAP
    return fault


def lesson_from(sightings: Sequence[Sighting], projects: Projects) -> Lesson | None:
    """`sightings` are of one failure, one for each job, newest first."""
    solved = [each for each in map(_from_project, sightings) if each.trap.remedy]
    if len(sightings) < FEWEST_JOBS or not solved:
        return None
    [(change, _)] = Counter(change_in(each.trap) for each in solved).most_common(1)
    alike = [each for each in solved if change_in(each.trap) == change]
    fault = _SET_UP_FAULT.search(alike[0].trap.cause)
    # Where the output does not blame the set-up, the jobs must agree on what helps.
    if not fault and (len(alike) < 2 or len(alike) * FEWEST_JOBS < len(sightings)):
        return None
    wrong, right = _forms(sightings, alike)
    if not wrong or wrong == right or max(len(wrong), len(right)) > _LONGEST_FORM:
        return None
    why = f" (“{fault[0]}”)" if fault else ""
    is_of_a_program = fault and re.search("option|flag|argument", fault[0], re.IGNORECASE)
    project = "" if is_of_a_program else _project_of(sightings, projects)
    place = f"in the project {project}" if project else _ANYWHERE
    text = f"`{wrong}` fails {place}{why}. Use `{right}` instead."
    return Lesson(f"Use {right}, not {wrong}", text, wrong, right, alike[0], project)


def _shows(quote: str, failure: Turn) -> bool:
    is_output = stands_in(quote, failure.text)
    first_line = quote.strip().partition("\n")[0]  # A model may quote the output under it too.
    return is_output or _is_part(quote, failure.command) or first_line == failure.command


def _is_part(quoted: str, command: str) -> bool:
    """Whole words only, or `python` would be found in `python3`."""
    wanted = quoted.partition(GAP.strip())[0].strip().strip("`").removeprefix("$ ").split()
    pattern = r"(?<![\w-])" + r"\s+".join(map(re.escape, wanted)) + r"(?![\w-])"
    return len("".join(wanted)) >= _SHORTEST_COMMAND and bool(re.search(pattern, command))


def _is_trap(failure: Turn, between: Sequence[Turn], success: Turn) -> bool:
    has_edited = any(step.files for step in between)
    has_prepared = not all(only_looks(step.command) for step in between)
    is_same_program = failure.command.split()[:1] == success.command.split()[:1]
    if is_red_test(failure.text):
        return not has_edited and not is_same_program
    if failure.command == success.command:
        return has_prepared and not has_edited
    return not is_slip(failure.command, success.command)


def _from_project(sighting: Sighting) -> Sighting:
    """A `cd` must lead into a folder of the project. One back to its top only undoes a stray."""
    job, trap = sighting
    if trap.remedy[:1] != ("cd",):
        return sighting
    folder, remedy = PurePath(job.project, trap.remedy[1]), trap.remedy[2:]
    steps = folder.relative_to(job.project).parts if folder.is_relative_to(job.project) else ()
    is_inside = steps and all(re.fullmatch(r"\w[\w.-]*", step) for step in steps)
    remedy = ("cd", "/".join(steps), *remedy) if is_inside else ()
    return Sighting(job, replace(trap, remedy=remedy))


def change_in(trap: Trap) -> frozenset[str]:
    """What the way round adds, less the files and scripts that it happens to name."""
    added = (word for word in trap.remedy if word not in trap.culprit)
    opening = trap.remedy[: trap.remedy.index("&&") if "&&" in trap.remedy else 1]
    return frozenset(word for word in added if word in opening or not is_operand(word))


def _forms(sightings: Sequence[Sighting], alike: Sequence[Sighting]) -> tuple[str, str]:
    """The two commands, less what differs from job to job and the end that both have."""
    trap = alike[0].trap
    wrong = [w for w in trap.culprit if all(w in each.trap.culprit for each in sightings)]
    right = [w for w in trap.remedy if w in wrong or w in change_in(trap)]
    while len(wrong) > 1 and len(right) > 1 and wrong[-1] == right[-1]:
        del wrong[-1], right[-1]
    return _spelled(wrong), _spelled(right)


def _spelled(words: Sequence[str]) -> str:
    return one_line(" ".join(words).replace("`", "'"))


def _project_of(sightings: Sequence[Sighting], projects: Projects) -> str:
    """The one that every job worked in, or in a folder of; empty if there is none."""
    top = min((PurePath(each.job.project) for each in sightings), key=lambda f: len(f.parts))
    apart = (
        each.job.project for each in sightings if not PurePath(each.job.project).is_relative_to(top)
    )
    name, *others = dict.fromkeys(map(projects.of, (str(top), *apart)))
    return "" if others else name


def blames_set_up(trap: Trap) -> bool:
    return bool(_SET_UP_FAULT.search(trap.cause))


def sightings_of(key: str, jobs: Sequence[Job]) -> list[Sighting]:
    return [Sighting(job, trap) for job in jobs for trap in job.traps if trap.key == key]
