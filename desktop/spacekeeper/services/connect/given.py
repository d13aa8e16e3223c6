"""What a connected job has been given, so that its next prompt can say what has changed."""

from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.job_notes import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from spacekeeper.services.connect.hook_space import HookSpace


class Given:
    """It lies among the jobs' notes, and goes when they do."""

    def __init__(self, connection: Connection, session: str) -> None:
        self._connection = connection
        self._note = f"jobs/{key_of(session)}"

    def note_brief(self, brief: "dict[str, Any]", *, is_resumed: bool) -> None:
        """A job that is resumed still has its earlier brief before it."""
        if not (is_resumed and self._connection.read(self._note)):
            (self._connection.folder / self._note).parent.mkdir(exist_ok=True)
            paths = [*brief["given"], *brief["listed"]]
            self._connection.write(self._note, known=brief["known"], paths=paths)

    def news(self, space: "HookSpace", told: set[str]) -> str:
        """Each change is told once. `told` has the memories that came after the brief."""
        if not (kept := self._connection.read(self._note)):
            return ""
        text, known = space.news(kept["known"], {*kept["paths"], *told})
        if known != kept["known"]:
            self._connection.write(self._note, known=known, paths=kept["paths"])
        return text
