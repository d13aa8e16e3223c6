"""`space.trials`: running a skill's cases with two texts, to see what the difference does."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from spacekeeper.adapters.models.kinds import KINDS
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.records.jobs.receipts import GIVEN
from spacekeeper.records.roster.profile import BUILT_IN, Profile
from spacekeeper.records.skills import personal
from spacekeeper.records.skills.assessment import Files
from spacekeeper.records.skills.cases import Case
from spacekeeper.records.skills.powers import powers_of
from spacekeeper.records.skills.shelf import SkillShelf
from spacekeeper.services.learning.background_model import BackgroundModel
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.services.runner.loaded_skills import TELLING_PROGRAMS
from spacekeeper.services.runner.profiles import Profiles
from spacekeeper.services.skills.grading import graded
from spacekeeper.services.skills.results import Result, Results, Run
from spacekeeper.services.skills.subject import (
    Subject,
    given,
    input_of,
    offered,
    require_allowed,
    subject_of,
)
from spacekeeper.services.skills.trial_run import TrialRun, TrialWatch
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import Inbox

MOST_RUNS = 200
VERDICTS = ("before", "same", "after")
_UNWATCHED = TrialWatch()


@dataclass(frozen=True)
class Plan:
    subject: Subject
    profile: Profile
    cases: tuple[Case, ...]  # Each as often as it is repeated.
    cautions: tuple[str, ...]
    adds_powers: bool

    def sides(self, case: Case) -> list[Files]:
        """Without the skill, there is nothing to trigger."""
        is_alone = case.should_trigger is not None and not self.subject.before
        return [self.subject.after] if is_alone else [self.subject.before, self.subject.after]

    @property
    def runs(self) -> int:
        return sum(len(self.sides(case)) for case in self.cases)

    def notice(self, time_limit: float) -> str:
        """What a person is told before it starts."""
        whose = "The proposal’s" if self.subject.proposal else "The skill’s"
        unasked = " It adds commands, hooks or grants that need no approval." * self.adds_powers
        return (
            f"This takes {counted(self.runs, 'run')} of {self.profile.name}, each in a throwaway "
            f"folder and for at most {time_limit:g} seconds. {whose} scripts may run, under the "
            f"agent’s own approvals.{unasked} Nothing is written back or learned."
        )


class Trials:
    def __init__(
        self, store: Store, inbox: Inbox, jobs: Jobs, past_jobs: PastJobs, model: BackgroundModel
    ) -> None:
        self._store, self._inbox, self._model = store, inbox, model
        self._jobs, self._past_jobs = jobs, past_jobs
        self._profiles = Profiles(store)

    def subject(self, name: str, proposal: str = "") -> Subject:
        """Today's text against a proposal's; or, without one, no skill against the skill."""
        self._store.actor.require_person("try a skill")
        return subject_of(self._store, self._inbox, name, proposal)

    def offers(self, subject: Subject) -> list[Case]:
        """Requests of past jobs, for a skill that has no cases."""
        uses = self._past_jobs.usage(f"skills/{subject.name}").uses
        return offered(self._jobs, subject, [use.job for use in uses if use.how != GIVEN])

    def usual_cases(self, subject: Subject, *, triggers: bool = False) -> list[Case]:
        """Its own, or else the offers. With no trigger requests, those cases should trigger it."""
        plain = [case for case in subject.cases if case.should_trigger is None]
        asked = [case for case in subject.cases if case.should_trigger is not None]
        if triggers and asked:
            return asked
        cases = plain or self.offers(subject)
        if not triggers:
            return cases
        return [Case(c.prompt, should_trigger=True, origin=c.origin or "A case") for c in cases]

    def agents(self) -> list[Profile]:
        """Those that use skills; first, those that can run on this machine."""
        able = (profile for profile in self._profiles.list() if profile.program != BUILT_IN)
        return sorted(able, key=lambda profile: bool(self._profiles.obstacle(profile)))

    def plan(
        self, subject: Subject, cases: Sequence[Case], agent: str = "", repeat: int = 1
    ) -> Plan:
        """It raises for whatever would keep the trial from starting."""
        require_allowed(self._store, subject.name)
        profile = self._ready(agent)
        if not cases or not all(case.prompt.strip() for case in cases):
            said = (*subject.problems, f"{subject.name} has no case to run. Give a request.")
            raise SpaceError("no_cases", " ".join(said))
        asks_of_triggers = any(case.should_trigger is not None for case in cases)
        if asks_of_triggers and profile.program not in TELLING_PROGRAMS:
            message = f"{profile.name} does not tell what it loads. Use Claude Code or Codex."
            raise SpaceError("invalid", message)
        if not 0 < repeat * len(cases) * 2 <= MOST_RUNS:
            raise SpaceError("invalid", f"A trial takes from 1 to {MOST_RUNS} runs.")
        clashes = personal.clashes(self._store, {subject.name: ""}).get(subject.name, ())
        cautions = (f"The agent may load {path} on both sides. Move it aside." for path in clashes)
        old, new = (
            {(power.kind, power.text) for power in powers_of({p: f.data for p, f in side.items()})}
            for side in (subject.before, subject.after)
        )
        adds_powers = bool(subject.proposal and new - old)
        return Plan(
            subject, profile, tuple(cases) * repeat, (*subject.problems, *cautions), adds_powers
        )

    def run(self, plan: Plan, watch: TrialWatch = _UNWATCHED) -> list[Result]:
        """A run that fails is noted, and the others go on. Cancelling keeps the finished cases."""
        subject, results, done = plan.subject, list[Result](), 0
        others = self._others(plan)
        for case in plan.cases:
            sides, runs = plan.sides(case), list[Run]()
            inputs = {path: subject.inputs[input_of(subject.inputs, path)] for path in case.files}
            for title, files in zip(subject.titles[-len(sides) :], sides, strict=True):
                watch.on_run(f"Run {done + 1} of {plan.runs}: {title}", done, plan.runs)
                skills = others | ({subject.name: given(files)} if files else {})
                trial = TrialRun(self._store, plan.profile, subject.name, case, watch)
                runs.append(trial.run(skills, inputs))
                done += 1
                if watch.is_cancelled():
                    return results
            results.append(self._keep(plan, case, runs))
            watch.on_result()
        return results

    def results(self, subject: Subject) -> list[Result]:
        """Those of the texts that were tried last. Their `state` may no longer be the subject's."""
        kept = Results(self._store, subject.key).read()
        current = [result for result in kept if result.state == subject.state]
        return current or [result for result in kept if result.state == kept[-1].state]

    def can_grade(self) -> bool:
        choice = self._model.choice
        return bool(choice and choice.kind in KINDS and KINDS[choice.kind].place)

    def grade(self, subject: Subject) -> None:
        """Grade the assertions of its results, where that has not been done."""
        waiting = [result for result in self.results(subject) if result.awaits_grades]
        if not (waiting and self.can_grade()):
            return
        with closing(self._model.open_asker()) as model:
            for result in waiting:
                for side in ("before", "after"):
                    if (run := getattr(result, side)) and not (run.grades or run.error):
                        run = replace(run, grades=graded(model, result, run))
                        self._change(subject, result.id, **{side: run})

    def judge(self, subject: Subject, result_id: str, verdict: str) -> None:
        """The person's own word on which side did better."""
        if verdict not in VERDICTS:
            raise SpaceError("invalid", f"A verdict is one of {', '.join(VERDICTS)}.")
        self._change(subject, result_id, verdict=verdict)

    def _change(self, subject: Subject, result_id: str, **changes: Any) -> None:
        with self._store.writing():
            kept = Results(self._store, subject.key)
            if not (result := next((r for r in kept.read() if r.id == result_id), None)):
                raise SpaceError("not_found", f"There is no result {result_id!r}.")
            kept.put(replace(result, **changes))

    def _keep(self, plan: Plan, case: Case, runs: Sequence[Run]) -> Result:
        mask = self._store.gate().mask
        result = Result(
            id=os.urandom(4).hex(),
            prompt=mask(case.prompt),
            agent=plan.profile.name,
            time=clock.timestamp_now(),
            state=plan.subject.state,
            before=runs[0] if len(runs) > 1 else None,
            after=runs[-1],
            expected=case.expected,
            assertions=case.assertions,
            should_trigger=case.should_trigger,
        )
        Results(self._store, plan.subject.key).put(result)
        return result

    def _ready(self, agent: str) -> Profile:
        profile = self._profiles.get(agent) if agent else next(iter(self.agents()), None)
        if profile is None or profile.program == BUILT_IN:
            raise SpaceError("no_agent", "This needs an agent that uses skills. Add one first.")
        if obstacle := self._profiles.obstacle(profile):
            raise obstacle
        return profile

    def _others(self, plan: Plan) -> dict[str, Files]:
        """The skills that it links to. For a trigger, all that compete with it for a request."""
        shelf, subject = SkillShelf(self._store), plan.subject
        mains = (side[SKILL_FILE].data for side in (subject.before, subject.after) if side)
        text = decode(b"".join(mains))
        competes = any(case.should_trigger is not None for case in plan.cases)
        found: dict[str, Files] = {}
        for skill in shelf.list():
            if skill.name != subject.name and skill.enabled and not skill.held_back:
                if f"../{skill.name}/" in text:
                    found[skill.name] = given({f.path: f for f in shelf.contents(skill.name)})
                elif competes:
                    found[skill.name] = {SKILL_FILE: shelf.read(skill.name)}
        return found
