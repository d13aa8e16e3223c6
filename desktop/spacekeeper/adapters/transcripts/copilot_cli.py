"""Copilot CLI's `events.jsonl`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.adapters.transcripts.records import Record, as_record, as_string
from spacekeeper.adapters.transcripts.tool_calls import ToolCalls

_USUAL_NAMES = {"create": "write", "view": "read"}
_STATUS = re.compile(r"^<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>$", re.M)
_FROM_HOOKS = re.compile(r'\n*^Tool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:$', re.M)
_NOT_RUN = ("denied", "rejected")


def recognises(record: Record) -> bool:
    return record.get("type") == "session.start" and "sessionId" in as_record(record.get("data"))


def is_headless_output(record: Record) -> bool:
    return False


def read(first: Record, records: Iterable[Record]) -> Transcript:
    start = as_record(first.get("data"))
    return Transcript(
        agent="copilot-cli",
        session=as_string(start.get("sessionId")),
        started=as_string(start.get("startTime")),
        folder=as_string(as_record(start.get("context")).get("cwd")),
        turns=_turns(records),
    )


def shell_result(report: str) -> tuple[str, int | None]:
    """A command's own output, and its exit status where that is given."""
    last = next(reversed([*_STATUS.finditer(report)]), None)
    return (report[: last.start()].rstrip(), int(last[1])) if last else (report, None)


def _turns(records: Iterable[Record]) -> Iterator[Turn]:
    calls = ToolCalls()
    for record in records:
        if not record.get("agentId"):  # A subagent's.
            for turn in _turns_of(as_string(record.get("type")), record.get("data"), calls):
                yield replace(turn, record=as_string(record.get("id")))


def _turns_of(kind: str, fields: object, calls: ToolCalls) -> list[Turn]:
    data = as_record(fields)
    if kind == "user.message":
        is_added = data.get("source") not in (None, "user") or data.get("isAutopilotContinuation")
        return [Turn("injected" if is_added else "person", as_string(data.get("content")))]
    if kind == "assistant.message":
        return [Turn("assistant", as_string(data.get("content")))]
    if kind == "tool.execution_start":
        name = as_string(data.get("toolName"))
        if server := as_string(data.get("mcpServerName")):
            name = f"mcp__{server}__{as_string(data.get('mcpToolName'))}"
        calls.note(data.get("toolCallId"), _USUAL_NAMES.get(name, name), data.get("arguments"))
    return _result(data, calls) if kind == "tool.execution_complete" else []


def _result(data: Record, calls: ToolCalls) -> list[Turn]:
    call, error = data.get("toolCallId"), as_record(data.get("error"))
    report = as_string(as_record(data.get("result")).get("content") or error.get("message"))
    output, status = _FROM_HOOKS.split(report)[0], None
    if calls.command(call):
        output, status = shell_result(output)
    turns = calls.result(call, output, failed=data.get("success") is False or bool(status))
    return (
        [replace(turn, failed=False) for turn in turns] if error.get("code") in _NOT_RUN else turns
    )
