"""`roster.md`: who is on the team. A space has a team while its roster names a person."""

import re
from functools import lru_cache
from typing import NamedTuple

from spacekeeper.errors import SpaceError
from spacekeeper.store.actors import Actor
from spacekeeper.store.draft import Draft
from spacekeeper.store.store import Store
from spacekeeper.team import list_lines
from spacekeeper.team.list_lines import BOM, BULLET, bytes_of, text_of
from spacekeeper.text.lines import one_line, split_lines

PATH = "roster.md"
AGENT, PERSON, LEAD = "agent", "person", "lead"
_HEADER = "# Roster\n\nWho is on the team. What an agent can do is on its profile, in `agents/`.\n"
_HEADINGS = {AGENT: "## Agents", PERSON: "## People"}
_AGENTS_HEADING = re.compile(r"#.*\b(?:agents?|bots?)\b", re.IGNORECASE)
_ROLE_SIGN = re.compile(r" [—–-] | \(|(?<!\\): ")
_NAME_SIGNS = re.compile(r"[(:*`@]|(?<= )-(?= )")
_SHORT_ID = 8


class Member(NamedTuple):
    kind: str
    name: str
    role: str = ""
    id: str = ""  # The start of a person's id, which outlasts a change of name.
    line: int = 0

    @property
    def actor(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def is_lead(self) -> bool:
        return self.kind == AGENT and LEAD in re.findall(r"\w+", self.role.casefold())

    def is_named(self, kind: str, name: str) -> bool:
        return self.kind == kind and _folded(self.name) == _folded(name)

    def is_actor(self, actor: Actor) -> bool:
        has_id = actor.is_person and len(self.id) >= _SHORT_ID and actor.id.startswith(self.id)
        return has_id or self.is_named(actor.kind, actor.name)


def member_for(actor: Actor, role: str = "") -> Member:
    return Member(actor.kind, actor.name, role, actor.id[:_SHORT_ID])


@lru_cache(maxsize=4)
def parse(content: bytes | None) -> tuple[Member, ...]:
    found: dict[tuple[str, str], Member] = {}
    kind = PERSON
    for number, line in enumerate(split_lines(text_of(content).removeprefix(BOM)), 1):
        if line.startswith("#"):
            kind = _kind_under(line)
        elif (bullet := BULLET.match(line.lstrip())) and (
            member := _member(kind, one_line(line.lstrip()[bullet.end() :]), number)
        ):
            found.setdefault((member.kind, _folded(member.name)), member)
    return tuple(found.values())


def members(store: Store) -> tuple[Member, ...]:
    """Empty in a space without a team."""
    listed = parse(store.read(PATH))
    return listed if any(member.kind == PERSON for member in listed) else ()


def has_team(store: Store) -> bool:
    return bool(members(store))


def lead(store: Store) -> Member | None:
    return next((member for member in members(store) if member.is_lead), None)


def is_member(store: Store, actor: Actor | None = None) -> bool:
    """True for everyone in a space without a team, and for the app itself."""
    actor, team = actor or store.actor, members(store)
    return not team or actor.kind not in (AGENT, PERSON) or any(m.is_actor(actor) for m in team)


def require_member(store: Store, actor: Actor | None = None) -> None:
    if not is_member(store, actor := actor or store.actor):
        remedy = "Ask to join it." if actor.is_person else "A person can add it to the roster."
        raise SpaceError("not_member", f"{actor.name} is not on this team. {remedy}")


def put(draft: Draft, member: Member) -> None:
    """Add the member, or rewrite its line. Every other line stays as it is."""
    text = text_of(draft.read(PATH)) or f"{_HEADER}\n{_HEADINGS[AGENT]}\n\n{_HEADINGS[PERSON]}\n"
    lines = _lines(text)
    listed = parse(bytes_of(text))
    if old := next((m for m in listed if m.is_named(member.kind, member.name)), None):
        is_in_place = _kind_at(lines, old.line) == member.kind
        lines[old.line - 1] = _line(member, with_kind=not is_in_place)
    elif peers := [m for m in listed if member.kind == m.kind == _kind_at(lines, m.line)]:
        lines.insert(peers[-1].line, _line(member))
    elif (heading := _HEADINGS[member.kind]) in lines:
        at = lines.index(heading) + 1
        lines[at:at] = ["", _line(member)]
    else:
        lines += ["", heading, "", _line(member)]
    _write(draft, text, lines)


def drop(draft: Draft, kind: str, name: str) -> None:
    while gone := [m for m in parse(draft.read(PATH)) if m.is_named(kind, name)]:
        lines = _lines(text := text_of(draft.read(PATH)))
        del lines[gone[0].line - 1]
        _write(draft, text, lines)


def follow_profile(store: Store, draft: Draft, name: str, *, exists: bool) -> None:
    """A new profile joins the team, and a removed one leaves it."""
    store.catch_up([PATH])
    if not exists:
        drop(draft, AGENT, name)
    elif (team := members(store)) and not any(m.is_named(AGENT, name) for m in team):
        put(draft, Member(AGENT, name))


def _member(kind: str, marked: str, number: int) -> Member | None:
    marked, fields = list_lines.split_fields(marked)
    name, *role = _ROLE_SIGN.split(marked, maxsplit=1)
    if role and marked[len(name) :].startswith(" ("):
        role = [role[0].replace(")", "", 1)]
    name = list_lines.unescaped(re.sub(r"(?<!\\)(?:[*`]|^@)", "", _without_kind(name))).strip()
    stated = marked.lstrip("*`").partition(":")[0].casefold()
    kind = stated if stated in _HEADINGS and _without_kind(marked) != marked else kind
    role_text = list_lines.unescaped("".join(role)).strip()
    return Member(kind, name, role_text, fields.get("id", ""), number) if name else None


def _without_kind(name: str) -> str:
    return re.sub(r"(?i)^[*`]*(?:agent|person):(?=\S)", "", name)


def _line(member: Member, *, with_kind: bool = False) -> str:
    name = _NAME_SIGNS.sub(r"\\\g<0>", list_lines.escaped(_plain_dashes(member.name)))
    role = f" — {list_lines.escaped(member.role)}" if member.role else ""
    prefix = f"{member.kind}:" if with_kind else ""
    return "- " + list_lines.with_fields(prefix + name + role, {"id": member.id})


def _kind_under(heading: str) -> str:
    return AGENT if _AGENTS_HEADING.match(heading) else PERSON


def _kind_at(lines: list[str], number: int) -> str:
    return _kind_under(next((h for h in reversed(lines[:number]) if h.startswith("#")), ""))


def _plain_dashes(name: str) -> str:
    return name.replace("—", "-").replace("–", "-")


def _folded(name: str) -> str:
    return _plain_dashes(name).casefold()


def _lines(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(text.removeprefix(BOM))]


def _write(draft: Draft, old: str, lines: list[str]) -> None:
    end = "\r\n" if "\r\n" in old else "\n"
    draft.write(PATH, bytes_of(BOM * old.startswith(BOM) + "".join(line + end for line in lines)))
