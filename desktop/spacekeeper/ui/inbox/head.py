"""The top of a review: who proposed it, and on what evidence."""

from PySide6.QtWidgets import QWidget

from spacekeeper.review.proposal import Proposal
from spacekeeper.text.lines import shorten
from spacekeeper.ui import wording
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.containers import QuoteBlock
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import Badge, ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, row

_SPEAKERS = {
    "person": "Said by the person",
    "assistant": "Said by the agent",
    "tool": "From a tool",
    "document": "From a shared document",
}


class ProposalHead(QWidget):
    def __init__(self, session: Session, icon: str) -> None:
        super().__init__()
        self._session = session
        self._job_id = ""
        self.title = label("", "title", wrap=True)
        self._kind = Badge("", "accent", icon)
        self.caution = Badge("", "warn", "triangle-alert")
        self._author = ElidedLabel("", "meta")
        self._heading = label("", "group")
        self.quote = QuoteBlock()
        self._speaker, self.job = label("", "meta"), LinkButton()
        self.job.clicked.connect(self._open_job)
        self.quote.source.addWidget(self._speaker)
        self.quote.source.addWidget(self.job)
        facts = row(self._kind, self.caution, (self._author, 1), gap=8)
        self._evidence = column(self._heading, self.quote, gap=8, margins=(0, 16, 0, 0))
        column(self.title, facts, self._evidence, gap=8, on=self)

    def show_proposal(self, proposal: Proposal) -> None:
        evidence = proposal.summary.evidence
        self.title.setText(reveal(proposal.title))
        self._kind.setText(proposal.headline)
        self.caution.setText(evidence.caution)
        self.caution.setVisible(bool(evidence.caution))
        author = wording.who(proposal.actor, self._session.space.actor)
        self._author.setText(f"Proposed by {author} {wording.ago(proposal.time)}")
        self._heading.setText("Evidence" if evidence.quote else "Reason")
        quote = shorten(reveal(evidence.quote), 1200)
        self.quote.quote.setText(f"“{quote}”" if quote else proposal.reason)
        job = self._session.status.job_of(evidence.job)
        self._job_id = job.id if job else ""
        unknown = evidence.job and f"in job {evidence.job}"
        source = [_SPEAKERS.get(evidence.speaker, ""), "in job" if job else unknown]
        self._speaker.setText(wording.sentence_case(", ".join(filter(None, source))))
        self._speaker.setVisible(any(source))
        self.job.setText(job.title if job else "")
        self.job.setVisible(bool(job))

    def _open_job(self) -> None:
        self._session.page_wanted.emit("Jobs", self._job_id)
