"""What must hold of every skill after any change, whichever door it came through."""

from collections.abc import Mapping

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.names import Spellings, folder_of
from spacekeeper.store.core.change import Change, Edit
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import MEGABYTE, SKILL_FILE, skill_of
from spacekeeper.store.core.paths import is_safe
from spacekeeper.store.core.store import Store

MOST_BYTES = 50 * MEGABYTE
MOST_FILES = 5000


def require_within_limits(files: int, size: int) -> None:
    if files > MOST_FILES:
        raise SpaceError("too_many", f"A skill can hold {MOST_FILES:,} files, and this is more.")
    if size > MOST_BYTES:
        raise SpaceError(
            "too_large", f"A skill can hold {MOST_BYTES // MEGABYTE} MB, and this is more."
        )


def sizes_in(store: Store, name: str) -> dict[str, int]:
    query = "SELECT path, size FROM skill_files WHERE name = ?"
    return dict(store.cache.db.execute(query, (name,)))


def has_file(store: Store, path: str) -> bool:
    """`path` begins with a skill's name, and may be a folder's."""
    full = f"skills/{path}"
    return is_safe(full) and bool(store.cache.file(full) or store.cache.count(full, 1))


def require_sound(store: Store, change: Change | Draft) -> None:
    """A skill that another program left unsound may still be changed, if not for the worse."""
    by_skill: dict[str, list[Edit]] = {}
    for edit in change.edits:
        if name := skill_of(edit.path):
            by_skill.setdefault(name, []).append(edit)
    for name, edits in by_skill.items():
        before = sizes_in(store, name)
        gone = {edit.path for edit in edits if edit.content is None}
        after = {path: size for path, size in before.items() if path not in gone}
        after |= {edit.path: len(edit.content) for edit in edits if edit.content is not None}
        _require_sound(name, before, after)


def _require_sound(name: str, before: Mapping[str, int], after: Mapping[str, int]) -> None:
    main = f"{folder_of(name)}/{SKILL_FILE}"
    if after and main not in after and (main in before or after.keys() - before.keys()):
        raise SpaceError(
            "conflict", f"That would leave {min(after)} in a skill that has no {SKILL_FILE}."
        )
    size = sum(after.values())
    require_within_limits(
        len(after) if len(after) > len(before) else 0, size if size > sum(before.values()) else 0
    )
    spellings = Spellings()
    for path in sorted(after, key=lambda path: path not in before):
        if (other := spellings.add(path)) and path not in before:
            raise SpaceError("exists", f"{path} cannot stand beside {other} on every system.")
