"""What each hook does. They are on the agent's time: no lock, and heavy imports only at need."""

import os
import zlib
from collections.abc import Callable

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import VERSION
from spacekeeper.services.connect.connection import Connection
from spacekeeper.store.core import claims

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

_UNDER_RULES = (
    "<spacekeeper>That file belongs to the space. Where its rules ask for review, your change now "
    "waits as a proposal and the file is put back. Do not write it again.</spacekeeper>"
)
_A_TOOL_TAKES = 10
_SESSIONS_REMEMBERED = 200


def start(connection: Connection, payload: "Payload", build: "Callable[[int], Payload]") -> str:
    """The brief. `build` makes one within a limit, and is only called once history has moved."""
    _require_space(connection)
    brief, state = connection.read("last-built"), _state(connection)
    if not state or brief.get("state") != state:
        brief = build(connection.record["longest_brief"])
        if state and brief["is_current"]:
            connection.write("last-built", **brief, state=state)
    session = _text(payload, "session_id")
    connection.enqueue("start", session=session, given=brief["given"], at=brief["at"])
    connection.write("brief", characters=len(brief["text"]))
    connection.succeed("brief")
    return str(brief["text"])


def prompt(
    connection: Connection,
    payload: "Payload",
    find: "Callable[[str, str, list[str]], tuple[str, list[str]]]",
) -> str:
    """The memories that clearly match it, each once in a session."""
    from spacekeeper.adapters.agents.catalog import PROGRAMS

    _require_space(connection)
    session, asked = _text(payload, "session_id"), _text(payload, "prompt")
    if context_end := PROGRAMS[connection.agent].context_end:
        asked = asked.rpartition(context_end)[2]
    told = connection.read("told").get("sessions", {})
    text, paths = find(session, asked, told.get(session, [])) if asked.strip() else ("", [])
    if paths:
        told[session] = [*told.pop(session, []), *paths]
        connection.write("told", sessions=dict([*told.items()][-_SESSIONS_REMEMBERED:]))
    return text


def finish(connection: Connection, payload: "Payload", event: str) -> None:
    """A turn or the job has ended."""
    session, transcript = _text(payload, "session_id"), _text(payload, "transcript_path")
    if transcript:
        transcript = os.path.join(_folder(connection, payload), os.path.expanduser(transcript))
    connection.enqueue(event, session=session, transcript=transcript)
    claims.end(connection.space, _key(session))


def before_tool(connection: Connection, payload: "Payload") -> None:
    if paths := _paths(connection, payload)[0]:
        claims.begin(connection.space, _tool_key(payload, paths), connection.agent, paths)


def after_tool(connection: Connection, payload: "Payload") -> str:
    """What the agent should know of its write."""
    paths, is_certain = _paths(connection, payload)
    if not paths:
        return ""
    key = _tool_key(payload, paths)
    if not claims.end(connection.space, key) and is_certain:
        claims.begin(connection.space, key, connection.agent, paths, since=_A_TOOL_TAKES)
        claims.end(connection.space, key)
    connection.enqueue("tool")
    connection.wake_worker()
    return _UNDER_RULES if is_certain else ""


def _paths(connection: Connection, payload: "Payload") -> tuple[list[str], bool]:
    """The tracked paths that the tool names, and whether it is certain to write them."""
    from spacekeeper.services.connect import tool_paths

    root, fields = connection.space, payload.get("tool_input")
    fields = fields if isinstance(fields, dict) else {"input": fields}
    folder = _folder(connection, payload)
    folder = os.path.join(folder, _text(fields, "workdir") or _text(fields, "dir_path"))
    written = tool_paths.written(root, folder, _text(payload, "tool_name"), fields)
    paths = written or tool_paths.mentioned(root, folder, fields)
    if paths:
        from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES

        paths = [path for path in paths if path.partition("/")[0] in TRACKED_TOP_NAMES]
    return paths, bool(written)


def _state(connection: Connection) -> list[str]:
    """All that a brief is made from. Empty where the environment holds secrets to check for."""
    if any(name.startswith("SPACEKEEPER_SECRET_") for name in os.environ):
        return []
    data = connection.folder.parents[1]
    state = [VERSION, str(connection.record["written"])]
    for root in (connection.space, data / "Agent", data / "User"):
        for branch in ("space", "knowledge"):
            head = root / ".space" / "history" / "refs" / "heads" / branch
            state.append(head.read_text("ascii") if head.exists() else "")
    # The roots' parts are masked for the space's own secrets, which these files name.
    state += sorted(str(file.stat().st_mtime_ns) for file in data.glob("spaces/*.json"))
    return state if state[2] else []


def _require_space(connection: Connection) -> None:
    if not (connection.space / "space.toml").exists():
        raise SpaceError("no_space", f"There is no longer a space in {connection.space}.")


def _folder(connection: Connection, payload: "Payload") -> str:
    return _text(payload, "cwd") or str(connection.project)


def _tool_key(payload: "Payload", paths: list[str]) -> str:
    return _key(_text(payload, "session_id")) + _key(repr((payload.get("tool_use_id"), paths)))


def _key(text: str) -> str:
    return f"{zlib.crc32(ascii(text).encode()):08x}"


def _text(fields: "Payload", key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""
