"""Noticing that the task of a running job was moved, by any door, in any process."""

from spacekeeper.records.tasks.task import PATH, RUNNING
from spacekeeper.records.tasks.task_file import tasks_in
from spacekeeper.store.core.store import Store


class RunningTask:
    """A task that has just been marked as running. Make it while writing."""

    def __init__(self, store: Store, task_id: str, agent: str) -> None:
        self._store, self._id, self._own_actor = store, task_id, f"agent:{agent}"
        self._seen = store.timeline.last_number()
        self._mover: str | None = None

    def was_moved(self) -> bool:
        """An agent that ticks its own task is winding up, and is left to do so."""
        timeline = self._store.timeline
        if self._mover is None and (last := timeline.last_number()) != self._seen:
            versions, self._seen = timeline.versions_after(PATH, self._seen), last
            movers = (v.revision.actor for v in versions if self._is_moved_in(v.touch.after))
            self._mover = next(movers, None)
        return self._mover not in (None, self._own_actor)

    def _is_moved_in(self, content_hash: str | None) -> bool:
        content = self._store.history.content(content_hash) if content_hash else None
        tasks = tasks_in(content or b"", ())
        return any(task.id == self._id and task.state != RUNNING for task in tasks)
