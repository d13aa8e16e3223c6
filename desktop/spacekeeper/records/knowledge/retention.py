"""Trimming old events and context. A line is as old as its last change, whatever date it has."""

from collections import Counter
from datetime import timedelta
from itertools import dropwhile

from spacekeeper.base.system import clock
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.durations import duration
from spacekeeper.base.text.lines import counted
from spacekeeper.records.knowledge import lines
from spacekeeper.records.knowledge.lines import KnowledgeLine
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.ages import Cutoff
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.commit_message import TRIM
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.timeline import Version
from spacekeeper.store.review.submission import changing

ONLY_ADDS = {lines.EVENT: "record.event", lines.CONTEXT: "record.context"}
_LAST_TRIM = "trimmed on"


def is_due(store: Store) -> bool:
    has_lines = any(map(store.cache.file, lines.PATHS.values()))
    return has_lines and not store.read_only and store.cache.note(_LAST_TRIM) != _today()


def trim(store: Store) -> tuple[list[KnowledgeLine], Outcome]:
    with changing(store, *lines.PATHS.values()) as draft:
        retention = store.settings.text("knowledge.retention")
        cutoff = Cutoff(store, duration(retention) or timedelta(30))
        trimmed = []
        for kind, path in lines.PATHS.items():
            if old := _older_than(store, kind, cutoff):
                draft.write(path, lines.rewritten(store.read(path) or b"", dict.fromkeys(old)))
                trimmed += old
        reason = f"Trimmed {counted(len(trimmed), 'line')} older than {retention}"
        outcome = draft.submit(TRIM, reason, "knowledge", by=SUPERVISOR)
        store.cache.set_note(_LAST_TRIM, _today())
    return trimmed, outcome


def _older_than(store: Store, kind: str, cutoff: Cutoff) -> list[KnowledgeLine]:
    def words_at(content_hash: str | None) -> Counter[str]:
        content = store.history.content(content_hash) if content_hash else None
        return Counter(words for _, _, words in lines.items(content))

    versions = list(store.timeline.versions(lines.PATHS[kind]))[::-1]
    recent = store.timeline.versions_after(lines.PATHS[kind], cutoff.last_number)

    def came_late(version: Version) -> bool:
        """An old record that plain git kept, as OpenRoutines does, is as old as it says."""
        is_plain = version.revision.action in ("outside.commit", TRIM)
        return is_plain and version.revision.time <= timestamp(cutoff.time)

    recent = list(dropwhile(came_late, recent))
    earlier = versions[: len(versions) - len(recent)]
    old = words_at(earlier[-1].touch.after) if earlier else Counter[str]()
    for revision, touch in recent:
        if old and revision.action != ONLY_ADDS[kind]:
            old &= words_at(touch.after)
    found = []
    for entry in lines.parse(kind, store.read(lines.PATHS[kind])):
        if old[entry.written] > 0:
            old[entry.written] -= 1
            found.append(entry)
    return found


def _today() -> str:
    return clock.today().isoformat()
