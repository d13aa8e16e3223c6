"""The roster: agents, people, and those who have asked to join."""

from collections.abc import Sequence
from functools import partial

from spacekeeper.records.roster.roster import AGENT, PATH, Member
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.parts.links import ADD_AGENT
from spacekeeper.ui.parts.record_detail import Detail
from spacekeeper.ui.parts.records import Deed, Emptiness, RecordsPage
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.rows import Row

Item = Proposal | Member
_BOUNDARY = "Spacekeeper keeps to the roster. The real boundary is who can read the folder."


class RosterPage(RecordsPage[Item]):
    title, icon = "Roster", "users"
    watched = (PATH, "proposals")

    def read(self, tab: int) -> Sequence[Item]:
        team = self.session.space.team
        return [*team.requests(), *sorted(team.members(), key=lambda m: (m.kind, not m.is_lead))]

    def row(self, record: Item) -> Row:
        if isinstance(record, Proposal):
            time = wording.seconds(record.time)
            return Row(record.id, record.title, record.text, "hand", time, "Asking to join")
        icon, group = ("bot", "Agents") if record.kind == AGENT else ("user", "People")
        return Row(record.actor, record.name, _role(record), icon, group=group)

    def detail(self, record: Item) -> Detail:
        if isinstance(record, Proposal):
            facts = [("Asked", wording.ago(record.time)), ("Note", record.text)]
            return Detail("Request to join", record.title, facts)
        can = "What its profile says" if record.kind == AGENT else "Post, review and decide"
        facts = [("Can", can), ("Line", f"{PATH}:{record.line}")]
        return Detail(_role(record), record.name, facts)

    def emptiness(self, tab: int) -> Emptiness:
        return Emptiness("This space has no team", "Form one on the Handbook page.")

    def additions(self) -> Sequence[Command]:
        new_agent = partial(self.session.page_wanted.emit, "Agents", ADD_AGENT)
        return [Command("New agent…", new_agent), Command("Add a member…", self._add, "Ctrl+N")]

    def deeds(self) -> Sequence[Deed[Item]]:
        space, change = self.session.space, self.session.change
        return [
            Deed("Let them in", lambda p: change(partial(space.inbox.apply, p.id)), "A", _asks),
            Deed("Decline", lambda p: change(partial(space.inbox.reject, p.id)), "R", _asks),
            Deed("Open its profile", self._open_profile, "O", _is_agent),
            Deed("Make it the lead", self._make_lead, "L", _could_lead),
            Deed("Change the role…", self._set_role, "E", lambda item: not _asks(item)),
            Deed("Remove", self._remove, "Del", lambda item: not _asks(item)),
        ]

    def _add(self) -> None:
        fields, add = {"Name": "", "Role": ""}, self.session.space.team.add
        hint = f"A person, or an agent that has a profile. {_BOUNDARY}"
        ChangeDialog(self, self.session, "Add a member", fields, "Add", add, hint=hint).open()

    def _open_profile(self, item: Item) -> None:
        self.session.page_wanted.emit("Agents", item.actor)

    def _make_lead(self, item: Item) -> None:
        self.session.change(partial(self.session.space.team.set_lead, item.actor))

    def _set_role(self, item: Item) -> None:
        assert isinstance(item, Member)
        add, title = partial(self.session.space.team.add, item.actor), f"The role of {item.name}"
        ChangeDialog(self, self.session, title, {"Role": item.role}, "Save", add).open()

    def _remove(self, item: Item) -> None:
        self.session.change(partial(self.session.space.team.remove, item.actor))


def _role(member: Member) -> str:
    return wording.sentence_case(member.role or member.kind)


def _asks(item: Item) -> bool:
    return isinstance(item, Proposal)


def _is_agent(item: Item) -> bool:
    return isinstance(item, Member) and item.kind == AGENT


def _could_lead(item: Item) -> bool:
    return isinstance(item, Member) and item.kind == AGENT and not item.is_lead
