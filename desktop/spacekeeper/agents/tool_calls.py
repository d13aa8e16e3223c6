"""Tells our own tools' output, which repeats what the space knows, from other tools'."""

import json
import re
from dataclasses import replace
from pathlib import PureWindowsPath

from spacekeeper.agents.conversation import Speaker, Turn
from spacekeeper.agents.records import Record, as_record, as_string, texts_in
from spacekeeper.agents.tool_effects import command_in, files_written, is_skill_tool, skills_loaded

OUR_SERVERS = ("spacekeeper", "space")
OUR_PROGRAM = "spacekeeper"
_MOST_WAITING = 1_000

_SERVER = f"(?:{'|'.join(OUR_SERVERS)})"
_OUR_TOOL = re.compile(rf"(?:mcp__?)?{_SERVER}[_./]")
_OUR_TOOL_IN_CODE = re.compile(rf"\bmcp__{_SERVER}__")

_SHELL_WORD = re.compile(r""""[^"]*"|'[^']*'|[;&|()`\n]|[^\s;&|()`]+""")
_SEPARATORS = frozenset(";&|()`\n")
# What may stand before the program: a variable, an option, a duration or a launcher.
_PRELUDE = re.compile(
    r"\w+=.*|-.*|[\d.]+[smh]?|[{!]|if|then|else|do|while|env|sudo|time|timeout|exec|command|nohup"
    r"|xargs|uvx?|pipx|poetry|tool|run|py|python[\d.]*|(?:ba|z|da)?sh|pwsh|powershell"
)


class ToolCalls:
    """Remembers what each call does until its result arrives."""

    def __init__(self) -> None:
        self._waiting: dict[str, Turn] = {}

    def note(self, call_id: object, name: object, arguments: object) -> None:
        self._waiting[as_string(call_id)] = tool_turn(name, arguments, "")
        if len(self._waiting) > _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]

    def result(
        self, call_id: object, content: object, name: object = "", *, failed: bool = False
    ) -> Turn:
        call = self._waiting.get(as_string(call_id)) or tool_turn(name, None, "")
        text = "\n".join(texts_in(content))
        return Turn(call.speaker, text) if failed else replace(call, text=text)


def tool_turn(name: object, arguments: object, output: str, *, failed: bool = False) -> Turn:
    tool, fields = as_string(name), _fields(arguments)
    is_ours = _is_ours(tool, fields)
    speaker: Speaker = "injected" if is_ours or is_skill_tool(tool) else "tool"
    if failed:
        return Turn(speaker, output)
    return Turn(speaker, output, files_written(tool, fields), skills_loaded(tool, fields, is_ours))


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
    return fields.get("server") in OUR_SERVERS or runs_our_program(command_in(fields))


def runs_our_program(command: str) -> bool:
    """True if a shell would start it; a folder or a search term of that name does not count."""
    if OUR_PROGRAM not in command:
        return False
    expects_program = True
    for word in _SHELL_WORD.findall(command):
        bare = word.strip("\"'")
        # A Windows path takes either kind of slash.
        program = PureWindowsPath(bare).name.removesuffix(".exe")
        is_script = word[0] in "\"'" and (expects_program or "$(" in bare)
        if is_script and bare != word and runs_our_program(bare):
            return True
        if word in _SEPARATORS:
            expects_program = True
        elif expects_program and not _PRELUDE.fullmatch(bare):
            if program == OUR_PROGRAM:
                return True
            expects_program = bool(_PRELUDE.fullmatch(program))
    return False
