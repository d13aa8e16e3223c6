"""The Record page: events, context, ledgers, and the lines that only history has."""

from collections.abc import Sequence
from functools import partial

from spacekeeper.base.text.lines import shorten
from spacekeeper.records.knowledge.lines import CONTEXT, EVENT, RUN, KnowledgeLine
from spacekeeper.records.knowledge.news import Gone
from spacekeeper.records.knowledge.record import Ledger
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.form_dialog import ask_for_text
from spacekeeper.ui.editing.short_dialogs import ChangeDialog, ask_for_values
from spacekeeper.ui.parts.links import open_file
from spacekeeper.ui.parts.record_detail import Detail
from spacekeeper.ui.parts.records import Deed, Emptiness, RecordsPage
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command, show_menu
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.plain_text import PlainText
from spacekeeper.ui.widgets.rows import Row

Item = KnowledgeLine | Ledger | Gone
_EVENTS, _CONTEXT, _LEDGERS, _HISTORY = range(4)
_EMPTY = (
    Emptiness("No events yet", "Jobs record what happened here, and what they did not find."),
    Emptiness("No context yet", "Jobs note here what may matter later and needs no action."),
    Emptiness("No notes yet", "A routine keeps the state for its next run here."),
    Emptiness(
        "No line has gone", "Lines that are trimmed, removed or corrected stay readable here."
    ),
)


class KnowledgePage(RecordsPage[Item]):
    title, icon = "Record", "book-open"
    tabs = ("Events", "Context", "Routines’ notes", "History")
    watched = ("knowledge",)

    def read(self, tab: int) -> Sequence[Item]:
        record = self.session.space.knowledge
        if tab in (_EVENTS, _CONTEXT):
            return record.list(CONTEXT if tab else EVENT)[::-1]
        return record.ledgers() if tab == _LEDGERS else record.gone()

    def row(self, record: Item) -> Row:
        if isinstance(record, Ledger):
            return Row(record.path, record.routine, shorten(record.text, 200), "note")
        if isinstance(record, Gone):
            entry, time = record.entry, wording.seconds(record.revision.time)
            return Row(entry.id, _words(entry), f"{entry.day} {entry.source}", "history", time)
        icon = "circle-dashed" if record.found_nothing else "circle-dot"
        return Row(record.id, _words(record), record.source, icon, group=record.day or "No date")

    def detail(self, record: Item) -> Detail:
        if isinstance(record, Ledger):
            facts = [("Given to", "This routine’s runs, and no other job"), ("File", record.path)]
            return Detail("A routine’s notes, not reviewed", record.routine, facts, record.text)
        entry = record.entry if isinstance(record, Gone) else record
        facts = [("Date", entry.day), ("From", entry.source)]
        facts.append(("Outcome", "Looked, and found nothing" if entry.found_nothing else ""))
        if isinstance(record, Gone):
            by = wording.who(record.revision.actor, self.session.space.actor)
            facts.append(("Taken out", f"{wording.ago(record.revision.time)}, by {by}"))
            return Detail(
                "Only in history", _words(entry), [*facts, ("Why", record.revision.reason)]
            )
        kept = f"{self.session.status.settings['knowledge.retention']} after its last change"
        facts += [("Line", f"{entry.path}:{entry.line}"), ("Kept for", kept)]
        return Detail(f"Unreviewed {entry.kind}", _words(entry), facts)

    def emptiness(self, tab: int) -> Emptiness:
        return _EMPTY[tab]

    def additions(self) -> Sequence[Command]:
        return [
            Command("More…", lambda: show_menu(self.buttons[0], self._rarer)),
            Command("Add a line…", self._add, "Ctrl+N"),
        ]

    def commands(self) -> list[Command]:
        return [*super().commands(), *self._rarer()]

    def deeds(self) -> Sequence[Deed[Item]]:
        return [
            Deed("Correct…", self._correct, "E", _stands),
            Deed("Remove", self._prune, "Del", _stands),
            Deed("Open its run", lambda item: open_file(self.session, _run_of(item)), "U", _run_of),
            Deed("Open its file", self._open, "O", _stands),
        ]

    def reveal(self, key: str) -> None:
        """`key` is a line's id, or a path."""
        is_ledger, is_context = "/ledgers/" in key, CONTEXT in key
        self.header.set_current(_LEDGERS if is_ledger else _CONTEXT if is_context else _EVENTS)
        super().reveal(key)

    def _rarer(self) -> list[Command]:
        return [
            Command("Summarize the record", self._summarize),
            Command("Read a remote’s record…", self._ask_for_remote),
            Command("Open the Board", partial(self.session.page_wanted.emit, "Room", "Board")),
            Command("Set the retention…", self._set_retention),
            Command("Trim now", self._trim),
        ]

    def _add(self) -> None:
        record, is_context = self.session.space.knowledge, self.header.current() == _CONTEXT
        title = "Note some context" if is_context else "Record an event"
        add = record.context if is_context else record.event
        dialog = ask_for_text(self, self.session, title, "Add", add)
        dialog.on_saved = lambda outcome: self.reveal(outcome.id)

    def _correct(self, item: Item) -> None:
        record = self.session.space.knowledge
        if isinstance(item, Ledger):

            def write(text: str) -> Outcome:
                return record.write_ledger(text, item.routine, base=form.base_for(item.text))

            form = ask_for_text(self, self.session, "Correct the notes", "Save", write, item.text)
        elif isinstance(item, KnowledgeLine):
            correct = partial(record.correct, item.id)
            ask_for_text(self, self.session, "Correct the line", "Save", correct, item.text)

    def _prune(self, item: Item) -> None:
        if isinstance(item, Ledger):
            self.session.change(partial(self.session.space.documents.delete, item.path))
        elif isinstance(item, KnowledgeLine):
            self.session.change(partial(self.session.space.knowledge.prune, item.id))

    def _open(self, item: Item) -> None:
        if not isinstance(item, Gone):
            open_file(self.session, item.path)

    def _trim(self) -> None:
        record = self.session.space.knowledge
        self.session.change(lambda: record.trim()[1])

    def _set_retention(self) -> None:
        key, hint = (
            "knowledge.retention",
            "Such as 30d. Tasks and routines’ notes are never trimmed.",
        )
        fields = {"Keep events and context for": str(self.session.status.settings[key])}
        save = partial(self.session.space.config.set, key)
        ChangeDialog(self, self.session, "Retention", fields, "Save", save, hint=hint).open()

    def _ask_for_remote(self) -> None:
        title, hint = "Read a remote’s record", "Nothing in this space changes."
        ask_for_values(self, title, {"Git address": ""}, "Read", self._summarize, hint)

    def _summarize(self, remote: str = "") -> None:
        from spacekeeper.records.knowledge.news import summary

        space = self.session.space

        def read() -> str:
            if not remote:
                return summary(space.knowledge.files())
            found = space.sync.remote_record(remote)
            return "\n\n".join([*found.warnings, summary(found.files)])

        def show(text: str) -> None:
            words = PlainText("Summary", text, most_lines=22)
            Dialog(self, "The record", [words], leave="Close", width=720).open()

        self.session.tasks.run("slow", self, read, show)


def _stands(item: Item) -> bool:
    return not isinstance(item, Gone)


def _words(entry: KnowledgeLine) -> str:
    return RUN.sub("", entry.text) or entry.text


def _run_of(item: Item) -> str:
    found = RUN.search(item.text) if isinstance(item, KnowledgeLine) else None
    return found[1] if found else ""
