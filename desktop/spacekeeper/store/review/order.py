"""The order of the Inbox, and which proposals a backlog puts out of view."""

from collections.abc import Container, Iterable, Sequence

from spacekeeper.store.review.proposal import Evidence, Proposal

MOST_IN_VIEW = 10


def ranked(proposals: Iterable[Proposal]) -> list[Proposal]:
    """What several jobs show; then what was not learned, oldest first; then what one job shows."""
    oldest_first = sorted(proposals, key=lambda proposal: proposal.time)
    learned = [p for p in oldest_first if p.is_learned]
    # One job's proposals count as equally new, so they keep the order in which they were said.
    newness = {p.summary.evidence.job: place for place, p in enumerate(learned)}
    learned.sort(
        key=lambda p: (-p.jobs, _doubt(p.summary.evidence), -newness[p.summary.evidence.job])
    )
    return [
        *(p for p in learned if p.jobs > 1),
        *(p for p in oldest_first if not p.is_learned),
        *(p for p in learned if p.jobs <= 1),
    ]


def backlog(proposals: Sequence[Proposal], overtaken: Container[str]) -> list[Proposal]:
    """Of ranked proposals, the learned ones after the best ten."""
    learned = sorted((p for p in proposals if p.is_learned), key=lambda p: p.id in overtaken)
    return learned[MOST_IN_VIEW:]


def _doubt(evidence: Evidence) -> int:
    if evidence.caution:
        return 2
    return 0 if evidence.speaker == "person" else 1
