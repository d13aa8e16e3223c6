"""What a job's tool calls set off: a memory, a guard, or a finish check."""

from spacekeeper.records.memory.patterns import covers, matching
from spacekeeper.services.connect.job_notes import JobNotes
from spacekeeper.services.connect.tool_call import ToolCall, inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

    Trigger = dict[str, Any]  # As `triggers_for` gives them.

_MOST_AT_ONCE = 5
# Where a turn begins: at a prompt, at the end of the last one, or after it was handed a memory.
TURN, HANDED_BACK = "turn", "handed back"


class Triggers:
    """Its answers are the paths of memories."""

    def __init__(self, triggers: "list[Trigger]", project: "Path", notes: JobNotes) -> None:
        self._triggers = triggers
        self._project = project
        self._notes = notes

    def stopping(self, call: ToolCall) -> list[str]:
        guards = [trigger for trigger in self._triggers if trigger["guard"]]
        of_files = [trigger for trigger in guards if trigger["paths"] and not trigger["when"]]
        found = self._at_command(guards, call) + (
            self._at(of_files, call.edited_or_removed) if of_files else []
        )
        return _paths(found)

    def new_at(self, call: ToolCall) -> list[str]:
        """Those that the job has not been given yet."""
        of_files = [trigger for trigger in self._triggers if trigger["paths"]]
        found = self._at_command(self._triggers, call)
        found += self._at(of_files, call.touched) if of_files else []
        told = self._notes.told() if found else ()
        return _paths([trigger for trigger in found if trigger["path"] not in told])

    def recurring(self, call: ToolCall) -> list[str]:
        """Those whose command has just failed in the known way, or in any if none is known."""
        found = self._at_command(self._triggers, call)
        if not found or (output := call.failure()) is None:
            return []
        from spacekeeper.adapters.transcripts.conversation import Turn
        from spacekeeper.services.learning.traps import is_red_test, trap_at

        key = trap_at(Turn("tool", output, command=call.command)).key
        keys = (key,) if is_red_test(output) else (key, "")
        return _paths([trigger for trigger in found if trigger["failure"] in keys])

    def note_work(self, call: ToolCall, *, has_failed: bool) -> None:
        """After a tool: the checks that its edits make due, and the commands that it ran."""
        if not (checks := [trigger for trigger in self._triggers if trigger["requires"]]):
            return
        if not has_failed and inside(self._project, call.edited):
            due = [t for t in checks if not t["paths"] or self._at([t], call.edited)]
            self._notes.add("due", *(trigger["path"] for trigger in due))
        # More arguments do not make it another command.
        required = {f"{pattern} *": pattern for t in checks for pattern in t["requires"]}
        self._notes.add("ran", *(required[each] for each in matching(required, call.command)))

    def unfinished(self) -> dict[str, list[str]]:
        """At the end of a turn: each check's commands that have not run since the last edit."""
        required = {t["path"]: t["requires"] for t in self._triggers if t["requires"]}
        notes = self._notes.since(TURN, HANDED_BACK) if required else []
        missing: dict[str, list[str]] = {}
        for what, value, _ in notes:
            if what == "due" and value in required:
                missing[value] = required[value]
            elif what == "ran":
                missing = {path: [p for p in left if p != value] for path, left in missing.items()}
        was_handed_back = bool(notes) and notes[0][0] == HANDED_BACK
        return {path: left for path, left in missing.items() if left and not was_handed_back}

    def _at_command(self, triggers: "list[Trigger]", call: ToolCall) -> "list[Trigger]":
        return [t for t in triggers if t["when"] and matching(t["when"], call.command)]

    def _at(self, triggers: "list[Trigger]", files: list[str]) -> "list[Trigger]":
        paths = inside(self._project, files)
        return [t for t in triggers if any(covers(t["paths"], path) for path in paths)]


def _paths(triggers: "list[Trigger]") -> list[str]:
    return list(dict.fromkeys(trigger["path"] for trigger in triggers))[:_MOST_AT_ONCE]
