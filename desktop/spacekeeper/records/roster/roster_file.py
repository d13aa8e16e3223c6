"""Reading `roster.md`, and changing one member in it while every other byte stays."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text import member_line
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.lines import shorten
from spacekeeper.base.text.lists import (
    HEADING,
    ITEM,
    PROSE,
    Block,
    ListItem,
    Outline,
    item_on,
    without_comments,
)
from spacekeeper.base.text.member_line import MemberLine, folded, stated_kind
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.content import BAD_RECORD
from spacekeeper.store.core.kinds import ROSTER

AGENT, PERSON, LEAD, OWNER = "agent", "person", "lead", "Owner"
_HEADINGS = {AGENT: "## Agents", PERSON: "## People"}
_NEW_FILE = f"""# Roster

Who is on the team. What an agent can do is on its profile, in `agents/`.

{_HEADINGS[AGENT]}

{_HEADINGS[PERSON]}
"""
_AGENTS = re.compile(r"\b(?:agents?|bots?)\b", re.IGNORECASE)
_PEOPLE = re.compile(r"\b(?:people|persons?|humans?)\b|^(?:team )?members$", re.IGNORECASE)
_NO_MEMBERS = re.compile(
    r"(?i)\b(?:notes?|former|past|previous|ex|alumni|left|removed|inactive|retired|archived?)\b"
)
_LABEL = re.compile(r"[*_]*(?:people|agents|notes)[*_:]*", re.IGNORECASE)
# One of several roles, as in "Owner, Sales". A "Product owner" is something else.
_OWNER = re.compile(r"(?:^|[,;/&]| and )\s*(?:co-?|team )?owner\s*(?:$|[,;/&(]|and )", re.I)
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

    @property
    def is_owner(self) -> bool:
        return self.kind == PERSON and bool(_OWNER.search(self.role))

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, folded(self.name)

    def is_named(self, kind: str, name: str) -> bool:
        return self.key == (kind, folded(name))

    def is_actor(self, actor: Actor) -> bool:
        has_id = actor.is_person and len(self.id) >= _SHORT_ID and actor.id.startswith(self.id)
        return has_id or self.is_named(actor.kind, actor.name)


class _Section(NamedTuple):
    title: str = ""
    level: int = 0
    kind: str | None = PERSON  # None where it lists no members.
    is_clear: bool = False  # Whether its title says so.


class _Row(NamedTuple):
    member: Member
    block: Block
    item: ListItem
    section: _Section


def member_for(actor: Actor, role: str = "") -> Member:
    return Member(actor.kind, actor.name, role, actor.id[:_SHORT_ID] * actor.is_person)


@lru_cache(maxsize=8)
def parse(content: bytes | None) -> tuple[Member, ...]:
    found: dict[tuple[str, str], Member] = {}
    for row in _rows(Outline(decode_exactly(content))):
        found.setdefault(row.member.key, row.member)
    return tuple(found.values())


def require_clear(content: bytes, team: Sequence[Member]) -> None:
    """Raise if it is in doubt who is meant to be on the team. `team` is today's."""
    rows, known = list(_rows(Outline(decode_exactly(content)))), {member.key for member in team}
    if team and not any(row.member.kind == PERSON for row in rows):
        message = (
            f"{ROSTER} lists nobody under “{_HEADINGS[PERSON]}”, and a team needs at least one "
            "person. List its people there, or delete the file to end the team."
        )
        raise SpaceError(BAD_RECORD, message)
    settled = {row.section for row in rows if row.section.is_clear or row.member.key in known}
    is_first_list = not team and not any(section.kind == PERSON for section in settled)
    for member, _, item, section in rows:
        if re.search(r"(?<!\\)<!--", without_comments(item.text)[0]):
            cause = "opens a comment after a name. Begin a longer comment on a line of its own"
        elif not (section in settled or is_first_list or stated_kind(item.text)):
            cause = (
                f"may or may not make “{shorten(member.name, 40)}” a member. Move it under "
                f"“{_HEADINGS[PERSON]}”, “{_HEADINGS[AGENT]}” or “## Notes”"
            )
        else:
            continue
        raise SpaceError(BAD_RECORD, f"Line {member.line} of {ROSTER} {cause}.")


def with_member(content: bytes | None, member: Member) -> bytes:
    """The member is added, or its line is rewritten."""
    outline = Outline(decode_exactly(content) or _NEW_FILE)
    rows, heading = list(_rows(outline)), _HEADINGS[member.kind]
    if old := next((row for row in rows if row.member.key == member.key), None):
        text = _text(member, with_kind=old.section.kind != member.kind)
        remark = without_comments(old.item.text)[1] + old.item.remark
        line = str(old.item._replace(text=text, remark=remark))
        return encode_exactly(outline.edited((old.block.start, old.block.start + 1, [line])))
    line = f"- {_text(member)}"
    if peers := [row for row in rows if member.kind == row.member.kind == row.section.kind]:
        place, lines = peers[-1].block.stop, [peers[-1].item.indent + line]
    elif found := [b for b in outline.blocks if outline.lines[b.start].strip() == heading]:
        place, lines = found[0].stop, ["", line]
    else:
        place, lines = len(outline.lines), ["", heading, "", line]
    return encode_exactly(outline.edited((place, place, lines)))


def without_member(content: bytes, kind: str, name: str) -> bytes:
    """What is nested under the member goes too, or it would pass to another. Comments stay."""
    outline = Outline(decode_exactly(content))
    gone = (row.block for row in _rows(outline) if row.member.is_named(kind, name))
    return encode_exactly(outline.edited(*((b.start, b.stop, outline.comments(b)) for b in gone)))


def _rows(outline: Outline) -> Iterator[_Row]:
    above = [_Section()]
    for block in outline.blocks:
        if block.kind == HEADING or (block.kind == PROSE and _LABEL.fullmatch(block.text)):
            level = block.level or 2
            above = [section for section in above if section.level < level]
            above.append(_section(block.text, level, above[-1]))
        elif block.kind == ITEM and (section := above[-1]).kind:
            item = item_on(outline.lines[block.start])
            if item and (line := member_line.parse(item.text)):
                kind = line.kind or section.kind
                member = Member(kind, line.name, line.role, line.id, block.start + 1)
                yield _Row(member, block, item, section)


def _section(title: str, level: int, parent: _Section) -> _Section:
    # The file's own title names the team, which may be called anything.
    if level > 1 and _NO_MEMBERS.search(title):
        return _Section(title, level, None, is_clear=True)
    if parent.level > 1 and parent.kind is None:
        return parent._replace(title=title, level=level)
    has_agents, has_people = bool(_AGENTS.search(title)), bool(_PEOPLE.search(title))
    if has_agents or has_people:
        return _Section(title, level, AGENT if has_agents else PERSON, has_agents != has_people)
    if parent.level > 1:
        return parent._replace(title=title, level=level)
    return _Section(title, level)


def _text(member: Member, *, with_kind: bool = False) -> str:
    return str(MemberLine(member.kind if with_kind else "", member.name, member.role, member.id))
