"""The decision log, and what waits for a decision."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from spacekeeper.records.team import decision_log
from spacekeeper.records.team.decision_log import Decision
from spacekeeper.records.team.pending import PendingItem
from spacekeeper.ui.editing.form_dialog import ask_for_text
from spacekeeper.ui.parts.record_detail import Detail
from spacekeeper.ui.parts.records import Deed, Emptiness, RecordsPage
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.rows import Row

_ICONS = {"promotion": "brain", "revert": "circle-slash", "correction": "undo-2"}


class LoggedDecision(NamedTuple):
    decision: Decision
    is_taken_back: bool


class DecisionLogPage(RecordsPage[LoggedDecision]):
    title, icon = "Decisions", "list-checks"
    watched = (decision_log.PATH,)

    def read(self, tab: int) -> Sequence[LoggedDecision]:
        decisions = self.session.space.decisions
        taken_back = decisions.taken_back()
        return [LoggedDecision(item, item.id in taken_back) for item in reversed(decisions.list())]

    def row(self, record: LoggedDecision) -> Row:
        item = record.decision
        said = f"Decided by {self._who(item.actor)}" if item.actor else ""
        icon, warn = _ICONS.get(item.kind, "check"), "Taken back" if record.is_taken_back else ""
        return Row(str(item.line), item.text, said, icon, wording.seconds(item.time), warn=warn)

    def detail(self, record: LoggedDecision) -> Detail:
        item = record.decision
        facts = [
            ("Decided by", wording.sentence_case(self._who(item.actor))),
            ("When", wording.moment(item.time)),
            ("Proposed by", self._who(item.proposed_by)),
            ("In its scope", item.scope),
            ("Line", f"{decision_log.PATH}:{item.line}"),
        ]
        return Detail(item.kind.capitalize(), item.text, facts, is_struck=record.is_taken_back)

    def emptiness(self, tab: int) -> Emptiness:
        return Emptiness("Nothing is decided yet", "Every job is given what you record here.")

    def additions(self) -> Sequence[Command]:
        return [Command("Record a decision", self._record, "Ctrl+N")]

    def deeds(self) -> Sequence[Deed[LoggedDecision]]:
        return [Deed("Take it back", self._take_back, "Del", _stands)]

    def _take_back(self, record: LoggedDecision) -> None:
        self.session.change(partial(self.session.space.decisions.revert, record.decision.id))

    def _record(self) -> None:
        record = self.session.space.decisions.record
        dialog = ask_for_text(self, self.session, "Record a decision", "Record", record)
        dialog.on_saved = lambda _outcome: self.list.set_current_key(None)

    def _who(self, actor: str) -> str:
        return wording.who(actor, self.session.space.actor)


class PendingPage(RecordsPage[PendingItem]):
    title, icon = "Pending", "clock"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.status_changed.connect(self.invalidate)

    def read(self, tab: int) -> Sequence[PendingItem]:
        return self.session.space.pending.list()

    def row(self, record: PendingItem) -> Row:
        time, warn = (
            wording.seconds(record.time),
            "Waiting for over 48 hours" if record.is_overdue else "",
        )
        return Row(record.id, record.title, record.headline, self.icon, time, "Oldest first", warn)

    def detail(self, record: PendingItem) -> Detail:
        facts = [
            ("From", wording.sentence_case(wording.who(record.actor, self.session.space.actor))),
            ("Since", wording.moment(record.time)),
            ("Thread", record.thread),
            ("Raised", "In its thread, after 48 hours" if record.is_raised else ""),
        ]
        return Detail(record.headline, record.title, facts)

    def emptiness(self, tab: int) -> Emptiness:
        return Emptiness("Nothing waits", "Held actions, proposals and confirmations gather here.")

    def deeds(self) -> Sequence[Deed[PendingItem]]:
        go = self.session.page_wanted.emit
        return [
            Deed("Decide in the Inbox", lambda item: go("Inbox", item.id), "O", self._is_mine),
            Deed("Open its thread", lambda i: go("Room", f"threads/{i.thread}"), "T", _has_thread),
        ]

    def _is_mine(self, item: PendingItem) -> bool:
        """An action that is held on a colleague's machine may not be."""
        return item.kind != "action" or any(p.id == item.id for p in self.session.status.proposals)


def _stands(record: LoggedDecision) -> bool:
    return record.decision.kind == decision_log.DECISION and not record.is_taken_back


def _has_thread(item: PendingItem) -> bool:
    return bool(item.thread)
