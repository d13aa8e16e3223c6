"""The line that says which jobs used a memory or a skill."""

from dataclasses import replace
from functools import partial

from spacekeeper.base.text.lines import counted
from spacekeeper.context.recall.usage import Usage, Use
from spacekeeper.services.learning.effects import Effect
from spacekeeper.space import Space
from spacekeeper.ui.parts.job_wording import agent_of
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row


class UsageLine(View):
    """Call `show_for` with a memory's path or `skills/NAME`. It keeps itself up to date."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._path = ""
        self._usage = Usage((), "")
        self._reads = session.latest(self, "index")
        self._lead, self._when = label("Used by ", "meta"), ElidedLabel("", "meta")
        self.jobs = LinkButton(run=self._list_jobs)
        row(self._lead, self.jobs, (self._when, 1), on=self)
        self._show(None)
        session.status_changed.connect(self.invalidate)

    def show_for(self, path: str) -> None:
        if path != self._path:
            self._path = path
            self._show(None)
            self.invalidate()

    def reload(self) -> None:
        space, path = self.session.space, self._path
        if path and space.actor.is_person:
            self._reads.run(partial(_effect, space, path), self._show)
        else:
            self._reads.cancel()

    def _show(self, effect: Effect | None) -> None:
        self._usage = effect.usage if effect else Usage((), "")
        uses, last = self._usage.uses, self._usage.last_used
        self._lead.setVisible(bool(uses))
        self.jobs.setVisible(bool(uses))
        self.jobs.setText(counted(len(uses), "job"))
        facts = [
            *(effect.facts if effect else ()),
            *([f"last used {wording.ago(last)}"] if last else ()),
        ]
        said = "  ·  ".join(["", *facts]) if uses else wording.sentence_case("  ·  ".join(facts))
        self._when.setText(said or ("Not used by a job yet" if effect else ""))

    def _list_jobs(self) -> None:
        jobs = RowList("Jobs that used it")
        jobs.set_rows(self._usage.uses, _row)
        jobs.setFixedHeight(px(56) * min(len(self._usage.uses), 6) + 2)
        open_job = partial(self._open, jobs)
        dialog = Dialog(self, "Jobs that used it", [jobs], [("Open job", open_job)], leave="Close")
        jobs.key_activated.connect(dialog.buttons[-1].click)
        jobs.set_current_key(jobs.keys()[0])
        dialog.open()
        jobs.setFocus()

    def _open(self, jobs: RowList) -> None:
        self.session.page_wanted.emit("Jobs", jobs.current_key() or "")


def _row(use: Use) -> Row:
    detail = f"{agent_of(use.job)} · {use.how}" + (use.moment and f" at {use.moment}")
    return Row(use.job.id, use.job.title, detail, "circle-play", wording.seconds(use.time))


def _effect(space: Space, path: str) -> Effect:
    memory = space.workspace.find_memory(path)
    return (
        space.effects.of(memory)
        if memory
        else Effect(replace(space.past_jobs.usage(path), given=()), 0, False)
    )
