"""A job's receipt: what it fetched, was given and proposed."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from spacekeeper.context.recall.usage import Receipt, ReceiptItem
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row

_GROUPS = {
    "stopped": "Stopped a command",
    "handed back": "Handed back before it finished",
    "recurred": "Its failure came again",
    "fetched": "Fetched",
    "loaded": "Skills that it loaded",
    "given": "Given",
    "listed": "Only listed",
}
_ICONS = {"memory": "brain", "skill": "sparkles", "file": "file-text"}
_NOTHING = "Nothing from this space is known to have reached it. Jobs of connected agents get one."


class ReceiptView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._job: Job | None = None
        self._targets: dict[str, tuple[str, str]] = {}
        self._reads = session.latest(self)
        self.list = RowList("Receipt")
        self.list.key_activated.connect(self._open)
        self._body = QStackedWidget()
        self._body.addWidget(column(self.list, margins=(12, 8, 8, 0)))
        self._body.addWidget(EmptyState("file-text", "No receipt", _NOTHING))
        column(self._body, on=self)
        session.status_changed.connect(self.invalidate)

    def show_job(self, job: Job) -> None:
        if self._job is None or self._job.id != job.id:
            self.list.set_rows([], Row._make)
        self._job = job
        self.invalidate()

    def reload(self) -> None:
        if job := self._job:
            read = partial(self.session.space.past_jobs.receipt, job.id)
            self._reads.run(read, partial(self._show, job))

    def _show(self, job: Job, receipt: Receipt) -> None:
        rows, self._targets = [], {}
        for number, title in enumerate(receipt.proposed):
            key = f"proposed {number}"
            rows.append(Row(key, title, "For a person to review", "inbox", group="Proposed"))
            self._targets[key] = ("Inbox", job.run)
        for how in _GROUPS:
            for item in (item for item in receipt.items if item.how == how):
                rows.append(_row(key := f"{how} {item.revision} {item.path} {item.moment}", item))
                if item.since != "deleted" and item.kind != "file":
                    skill = skill_of(item.path)
                    self._targets[key] = ("Skills", skill) if skill else ("Memory", item.path)
        self.list.set_rows(rows, Row._make)
        self._body.setCurrentIndex(not rows)

    def _open(self, key: str) -> None:
        if key in self._targets:
            self.session.page_wanted.emit(*self._targets[key])


def _row(key: str, item: ReceiptItem) -> Row:
    since = f"{item.since} since" if item.since else ""
    detail = " · ".join(filter(None, (item.moment and f"At {item.moment}", since, item.path)))
    return Row(key, item.title, detail, _ICONS[item.kind], group=_GROUPS[item.how])
