"""What being on the team means: the rule for every Change, and `access.md`, which states it."""

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.list_fields import escaped
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.profile import find_profile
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
    elif not roster.is_member(store, actor):
        # Connected programs and the background model have no profile, and may still propose.
        is_guest = find_profile(store, actor.name) is None
        is_in_room = any(edit.path.startswith("threads/") for edit in change.edits)
        if not is_guest or (is_in_room and not change.action.endswith(".propose")):
            roster.require_member(store, actor)


def render(store: Store) -> str:
    team, sections = roster.members(store), [_HEADER]
    for kind, heading, rights in (
        (roster.PERSON, "People", "open the room, post, and decide what waits for a person"),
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
