"""A shell line as Bash's grammar reads it: its commands, and the files that it writes."""

import re
import shlex
from collections.abc import Iterator
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_LONGEST_LINE = 200_000
_DEEPEST_SCRIPT = 3
_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_SHELL = re.compile(r"(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd")
_RUNS_A_SCRIPT = re.compile(r"-[a-z]*c|-command|/c", re.IGNORECASE)
# Programs that only start another, each with those of its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-D"),
    "env": ("-u", "-C"),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P", "-L", "-d"),
    "nice": ("-n",),
    **dict.fromkeys(("time", "exec", "command", "nohup"), ()),
}
_SETTING = re.compile(r"\w+=.*|-.*|[\d.]+[smh]?", re.DOTALL)


def commands_in(line: str) -> list[list[str]]:
    """The words of each as they were typed, less its redirections."""
    return [
        [_text(word) for word in node.children if not word.type.endswith("_redirect")]
        for node in _nodes(line)
        if node.type in _COMMANDS
    ]


def simple_commands(line: str) -> list[list[str]]:
    """The words of each without their quotes, from its program's name on."""
    innermost = (list(_unwrapping(unquoted(words)))[-1] for words in commands_in(line))
    return [[program_name(words[0]) or words[0], *words[1:]] for words in innermost if words]


def commands_run(line: str, depth: int = 0) -> Iterator[list[str]]:
    """All that it runs, unquoted: each command, what that wraps, and a script handed to a shell."""
    for typed in commands_in(line):
        for words in filter(None, _unwrapping(unquoted(typed))):
            yield words
            script = " ".join(words[1:]) if words[0] == "eval" else script_in(words)
            if script and depth < _DEEPEST_SCRIPT:
                yield from commands_run(script, depth + 1)


def files_written_by(line: str) -> list[str]:
    """By a redirection, `tee`, or an editor of streams that works in place."""
    files = [
        _text(node.children[-1])
        for node in _nodes(line)
        if node.type == "file_redirect" and any(c.type in (">", ">>", "&>") for c in node.children)
    ]
    for program, *words in simple_commands(line):
        is_in_place = any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in words)
        if program == "tee" or (program in ("sed", "perl") and is_in_place):
            files += words[-1:]
    return unquoted(files)


def script_in(words: list[str]) -> str:
    if len(words) < 3 or not is_shell(words[0]):
        return ""
    has_only_options = all(word.startswith(("-", "/")) for word in words[1:-1])
    return words[-1] if has_only_options and _RUNS_A_SCRIPT.fullmatch(words[-2]) else ""


def is_shell(word: str) -> bool:
    return bool(_SHELL.fullmatch(program_name(word).lower()))


def program_name(word: str) -> str:
    # A Windows path takes either kind of slash.
    return word.replace("\\", "/").rstrip("/").rpartition("/")[2].removesuffix(".exe")


def unquoted(words: list[str]) -> list[str]:
    return [_bare(word) if "'" in word or '"' in word else word.lstrip("\\") for word in words]


def _bare(word: str) -> str:
    if word[0] == word[-1] and word.count(word[0]) == 2 and word[0] in "'\"":
        return word[1:-1]
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def _unwrapping(words: list[str]) -> Iterator[list[str]]:
    """The command without its variables, then each one that it wraps."""
    options: tuple[str, ...] = ()
    start = 0
    while True:
        while start < len(words) and _SETTING.fullmatch(words[start]):
            start += 2 if words[start] in options else 1
        yield words[start:]
        program = program_name(words[start]) if start < len(words) else ""
        only_asks = program == "command" and words[start + 1 : start + 2] in (["-v"], ["-V"])
        if program not in _WRAPPERS or only_asks:
            return
        options, start = _WRAPPERS[program], start + 1


def _nodes(line: str) -> Iterator[Node]:
    source = line[:_LONGEST_LINE].replace("\r\n", "\n").encode(errors="replace")
    waiting = [Parser(_bash()).parse(source).root_node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())
