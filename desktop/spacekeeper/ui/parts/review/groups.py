"""The Inbox's headings. Related proposals stand together, where the first of them would."""

from collections import Counter
from collections.abc import Sequence

from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.session.status import Status

_OVERTAKEN = "Outdated by later changes"
_ALONE = "Waiting for you"


def grouped(proposals: Sequence[Proposal], status: Status) -> dict[str, list[Proposal]]:
    """Ranked proposals under their headings, each of which comes once."""
    unlearned = [proposal for proposal in proposals if not proposal.is_learned]
    subjects = Counter(proposal.summary.subject for proposal in unlearned)
    jobs = Counter(proposal.summary.evidence.job for proposal in unlearned)
    titles = {job.run: job.title for job in status.jobs}

    def heading(proposal: Proposal) -> str:
        job = proposal.summary.evidence.job
        if proposal.id in status.overtaken:
            return _OVERTAKEN
        if proposal.is_learned:
            return "Learned from several jobs" if proposal.jobs > 1 else "Learned from one job"
        if subjects[proposal.summary.subject] > 1 and proposal.planned:
            return f"About {proposal.title}"
        if proposal.actor == "agent:tidy":
            return "From tidying"
        return f"From “{titles.get(job, job)}”" if job and jobs[job] > 1 else _ALONE

    groups: dict[str, list[Proposal]] = {}
    for proposal in sorted(proposals, key=lambda proposal: proposal.id in status.overtaken):
        groups.setdefault(heading(proposal), []).append(proposal)
    return groups
