"""What the log tells an agent. Reasons quote titles, and some titles are not for jobs."""

from collections.abc import Iterable

from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.kinds import Given, kind_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.detection import find_own_secrets
from spacekeeper.store.secrets.own import in_environment


def as_seen(store: Store, revisions: Iterable[Revision]) -> list[Revision]:
    """Where the actor may not read what a revision touched, its action stands for its reason."""
    if store.actor.is_person:
        return list(revisions)
    # The cache masks only the secrets that the process which filled it knew of.
    own = in_environment()
    return [
        r
        if _may_read(store, r) and not find_own_secrets(r.reason, own)
        else r._replace(reason=r.action)
        for r in revisions
    ]


def _may_read(store: Store, revision: Revision) -> bool:
    if revision.action.startswith("learning."):  # It may have been reverted since.
        return False
    if revision.actor == str(store.actor):
        return True
    return all(_is_given(store, touch.path) for touch in store.timeline.touches(revision))


def _is_given(store: Store, path: str) -> bool:
    kind = kind_of(path)
    if kind.given is Given.WITH_MEMORY:
        is_current = store.cache.file(path) and not path.lower().startswith("memory/archive/")
        return bool(is_current) and store.gives_memory
    if kind.given is Given.WITH_PAST_JOBS:
        return store.settings.switch("memory.search_past_jobs")
    # A skill may be switched off, and the rest have not been allowed, or no longer are.
    return kind.top != "skills" and not kind.not_as_file
