"""`space.team`: forming the team, and its members."""

from collections.abc import Iterator
from contextlib import contextmanager

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.checked_line import checked_line
from spacekeeper.records.roster.profile import FOLDER, all_profiles, find_profile
from spacekeeper.records.roster.roster import AGENT, LEAD, PERSON, Member
from spacekeeper.records.team import access, charter, deputies, offers
from spacekeeper.records.threads import record as thread_record
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change, Outcome, new_id
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal, Summary
from spacekeeper.store.review.submission import Submission, changing

_LONGEST_ROLE, _LONGEST_NOTE = 80, 500
_MEMBER = "Member"


class Team:
    def __init__(self, store: Store) -> None:
        self._store = store

    def exists(self) -> bool:
        return roster.has_team(self._store)

    def is_member(self) -> bool:
        """Whether this actor may open the room. Everyone may, in a space without a team."""
        return roster.is_member(self._store)

    def is_owner(self) -> bool:
        """Whether this actor may remove members and change roles."""
        return roster.is_owner(self._store)

    def members(self) -> list[Member]:
        return list(roster.members(self._store))

    def lead(self) -> Member | None:
        return roster.lead(self._store)

    def requests(self) -> list[Proposal]:
        """The requests to join that wait."""
        return offers.waiting(self._store, offers.MEMBER)

    def form(
        self, *, target: str = "", guardrails: str = "", rhythm: str = "", lead: str = ""
    ) -> Outcome:
        """Write the first charter, and a roster of this person and every agent."""
        store = self._store
        for answer in (target, guardrails, rhythm):
            store.gate().check(answer, "The charter")
        with changing(store, roster.PATH, charter.PATH, FOLDER, thread_record.FOLDER) as draft:
            if self.exists():
                raise SpaceError("exists", "This space has a team already.")
            name = store.settings.text("name") or store.root.name
            has_charter = bool((store.read(charter.PATH) or b"").strip())
            if has_charter and (target or guardrails or rhythm):
                raise SpaceError("exists", f"{charter.PATH} is there already. Edit it instead.")
            if not has_charter:
                draft.write(charter.PATH, charter.first(name, target, guardrails, rhythm).encode())
            agents = [profile.name for profile in all_profiles(store)]
            lead = self._profile_name(lead) if lead else ""
            for agent in agents:
                roster.put(draft, Member(AGENT, agent, LEAD if agent == lead else ""))
            roster.put(draft, roster.member_for(store.actor, roster.OWNER))
            self._draft_thread(draft)
            return draft.submit("team.form", "Formed the team", roster.PATH)

    def add(self, name: str, role: str = "", *, kind: str = "") -> Outcome:
        """A person, or an agent that has a profile. For a member, it sets the role."""
        store = self._store
        name = checked_line(store, name, "A name", _LONGEST_ROLE)
        role = role.strip() and checked_line(store, role, "A role", _LONGEST_ROLE)
        with self._changing() as draft:
            kind, name = _split(name, kind)
            kind = kind or (AGENT if find_profile(store, name) else PERSON)
            name = self._profile_name(name) if kind == AGENT else _person_name(name)
            old = next((m for m in self.members() if m.is_named(kind, name)), None)
            new = Member(kind, name, role or (_MEMBER if kind == PERSON else ""))
            new = old._replace(role=role or old.role) if old else new
            if new.is_lead:
                self._unmark_lead(draft)
            roster.put(draft, new)
            if old:
                return draft.submit("member.role", f"Made {name} {new.role}", new.actor)
            return draft.submit("member.add", f"Added {name} to the team", new.actor)

    def remove(self, name: str) -> Outcome:
        """An agent's profile stays, and it gets no jobs until it is added again."""
        with self._changing() as draft:
            member = self._find(name)
            if member.kind == PERSON and sum(m.kind == PERSON for m in self.members()) == 1:
                raise SpaceError("refused", "A team needs at least one person on its roster.")
            roster.drop(draft, member.kind, member.name)
            if member.kind == PERSON:
                deputies.end_leave(self._store, draft, member.name)
            reason = f"Removed {member.name} from the team"
            return draft.submit("member.remove", reason, member.actor)

    def set_lead(self, agent: str | None) -> Outcome:
        with self._changing() as draft:
            self._unmark_lead(draft)
            if agent is None:
                return draft.submit("member.lead", "Left the team without a lead", "")
            member = self._find(f"{AGENT}:{_split(agent, AGENT)[1]}")
            roster.put(draft, member._replace(role=LEAD))
            return draft.submit("member.lead", f"Made {member.name} the lead", member.actor)

    def deputies(self) -> list[str]:
        """The names of those who may decide the actions that are held on this machine."""
        return deputies.of_this_machine(self._store)

    def allow(self, name: str, on: bool = True) -> Outcome:
        """Let a member decide the actions that are held on this machine, or no longer."""
        self._store.actor.require_person("say who decides held actions")
        with self._changing() as draft:
            return deputies.allow(self._store, draft, _split(name, PERSON)[1], on)

    def ask_to_join(self, note: str = "") -> Outcome:
        """The one write of someone who is not on the team."""
        store, actor = self._store, self._store.actor
        actor.require_person("ask to join")
        note = note.strip() and checked_line(store, note, "A note", _LONGEST_NOTE)
        with self._changing():
            if self.is_member():
                raise SpaceError("exists", f"{actor.name} is on this team already.")
            if asked := [request for request in self.requests() if request.actor == str(actor)]:
                return Outcome("proposed", asked[0].id)
            change = Change(actor, access.ASK_TO_JOIN, f"{actor.name} asked to join the team", ())
            summary = Summary(offers.MEMBER, actor.name, roster.member_for(actor).id, note)
            return offers.offer(store, change, summary, change.reason)

    @contextmanager
    def _changing(self) -> Iterator[Submission]:
        with changing(self._store, roster.PATH, FOLDER) as draft:
            if not self.exists():
                raise SpaceError("no_team", "This space has no team yet. Form one first.")
            roster.require_sound(self._store)
            yield draft

    def _find(self, name: str) -> Member:
        kind, bare = _split(name, "")
        found = roster.called([m for m in self.members() if kind in ("", m.kind)], bare)
        if len({member.kind for member in found}) > 1:
            raise SpaceError("ambiguous", f"Say which: agent:{bare} or person:{bare}.")
        if not found:
            raise SpaceError("not_found", f"The roster has no {kind or 'member'} {bare!r}.")
        return roster.only(found, bare)

    def _profile_name(self, name: str) -> str:
        if profile := find_profile(self._store, name):
            return profile.name
        raise SpaceError("not_found", f"There is no agent {name!r}. Add its profile first.")

    def _unmark_lead(self, draft: Draft) -> None:
        for member in self.members():
            if member.is_lead:
                roster.put(draft, member._replace(role=""))

    def _draft_thread(self, draft: Draft) -> None:
        path = f"{thread_record.FOLDER}/{offers.TEAM_THREAD}/{thread_record.DESCRIPTION}"
        if not self._store.cache.has_in_any_case(path):
            document = Document.parse("").with_value("id", new_id()).with_value("title", "Team")
            draft.write(path, str(document.with_value("created", timestamp(clock.now()))).encode())


def settle(store: Store, request: Proposal, is_welcome: bool, draft: Draft) -> None:
    """What deciding a request to join adds to the deciding Change."""
    store.catch_up([roster.PATH])
    name = request.actor.partition(":")[2]
    team = roster.members(store)
    if is_welcome and team and not any(member.is_named(PERSON, name) for member in team):
        roster.require_sound(store)
        roster.put(draft, Member(PERSON, name, _MEMBER, request.summary.subject))


def _split(name: str, kind: str) -> tuple[str, str]:
    stated, colon, bare = name.partition(":")
    return (stated, bare) if colon and stated in (AGENT, PERSON) else (kind, name)


def _person_name(name: str) -> str:
    """As it will stand in their Changes."""
    if not any(map(str.isalnum, name)):
        raise SpaceError("invalid", "A name needs a letter or a digit.")
    return Actor.agent(name).name
