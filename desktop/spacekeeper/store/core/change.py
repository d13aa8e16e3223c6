"""A Change before it lands, and the Revision that it becomes."""

import hashlib
import uuid
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from spacekeeper.store.core.actors import Actor

# The actions whose other half is in another place.
MEMORY_MOVE, PROPOSAL_MOVE = MOVES = ("memory.transfer", "proposal.move")


def content_hash(content: bytes) -> str:
    """Git's id for these bytes, so that a hash is also the way to an old version."""
    digest = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


def new_id() -> str:
    return str(uuid.uuid4())


@dataclass(frozen=True)
class Edit:
    path: str
    content: bytes | None  # None deletes the file.
    base: str | None = None  # The hash that the edit was made against; None for a new file.
    executable: bool = False
    moved_from: str | None = None  # Another edit of the Change deletes that path.
    appends: bool = False  # Made by `Draft.append`, the only way to write in a log.

    @cached_property
    def hash(self) -> str | None:
        return None if self.content is None else content_hash(self.content)


@dataclass(frozen=True)
class Change:
    actor: Actor
    action: str  # What kind of deed, such as "memory.pin".
    reason: str
    edits: tuple[Edit, ...]
    undoes: str = ""  # The id of the Change that this one takes back.
    id: str = field(default_factory=new_id)
    is_own_words: bool = False  # It quotes the person, who has switched review off for that.
    withdraws: bool = False  # The supervisor takes back proposals whose source has changed.


class Revision(NamedTuple):
    revision: str  # The commit.
    change: str
    time: str
    actor: str
    actor_id: str
    action: str
    reason: str
    undoes: str


class Touch(NamedTuple):
    """What a revision did to one path. A missing hash is a missing file."""

    path: str
    before: str | None
    after: str | None
    was_executable: bool
    executable: bool
    moved_from: str | None


@dataclass(frozen=True)
class Outcome:
    """The answer to a write. `id` names the record, or the proposal that waits."""

    status: Literal["applied", "proposed"]
    id: str
    revision: str | None = None  # None where there was nothing to change.
    warnings: tuple[str, ...] = ()
    note: str = ""  # What was decided for this machine alone, which no revision says.
    is_answer: bool = False  # To a question of the Inbox. It is no revision, but Undo reaches it.


class Problem(NamedTuple):
    code: str
    path: str
    message: str
    id: str = ""  # Set where the problem is settled by id: dismissed, or brought back.
