"""Shell lines: the one that a tool call runs, and the programs that it starts."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from spacekeeper.adapters.transcripts.records import Record, as_string, texts_in

OUR_PROGRAM = "spacekeeper"

_SHELL_WORD = re.compile(r"""[;&|()`\n]|(?:"[^"]*"|'[^']*'|[^\s;&|()`])+""")
_SEPARATORS = frozenset(";&|()`\n")
# What may stand before the program: a variable, an option, a duration or a keyword.
_OPENER = re.compile(
    r"\w+=.*|-.*|[\d.]+[smh]?|[{!]|if|then|else|do|while|env|sudo|time|timeout|exec|command|nohup"
    r"|xargs"
)
_LAUNCHER = r"uvx?|pipx|poetry|tool|run|py|python[\d.]*|(?:ba|z|da)?sh|pwsh|powershell"
_PRELUDE = re.compile(f"{_OPENER.pattern}|{_LAUNCHER}")
_SHELL = re.compile(r"(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd")
_RUNS_A_SCRIPT = re.compile(r"-[a-z]*c|-command|/c", re.I)
# Their `command` is a name or a verb.
_NO_SHELL = re.compile(r"skill|slash|edit|memory|patch", re.I)
# Codex can run a script that calls its tools. SpecStory may cut one short.
_IN_SCRIPT = re.compile(
    r"""\btools\.(?:exec_command|shell_command)\(\s*\{[^{}]{0,500}?\b(?:cmd|command)["']?\s*:\s*"""
    r"""(?:"((?:[^"\\\n]|\\.)*+)|'((?:[^'\\\n]|\\.)*+)|`([^`]*+))"""
)
_HERE_DOCUMENT = re.compile(
    r"""(<<-?\s*["']?(\w++)["']?[^\n]{0,300}+)\n.*?(?:^[ \t]*\2[ \t\r]*$|\Z)""", re.S | re.M
)
_LONGEST_UNWRAPPED = 50_000
_MERGED_STREAM = re.compile(r"\d?>&[\d-]|&(?=>)")
_REDIRECTION = re.compile(r"\d?[<>]+-?")
_KEYWORDS = frozenset(("for", "done", "fi", "esac", "}"))


def shell_line(tool: str, fields: Record) -> str:
    """As one would type it, without the shell that wraps it. Empty for any other tool."""
    if _NO_SHELL.search(tool):
        return ""
    given = fields.get("command") or fields.get("cmd") or fields.get("CommandLine")
    if isinstance(given, list):
        words = texts_in(given)
        line = _script_in(words) or (words[0] if len(words) == 1 else shlex.join(words))
    else:
        line = as_string(given) or "\n".join(_in_script(as_string(fields.get("input"))))
    return "" if "*** Begin Patch" in line else unwrapped(line)


def unwrapped(line: str) -> str:
    line = line.strip()
    if len(line) < _LONGEST_UNWRAPPED and _SHELL.fullmatch(program_name(line.partition(" ")[0])):
        with suppress(ValueError):
            return _script_in(shlex.split(line)).strip() or line
    return line


def commands_in(line: str) -> list[list[str]]:
    """The words of each as they were typed, less its redirections."""
    line = _MERGED_STREAM.sub("", _HERE_DOCUMENT.sub(r"\1", line)).replace("\\\n", " ")
    commands: list[list[str]] = [[]]
    is_target = False
    for word in _SHELL_WORD.findall(line):
        if word in _SEPARATORS:
            commands.append([])
        elif not is_target and not _REDIRECTION.match(word):
            commands[-1].append(word)
        is_target = bool(_REDIRECTION.fullmatch(word))
    return [
        words
        for words in commands
        if words and words[0] not in _KEYWORDS and not words[0].startswith("#")
    ]


def simple_commands(line: str) -> list[list[str]]:
    """The words of each without their quotes, from its program's name on."""
    bare = ([word.strip("\"'") for word in words] for words in commands_in(line))
    return [words for words in map(_from_program, bare) if words]


def program_name(word: str) -> str:
    # A Windows path takes either kind of slash.
    return word.replace("\\", "/").rstrip("/").rpartition("/")[2].removesuffix(".exe")


def _from_program(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        if not _OPENER.fullmatch(word):
            return [program_name(word) or word, *words[index + 1 :]]
    return []


def _script_in(words: list[str]) -> str:
    if len(words) < 3 or not _SHELL.fullmatch(program_name(words[0]).lower()):
        return ""
    has_only_options = all(word.startswith(("-", "/")) for word in words[1:-1])
    return words[-1] if has_only_options and _RUNS_A_SCRIPT.fullmatch(words[-2]) else ""


def _in_script(script: str) -> Iterator[str]:
    for double_quoted, single_quoted, template in _IN_SCRIPT.findall(script):
        with suppress(ValueError):
            double_quoted = as_string(json.loads(f'"{double_quoted}"'))
        yield double_quoted or single_quoted or template


def runs_our_program(command: str) -> bool:
    """True if a shell would start it; a folder or a search term of that name does not count."""
    if OUR_PROGRAM not in command:
        return False
    expects_program = True
    for word in _SHELL_WORD.findall(command):
        bare = word.strip("\"'")
        program = program_name(bare)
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
