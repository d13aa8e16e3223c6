"""Finishing an applied proposal: no proposal may hold a skill's entry, so it is made here."""

from collections.abc import Sequence
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.entries import IMPORTED, WRITTEN, Entries, SkillEntry, write_entries
from spacekeeper.records.skills.hidden import has_invisible
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.shelf import subject_today
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal


def settle(store: Store, proposal: Proposal, made: Sequence[FileChange], draft: Draft) -> None:
    name = subject_today(store, proposal)
    main = f"{folder_of(name)}/{SKILL_FILE}"
    of_main = next((change for change in made if change.source == main), None)
    existed = (of_main.before if of_main else draft.read(main)) is not None
    is_whole = any(file.path == main and not file.base for file in proposal.planned)
    hides_text = any(has_invisible(change.after or b"") for change in made)
    summary, entry = proposal.summary, Entries(store).of(name)
    if not existed and not is_whole:
        raise SpaceError(
            "conflict", f"{name} has been removed. Restore it first, or reject this proposal."
        )
    if not existed:
        origin = WRITTEN if proposal.action == "skill.add" else IMPORTED
        new = SkillEntry(origin=origin, enabled=not hides_text)
        write_entries(draft, {name: replace(new, source=summary.source, inside=summary.inside)})
    elif of_main and of_main.path != main:
        _finish_rename(store, draft, name, skill_of(of_main.path), entry)
    elif draft.read(main) is None:
        write_entries(draft, {name: None})
    elif summary.source or is_whole:
        # What came from elsewhere is not covered by the review of what was here.
        entry = replace(entry, reviewed=False, enabled=entry.enabled and not hides_text)
        if summary.source:
            entry = replace(entry, origin=IMPORTED, source=summary.source, inside=summary.inside)
        write_entries(draft, {name: entry})


def _finish_rename(store: Store, draft: Draft, name: str, new_name: str, entry: SkillEntry) -> None:
    """Files that came after the proposal go along."""
    for file in store.cache.files(folder_of(name)):
        if draft.read(file.path) is not None:
            draft.move(file.path, folder_of(new_name) + file.path.removeprefix(folder_of(name)))
    write_entries(draft, {name: None, new_name: entry})
