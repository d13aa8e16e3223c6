"""The top of a review: who proposed it, and on what evidence."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import shorten
from spacekeeper.records.memory.record import LONGEST_TITLE
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.containers import QuoteBlock
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import Badge, ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.plain_text import PlainText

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
        self._proposal: Proposal | None = None
        (clock := QTimer(self, interval=30_000)).timeout.connect(self._show_age)
        clock.start()
        self.title = label("", "title", wrap=True)
        self._kind = Badge("", "accent", icon)
        self.recurrence = Badge("")
        self.caution = Badge("", "warn", "triangle-alert")
        self._author = ElidedLabel("", "meta")
        self._heading = label("", "group")
        self.quote = QuoteBlock()
        self._speaker, self.job = label("", "meta"), LinkButton(run=self._open_job)
        self.quote.source.addWidget(self._speaker)
        self.quote.source.addWidget(self.job)
        self.failed, self.worked = PlainText("Failed"), PlainText("Worked")
        failed, worked = label("Failed", "group"), label("Worked", "group")
        self._commands = column(failed, self.failed, worked, self.worked, gap=8)
        facts = row(self._kind, self.recurrence, self.caution, (self._author, 1), gap=8)
        self._evidence = column(
            self._heading, self._commands, self.quote, gap=8, margins=(0, 16, 0, 0)
        )
        column(self.title, facts, self._evidence, gap=8, on=self)

    def show_proposal(self, proposal: Proposal) -> None:
        evidence = proposal.summary.evidence
        self._kind.setText(proposal.headline)
        self.recurrence.setText(proposal.recurrence)
        self.recurrence.setVisible(bool(proposal.recurrence))
        self.caution.setText(evidence.caution)
        self.caution.setVisible(bool(evidence.caution))
        self._proposal = proposal
        self._show_age()
        is_notice = bool(self._session.space.inbox.kind_of(proposal).news)
        self._heading.setText("Evidence" if evidence.quote else "About" if is_notice else "Reason")
        self._heading.setVisible(not evidence.worked)
        self._commands.setVisible(bool(evidence.worked))
        self.failed.show_text(evidence.quote if evidence.worked else "")
        self.worked.show_text(evidence.worked)
        quote = shorten(reveal(evidence.quote), 1200)
        is_verbatim = _is_only_its_quote(proposal)
        self.title.setText(f"“{quote}”" if is_verbatim else reveal(proposal.title))
        self.quote.quote.setText(f"“{quote}”" if quote else proposal.reason)
        self.quote.quote.setVisible(not (is_verbatim or evidence.worked))
        job = self._session.status.job_of(evidence.job)
        self._job_id = job.id if job else ""
        unknown = evidence.job and f"in job {evidence.job}"
        # A note was written, not said, and its reason tells by whom.
        speaker = _SPEAKERS.get(evidence.speaker, "") if evidence.quote else ""
        source = [speaker, "in these words" if is_verbatim else "", "in job" if job else unknown]
        self._speaker.setText(wording.sentence_case(", ".join(filter(None, source))))
        self._speaker.setVisible(any(source))
        self.job.setText(job.title if job else "")
        self.job.setVisible(bool(job))

    def _show_age(self) -> None:
        if proposal := self._proposal:
            author = wording.who(proposal.actor, self._session.space.actor)
            is_notice = bool(self._session.space.inbox.kind_of(proposal).news)
            by = f"From {author}," if is_notice else f"Proposed by {author}"
            self._author.setText(f"{by} {wording.ago(proposal.time)}")

    def _open_job(self) -> None:
        self._session.page_wanted.emit("Jobs", self._job_id)


def _is_only_its_quote(proposal: Proposal) -> bool:
    """Its title, its quote and its text are one sentence, so the quote can stand as the title."""
    is_untitled = proposal.text.startswith(proposal.title.rstrip("…"))
    is_short = 0 < len(proposal.quote) <= LONGEST_TITLE
    return is_untitled and is_short and says_the_same(proposal.quote, proposal.text)


def says_the_same(one: str, other: str) -> bool:
    return one.casefold().rstrip(".! \n").split() == other.casefold().rstrip(".! \n").split()
