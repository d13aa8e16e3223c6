"""The Inbox's kinds of notice. Every command loads this, so the rest loads at need."""

from spacekeeper.records.tasks.task import PATH
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.kind import ProposalKind, Questions
from spacekeeper.store.review.proposal import Proposal


def _kind(name: str, headline: str, yes: str, no: str, news: str) -> ProposalKind:
    def waiting(store: Store) -> list[Proposal]:
        has_any = store.cache.file(PATH) or store.cache.count("threads", most=1)
        if not (store.actor.is_person and has_any):
            return []
        from spacekeeper.records.tasks import notices

        return notices.waiting(store, name)

    def answer(store: Store, notice_id: str, is_yes: bool) -> Outcome:
        from spacekeeper.records.tasks import notices

        return notices.answer(store, name, notice_id, is_yes)

    return ProposalKind(name, headline, yes, no, questions=Questions(waiting, answer), news=news)


NOTICES = (
    _kind("assigned", "Task for you", "Got it", "", "A task is waiting for you"),
    _kind("mention", "Mention", "Got it", "", "You were mentioned in a thread"),
    _kind("unfinished", "Task not finished", "Start again", "Leave it", "A task did not finish"),
)
