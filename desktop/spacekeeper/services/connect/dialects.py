"""Copilot CLI and Cursor, put in Claude Code's terms. Every hook imports this, so it is light.

Both also run the hooks that Claude Code has in a project, as its guests.
"""

import json
import os

from spacekeeper.services.connect.connection import RECORD, Connection
from spacekeeper.services.connect.tool_call import text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]

HOST, COPILOT, CURSOR = "claude-code", "copilot-cli", "cursor"
_NOT_FLAT = ("hookSpecificOutput", "hookEventName", "systemMessage")
_CUT_SHORT = ("aborted", "error")


def sender_of(payload: "Fields", agent: str) -> str:
    """The agent that really runs a hook of this agent's connection."""
    if agent != HOST:
        return agent
    if "cursor_version" in payload:
        return CURSOR
    # The variable alone would also reach a Claude Code that Copilot has started.
    is_copilots = os.environ.get("COPILOT_CLI") and "timestamp" in payload
    is_its_transcript = "session-state" in text_in(payload, "transcript_path").split(os.sep)[-3:-2]
    return COPILOT if is_copilots or is_its_transcript else agent


def client_of(agent: str) -> str:
    """The same for an MCP server: Copilot also starts Claude Code's, from `.mcp.json`."""
    is_copilots = os.environ.get("COPILOT_AGENT_SESSION_ID") and not os.environ.get("CLAUDECODE")
    return COPILOT if agent == HOST and is_copilots else agent


def has_its_own(guest: str, host: Connection) -> bool:
    """A connection in that project, whose hooks then do everything once."""
    own = host.folder.with_name(host.folder.name.replace(HOST, guest, 1))
    return (own / f"{RECORD}.json").exists()


def heard(agent: str, payload: "Fields") -> "Fields":
    if agent == COPILOT:
        return _from_copilot(payload)
    return _from_cursor(payload) if agent == CURSOR else payload


def spoken(agent: str, answer: "Fields") -> "Fields":
    if agent not in (COPILOT, CURSOR):
        return answer
    own = answer.get("hookSpecificOutput", {})
    context, denial = own.get("additionalContext"), own.get("permissionDecisionReason")
    if agent == COPILOT:
        return {key: value for key, value in (answer | own).items() if key not in _NOT_FLAT}
    if denial := denial or (answer.get("decision") == "deny" and answer["reason"]):
        for_person = "A memory in Spacekeeper has stopped this."
        return {"permission": "deny", "user_message": for_person, "agent_message": denial}
    if "reason" in answer:
        return {"followup_message": answer["reason"]}
    return {"additional_context": context} if context else {}


def _from_copilot(payload: "Fields") -> "Fields":
    # In a subagent, its `session_id` is the subagent's.
    session = payload.get("parent_agent_id") or payload.get("session_id")
    told = payload | {"session_id": session or payload.get("sessionId")}
    if isinstance(result := payload.get("tool_result"), dict):
        output = text_in(result, "text_result_for_llm")
        before, _, end = output.rpartition("with exit code ")
        status = end.strip().rstrip(">")
        told["tool_response"] = {"output": output}
        if status.isdecimal() and len(status) < 10:
            told["tool_response"] = {"output": before.rpartition("<")[0], "exit_code": int(status)}
    return told


def _from_cursor(payload: "Fields") -> "Fields":
    name, roots = text_in(payload, "hook_event_name").lower(), payload.get("workspace_roots")
    told = payload | {
        "session_id": payload.get("conversation_id") or payload.get("session_id"),
        "cwd": payload.get("cwd") or (roots[0] if isinstance(roots, list) and roots else ""),
        # Under any other name, no context is given before a tool, where Cursor takes none.
        "hook_event_name": {"stop": "Stop", "posttoolusefailure": "PostToolUseFailure"}.get(name),
        "stop_hook_active": payload.get("loop_count") or payload.get("status") in _CUT_SHORT,
        "error": payload.get("error_message"),
        "prompt": "",  # It would count as told, and never arrive.
    }
    try:
        result = dict(json.loads(text_in(payload, "tool_output")))
    except (ValueError, TypeError):
        result = {"output": payload.get("tool_output")}
    return told | {"tool_response": result | {"exit_code": result.get("exitCode")}}
