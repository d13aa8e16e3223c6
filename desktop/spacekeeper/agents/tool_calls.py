"""Tells our own tools' output, which repeats what the space knows, from other tools'."""

import json
import re
from pathlib import PureWindowsPath

from spacekeeper.agents.conversation import Turn
from spacekeeper.agents.records import as_record, as_string, texts_in

OUR_SERVERS = ("spacekeeper", "space")
OUR_PROGRAM = "spacekeeper"

_SERVER = f"(?:{'|'.join(OUR_SERVERS)})"
_OUR_TOOL = re.compile(rf"(?:mcp__)?{_SERVER}(?:__|[./])|mcp_{_SERVER}_")
_OUR_TOOL_IN_CODE = re.compile(rf"\bmcp__{_SERVER}__")

_SHELL_WORD = re.compile(r""""[^"]*"|'[^']*'|[;&|()`\n]|[^\s;&|()`]+""")
_SEPARATORS = frozenset(";&|()`\n")
# What may stand before the program: a variable, an option, a duration or a launcher.
_PRELUDE = re.compile(
    r"\w+=.*|-.*|[\d.]+[smh]?|[{!]|if|then|else|do|while|env|sudo|time|timeout|exec|command|nohup"
    r"|xargs|uvx?|pipx|poetry|tool|run|py|python[\d.]*|(?:ba|z|da)?sh|pwsh|powershell"
)


class ToolCalls:
    """Remembers which calls were ours until their results arrive."""

    def __init__(self) -> None:
        self._ours: set[str] = set()

    def note(self, call_id: object, name: object, arguments: object) -> None:
        if _is_ours(as_string(name), arguments):
            self._ours.add(as_string(call_id))
        else:
            self._ours.discard(as_string(call_id))

    def result(self, call_id: object, content: object, name: object = "") -> Turn:
        is_ours = as_string(call_id) in self._ours or _OUR_TOOL.match(as_string(name))
        return Turn("injected" if is_ours else "tool", "\n".join(texts_in(content)))


def _is_ours(name: str, arguments: object) -> bool:
    if _OUR_TOOL.match(name):
        return True
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return bool(_OUR_TOOL_IN_CODE.search(as_string(arguments)))
    fields = as_record(arguments)
    command = " ".join(texts_in(fields.get("command") or fields.get("cmd")))
    return fields.get("server") in OUR_SERVERS or runs_our_program(command)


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
