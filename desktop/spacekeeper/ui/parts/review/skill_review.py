"""Reviewing a proposal for a skill, change by change."""

from collections.abc import Mapping
from functools import partial

from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.assessment import Assessment
from spacekeeper.services.skills.results import summary
from spacekeeper.space import Space
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui import theme
from spacekeeper.ui.parts.review.own_text import Editable
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.parts.review.skill_effect import SkillEffect, rendered_pages
from spacekeeper.ui.parts.review.skill_trial import STALE, TrialDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.markdown_view import MarkdownText
from spacekeeper.ui.widgets.navigation import SegmentedControl
from spacekeeper.ui.widgets.notices import Banner

_MOST_CAUTIONS = 12
_MERGED = "This skill has changed since. The proposal is merged onto today’s text."
_CONFLICT = (
    "{} has since changed in the same place. A change marked Conflict would replace that newer "
    "text: choose a side, or edit it."
)


class SkillReview(Review):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "sparkles", DiffView(always_paths=True))
        self._effect: SkillEffect | None = None
        # By proposal. A change that was declined stays so when the skill changes around it.
        self._declined: dict[str, set[tuple[object, ...]]] = {}
        self._is_settled = True
        keep = Button("Keep today’s", keys="M", run=partial(self.settle, take=False))
        take = Button("Take the proposal’s", keys="T", run=partial(self.settle, take=True))
        self._sides = row(None, keep, take, gap=8)
        self.body.insertWidget(self.body.indexOf(self.warning) + 1, self._sides)
        self._sides.hide()
        self.diff.accepted_changed.connect(self._take_choices)
        self._assessments, self._trials = session.latest(self), session.latest(self)
        self._pages: Mapping[str, str] = {}
        self.cautions, self._tried = Banner(), label("", "meta", wrap=True)
        self._try = Button("Try it", icon="circle-play", run=self.try_it)
        self._trying = row(self._try, (self._tried, 1), margins=(0, 8, 0, 0), gap=12)
        self._views = SegmentedControl(["Changes", "Result"])
        self._views.changed.connect(self._show_view)
        self._lines = label("", "meta")
        place = self.body.indexOf(self.diff)
        summing = row(self._views, self._lines, None, gap=12, margins=(0, 8, 0, 0))
        for part in reversed((self.cautions, self._trying, summing)):
            self.body.insertWidget(place - 1, part)
        self.result = Lazy(partial(MarkdownText, "The result"), self.body)

    def try_it(self) -> None:
        if effect := self._effect:
            dialog = TrialDialog(self, self.session, effect.name, effect.proposal.id)
            dialog.finished.connect(self._read_trials)
            dialog.open()

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self.proposal, self._effect = proposal, None
        self.read(partial(SkillEffect.of, self.session.space, proposal), self._show)

    def apply(self) -> None:
        # Only what is on screen can be applied.
        if not (effect := self._effect) or not self.apply_button.isEnabled():
            return
        inbox, key, seen = self.session.space.inbox, effect.proposal.id, effect.review.state
        numbers = self._numbers()
        if self.own.is_editing():
            texts = self.own.texts()
            own = {path: text.encode() for path, text in texts.items()}
            apply = partial(inbox.apply, key, hunks=numbers, contents=own, seen=seen)
            self.apply_own(key, "\n".join(texts.values()), apply)
        else:
            self.decided.emit(key, partial(inbox.apply, key, hunks=numbers, contents={}, seen=seen))

    def begin_editing(self) -> None:
        if effect := self._effect:
            # A conflict that is still open is edited from the proposal's side of it.
            numbers = self._numbers() | (set() if self._is_settled else effect.disputed)
            work = partial(effect.editable, numbers)
            self.session.tasks.run("read", self, work, partial(self._begin, effect))

    def settle(self, *, take: bool) -> None:
        effect = self._effect
        if effect and effect.conflicts and not self.own.is_editing():
            numbers = (
                self._numbers() | effect.disputed if take else self._numbers() - effect.disputed
            )
            for path in effect.conflicts:
                choices = enumerate(effect.choices.get(path, ()))
                self.diff.accept(path, {n for n, choice in choices if choice.number in numbers})
            self._take_choices()

    def show_buttons(self) -> None:
        super().show_buttons()
        if not (effect := self._effect):
            return
        count, total = len(self._numbers()), len(effect.review.choices)
        is_editing = self.own.is_editing()
        self.diff.set_locked(is_editing)
        self._sides.setVisible(bool(effect.conflicts) and not is_editing)
        self.edit_button.setEnabled(bool(effect.today) and not effect.is_whole)
        if not is_editing:
            self.apply_button.setEnabled(self._is_settled and (count > 0 or total == 0))
            part = f" {count:,} of {total:,}" if count < total else ""
            self.apply_button.set_content(f"Apply{part}", "A")
        if count < total and self._is_settled and not is_editing:
            self.note.setText(f"{counted(total - count, 'change')} will be dropped.")
        elif effect.is_reviewed:
            self.note.setText("You can undo this afterwards.")
        else:
            self.note.setText("It stays not reviewed.")

    def _show(self, effect: SkillEffect) -> None:
        old, self._effect = self._effect, effect
        if old is None or old.review.state != effect.review.state:
            self._is_settled = not effect.conflicts
            declined = self._declined.get(effect.proposal.id, set())
            accepted = {
                path: {
                    n
                    for n, choice in enumerate(choices)
                    if not choice.conflict and not (declined and choice.identity in declined)
                }
                for path, choices in effect.choices.items()
            }
            can_choose = not effect.is_whole and len(effect.review.choices) > 1
            self.diff.set_files(
                effect.diffs, selectable=can_choose or bool(effect.conflicts), accepted=accepted
            )
        self.show_subject(effect.proposal, f"skills/{effect.name}", effect.today, is_new=not old)
        self.changes.setText("The skill already has all of this.")
        if heading := self.changes.parentWidget():
            heading.setVisible(not effect.diffs)
        self._trying.setVisible(
            bool(effect.diffs) and not (effect.is_whole or effect.proposal.root)
        )
        if not old:
            self._views.set_current(0)
            self.cautions.hide()
            self._tried.clear()
        self._assess()
        self._read_trials()
        conflicts = ", ".join(effect.conflicts[:5])
        self.warning.show_message(_CONFLICT.format(conflicts) if conflicts else _MERGED, "warn")
        self.warning.setVisible(any(c.is_stale or c.conflict for c in effect.review.changes))

    def _numbers(self) -> set[int]:
        choices = self._effect.choices if self._effect else {}
        accepted = self.diff.accepted()
        return {of_file[n].number for p, of_file in choices.items() for n in accepted.get(p, ())}

    def _take_choices(self) -> None:
        if effect := self._effect:
            numbers = self._numbers()
            self._is_settled = True
            self._declined[effect.proposal.id] = {
                choice.identity for choice in effect.review.choices if choice.number not in numbers
            }
            self.show_buttons()
            self._assess()

    def _assess(self) -> None:
        """Of the changes that are accepted, as a link can be taken without its file."""
        if effect := self._effect:
            numbers = self._numbers() | (set() if self._is_settled else effect.disputed)
            self._assessments.run(
                partial(effect.assess, self.session.space, numbers), self._show_assessment
            )

    def _show_assessment(self, found: Assessment) -> None:
        self._lines.setText(found.lines)
        show_cautions(self.cautions, found)
        self._pages = found.pages
        self._show_view()

    def _show_view(self) -> None:
        self.diff.setVisible(not self._views.current())
        if self._views.current():
            render = partial(rendered_pages, self._pages, theme.current())
            self.session.tasks.run("read", self, render, self.result().show_html)
            self.result().show()
        else:
            self.result.hide()

    def _read_trials(self) -> None:
        if (effect := self._effect) and not self._trying.isHidden():
            read = partial(_tried, self.session.space, effect)
            self._trials.run(read, self._tried.setText, lambda e: self._tried.setText(e.message))

    def _begin(self, effect: SkillEffect, files: dict[str, Editable]) -> None:
        if files and self._effect and self._effect.review.state == effect.review.state:
            wanted = (self.diff.current_path(), *effect.conflicts)
            first = (f"skills/{effect.name}/{path}" for path in wanted)
            self.own.begin(files, next((p for p in first if p in files), next(iter(files))))


def show_cautions(banner: Banner, found: Assessment) -> None:
    said = [reveal(caution.message) for caution in found.cautions[:_MOST_CAUTIONS]]
    said += [f"And {more:,} more."] if (more := len(found.cautions) - len(said)) else []
    if said:
        banner.show_message("\n".join(said), "warn")
    banner.setVisible(bool(said))


def _tried(space: Space, effect: SkillEffect) -> str:
    subject = space.trials.subject(effect.name, effect.proposal.id)
    if not (results := space.trials.results(subject)):
        return "See what it changes in an agent’s answers before you apply it."
    said = [f"Tried {wording.ago(results[-1].time)}.", summary(results, subject.titles)]
    return " ".join([*[STALE] * (results[-1].state != subject.state), *said])
