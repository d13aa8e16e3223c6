"""Shell lines: the one that a tool call runs, and the programs that it starts."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile

from spacekeeper.adapters.transcripts.records import Record, as_string, texts_in
from spacekeeper.adapters.transcripts.shell_syntax import (
    commands_run,
    is_shell,
    program_name,
    script_in,
)

OUR_PROGRAM = "spacekeeper"

_LAUNCHER = re.compile(r"-.*|uvx?|pipx|poetry|tool|run|py|python[\d.]*")
# Their `command` is a name or a verb.
_NO_SHELL = re.compile(r"skill|slash|edit|memory|patch", re.I)
# Codex can run a script that calls its tools. SpecStory may cut one short.
_IN_SCRIPT = re.compile(
    r"""\btools\.(?:exec_command|shell_command)\(\s*\{[^{}]{0,500}?\b(?:cmd|command)["']?\s*:\s*"""
    r"""(?:"((?:[^"\\\n]|\\.)*+)|'((?:[^'\\\n]|\\.)*+)|`([^`]*+))"""
)
_LONGEST_UNWRAPPED = 50_000


def shell_line(tool: str, fields: Record) -> str:
    """As one would type it, without the shell that wraps it. Empty for any other tool."""
    if _NO_SHELL.search(tool):
        return ""
    given = fields.get("command") or fields.get("cmd") or fields.get("CommandLine")
    if isinstance(given, list):
        words = texts_in(given)
        line = _only_script(words) or (words[0] if len(words) == 1 else shlex.join(words))
    else:
        line = as_string(given) or "\n".join(_in_script(as_string(fields.get("input"))))
    return "" if "*** Begin Patch" in line else unwrapped(line)


def unwrapped(line: str) -> str:
    line = line.strip()
    if len(line) < _LONGEST_UNWRAPPED and is_shell(line.partition(" ")[0]):
        with suppress(ValueError):
            return _only_script(shlex.split(line)).strip() or line
    return line


def _only_script(words: list[str]) -> str:
    """Empty where more follows it, which the line must keep."""
    script = script_in(words)
    return script if [script] == words[-1:] else ""


def _in_script(script: str) -> Iterator[str]:
    for double_quoted, single_quoted, template in _IN_SCRIPT.findall(script):
        with suppress(ValueError):
            double_quoted = as_string(json.loads(f'"{double_quoted}"'))
        yield double_quoted or single_quoted or template


def runs_our_program(command: str) -> bool:
    """True if a shell would start it; a folder or a search term of that name does not count."""
    if OUR_PROGRAM not in command:
        return False
    for words in commands_run(command):
        started = dropwhile(_LAUNCHER.fullmatch, map(program_name, words))
        if next(started, "") == OUR_PROGRAM:
            return True
    return False
