"""Codex's items and approval requests, in our terms."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from spacekeeper.adapters.agents.assignment import Request, ToolCall
from spacekeeper.adapters.agents.programs.wording import details_of, headline, title_of
from spacekeeper.adapters.transcripts.records import (
    Record,
    as_record,
    as_records,
    as_string,
    texts_in,
)
from spacekeeper.adapters.transcripts.replies import REFUSAL
from spacekeeper.adapters.transcripts.shell import shell_line, unwrapped

_STATES: dict[str, Literal["done", "failed"]] = {"failed": "failed", "declined": "failed"}


class Question(NamedTuple):
    request: Request
    answer: Callable[[bool], Record]


def tool_call(item: Record, is_over: bool) -> ToolCall | None:
    files: tuple[str, ...] = ()
    command = ""
    match item.get("type"):
        case "commandExecution":
            title, output = _command_title(item), as_string(item.get("aggregatedOutput"))
            command = unwrapped(as_string(item.get("command")))
        case "fileChange":
            files = tuple(_changes(item))
            title, output = title_of("Edit", ", ".join(files)), details_of(_changes(item))
        case "mcpToolCall":
            title = title_of(as_string(item.get("server")), as_string(item.get("tool")))
            said = as_record(item.get("result")).get("content")
            output = "\n".join(texts_in(said or as_record(item.get("error")).get("message")))
        case "webSearch":
            title, output = title_of("Web search", as_string(item.get("query"))), ""
        case "imageView":
            title, output = title_of("View", as_string(item.get("path"))), ""
        case "collabAgentToolCall":
            title = title_of("Subagent", as_string(item.get("prompt") or item.get("tool")))
            output = ""
        case _:
            return None
    if not is_over:
        return ToolCall(as_string(item.get("id")), title, command=command)
    if item.get("status") == "declined":
        output = f"{REFUSAL}\n{output}".rstrip()
    state = _STATES.get(as_string(item.get("status")), "done")
    written = files if state == "done" else ()
    return ToolCall(as_string(item.get("id")), title, output, state, written, command)


def question(method: str, asked: Record, item: Record) -> Question | None:
    """None if yes or no cannot answer it. The model's `reason` is left out, as it varies."""
    match method:
        case "item/commandExecution/requestApproval":
            fields = {
                "input" if asked.get("kind") not in (None, "command") else "command": asked.get(
                    "command"
                ),
                "folder": asked.get("cwd"),
                "network": asked.get("networkApprovalContext"),
                "permissions": asked.get("additionalPermissions"),
            }
            return Question(
                Request(_command_title(asked), details_of(fields), shell_line("", asked)), _decision
            )
        case "item/fileChange/requestApproval":
            title = title_of("Edit", ", ".join(_changes(item)))
            fields = {**_changes(item), "may also write under": asked.get("grantRoot")}
            return Question(Request(title, details_of(fields)), _decision)
        case "item/permissions/requestApproval":
            wanted = {
                key: part for key, part in as_record(asked.get("permissions")).items() if part
            }
            return Question(
                Request(title_of("More access", ", ".join(wanted)), details_of(wanted)),
                lambda is_approved: {"permissions": wanted if is_approved else {}, "scope": "turn"},
            )
        case "mcpServer/elicitation/request" if _is_yes_or_no(asked):
            about = as_record(asked.get("_meta"))
            fields = {
                "server": asked.get("serverName"),
                "question": asked.get("message"),
                "arguments": about.get("tool_params"),
            }
            title = headline(as_string(asked.get("message")))
            return Question(Request(title, details_of(fields)), _action)
    return None


def _is_yes_or_no(elicitation: Record) -> bool:
    form = as_record(elicitation.get("requestedSchema"))
    return elicitation.get("mode") == "form" and not form.get("properties")


def _decision(is_approved: bool) -> Record:
    return {"decision": "accept" if is_approved else "decline"}


def _action(is_approved: bool) -> Record:
    return {"action": "accept", "content": {}} if is_approved else {"action": "decline"}


def _command_title(fields: Record) -> str:
    actions = as_records(fields.get("commandActions"))
    # A lone action is the command without the shell that wraps it.
    is_whole = len(actions) == 1 and actions[0].get("type") == "unknown"
    host = as_record(fields.get("networkApprovalContext")).get("host")
    return title_of("Shell", as_string((actions[0] if is_whole else fields).get("command") or host))


def _changes(item: Record) -> dict[str, str]:
    changes = {}
    for change in as_records(item.get("changes")):
        kind = as_record(change.get("kind"))
        action = " and move to ".join(texts_in([kind.get("type"), kind.get("move_path")]))
        changes[as_string(change.get("path"))] = f"{action}\n{as_string(change.get('diff'))}"
    return changes
