"""Team memory: what waits for promotion, what every job is given, and what was reverted."""

from collections.abc import Sequence
from functools import partial

from spacekeeper.records.team.smriti import PATH, TeamLearning
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.form_dialog import ask_for_text
from spacekeeper.ui.parts.links import open_link
from spacekeeper.ui.parts.record_detail import Detail
from spacekeeper.ui.parts.records import Deed, Emptiness, RecordsPage
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.rows import Row

Item = Proposal | TeamLearning


class TeamMemoryPage(RecordsPage[Item]):
    title, icon = "Team memory", "brain"
    watched = (PATH, "proposals")

    def read(self, tab: int) -> Sequence[Item]:
        memory = self.session.space.team_memory
        learnings = sorted(memory.list(), key=lambda item: (item.is_reverted, -item.line))
        return [*memory.waiting(), *learnings]

    def row(self, record: Item) -> Row:
        if isinstance(record, Proposal):
            said, time = f"From {self._who(record.actor)}", wording.seconds(record.time)
            return Row(record.id, record.text, said, "inbox", time, "Waiting for a person")
        if record.is_reverted:
            said = f"Reverted {record.reverted}".strip()
            return Row(record.id, record.text, said, "circle-slash", group="Reverted")
        said = f"Promoted {self._when(record.promoted, record.promoted_by)}".strip()
        return Row(record.id, record.text, said, "check", group="In every job")

    def detail(self, record: Item) -> Detail:
        if isinstance(record, Proposal):
            proposed = f"{wording.ago(record.time)}, by {self._who(record.actor)}"
            facts = [("Proposed", proposed), ("Source", _source(record)), ("Quote", record.quote)]
            return Detail("Learning proposed for team memory", record.text, facts)
        facts = [
            ("Promoted", self._when(record.promoted, record.promoted_by)),
            ("Proposed by", self._who(record.proposed_by)),
            ("Source", record.source),
            ("Reverted", self._when(record.reverted, record.reverted_by)),
            ("Line", f"{PATH}:{record.line}"),
        ]
        badge = "Reverted: no agent gets it" if record.is_reverted else "Given to every job"
        return Detail(badge, record.text, facts, is_struck=record.is_reverted)

    def emptiness(self, tab: int) -> Emptiness:
        sentence = "Agents and documents propose learnings. Those that you promote reach every job."
        return Emptiness("Team memory is empty", sentence)

    def additions(self) -> Sequence[Command]:
        return [Command("Propose a learning…", self._propose, "Ctrl+N")]

    def deeds(self) -> Sequence[Deed[Item]]:
        memory, change = self.session.space.team_memory, self.session.change
        return [
            Deed("Promote", lambda item: change(partial(memory.promote, item.id)), "A", _waits),
            Deed(
                "Keep it out", lambda item: change(partial(memory.keep_out, item.id)), "R", _waits
            ),
            Deed("Edit, then promote…", self._edit, "E", _waits),
            Deed("Revert", lambda item: change(partial(memory.revert, item.id)), "Del", _stands),
            Deed(
                "Bring it back", lambda i: change(partial(memory.restore, i.id)), "B", _is_reverted
            ),
            Deed("Open its source", self._open_source, "O", _source),
        ]

    def _propose(self) -> None:
        propose = self.session.space.team_memory.propose
        dialog = ask_for_text(self, self.session, "Propose a learning", "Propose", propose)
        dialog.on_saved = lambda outcome: self.reveal(outcome.id)

    def _edit(self, item: Item) -> None:
        promote = partial(self.session.space.team_memory.promote, item.id)
        ask_for_text(self, self.session, "Edit, then promote", "Promote", promote, item.text)

    def _open_source(self, item: Item) -> None:
        open_link(self.session, _source(item), item.time if isinstance(item, Proposal) else "")

    def _who(self, actor: str) -> str:
        return wording.who(actor, self.session.space.actor)

    def _when(self, day: str, actor: str) -> str:
        return ", by ".join(filter(None, (day, self._who(actor))))


def _waits(item: Item) -> bool:
    return isinstance(item, Proposal)


def _stands(item: Item) -> bool:
    return isinstance(item, TeamLearning) and not item.is_reverted


def _is_reverted(item: Item) -> bool:
    return isinstance(item, TeamLearning) and item.is_reverted


def _source(item: Item) -> str:
    if isinstance(item, TeamLearning):
        return item.source
    return item.summary.source or item.summary.evidence.job
