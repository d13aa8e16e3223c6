"""Which skills' powers a person on this machine has allowed. No agent gets any other."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache

from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.past import SkillPast
from spacekeeper.records.skills.powers import Power, powers_in, powers_of
from spacekeeper.store.core.actors import is_of_this_account
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import Change, Edit, content_hash
from spacekeeper.store.core.history import History
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.table import is_description

Files = Mapping[str, Tracked]  # By their paths in the skill.

# With these a person chooses the whole skill.
_CHOICES = ("skill.install", "skill.install-more", "skill.review")
# With these they write or see all that changes, so what was allowed stays allowed.
_EDITS = (
    *("skill.add", "skill.edit", "skill.mend", "skill.rename"),
    *("proposal.apply", "quarantine.restore"),
)
# Before this machine's trust was kept for skills, these asked no question either.
_EARLIER_EDITS = (*_EDITS, "skill.update", "skill.merge", "skill.duplicate")


def files_today(store: Store, name: str) -> Files:
    return {file.path.split("/", 2)[2]: file for file in store.cache.files(folder_of(name))}


def powers(store: Store, files: Files) -> list[Power]:
    return powers_of({path: store.history.content(file.hash) for path, file in files.items()})


def fingerprint(store: Store, files: Files) -> str:
    """Of the skill's name and its powers, so it outlasts an edit to the prose. Empty for none."""
    return _remembered(store.history, tuple(files.values()))


def is_allowed(store: Store, mark: str) -> bool:
    return not mark or store.local.trusts(mark)


def withheld(store: Store, name: str = "") -> dict[str, str]:
    """The fingerprints of those that nobody here has allowed: of all skills, or of one."""
    query = "SELECT DISTINCT name FROM skill_files WHERE has_powers"
    rows = store.cache.db.execute(*((f"{query} AND name = ?", (name,)) if name else (query, ())))
    marks = {found: fingerprint(store, files_today(store, found)) for (found,) in rows.fetchall()}
    trusted = store.local.get("trusted") if marks else ()
    return {found: mark for found, mark in marks.items() if mark and mark not in trusted}


def allow(store: Store, name: str) -> None:
    store.actor.require_person("allow a skill")
    if mark := withheld(store, name).get(name):
        store.local.trust(mark)


def adds_powers(store: Store, name: str, edits: Sequence[Edit]) -> bool:
    return not is_allowed(store, _fingerprint_after(store, name, edits))


def trust_own_change(store: Store, change: Change) -> None:
    """For every Change made on this machine. What sync or another program brings never is one."""
    # Several proposals at once are applied without being shown.
    is_bulk = sum(is_description(edit.path) for edit in change.edits) > 1
    is_edit = change.action in _EDITS and not is_bulk
    if not change.actor.is_person or not (is_edit or change.action in _CHOICES):
        return
    by_skill: dict[str, list[Edit]] = {}
    for edit in change.edits:
        by_skill.setdefault(skill_of(edit.path), []).append(edit)
    by_skill.pop("", None)
    marks = []
    for name, edits in by_skill.items():
        earlier_names = {name, *(skill_of(edit.moved_from or "") or name for edit in edits)}
        if not is_edit or not any(withheld(store, earlier) for earlier in earlier_names):
            marks.append(_fingerprint_after(store, name, edits))
    if any(marks):
        store.local.trust(*filter(None, marks))


def trust_own_past(store: Store) -> None:
    """Once for each space: history says what was installed or written here before."""
    with store.writing():
        marks = set[str]()
        for name in withheld(store):
            past, was_allowed = SkillPast(store, name), True
            for step in reversed(past.steps()):
                mark = fingerprint(store, past.files_at(step.number))
                vouches = step.action in _CHOICES or (step.action in _EARLIER_EDITS and was_allowed)
                if mark and vouches and is_of_this_account(step.actor, step.actor_id):
                    marks.add(mark)
                was_allowed = not mark or mark in marks
        store.local.trust(*marks)


def _fingerprint_after(store: Store, name: str, edits: Sequence[Edit]) -> str:
    inside = {edit.path.split("/", 2)[2]: edit for edit in edits if skill_of(edit.path) == name}
    files = {path: edit.content for path, edit in inside.items() if edit.content is not None}
    query = "SELECT 1 FROM skill_files WHERE name = ? AND has_powers"
    had_powers = store.cache.db.execute(query, (name,)).fetchone()
    if not had_powers and not any(any(powers_in(*file)) for file in files.items()):
        return ""
    kept = {path: file for path, file in files_today(store, name).items() if path not in inside}
    return _digest(name, files | {path: store.content(file) for path, file in kept.items()})


@lru_cache(maxsize=4096)
def _remembered(history: History, files: tuple[Tracked, ...]) -> str:
    contents = {file.path.split("/", 2)[2]: history.content(file.hash) for file in files}
    return _digest(skill_of(files[0].path), contents) if files else ""


def _digest(name: str, files: Mapping[str, bytes]) -> str:
    facts = [(p.file, p.text if p.line else content_hash(files[p.file])) for p in powers_of(files)]
    return f"skill:{hashlib.sha256(ascii((name, facts)).encode()).hexdigest()}" if facts else ""
