"""What people did with earlier proposals: examples for a reader, and each model's record."""

from collections import Counter
from typing import NamedTuple

from spacekeeper.base.text.lines import shorten
from spacekeeper.records.memory import record
from spacekeeper.services.learning.reader import Reviews
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import REJECT
from spacekeeper.store.review.proposal import DESCRIPTION, Proposal
from spacekeeper.store.review.table import is_description

_APPLY = "proposal.apply"
_MOST_REJECTED, _MOST_EDITED, _MOST_COMPARED, _LONGEST = 8, 4, 40, 240
_FATES = f"""
    SELECT born.actor, ended.action, count(*) FROM touches AS first
    JOIN revisions AS born USING (number)
    JOIN touches AS last ON last.path = first.path
        AND last.number = (SELECT max(number) FROM touches WHERE path = first.path)
    JOIN revisions AS ended ON ended.number = last.number
    WHERE first.path > 'proposals/' AND first.path < 'proposals0'
        AND first.path LIKE '%/{DESCRIPTION}' AND first.before IS NULL AND last.after IS NULL
        AND born.action = 'proposal.add'
    GROUP BY 1, 2
"""


class ReviewTally(NamedTuple):
    author: str
    applied: int
    rejected: int


def reviews_in(store: Store) -> Reviews:
    """The latest ones, first."""

    def brief(text: str) -> str:
        return shorten(store.gate().mask(text), _LONGEST)

    rejections = store.timeline.standing(REJECT)[: -_MOST_REJECTED - 1 : -1]
    rejected = [p.text for revision in rejections for p in _decided(store, revision)]
    applied = [
        (proposal.text, record.parse(path, store.history.content(after), "", "").text)
        for revision in store.timeline.standing(_APPLY)[: -_MOST_COMPARED - 1 : -1]
        if len(decided := list(_decided(store, revision))) == 1
        for proposal in decided
        for path, _, after, *_ in store.timeline.touches(revision)
        if after and path.startswith("memory/") and proposal.text
    ]
    edited = [(brief(said), brief(kept)) for said, kept in applied if said.strip() != kept.strip()]
    return Reviews([*map(brief, rejected[:_MOST_REJECTED])], edited[:_MOST_EDITED])


def records(store: Store) -> list[ReviewTally]:
    """How each author's decided proposals have fared."""
    counts = Counter({(a, action): n for a, action, n in store.cache.db.execute(_FATES)})
    authors = sorted({author for author, action in counts if action in (_APPLY, REJECT)})
    return [
        ReviewTally(author, counts[author, _APPLY], counts[author, REJECT]) for author in authors
    ]


def _decided(store: Store, revision: Revision) -> list[Proposal]:
    gone = (t for t in store.timeline.touches(revision) if t.before and is_description(t.path))
    found = (
        Proposal.parse(touch.path, store.history.content(touch.before or "")) for touch in gone
    )
    return [p for p in found if p and p.kind == "memory" and p.quote]
