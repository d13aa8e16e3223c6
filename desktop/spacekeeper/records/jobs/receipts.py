"""Noting what a job was given, fetched and proposed. Hooks call this: no lock, light imports."""

import hashlib
import json
from collections.abc import Iterable

from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import keep_private
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.jobs.receipt_file import PROPOSED as PROPOSED
from spacekeeper.records.jobs.receipt_file import ReceiptLine
from spacekeeper.records.jobs.receipt_file import folder_of as folder_of
from spacekeeper.records.jobs.receipt_file import lines_in as lines_in
from spacekeeper.records.memory.holders import holder_of
from spacekeeper.records.memory.use import note_use
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.paths import below, is_safe
from spacekeeper.store.core.store import Store

# Its text, in the brief or from a hook, or a skill's copy; only a line of the brief's index.
GIVEN, LISTED = "given", "listed"
# Read through a tool; loaded by the agent itself.
FETCHED, LOADED = "fetched", "loaded"
# It stopped a command; it was handed back at the end of a turn; its failure came again.
STOPPED, HANDED_BACK, RECURRED = "stopped", "handed back", "recurred"
_LATEST = """
    SELECT revision FROM revisions
    WHERE number = (SELECT max(number) FROM touches WHERE path >= ? AND path <= ?)
"""
_LATEST_THEN = """
    SELECT revision FROM revisions WHERE number = (
        SELECT max(number) FROM touches WHERE path >= ? AND path <= ?
        AND number <= (SELECT number FROM revisions WHERE change = ?))
"""


def note(
    store: Store,
    agent: str,
    session: str,
    how: str,
    paths: Iterable[str],
    *,
    call: int = 0,
    at: str = "",
    moment: str = "",
) -> None:
    """`paths` are in the space or a root. Any path in a skill stands for the skill.

    `at` is the id of the space's last Change when it happened, if that was not just now.
    `moment` is what made a hook give it, such as the command.
    """
    now = clock.timestamp_now()
    lines = []
    for path in dict.fromkeys(map(main_file, paths)):
        holder, inside = holder_of(store, path)
        if is_safe(inside) and holder.cache.file(inside):
            facts = (revision_of(holder, inside, at), identity_of(holder, inside))
            lines.append(ReceiptLine(now, call, how, path, *facts, moment))
    _append(store, id_of(agent, session), lines)
    if how == FETCHED or moment:
        ids = "SELECT id FROM memories WHERE path IN (SELECT value FROM json_each(?))"
        fetched = store.cache.db.execute(ids, (json.dumps([line.path for line in lines]),))
        # What a hook pushed was not asked for, and must not climb in the brief for that.
        note_use(store, (key for (key,) in fetched), times=int(how == FETCHED))


def note_proposal(
    store: Store, agent: str, session: str, title: str, proposal_id: str, *, call: int = 0
) -> None:
    line = ReceiptLine(clock.timestamp_now(), call, PROPOSED, title, proposal_id, "")
    _append(store, id_of(agent, session), [line])


def mark(agent: str, session: str, call: int) -> str:
    """An MCP server is not told its job. This goes into a result, and so into the transcript."""
    return f"spacekeeper-receipt-{id_of(agent, session)}-{call}"


def main_file(path: str) -> str:
    name = skill_of(f"{path}/")
    return f"skills/{name}/{SKILL_FILE}" if name else path


def revision_of(store: Store, path: str, at: str = "") -> str:
    """The last one to touch the file, or any file of its skill."""
    bounds = below(path.rpartition("/")[0]) if skill_of(path) else (path, path)
    then = store.cache.db.execute(_LATEST_THEN, (*bounds, at)).fetchone() if at else None
    return str((then or store.cache.db.execute(_LATEST, bounds).fetchone())[0])


def identity_of(store: Store, path: str) -> str:
    """Where and when the file began: no rename changes it, and no later namesake shares it."""
    identity = ""
    for revision, touch in store.timeline.versions(path):
        identity = f"{revision.change} {touch.path}"
        if touch.after and not (touch.before or touch.moved_from or revision.undoes):
            break
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def _append(store: Store, key: str, lines: list[ReceiptLine]) -> None:
    if lines and not store.read_only:
        for folder in (folder_of(store).parent, folder_of(store)):
            keep_private(folder)
        (path := folder_of(store) / f"{key}.jsonl").touch(0o600)
        # One write, that begins a line of its own whatever came before.
        text = "".join(f"\n{json.dumps(line, ensure_ascii=False)}" for line in lines)
        with path.open("ab", buffering=0) as file:
            file.write(text.encode())
