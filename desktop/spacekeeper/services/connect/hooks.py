"""What each hook does. They are on the agent's time: no lock, and heavy imports only at need."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import VERSION
from spacekeeper.base.system.disk import read_if_there, signature_of
from spacekeeper.base.system.repositories import git_folder, repository_above
from spacekeeper.records.jobs import tally
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.given import Given
from spacekeeper.services.connect.job_notes import JobNotes, key_of
from spacekeeper.services.connect.tool_call import ToolCall, inside, text_in
from spacekeeper.services.connect.triggers import HANDED_BACK, TURN, Triggers
from spacekeeper.store.core import claims

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from spacekeeper.services.connect.hook_space import HookSpace

_UNDER_RULES = (
    "<spacekeeper>That file belongs to the space. Where its rules ask for review, your change now "
    "waits as a proposal and the file is put back. Do not write it again.</spacekeeper>"
)
_A_TOOL_TAKES = 10


class Hook:
    """One run of a hook. Each method answers with the text for the agent, which may be empty."""

    def __init__(
        self,
        connection: Connection,
        payload: "dict[str, Any]",
        open_space: "Callable[[], HookSpace]",
    ) -> None:
        """`open_space` is slow, and only called when history has moved or something is given."""
        self._connection = connection
        self._payload = payload
        self._open_space = open_space
        self._session = text_in(payload, "session_id")
        self._folder = text_in(payload, "cwd") or str(connection.project)
        self._notes = JobNotes(connection, self._session, text_in(payload, "agent_id"))
        self._waiting = 0
        self._given = Given(connection, self._session)
        self._call = ToolCall(payload, self._folder)

    def start(self) -> str:
        """The brief: at the start, after compaction, and for a subagent."""
        from spacekeeper.store.core.contact import age_warning

        connection = self._connection
        self._require_space()
        longest, age = connection.record["longest_brief"], age_warning(connection.space)
        brief = self._kept("last-built", lambda: self._space.brief(longest), age)
        if text_in(self._payload, "source") in ("compact", "clear"):
            self._notes.add("forgot", "")
        if not text_in(self._payload, "agent_id"):
            given = {key: brief[key] for key in ("given", "listed", "at")}
            connection.enqueue("start", session=self._session, **given)
            if not connection.has_guest:
                connection.write("brief", characters=len(brief["text"]))
            self._given.note_brief(brief, is_resumed=text_in(self._payload, "source") == "resume")
        tally.add(connection.space, brief["project"], tally.CHARACTERS, len(brief["text"]))
        self._waiting = brief["waiting"]
        return str(brief["text"])

    def reminder(self) -> str:
        """After `start`, for the person: that proposals wait. It is said at most once a day."""
        from spacekeeper.base.system import clock

        file, today = self._connection.space / ".space" / "reminded", str(clock.today()).encode()
        if not self._waiting or read_if_there(file) == today:
            return ""
        with suppress(OSError):
            file.write_bytes(today)
            what = "1 proposal waits" if self._waiting == 1 else f"{self._waiting:,} proposals wait"
            return f"Spacekeeper: {what} for you. Open the app, or run `spacekeeper inbox list`."
        return ""

    def prompt(self) -> str:
        """What has changed since its brief, and the memories that it needs, each once."""
        from spacekeeper.adapters.agents.catalog import KNOWN

        self._require_space()
        asked = text_in(self._payload, "prompt")
        if context_end := KNOWN[self._connection.agent].context_end:
            asked = asked.rpartition(context_end)[2]
        if not asked.strip() or asked.lstrip().startswith("<spacekeeper>"):  # A finish check's.
            return ""
        if not text_in(self._payload, "agent_id"):
            self._notes.add(TURN, "")
        told = self._notes.told()
        paths = [path for path in self._space.needed_for(asked) if path not in told]
        return self._given.news(self._space, told) + self._give("request", paths, "the prompt")

    def guard(self) -> str:
        """Why the tool must not run."""
        return self._give("stopped", self._triggers.stopping(self._call), self._moment)

    def before_tool(self) -> None:
        if paths := self._of_the_space():
            key, connection = self._tool_key(paths), self._connection
            claims.begin(connection.space, key, connection.agent, paths)

    def at_tool(self) -> str:
        return self._give("tool", self._triggers.new_at(self._call), self._moment)

    def after_tool(self) -> str:
        claimed = self._end_claim()  # First, as nothing below may keep a write from being judged.
        has_failed = self._payload.get("hook_event_name") == "PostToolUseFailure"
        self._triggers.note_work(self._call, has_failed=has_failed)
        again = self._give("recurred", self._triggers.recurring(self._call), self._moment)
        return claimed + again + self.at_tool()

    def finish_check(self) -> str:
        """Why the turn is not over yet. It is said once."""
        if text_in(self._payload, "agent_id"):  # Copilot ends a subagent with the same hook.
            return ""
        missing = {} if self._payload.get("stop_hook_active") else self._triggers.unfinished()
        commands = ", ".join(dict.fromkeys(each for left in missing.values() for each in left))
        reason = self._give("handed back", [*missing], commands)
        self._notes.add(HANDED_BACK if reason else TURN, "")
        return reason

    def finish(self, event: str) -> None:
        """A turn or the job has ended."""
        if transcript := text_in(self._payload, "transcript_path"):
            transcript = os.path.join(self._folder, os.path.expanduser(transcript))
        self._connection.enqueue(event, session=self._session, transcript=transcript)
        claims.end(self._connection.space, key_of(self._session))

    @cached_property
    def _space(self) -> "HookSpace":
        return self._open_space()

    @cached_property
    def _triggers(self) -> Triggers:
        has_space = (self._connection.space / "space.toml").exists()
        kept = self._kept("triggers", lambda: self._space.triggers()) if has_space else {}
        return Triggers(kept.get("triggers", []), self._top, self._notes)

    @property
    def _top(self) -> Path:
        """Globs start at the top of the worktree that the job is in."""
        project = self._connection.project
        here = project / os.path.realpath(self._folder)
        # Claude Code runs a repository's hooks in its worktrees too, wherever those lie.
        is_ours = here.is_relative_to(project) or git_folder(here) == git_folder(project)
        return repository_above(here if is_ours else project) or project

    @property
    def _moment(self) -> str:
        return self._call.command or " ".join(inside(self._top, self._call.touched))

    def _give(self, occasion: str, paths: list[str], moment: str) -> str:
        if not paths:
            return ""
        text = self._space.give(occasion, paths, self._session, moment)
        self._notes.add("told", *paths)
        return text

    def _kept(
        self, note: str, make: "Callable[[], dict[str, Any]]", *more: str
    ) -> "dict[str, Any]":
        """What was made last time, while all that it was made from is the same."""
        kept, state = self._connection.read(note), self._state()
        state += more if state else ()
        files = kept.get("files", {}).items()
        if state and kept.get("state") == state and all(_signed(f) == then for f, then in files):
            return kept
        made = make()
        made["files"] = {file: _signed(file) for file in made["files"]}
        if state and made["is_current"]:
            self._connection.write(note, **made, state=state)
        return made

    def _state(self) -> list[str]:
        """Empty where the environment holds secrets to check for."""
        if any(name.startswith("SPACEKEEPER_SECRET_") for name in os.environ):
            return []
        connection = self._connection
        data = connection.folder.parents[1]
        state = [f"{VERSION} by project {connection.agent}", str(connection.record["written"])]
        for root in (connection.space, data / "Agent", data / "User"):
            for branch in ("space", "knowledge"):
                head = root / ".space" / "history" / "refs" / "heads" / branch
                state.append(head.read_text("ascii") if head.exists() else "")
        # The roots' parts are masked for the space's own secrets, which these files name.
        files = os.scandir(data / "spaces") if (data / "spaces").is_dir() else ()
        state += sorted(
            str(file.stat().st_mtime_ns) for file in files if file.name.endswith(".json")
        )
        return state if state[2] else []

    def _end_claim(self) -> str:
        """What the agent should know of its write."""
        connection, is_certain = self._connection, bool(self._call.written)
        if not (paths := self._of_the_space()):
            return ""
        key = self._tool_key(paths)
        if not claims.end(connection.space, key) and is_certain:
            claims.begin(connection.space, key, connection.agent, paths, since=_A_TOOL_TAKES)
            claims.end(connection.space, key)
        connection.enqueue("tool")
        connection.wake_worker()
        return _UNDER_RULES if is_certain else ""

    def _of_the_space(self) -> list[str]:
        """The tracked paths that the tool names."""
        if not (
            paths := inside(self._connection.space, self._call.written or self._call.mentioned)
        ):
            return []
        from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES

        return [path for path in paths if path.partition("/")[0] in TRACKED_TOP_NAMES]

    def _tool_key(self, paths: list[str]) -> str:
        return key_of(self._session) + key_of(repr((self._payload.get("tool_use_id"), paths)))

    def _require_space(self) -> None:
        if not (self._connection.space / "space.toml").exists():
            raise SpaceError("no_space", f"There is no longer a space in {self._connection.space}.")


def _signed(file: str) -> str:
    return signature_of(Path(file))
