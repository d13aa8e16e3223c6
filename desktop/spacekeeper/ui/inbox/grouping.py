"""Putting related proposals side by side, each group where its oldest would stand."""

from collections import defaultdict
from collections.abc import Sequence

from spacekeeper.review.proposal import Proposal
from spacekeeper.ui.status import Status


def grouped(proposals: Sequence[Proposal], status: Status) -> tuple[list[Proposal], dict[int, str]]:
    """The proposals in order, and the label at each group's first place."""
    subjects: dict[str, int] = defaultdict(int)
    for proposal in proposals:
        subjects[proposal.summary.subject] += 1
    titles = {job.run: job.title for job in status.jobs}
    groups: dict[str, tuple[str, list[Proposal]]] = {}
    for proposal in proposals:
        subject, job = proposal.summary.subject, proposal.summary.evidence.job
        if proposal.id in status.overtaken:
            key = label = "Overtaken by later changes"
        elif subjects[subject] > 1 and proposal.planned:
            key, label = subject, f"About {proposal.title}"
        elif proposal.actor == "agent:tidy":
            key = label = "From tidying"
        else:
            key, label = job or proposal.id, f"From “{titles.get(job, job)}”"
        groups.setdefault(key, (label, []))[1].append(proposal)
    ordered: list[Proposal] = []
    labels, last = {}, ""
    for label, members in groups.values():
        is_alone = len(members) == 1 and members[0].id not in status.overtaken
        label = "Oldest first" if is_alone else label
        if label != last:
            labels[len(ordered)] = last = label
        ordered += members
    return ordered, labels
