"""The built-in check-in: what has changed since the last one."""

from spacekeeper.base.system import clock
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.knowledge import news
from spacekeeper.records.knowledge.record import ledger_of
from spacekeeper.records.knowledge.routine import ABOUT_ROUTINE, CHECK_IN
from spacekeeper.records.threads.record import Thread
from spacekeeper.records.threads.threads import LONGEST_MESSAGE, draft_message
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing

LEDGER = ledger_of(CHECK_IN)


def deliver(store: Store, thread: Thread) -> str:
    """Post the report and keep it in the ledger, in one Change, so that none is lost or doubled."""
    with changing(store, "knowledge", "tasks.md") as draft:
        report = store.gate().mask(news.since(store, _reported_up_to(store)))
        document = Document.parse("").with_value("delivered", clock.timestamp_now())
        document = document.with_value("through", store.timeline.newest_first(1)[0].change)
        draft.write(LEDGER, str(document.with_text(report)).encode())
        cut = f"\n\n[The rest is in {LEDGER}.]" if len(report) > LONGEST_MESSAGE else ""
        text = report[:LONGEST_MESSAGE] + cut
        draft_message(draft, thread, SUPERVISOR, text, about=ABOUT_ROUTINE + CHECK_IN)
        draft.submit("routine.check-in", "Delivered the check-in", by=SUPERVISOR)
    return report


def _reported_up_to(store: Store) -> int:
    """In a ledger that something else wrote, its own last change stands for its place."""
    if (content := store.read(LEDGER)) is None:
        return 0
    through = Document.parse(decode(content)).get("through")
    written = next(store.timeline.versions(LEDGER)).revision.change
    return store.timeline.number_of(through) or store.timeline.number_of(written)
