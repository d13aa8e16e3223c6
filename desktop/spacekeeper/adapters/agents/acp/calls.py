"""An ACP tool call, in our terms. It comes as the fields of all its reports so far."""

from pathlib import Path

from spacekeeper.adapters.agents.assignment import Request, ToolCall
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER
from spacekeeper.adapters.agents.programs.wording import details_of, headline, title_of
from spacekeeper.adapters.transcripts.records import (
    Record,
    as_record,
    as_records,
    as_string,
    texts_in,
)
from spacekeeper.adapters.transcripts.shell import shell_line
from spacekeeper.base.text.diff import hunks

_SIGNS = {"context": " ", "removed": "-", "added": "+"}
_VERBS = {"execute": "Shell", "edit": "Edit", "read": "Read"}


def tool_call(call: Record) -> ToolCall:
    running = ToolCall(as_string(call["tool_call_id"]), _title(call), command=_command(call))
    output = "\n".join(_texts(call))
    # opencode calls a command completed, whatever it exits with.
    exit_status = as_record(as_record(call.get("raw_output")).get("metadata")).get("exit")
    match "failed" if exit_status else call.get("status"):
        case "completed":
            writes = call.get("kind") in ("edit", "delete", "move")
            return running._replace(output=output, state="done", files=_paths(call) * writes)
        case "failed":
            return running._replace(output=output, state="failed")
    return running


def request(call: Record, folder: Path) -> Request:
    given, about = call.get("raw_input"), "\n".join(_texts(call))
    if call.get("kind") == "execute":
        # The model words a command's description anew each time, and it does nothing.
        if isinstance(given, dict):
            given = {key: value for key, value in given.items() if key != "description"}
        place = f"[current working directory {folder}]"  # Gemini CLI's way to say it.
        if about.startswith(f"{place} (") and about.endswith(")"):
            about = place
    fields = {
        "action": call.get("title"),
        "paths": "\n".join(_paths(call)) or None,
        "about": about or None,
        "changes": "\n".join(map(_difference, _edits(call))) or None,
    }
    named = dict(sorted(given.items())) if isinstance(given, dict) else {"input": given}
    details = filter(None, [details_of(fields), details_of(named)])
    return Request(_title(call), "\n".join(details), shell_line("", named))


def is_to_our_server(call: Record) -> bool:
    """Gemini CLI names the server in a field that the model cannot set."""
    about = as_record(as_record(call.get("field_meta")).get("gemini-cli"))
    return as_record(about.get("mcp")).get("server_name") == MCP_SERVER


def _command(call: Record) -> str:
    """Gemini CLI gives no input, and names the call by its command."""
    if call.get("kind") != "execute":
        return ""
    return as_string(as_record(call.get("raw_input")).get("command") or call.get("title"))


def _title(call: Record) -> str:
    title, kind = as_string(call.get("title")) or "Tool", as_string(call.get("kind"))
    if kind == "execute":
        title = _command(call) or title
    elif kind in _VERBS and (paths := _paths(call)):
        title = ", ".join(paths)
    else:
        return headline(title)
    return title_of(_VERBS[kind], title)


def _texts(call: Record) -> list[str]:
    return texts_in([part.get("content") for part in as_records(call.get("content"))])


def _edits(call: Record) -> list[Record]:
    return [part for part in as_records(call.get("content")) if part.get("type") == "diff"]


def _paths(call: Record) -> tuple[str, ...]:
    places = [*_edits(call), *as_records(call.get("locations"))]
    return tuple(dict.fromkeys(as_string(place.get("path")) for place in places))


def _difference(edit: Record) -> str:
    lines = [as_string(edit.get("path"))]
    for hunk in hunks(as_string(edit.get("old_text")), as_string(edit.get("new_text"))):
        lines += ["@@", *(_SIGNS[line.kind] + line.text for line in hunk.lines)]
    return "\n".join(lines)
