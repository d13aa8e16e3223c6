"""The members whom a machine's person lets decide the actions that are held there.

As with a confirmation, the record in the space tells the team, and only counts together with a
grant that lies outside the space, where no edit or sync reaches.
"""

import re

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.member_line import folded
from spacekeeper.base.text.names import slug
from spacekeeper.records.roster import roster
from spacekeeper.store.core.actors import Actor, machine_id
from spacekeeper.store.core.change import Outcome, content_hash
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import Submission

FOLDER = "decisions/deputies"


def this_machine() -> str:
    return machine_id()[:8]


def allow(store: Store, draft: Submission, name: str, on: bool) -> Outcome:
    try:
        name = roster.person_named(store, name).name
    except SpaceError:
        # Leave can be taken from someone who has left the team.
        if on or _grant(name) not in store.local.get("allowed"):
            raise
    path, me = _path(this_machine(), name), store.actor.name
    if not on:
        store.local.remove("allowed", _grant(name))
        draft.delete(path)
        reason = f"Stopped {name} deciding the actions held on {me}’s machine"
        return draft.submit("member.disallow", reason, f"person:{name}")
    record = Document.parse("").with_value("member", name).with_value("by", str(store.actor))
    draft.write(path, str(record).encode())
    reason = f"Let {name} decide the actions held on {me}’s machine"
    outcome = draft.submit("member.allow", reason, f"person:{name}")
    store.local.add("allowed", _grant(name))
    return outcome


def end_leave(store: Store, draft: Draft, name: str) -> None:
    """On every machine, or whoever let that name in again would give the leave back with it."""
    for file in store.cache.files(FOLDER):
        if file.path == _path(file.path.split("/")[2], name):
            draft.delete(file.path)


def is_listed(store: Store, machine: str, actor: Actor) -> bool:
    """Whether that machine has told the team that this person may decide for it."""
    member = roster.member_of(store, actor)
    is_named = bool(re.fullmatch(r"\w+", machine))
    return bool(member and is_named and store.cache.file(_path(machine, member.name)))


def is_allowed_here(store: Store, actor: Actor) -> bool:
    member = roster.member_of(store, actor)
    return bool(member and folded(member.name) in map(folded, of_this_machine(store)))


def of_this_machine(store: Store) -> list[str]:
    files, grants = store.cache.files(f"{FOLDER}/{this_machine()}"), store.local.get("allowed")
    names = (Document.parse(decode(store.content(file))).get("member") for file in files)
    return [name for name in names if _grant(name) in grants]


def _grant(name: str) -> str:
    return f"deputy {folded(name)}"


def _path(machine: str, name: str) -> str:
    # Two names can have one slug.
    mark = content_hash(folded(name).encode())[:6]
    return f"{FOLDER}/{machine}/{slug(name, 'member')}-{mark}.md"
