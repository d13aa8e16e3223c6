"""What a brief is made of, in order of priority. An area adds its part with a row in `PARTS`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import tidy
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.records.memory import table
from spacekeeper.records.roster import roster
from spacekeeper.records.shares import brief_lines
from spacekeeper.records.shares.acknowledgements import LISTING
from spacekeeper.records.team import charter, decision_log, smriti
from spacekeeper.records.team.decisions import Decisions, told_of_the_lead
from spacekeeper.store.core import roots
from spacekeeper.store.core.contact import age_warning, last_contact
from spacekeeper.store.core.kinds import kind_of
from spacekeeper.store.core.store import Store

RECORD_AGE = "How old the record is"
_SHARED = (
    "Teammates get the record, tasks and artifacts at once. Put only the team's work there, "
    "and nothing personal.\n"
)


class Piece(NamedTuple):
    """A heading and what stands under it."""

    path: str  # In the space, or under `Agent/` or `User/`. Empty for a text of our own.
    title: str
    text: str
    # What goes when it does not fit. A pin goes in whole, or is named by its path.
    excess: Literal["end", "start", "all"] = "end"


def piece(path: str, text: str, title: str = "") -> Piece:
    heading = f"{title} ({path})" if title else path
    return Piece(path, title or path, f"\n## {heading}\n\n{text}\n")


def files(store: Store, *paths: str, prefix: str = "") -> Iterator[Piece]:
    for path in paths:
        if text := tidy(decode(store.read(path))):
            yield piece(prefix + path, text)


def _record_rule(store: Store) -> Iterator[Piece]:
    rule = (RESOURCES / "prompts" / "brief-record.md").read_text("utf-8")
    if last_contact(store.root):  # A private job gets this rule too, and nobody reviews its lines.
        rule += _SHARED
    yield Piece("", "The record's rule", f"\n## The record\n\n{rule}", "all")


def _record_age(store: Store) -> Iterator[Piece]:
    if warning := age_warning(store.root):
        yield Piece("", RECORD_AGE, f"\n## {RECORD_AGE}\n\n{warning}\n", "all")


def _root_files(store: Store, name: str) -> Iterator[Piece]:
    if root := store.roots.for_jobs().get(name):
        yield from files(root, *roots.STANDING_FILES[name], prefix=f"{name}/")


def _charter(store: Store) -> Iterator[Piece]:
    for whole in files(store, charter.PATH):
        if roster.has_team(store):
            text = decode(store.read(charter.PATH))
            whole = whole._replace(text=f"{whole.text}\n{charter.line_guide(text)}\n")
        yield whole


def _team_memory(store: Store) -> Iterator[Piece]:
    if learnings := smriti.standing(store.read(smriti.PATH)):
        lines = "\n".join(f"- {item.text} ({smriti.PATH}:{item.line})" for item in learnings)
        yield piece(smriti.PATH, store.own_secrets.mask(lines), "Team memory")._replace(
            excess="start"
        )


def _guardrails(store: Store) -> Iterator[Piece]:
    yield from files(store, "GUARDRAILS.md")
    yield from _root_files(store, roots.AGENT)


def _lead(store: Store) -> Iterator[Piece]:
    if told := told_of_the_lead(store, "" if store.actor.is_person else store.actor.name):
        yield Piece("", "The lead", f"\n## The lead\n\n{store.own_secrets.mask(told)}\n", "all")


def _decisions(store: Store) -> Iterator[Piece]:
    if standing := Decisions(store).standing():
        lines = "\n".join(f"- {item.text} ({decision_log.PATH}:{item.line})" for item in standing)
        whole = piece(decision_log.PATH, lines, "Standing decisions, the latest last")
        yield whole._replace(title="Standing decisions", excess="start")


def _pinned_shares(store: Store) -> Iterator[Piece]:
    for share, text in brief_lines.pinned_texts(store):
        whole = piece(share.path, text, f"Pinned share, version {share.current.number}")
        yield whole._replace(title=share.title, excess="all")


def _shared_files(store: Store) -> Iterator[Piece]:
    if text := brief_lines.listing(store):
        yield piece(LISTING, text, "The team's documents")


def pinned_memories(store: Store, recipient: Recipient) -> Iterator[Piece]:
    in_reach, project = recipient.reach
    clause = f"WHERE archived = 0 AND pinned = 1 AND {in_reach} {table.LIST_ORDER}"
    for prefix, holder in memory_holders(store).items():
        for memory in table.select(holder.cache.db, clause, project):
            if not recipient.loads(memory):
                text = recipient.cautioned(memory, memory.text)
                whole = piece(prefix + memory.path, text, memory.name)
                yield whole._replace(title=memory.title, excess="all")


def may_be_whole(path: str) -> bool:
    """Whether a change of this file, which is no memory, can make a piece larger."""
    is_share = path.startswith(LISTING) and not path.endswith(".seen")
    return is_share or kind_of(path).is_in_brief


def memory_holders(store: Store) -> dict[str, Store]:
    """The stores whose memories a job gets, by what their paths begin with."""
    holders = {"": store} | {f"{name}/": root for name, root in store.roots.for_jobs().items()}
    return {prefix: holder for prefix, holder in holders.items() if holder.gives_memory}


# How to use the space comes before these, and the memories after them.
PARTS: tuple[tuple[str, Callable[[Store], Iterable[Piece]]], ...] = (
    (RECORD_AGE, _record_age),
    ("The record's rule", _record_rule),
    ("Guardrails and instructions", _guardrails),
    ("About you", lambda store: _root_files(store, roots.USER)),
    ("About the space", lambda store: files(store, "SPACE.md", "CONTEXT.md")),
    ("Charter", _charter),
    ("The lead", _lead),
    ("Standing decisions", _decisions),
    ("Team memory", _team_memory),
    ("Pinned shares", _pinned_shares),
    ("List of shares", _shared_files),
)
