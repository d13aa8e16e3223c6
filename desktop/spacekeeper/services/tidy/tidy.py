"""`space.tidying`: it only proposes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import chain, islice
from pathlib import PurePath
from typing import NamedTuple

from spacekeeper.adapters.importers.markdown_files import is_rule_file
from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import shorten
from spacekeeper.context.recall.meaning import Meaning
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.records.memory import table
from spacekeeper.records.memory.drafts import document_of
from spacekeeper.records.memory.record import ARCHIVE, Memory
from spacekeeper.records.memory.soundness import stale
from spacekeeper.records.memory.use import uses
from spacekeeper.services.learning.revision import new_statements
from spacekeeper.services.learning.similarity import share_found
from spacekeeper.services.tidy.expiry import last_day
from spacekeeper.services.tidy.pairs import LEAST_COSINE, SAME, Judge, Pairs
from spacekeeper.services.tidy.sorting import Sorting
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.ages import Cutoff, confirmed_now
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.inbox import rejected_in
from spacekeeper.store.review.proposal import Proposal, Summary
from spacekeeper.store.review.submit import propose

TIDY = Actor.agent("tidy")
MOST_PROPOSALS, _MOST_UNUSED = 100, 20
_LONG_UNUSED, _A_WEEK = timedelta(180), timedelta(7)
_LAST_RUN = "tidied on"
_SHOWN = 600


class TidyFinding(NamedTuple):
    kind: str  # "duplicate", "contradiction", "expired", "stale" or "unused".
    reason: str
    gone: Memory  # To be archived.
    kept: Memory | None = None
    new_text: str = ""  # With it, `gone` is given this text, and is not archived.

    @property
    def texts(self) -> str:
        if self.new_text:
            return self.new_text
        sides = (("Stays", self.kept), ("Is archived", self.gone))
        return "\n\n".join(f"{fate}, {m.path}: {shorten(m.text, _SHOWN)}" for fate, m in sides if m)


@dataclass
class TidyResult:
    proposals: list[tuple[TidyFinding, Proposal]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Tidy:
    def __init__(self, store: Store, meaning: Meaning, jobs: Jobs) -> None:
        self._store, self._meaning = store, meaning
        self.sorting = Sorting(store, jobs, TIDY)

    def is_due(self) -> bool:
        last, store = self._store.cache.note(_LAST_RUN), self._store
        is_on = store.settings.switch("memory.tidy_weekly") and not store.read_only
        today = clock.now().date()  # A last run after today was dated by a fast clock.
        return is_on and not (today - _A_WEEK).isoformat() < last <= today.isoformat()

    def run(self) -> TidyResult:
        """Nothing that waits, or that was rejected, is proposed again."""
        store, tidied = self._store, TidyResult()
        store.actor.require_person("tidy the memories")
        store.cache.set_note(_LAST_RUN, clock.now().date().isoformat())
        memories = table.select(store.cache.db, "WHERE archived = 0 ORDER BY updated, path")
        if not self._meaning.is_available():
            tidied.warnings.append("Without the model for meaning, only words were compared.")
        waiting = [p for p in proposals.select(store.cache.db) if p.actor == str(TIDY)]
        busy = {planned.source for proposal in waiting for planned in proposal.planned}
        busy |= {path for p in waiting for path in p.summary.source.splitlines()}
        refused = {p.text for p in rejected_in(store) if p.actor == str(TIDY)}
        findings, expired = [], _expired(memories, confirmed_now(store).date())
        by_project = defaultdict[str, list[Memory]](list)
        for memory in memories:
            by_project[memory.project.casefold()].append(memory)
        pairs = chain.from_iterable(map(self._pairs, by_project.values()))
        for finding in (*pairs, *expired, *_stale(store), *self._unused(memories)):
            paths = {memory.path for memory in (finding.gone, finding.kept) if memory}
            if finding.texts not in refused and not paths & busy:
                busy |= paths
                findings.append(finding)
        if (more := len(findings) - MOST_PROPOSALS) > 0:
            tidied.warnings.append(f"{more:,} more were found. Decide these, and tidy again.")
        with store.writing():
            fresh = [finding for finding in findings[:MOST_PROPOSALS] if self._is_fresh(finding)]
            filed = propose(store, [*map(self._offer, fresh)])
        tidied.proposals += zip(fresh, filed, strict=True)
        return tidied

    def _pairs(self, memories: list[Memory]) -> Iterator[TidyFinding]:
        judge = Judge([memory.text for memory in memories])
        pairs: Pairs = dict.fromkeys(judge.sharing_rare_words())
        if self._meaning.is_available() and memories:
            pairs = self._with_cosines(memories, [*pairs])
        pairs = {
            pair: cosine
            for pair, cosine in pairs.items()
            if _may_be_alike(*(memories[n] for n in pair))
        }
        opposed = (
            (one, other, verdict)
            for one, other, verdict in judge.opposite_choices()
            if _may_be_opposed(memories[one], memories[other])
        )
        for one, other, verdict in dict.fromkeys((*judge.verdicts(pairs), *opposed)):
            older, newer = memories[one], memories[other]
            if verdict == SAME:
                gone, kept = sorted((newer, older), key=lambda m: (m.pinned, len(m.text)))
                yield TidyFinding("duplicate", f"It says what “{kept.title}” does", gone, kept)
            else:
                yield TidyFinding(
                    "contradiction", f"The newer “{newer.title}” contradicts it", older, newer
                )

    def _with_cosines(self, memories: list[Memory], pairs: list[tuple[int, int]]) -> Pairs:
        from spacekeeper.store.search.neighbours import close_pairs

        found = self._meaning.full_table(table.corpus(self._store.cache))
        if any(memory.hash not in found.rows for memory in memories):  # One was just changed.
            return dict.fromkeys(pairs)
        matrix = found.matrix[[found.rows[memory.hash] for memory in memories]]
        by_words = {pair: float(matrix[pair[0]] @ matrix[pair[1]]) for pair in pairs}
        return {**by_words, **close_pairs(matrix, LEAST_COSINE)}

    def _unused(self, memories: list[Memory]) -> Iterator[TidyFinding]:
        """Only where jobs do fetch memories, or every one would look unused."""
        used, long_ago = uses(self._store), Cutoff(self._store, _LONG_UNUSED)
        cutoff = long_ago.time.date().isoformat()
        if any(use.day > cutoff for use in used.values()):
            idle = (
                memory
                for memory in memories
                if not (memory.pinned or memory.has_trigger)
                and memory.type != "preference"
                and memory.updated < cutoff
                and (memory.id not in used or used[memory.id].day < cutoff)
                and long_ago.is_old_file(memory.path)
            )
            reason = f"No job here has needed it for {_LONG_UNUSED.days} days"
            yield from (
                TidyFinding("unused", reason, memory) for memory in islice(idle, _MOST_UNUSED)
            )

    def _is_fresh(self, finding: TidyFinding) -> bool:
        files = ((m, self._store.cache.file(m.path)) for m in (finding.gone, finding.kept) if m)
        return all(file and file.hash == memory.hash for memory, file in files)

    def _offer(self, finding: TidyFinding) -> tuple[Change, Summary]:
        store, gone, kept, draft = self._store, finding.gone, finding.kept, Draft(self._store)
        if finding.new_text:
            document = document_of(store, draft, gone).with_text(finding.new_text)
            draft.write(gone.path, str(document).encode())
            summary = Summary("memory", gone.title, gone.id, finding.new_text)
            return Change(TIDY, "memory.edit", finding.reason, draft.edits), summary
        content = str(document_of(store, draft, gone)).encode()
        draft.move(gone.path, draft.free_path(ARCHIVE + gone.path.removeprefix("memory/")), content)
        if kept and finding.kind == "duplicate":
            said = new_statements(kept.text, gone.text)
            more = [statement for statement in said if share_found(statement, kept.text) < 0.25]
            if more and len(said) > 1:
                document = document_of(store, draft, kept).with_text(
                    "\n\n".join([kept.text, *more])
                )
                draft.write(kept.path, str(document).encode())
        action = "memory.merge" if finding.kind == "duplicate" else "memory.archive"
        summary = Summary(
            "memory", gone.title, gone.id, finding.texts, source=kept.path if kept else ""
        )
        return Change(TIDY, action, finding.reason, draft.edits), summary


def _expired(memories: list[Memory], today: date) -> Iterator[TidyFinding]:
    for memory in memories:
        if (day := last_day(memory.text)) and day < today:
            yield TidyFinding("expired", f"Its own date, {day}, has passed", memory)


def _stale(store: Store) -> Iterator[TidyFinding]:
    for memory, gone in stale(store):
        text = memory.text
        for name, new_name in gone:
            text = re.sub(
                rf"(?<![\w/.:-]){re.escape(name)}(?![\w/:-])", new_name.replace("\\", "\\\\"), text
            )
        is_renamed = all(each.new_name for each in gone)
        reason = f"In {memory.project}, {'; '.join(map(str, gone))}"
        yield TidyFinding("stale", reason, memory, new_text=text if is_renamed else "")


def _may_be_alike(one: Memory, other: Memory) -> bool:
    """Not two rules for different files, nor two imported notes on different subjects.

    Nor two parts of one document: their headings make them close, and their author meant both.
    """
    if one.paths != other.paths:
        return False
    if not (_document(one) and _document(other)):
        return True
    if _document(one) == _document(other):
        return not (_subject(one) and _subject(other))
    return len({_subject(one), _subject(other)} - {""}) < 2


def _may_be_opposed(one: Memory, other: Memory) -> bool:
    """A project's rules hold together, under whatever headings they stand."""
    are_rules = all(is_rule_file(PurePath(_document(memory))) for memory in (one, other))
    return one.paths == other.paths and (are_rules or _may_be_alike(one, other))


def _document(memory: Memory) -> str:
    """The file that it was imported from, if that is a note or a file of rules."""
    file = re.sub(r", (?:line \d+|section .*|top(?: \(\d+\))?|properties)$", "", memory.source)
    is_document = file.endswith(".md") or is_rule_file(PurePath(file))
    return file if is_document and not file.startswith("runs/") else ""


def _subject(memory: Memory) -> str:
    """The first of the headings that an import put before the text, or else its note's name."""
    trail = re.match(r"(.{1,80}?)(?: › |:\s)", memory.text)
    is_part = memory.source.removesuffix(", properties") != _document(memory)
    return trail[1] if trail and (is_part or not memory.name) else memory.name
