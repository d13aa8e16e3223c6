"""What being on the team means: the rule for every Change, and `access.md`, which states it."""

from collections.abc import Iterator, Mapping, Sequence

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.list_fields import escaped
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.profile import FOLDER as PROFILES
from spacekeeper.records.roster.profile import find_profile
from spacekeeper.records.roster.roster import Member
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.store import Store

PATH = "access.md"
ASK_TO_JOIN = "member.ask"
_HEADER = "# Access\n\nGenerated from `roster.md`; edits here do not last.\n"
_FOOT = """
## Everyone else

A person who is not listed cannot open the room or change anything, except to ask to join.
An agent that is not listed cannot open the room or post in it. One that has a profile gets no jobs.

Spacekeeper keeps to this list, but the real boundary is who can read this folder or its remote.
"""


def admit(store: Store, change: Change) -> None:
    """Raise unless the Change's actor may write in this team's space."""
    actor = change.actor
    if change.action == ASK_TO_JOIN:
        return
    if actor.is_person:
        roster.require_member(store, actor)
        _require_a_clear_roster(store, change)
        _require_an_owner(store, change)
    elif not roster.is_member(store, actor):
        # Connected programs and the background model have no profile, and may still propose.
        is_guest = find_profile(store, actor.name) is None
        is_in_room = any(edit.path.startswith("threads/") for edit in change.edits)
        if not is_guest or (is_in_room and not change.action.endswith(".propose")):
            roster.require_member(store, actor)


def render(store: Store) -> str:
    team, sections = roster.members(store), [_HEADER]
    for kind, heading, rights in (
        (
            roster.PERSON,
            "People",
            "open the room, post, and decide what waits for a person. "
            "Only an owner removes members or changes roles",
        ),
        (
            roster.AGENT,
            "Agents",
            "take jobs, post, and propose; a profile says what else each can do",
        ),
    ):
        lines = (
            f"- {escaped(member.name)}" + (f" — {escaped(member.role)}" if member.role else "")
            for member in team
            if member.kind == kind
        )
        listed = "\n".join(lines) or "None."
        sections.append(f"\n## {heading}\n\nThey can {rights}.\n\n{listed}\n")
    return "".join(sections) + _FOOT


def _require_a_clear_roster(store: Store, change: Change) -> None:
    """Or the team would open to everyone, without anyone having meant it."""
    for edit in change.edits:
        if edit.path == roster.PATH and edit.content is not None:
            try:
                roster.check(store, edit.content)
            except SpaceError as error:
                raise SpaceError("refused", error.message) from error


def _require_an_owner(store: Store, change: Change) -> None:
    """By what the Change does to the roster, so that no other command or undo goes round it."""
    edits = {edit.path: edit for edit in change.edits}
    owners = [member.name for member in roster.members(store) if member.is_owner]
    if roster.PATH not in edits or not owners:
        return
    new = {member.key: member for member in roster.parse(edits[roster.PATH].content)}
    if not roster.is_owner(store, change.actor):
        gone = {path.casefold() for path, edit in edits.items() if edit.content is None}
        if deed := next(_owners_deeds(roster.members(store), new, change.actor, gone), ""):
            raise SpaceError("refused", f"Only an owner can {deed}. Ask {' or '.join(owners)}.")
    if new and not any(member.is_owner for member in new.values()):
        remedy = "Make someone else one first, or keep both roles, as in “Owner, Sales”."
        raise SpaceError("refused", f"A team needs an owner. {remedy}")


def _owners_deeds(
    team: Sequence[Member], new: Mapping[tuple[str, str], Member], actor: Actor, gone: set[str]
) -> Iterator[str]:
    """Anyone may leave, add a member, or remove an agent with its profile, but not the lead."""
    for old in team:
        if (now := new.get(old.key)) is None:
            profile = f"{PROFILES}/{old.name}.md".casefold()
            is_plain_agent = old.kind == roster.AGENT and not old.is_lead
            if not (old.is_actor(actor) or (is_plain_agent and profile in gone)):
                yield f"remove {old.name} from the team"
        elif now.role != old.role or (old.is_owner and now.id != old.id):
            yield f"change the role of {old.name}"
    for key in new.keys() - {member.key for member in team}:
        if new[key].is_owner or new[key].is_lead:
            yield f"make {new[key].name} {new[key].role}"
