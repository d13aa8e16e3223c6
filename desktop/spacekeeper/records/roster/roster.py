"""Who is on the team. A space has one from when its roster names a person until it is deleted."""

from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.member_line import folded, unaccented
from spacekeeper.records.roster import roster_file
from spacekeeper.records.roster.roster_file import (
    AGENT,
    LEAD,
    OWNER,
    PERSON,
    Member,
    member_for,
    parse,
)
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.content import FAULTS, check_record
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import ROSTER
from spacekeeper.store.core.store import Store

__all__ = ["AGENT", "LEAD", "OWNER", "PERSON", "Member", "member_for", "parse"]
PATH = ROSTER


def members(store: Store) -> tuple[Member, ...]:
    """Empty in a space without a team. A clone can bring a bad roster: the last good one holds."""
    if (content := store.read(PATH)) is None:
        return ()
    if team := _team_in(content):
        return team
    for version in store.timeline.versions(PATH):
        if version.touch.after is None:
            break
        if team := _team_in(store.history.content(version.touch.after)):
            return team
    return ()


def has_team(store: Store) -> bool:
    return bool(members(store))


def lead(store: Store) -> Member | None:
    return next((member for member in members(store) if member.is_lead), None)


def people(store: Store) -> list[Member]:
    """Without a team, the one person who has the space open."""
    alone = [member_for(store.actor)] if store.actor.is_person else []
    return [member for member in members(store) if member.kind == PERSON] or alone


def member_of(store: Store, actor: Actor | None = None) -> Member | None:
    """A person's entry, whose name may not be the one that they use today."""
    return next((m for m in people(store) if m.is_actor(actor or store.actor)), None)


def names_of(member: Member) -> list[str]:
    """The whole name first. A person is also called by its first words."""
    words = member.name.split()
    shorter = range(len(words) - 1, 0, -1) if member.kind == PERSON else ()
    return [member.name, *(" ".join(words[:count]) for count in shorter)]


def called(team: Sequence[Member], name: str) -> list[Member]:
    """Those whom it fits best: a whole name before a first one, and with accents before without."""
    for key in (folded, lambda said: folded(unaccented(normalize("NFC", said)))):
        for most in (1, None):
            if found := [m for m in team if key(name) in map(key, names_of(m)[:most])]:
                return found
    return []


def only(found: Sequence[Member], name: str) -> Member:
    if found[1:]:
        raise SpaceError("ambiguous", f"Say which {name}: {', '.join(m.name for m in found)}.")
    return found[0]


def person_named(store: Store, name: str) -> Member:
    everyone = people(store)
    if found := called(everyone, name):
        return only(found, name)
    names = ", ".join(member.name for member in everyone)
    raise SpaceError("not_found", f"{name} is not on the team's roster. Its people are {names}.")


def is_owner(store: Store, actor: Actor | None = None) -> bool:
    """Where the roster names no owner, all of its people are."""
    me = member_of(store, actor)
    return bool(me and (me.is_owner or not any(member.is_owner for member in people(store))))


def is_member(store: Store, actor: Actor | None = None) -> bool:
    """True for everyone in a space without a team, and for the app itself."""
    actor, team = actor or store.actor, members(store)
    if actor.kind not in (AGENT, PERSON):
        return True
    return any(member.is_actor(actor) for member in team) if team else not _fault(store)


def require_member(store: Store, actor: Actor | None = None) -> None:
    if is_member(store, actor := actor or store.actor):
        return
    if not has_team(store):
        raise SpaceError("not_member", f"It is not known who is on this team. {_fault(store)}")
    remedy = "Ask to join it." if actor.is_person else "A person can add it to the roster."
    raise SpaceError("not_member", f"{actor.name} is not on this team. {remedy}")


def check(store: Store, content: bytes) -> None:
    """Raise unless this can take the place of today's roster."""
    check_record(PATH, content)
    roster_file.require_clear(content, members(store))


def require_sound(store: Store) -> None:
    """Raise if an earlier version is in force, as editing today's would drop its members."""
    if (content := store.read(PATH)) is not None and not _team_in(content):
        check_record(PATH, content)
        if has_team(store):
            check(store, content)


def put(draft: Draft, member: Member) -> None:
    draft.write(PATH, roster_file.with_member(draft.read(PATH), member))


def drop(draft: Draft, kind: str, name: str) -> None:
    if (content := draft.read(PATH)) and any(m.is_named(kind, name) for m in parse(content)):
        draft.write(PATH, roster_file.without_member(content, kind, name))


def follow_profile(store: Store, draft: Draft, name: str, *, exists: bool) -> None:
    """A new profile joins the team, and a removed one leaves it."""
    store.catch_up([PATH])
    if not exists:
        drop(draft, AGENT, name)
    elif (team := members(store)) and not any(m.is_named(AGENT, name) for m in team):
        require_sound(store)
        put(draft, Member(AGENT, name))


@lru_cache(maxsize=8)
def _team_in(content: bytes) -> tuple[Member, ...]:
    try:
        check_record(PATH, content)
    except SpaceError:
        return ()
    listed = parse(content)
    return listed if any(member.kind == PERSON for member in listed) else ()


def _fault(store: Store) -> str:
    """Why the roster cannot be read, where no version of it ever could. Nobody is let in then."""
    try:
        check_record(PATH, store.read(PATH) or b"")
    except SpaceError as error:
        return error.message
    row = store.cache.db.execute("SELECT code, message FROM problems WHERE path = ?", (PATH,))
    return next((str(message) for code, message in row if code in FAULTS), "")
