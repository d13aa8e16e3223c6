"""Later jobs that say what a waiting proposal does. Each is a file beside it, so none conflict."""

import hashlib

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.store.core.change import Edit
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Evidence, Proposal


def addition(store: Store, proposal: Proposal, evidence: Evidence) -> Edit | None:
    """None if that job is among its evidence already."""
    path = f"{proposal.folder}/evidence/{hashlib.sha256(evidence.job.encode()).hexdigest()[:12]}.md"
    if evidence.job == proposal.summary.evidence.job or store.cache.file(path):
        return None
    document = Document.parse("").with_value("job", evidence.job)
    document = document.with_value("speaker", evidence.speaker)
    if evidence.worked:
        document = document.with_value("worked", evidence.worked)
    return Edit(path, str(document.with_text(evidence.quote)).encode())


def later_evidence(store: Store, proposal: Proposal) -> list[Evidence]:
    files = store.cache.files(f"{proposal.folder}/evidence") if proposal.later_jobs else []
    found = (Document.parse(decode(store.content(file))) for file in files)
    return [
        Evidence(d.text, d.get("speaker"), job=d.get("job"), worked=d.get("worked")) for d in found
    ]
