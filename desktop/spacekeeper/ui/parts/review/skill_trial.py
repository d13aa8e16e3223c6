"""Try it: choosing cases, running them, and reading the results."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.adapters.agents.assignment import Request
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.skills.cases import Case
from spacekeeper.services.skills.results import Result, Run, summary
from spacekeeper.services.skills.subject import Subject
from spacekeeper.services.skills.trial_run import TIME_LIMIT, TrialWatch, decide
from spacekeeper.services.skills.trials import Plan
from spacekeeper.services.sync.progress import ProgressStep
from spacekeeper.space import Space
from spacekeeper.ui.parts.progress import ProgressRow
from spacekeeper.ui.parts.review.skill_cases import CaseList
from spacekeeper.ui.parts.review.skill_result import ResultView
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme.fonts import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, titled
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import SegmentedControl
from spacekeeper.ui.widgets.notices import Banner, EmptyState
from spacekeeper.ui.widgets.plain_text import PlainText
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row

STALE = "The text has changed since these runs."
_REPEATS = (("1", "Once"), ("3", "3 times"), ("5", "5 times"))
_LIMITS = [(str(minutes * 60), f"{minutes} min") for minutes in (1, TIME_LIMIT // 60, 15, 60)]


class _Known(NamedTuple):
    subject: Subject
    cases: tuple[list[Case], list[Case]]  # To compare on, and to trigger it.
    agents: list[str]
    results: list[Result]
    can_save: bool
    can_grade: bool


class TrialDialog(Dialog):
    """Closing it cancels. The trial's thread only leaves notes, so that it can outlive this."""

    def __init__(self, parent: QWidget, session: Session, name: str, proposal: str = "") -> None:
        self._session, self._name, self._proposal = session, name, proposal
        self._known: _Known | None = None
        self._plan: Plan | None = None
        self._notes: deque[Callable[[], object]] = deque()
        self._requests: deque[tuple[Request, Future[bool]]] = deque()
        self._shown: tuple[Request, Future[bool]] | None = None
        self._wants_newest = True
        body = row(self._controls(), hairline(vertical=True), (self._outcome(), 1), gap=16)
        room = parent.window().size()
        body.setFixedHeight(max(px(420), min(px(720), room.height() - px(170))))
        width = max(900, min(1240, room.width() * 100 // px(100) - 60))
        super().__init__(parent.window(), f"Try {name}", [body], leave="Close", width=width)
        self.buttons[0].setDefault(False)  # Enter, after typing a request, must not close it.
        self._reads, self._plans = session.latest(self, "index"), session.latest(self)
        self._ticks = QTimer(self, interval=50)
        self._ticks.timeout.connect(self._follow)
        self._grader = session.command(
            self, "skill", "try", name, f"--proposal={proposal}", "--grade"
        )
        self._grader.answered.connect(self._graded)
        self._grader.failed.connect(self._graded)
        self.finished.connect(self._stop)
        session.stopping.connect(self.reject)
        session.changed.connect(self._notice)
        self._reload()

    def _controls(self) -> QWidget:
        self.kinds = SegmentedControl(["Compare", "Does it trigger?"])
        self.cases = CaseList(self._session, self._name)
        self._agent, self._repeat = ChoiceField((), "Agent"), ChoiceField(_REPEATS, "Each case")
        self._limit = ChoiceField(_LIMITS, "Time limit")
        self._limit.set_value(str(TIME_LIMIT))
        choices = (self._agent, self._repeat, self._limit)
        self._says, self._run = (
            label("", "meta", wrap=True),
            Button("Run", "primary", run=self._start),
        )
        self._run.setEnabled(False)
        self.kinds.changed.connect(self._show)
        for signal in (self.cases.changed, *(choice.activated for choice in choices)):
            signal.connect(self._replan)
        settings = row(*((titled(c.accessibleName(), c), 1) for c in choices), gap=6)
        self._panel = column(self.kinds, (self.cases, 1), settings, self._says, self._run, gap=10)
        self._panel.setFixedWidth(px(320))
        return self._panel

    def _outcome(self) -> QWidget:
        self._working, self._problems, self._asking = ProgressRow(), Banner(), Banner()
        self._asking.add_action("Refuse", partial(self._answer, False))
        self._asking.add_action("Allow", partial(self._answer, True))
        self._details = PlainText("What it would do", most_lines=6)
        self._details.hide()
        self._trouble = ""
        self._summary, self._which = label("", "strong", wrap=True), ChoiceField((), "Result")
        self._which.setMinimumWidth(1)
        self._which.activated.connect(self._show_chosen)
        self._views = QStackedWidget()
        self._views.addWidget(EmptyState("circle-play", "Not tried yet", "Results appear here."))
        self._compared = Lazy(self._make_compared, self._views)
        self._triggered = Lazy(partial(RowList, "Trigger results", single=True), self._views)
        notices = (self._working, self._asking, self._details, self._problems, self._summary)
        return column(*notices, self._which, (self._views, 1), gap=10)

    def _make_compared(self) -> ScrollColumn:
        self.result_view = ResultView(self._session)
        self.result_view.judged.connect(self._judge)
        return ScrollColumn(self.result_view, width=1200, margins=(0, 0))

    def _notice(self, paths: frozenset[str]) -> None:
        if "skills" in paths or "proposals" in paths:
            self._reload()

    def _reload(self) -> None:
        read = partial(_read, self._session.space, self._name, self._proposal)
        self._reads.run(read, self._take, self._fail)

    def _take(self, known: _Known) -> None:
        if not self._known or known.agents != self._known.agents:
            self._agent.clear()
            for agent in known.agents:
                self._agent.addItem(agent, agent)
        self._known = known
        self._show()

    def _results(self) -> list[Result]:
        results = self._known.results if self._known else []
        return [r for r in results if (r.should_trigger is not None) == bool(self.kinds.current())]

    def _show(self) -> None:
        if not (known := self._known):
            return
        triggers, results, titles = (
            bool(self.kinds.current()),
            self._results(),
            known.subject.titles,
        )
        self.cases.show_cases(known.cases[triggers], triggers=triggers, can_save=known.can_save)
        self._summary.setText(summary(results, titles) if results else "")
        self._summary.setVisible(bool(results))
        self._which.setVisible(len(results) > 1 and not triggers)
        if not results:
            self._views.setCurrentIndex(0)
        elif triggers:
            self._triggered().set_rows(results, partial(_trigger_row, titles))
            self._views.setCurrentWidget(self._triggered())
        else:
            chosen = results[-1].id if self._wants_newest else self._which.value()
            self._which.clear()
            for number, result in enumerate(results, 1):
                said = f"{number}. {reveal(shorten(result.prompt, 70))} ({result.agent})"
                self._which.addItem(said, result.id)
            self._which.setCurrentIndex(max(0, self._which.findData(chosen)))
            self._show_chosen()
        self._wants_newest = False
        self._replan()

    def _show_chosen(self) -> None:
        if known := self._known:
            self._views.setCurrentWidget(self._compared())
            result = self._results()[self._which.currentIndex()]
            self.result_view.show_result(result, known.subject.titles)

    def _replan(self) -> None:
        if known := self._known:
            self._run.setEnabled(False)
            choices = (self.cases.chosen(), self._agent.currentText(), int(self._repeat.value()))
            plan = partial(self._session.space.trials.plan, known.subject, *choices)
            self._plans.run(plan, self._show_plan, self._show_plan)

    def _show_plan(self, plan: Plan | SpaceError) -> None:
        self._plan = plan if isinstance(plan, Plan) else None
        self._run.setEnabled(self._plan is not None)
        self._run.set_content("Run again" if self._results() else "Run")
        if isinstance(plan, Plan):
            self._says.setText(plan.notice(float(self._limit.value())))
        else:
            self._says.setText(
                "Tick or type a request." if plan.code == "no_cases" else plan.message
            )
        self._show_problems()

    def _show_problems(self) -> None:
        said = [self._trouble]
        if known := self._known:
            said += [STALE] * any(r.state != known.subject.state for r in self._results())
            said += self._plan.cautions if self._plan else known.subject.problems
        if lines := [reveal(shorten(line, 300)) for line in said if line]:
            more = [f"And {len(lines) - 4:,} more."] * (len(lines) > 4)
            self._problems.show_message("\n".join([*lines[:4], *more]), "warn")
        self._problems.setVisible(bool(lines))

    def _start(self) -> None:
        if not (plan := self._plan) or self._working.is_busy:
            return
        self._trouble = ""
        self._working.begin()
        self._panel.setEnabled(False)
        note, requests, report = self._notes.append, self._requests, self._working.report
        watch = TrialWatch(
            on_run=lambda *step: note(partial(report, ProgressStep(*step))),
            on_request=lambda *asked: requests.append(asked),
            on_result=partial(note, self._show_newest),
            is_cancelled=self._working.is_cancelled,
            time_limit=float(self._limit.value()),
        )
        self._ticks.start()
        run = partial(self._session.space.trials.run, plan, watch)
        self._session.tasks.run("job", self, run, self._ran, self._fail)

    def _follow(self) -> None:
        while self._notes:
            self._notes.popleft()()
        while self._requests and self._requests[0][1].done():
            self._requests.popleft()
        shown = self._requests[0] if self._requests else None
        if shown and shown is not self._shown:
            self._asking.show_message(f"The agent asks first: {reveal(shown[0].title)}", "warn")
            self._details.show_text(shown[0].details)
        self._shown = shown
        for part in (self._asking, self._details):
            part.setVisible(shown is not None)
        if self._grader.is_running() and self._working.is_cancelled():
            self._grader.stop()
            self._graded(None)

    def _answer(self, is_approved: bool) -> None:
        if self._shown:
            decide(self._shown[1], is_approved)

    def _show_newest(self) -> None:
        self._wants_newest = True
        self._reload()

    def _ran(self, results: list[Result]) -> None:
        self._follow()
        can_grade = self._known and self._known.can_grade and not self._working.is_cancelled()
        if can_grade and any(result.awaits_grades for result in results):
            self._working.report(ProgressStep("Grading the assertions"))
            self._grader.start()
        else:
            self._end()

    def _graded(self, answer: object) -> None:
        if isinstance(answer, SpaceError):
            self._trouble = f"Not every assertion was graded. {answer.message}"
        self._end()
        self._reload()

    def _fail(self, error: SpaceError) -> None:
        self._trouble = error.message
        self._show_problems()
        self._end()

    def _end(self) -> None:
        self._stop()
        self._working.end()
        self._panel.setEnabled(True)

    def _stop(self) -> None:
        self._working.cancel()
        self._grader.stop()
        self._ticks.stop()

    def _judge(self, result_id: str, verdict: str) -> None:
        if known := self._known:
            judge = partial(self._session.space.trials.judge, known.subject, result_id, verdict)
            self._session.write(self, judge, lambda _: self._reload())


def _read(space: Space, name: str, proposal: str) -> _Known:
    trials = space.trials
    subject = trials.subject(name, proposal)
    cases = (trials.usual_cases(subject), trials.usual_cases(subject, triggers=True))
    agents, can_save = (
        [p.name for p in trials.agents()],
        space.skills.find(subject.name) is not None,
    )
    return _Known(subject, cases, agents, trials.results(subject), can_save, trials.can_grade())


def _trigger_row(titles: tuple[str, str], result: Result) -> Row:
    def said(run: Run) -> str:
        return run.error or ("loaded" if run.loaded else "not loaded")

    sides = zip(titles, (result.before, result.after), strict=True)
    should = "Should load" if result.should_trigger else "Should not load"
    detail = " · ".join([should, *(f"{title}: {said(run)}" for title, run in sides if run)])
    is_right = result.after.loaded == result.should_trigger and not result.after.error
    title = reveal(shorten(result.prompt, 200))
    return Row(result.id, title, detail, "circle-check", warn="" if is_right else detail)
