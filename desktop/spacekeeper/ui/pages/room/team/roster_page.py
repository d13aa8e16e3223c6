"""The roster: agents, people, and those who have asked to join."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from spacekeeper.records.roster.roster import AGENT, PATH, Member
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.parts.links import ADD_AGENT
from spacekeeper.ui.parts.record_detail import Detail
from spacekeeper.ui.parts.records import Deed, Emptiness, RecordsPage
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.rows import Row


class Listed(NamedTuple):
    """A member, with what this person may do about them."""

    member: Member
    is_me: bool
    can_be_managed: bool
    is_deputy: bool


Item = Proposal | Listed
_BOUNDARY = "Spacekeeper keeps to the roster. The real boundary is who can read the folder."


class RosterPage(RecordsPage[Item]):
    title, icon = "Roster", "users"
    watched = (PATH, "proposals", "decisions/deputies")

    def read(self, tab: int) -> Sequence[Item]:
        team, me = self.session.space.team, self.session.space.actor
        is_owner, deputies = team.is_owner(), [f"person:{name}" for name in team.deputies()]
        members = sorted(team.members(), key=lambda member: (member.kind, not member.is_lead))
        listed = (Listed(m, m.is_actor(me), is_owner, m.actor in deputies) for m in members)
        return [*team.requests(), *listed]

    def row(self, record: Item) -> Row:
        if isinstance(record, Proposal):
            time = wording.seconds(record.time)
            return Row(record.id, record.title, record.text, "hand", time, "Asking to join")
        member = record.member
        icon, group = ("bot", "Agents") if member.kind == AGENT else ("user", "People")
        return Row(member.actor, member.name, _role(member), icon, group=group)

    def detail(self, record: Item) -> Detail:
        if isinstance(record, Proposal):
            facts = [("Asked", wording.ago(record.time)), ("Note", record.text)]
            return Detail("Request to join", record.title, facts)
        member = record.member
        can = "What its profile says" if member.kind == AGENT else "Post, review and decide"
        facts = [
            ("Can", f"{can}; remove members and change roles" if member.is_owner else can),
            ("Also", "Decides the actions that are held on this machine" * record.is_deputy),
            ("Line", f"{PATH}:{member.line}"),
        ]
        return Detail(_role(member), member.name, facts)

    def emptiness(self, tab: int) -> Emptiness:
        return Emptiness("This space has no team", "Form one on the Handbook page.")

    def additions(self) -> Sequence[Command]:
        new_agent = partial(self.session.page_wanted.emit, "Agents", ADD_AGENT)
        return [Command("New agent…", new_agent), Command("Add a member…", self._add, "Ctrl+N")]

    def deeds(self) -> Sequence[Deed[Item]]:
        inbox = self.session.space.inbox
        return [
            Deed("Let them in", partial(self._answer, inbox.apply), "A", _asks),
            Deed("Decline", partial(self._answer, inbox.reject), "R", _asks),
            _deed("Open its profile", self._open_profile, "O", lambda m: m.member.kind == AGENT),
            _deed("Make it the lead", self._make_lead, "L", _could_lead),
            _deed("Change the role…", self._set_role, "E", lambda m: m.can_be_managed),
            _deed("Let them decide held actions…", self._allow, "H", _could_decide),
            _deed("Stop them deciding held actions", self._disallow, "S", lambda m: m.is_deputy),
            _deed("Remove", self._remove, "Del", lambda m: m.can_be_managed or m.is_me),
        ]

    def _answer(self, decide: Callable[[str], Outcome], item: Item) -> None:
        if isinstance(item, Proposal):
            self.session.change(partial(decide, item.id))

    def _add(self) -> None:
        fields, add = {"Name": "", "Role": ""}, self.session.space.team.add
        hint = f"A person, or an agent that has a profile. {_BOUNDARY}"
        ChangeDialog(self, self.session, "Add a member", fields, "Add", add, hint=hint).open()

    def _open_profile(self, member: Member) -> None:
        self.session.page_wanted.emit("Agents", member.actor)

    def _make_lead(self, member: Member) -> None:
        self.session.change(partial(self.session.space.team.set_lead, member.actor))

    def _set_role(self, member: Member) -> None:
        add = partial(self.session.space.team.add, member.actor)
        title, hint = f"The role of {member.name}", "An Owner can remove members and change roles."
        ChangeDialog(
            self, self.session, title, {"Role": member.role}, "Save", add, hint=hint
        ).open()

    def _allow(self, member: Member) -> None:
        allow = partial(self.session.change, partial(self.session.space.team.allow, member.name))
        said = (
            f"When an agent on this machine asks to do something, {member.name} gets the request "
            "too. What they approve runs here, with your rights."
        )
        Dialog(self, f"Let {member.name} decide?", [said], [("Allow", allow)]).open()

    def _disallow(self, member: Member) -> None:
        self.session.change(partial(self.session.space.team.allow, member.name, False))

    def _remove(self, member: Member) -> None:
        self.session.change(partial(self.session.space.team.remove, member.actor))


def _deed(
    name: str, run: Callable[[Member], object], keys: str, applies: Callable[[Listed], bool]
) -> Deed[Item]:
    return Deed(
        name,
        lambda item: isinstance(item, Listed) and run(item.member),
        keys,
        lambda item: isinstance(item, Listed) and applies(item),
    )


def _role(member: Member) -> str:
    return wording.sentence_case(member.role or member.kind)


def _asks(item: Item) -> bool:
    return isinstance(item, Proposal)


def _could_lead(listed: Listed) -> bool:
    return listed.can_be_managed and listed.member.kind == AGENT and not listed.member.is_lead


def _could_decide(listed: Listed) -> bool:
    return listed.member.kind != AGENT and not (listed.is_me or listed.is_deputy)
