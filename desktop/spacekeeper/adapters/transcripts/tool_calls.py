"""The turns of a tool call. Our own tools' output repeats the space, so it counts as injected."""

import json
import re
from dataclasses import replace

from spacekeeper.adapters.transcripts import replies
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.adapters.transcripts.failures import has_failed
from spacekeeper.adapters.transcripts.records import (
    Record,
    as_record,
    as_records,
    as_string,
    texts_in,
)
from spacekeeper.adapters.transcripts.shell import runs_our_program, shell_line
from spacekeeper.adapters.transcripts.shell_output import outcome_in
from spacekeeper.adapters.transcripts.tool_effects import (
    files_written,
    is_skill_tool,
    skills_loaded,
)

OUR_SERVERS = ("spacekeeper", "space")
_MOST_WAITING = 1_000
_BEFORE_A_REASON = 1_000

_SERVER = f"(?:{'|'.join(OUR_SERVERS)})"
_OUR_TOOL = re.compile(rf"(?:mcp__?)?{_SERVER}[_./]")
_OUR_TOOL_IN_CODE = re.compile(rf"\bmcp__{_SERVER}__")


class ToolCalls:
    """Remembers what each call does until its result arrives."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Turn, list[Record]]] = {}

    def note(self, call_id: object, name: object, arguments: object) -> None:
        self._waiting[as_string(call_id)] = _call(name, arguments)
        if len(self._waiting) > _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]

    def command(self, call_id: object) -> str:
        found = self._waiting.get(as_string(call_id))
        return found[0].command if found else ""

    def result(
        self, call_id: object, content: object, name: object = "", *, failed: bool | None = None
    ) -> list[Turn]:
        call, questions = self._waiting.get(as_string(call_id)) or _call(name, None)
        return _finished(call, questions, "\n".join(texts_in(content)), failed)


def tool_turns(
    name: object, arguments: object, output: str, *, failed: bool | None = None
) -> list[Turn]:
    """The tool's turn, then what the person said in it. `failed` is None where none is kept."""
    return _finished(*_call(name, arguments), output, failed)


def _call(name: object, arguments: object) -> tuple[Turn, list[Record]]:
    tool, fields = as_string(name), _fields(arguments)
    is_ours = _is_ours(tool, fields)
    call = Turn(
        speaker="injected" if is_ours or is_skill_tool(tool) else "tool",
        text="",
        files=files_written(tool, fields),
        skills=skills_loaded(tool, fields, is_ours),
        tool=tool,
        command=shell_line(tool, fields),
    )
    return call, as_records(fields.get("questions"))


def _finished(call: Turn, questions: list[Record], output: str, failed: bool | None) -> list[Turn]:
    if replies.STOPPED in output[:_BEFORE_A_REASON]:
        return [replace(call, speaker="injected", text=output, files=())]
    has_output = bool(output.strip())
    if call.command and failed is None:
        output, status = outcome_in(output)
        failed = None if status is None else status != 0
    if failed:
        call = replace(call, files=(), skills=())
    call = replace(call, text=output, shares_place=not (has_output or call.files or call.skills))
    if failed and replies.is_refusal(output):
        return replies.with_feedback(call)
    if not failed and (answered := replies.with_answers(call, questions)):
        return answered
    if call.command and not failed:
        failed = has_failed(call.command, output, exited_well=failed is False)
    return [replace(call, failed=bool(failed))]


def _fields(arguments: object) -> Record:
    """Arguments that are free text, such as a patch or a script, come as `input`."""
    if not isinstance(arguments, str):
        return as_record(arguments)
    try:
        return as_record(json.loads(arguments))
    except (ValueError, RecursionError):
        return {"input": arguments}


def _is_ours(name: str, fields: Record) -> bool:
    if _OUR_TOOL.match(name) or _OUR_TOOL_IN_CODE.search(as_string(fields.get("input"))):
        return True
    return fields.get("server") in OUR_SERVERS or runs_our_program(shell_line("", fields))
