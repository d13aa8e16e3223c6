"""A shell line as Bash's grammar reads it: its commands, and the files that it writes."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, takewhile

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_LONGEST_LINE = 200_000
_DEEPEST_SCRIPT = 3
_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_SHELL = re.compile(r"(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd")
_RUNS_A_SCRIPT = re.compile(r"-[a-z]*c|-command|/c", re.IGNORECASE)
# Programs that only start another, each with those of its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-D", "--user", "--group", "--chdir"),
    "doas": ("-u",),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a"),
    "nice": ("-n",),
    "stdbuf": ("-i", "-o", "-e"),
    **dict.fromkeys(("time", "exec", "command", "nohup", "setsid", "caffeinate"), ()),
}
_WRITES = (">", ">>", ">|", "&>", "&>>")
# Not perl's -Mstrict: only letters that take no value may come before the i.
_IN_PLACE = re.compile(r"-[0-9Eanplrsuwz]*i|--in-place")
_GIVES_A_SCRIPT = re.compile(r"-[Eanplrw]*e|-f|--expression|--file")
_SETTING = re.compile(r"\w+=.*|-.*|[\d.]+[smh]?", re.DOTALL)


def commands_in(line: str) -> list[list[str]]:
    """The words of each as they were typed, less its redirections."""
    return [_words(node) for node in _nodes(line) if node.type in _COMMANDS]


def simple_commands(line: str) -> list[list[str]]:
    """The words of each without their quotes, from its program's name on."""
    innermost = (list(_unwrapping(unquoted(words)))[-1] for words in commands_in(line))
    return [[program_name(words[0]) or words[0], *words[1:]] for words in innermost if words]


def commands_run(line: str, depth: int = 0) -> Iterator[list[str]]:
    """All that it runs, unquoted: each command, what that wraps, and a script handed to a shell."""
    for node in _nodes(line):
        for words in _started_by(node):
            yield words
            if depth < _DEEPEST_SCRIPT and (script := _script_of(node, words)):
                yield from commands_run(script, depth + 1)


def files_written_by(line: str, *, or_removed: bool = False, depth: int = 0) -> list[str]:
    """From the folder that it starts in: by a redirection, `tee`, `cp`, `mv`, `sed` or `perl`."""
    files: list[str] = []
    # Each `cd` holds until its subshell ends.
    folders = [(float("inf"), "")]
    for node in _nodes(line):
        while node.start_byte >= folders[-1][0]:
            folders.pop()
        end, folder = folders[-1]
        found: list[str] = []
        if node.type in ("subshell", "command_substitution"):
            folders.append((node.end_byte, folder))
        elif node.type == "file_redirect" and any(c.type in _WRITES for c in node.children):
            target = node.child_by_field_name("destination")
            found = [
                f for f in unquoted([_text(target)] if target else []) if f[:1] != "$" or "/" in f
            ]
        for words in _started_by(node):
            if words[0] in ("cd", "pushd"):
                folders[-1] = end, _from(folder, [*_operands(words), "~"][0])
            elif depth < _DEEPEST_SCRIPT and (script := _script_of(node, words)):
                found += files_written_by(script, or_removed=or_removed, depth=depth + 1)
            else:
                found += _changed_by(words, or_removed)
        files += (_from(folder, each) for each in found if each)
    # Where a variable names the folder, nobody knows that the file is the project's.
    return [each for each in files if not re.match(r"[$`][^/]*/", each)]


def script_in(words: list[str]) -> str:
    if len(words) < 3 or not is_shell(words[0]):
        return ""
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if _RUNS_A_SCRIPT.fullmatch(word):
            return after
        if not (word.startswith(("-", "+")) or re.fullmatch(r"/\w", word) or before.endswith("o")):
            break
    return ""


def is_shell(word: str) -> bool:
    return bool(_SHELL.fullmatch(program_name(word).lower()))


def program_name(word: str) -> str:
    # A Windows path takes either kind of slash.
    return word.replace("\\", "/").rstrip("/").rpartition("/")[2].removesuffix(".exe")


def unquoted(words: list[str]) -> list[str]:
    return [_bare(word) if "'" in word or '"' in word else word.lstrip("\\") for word in words]


def _started_by(node: Node) -> Iterator[list[str]]:
    """Nothing for a node that is no command."""
    if node.type not in _COMMANDS:
        return
    for words in filter(None, _unwrapping(unquoted(_words(node)))):
        yield words
        for place, word in enumerate(words if program_name(words[0]) == "find" else ()):
            if word in ("-exec", "-execdir"):
                inner = takewhile(lambda each: each not in (";", "+"), words[place + 1 :])
                yield from filter(None, _unwrapping(list(inner)))


def _script_of(node: Node, words: list[str]) -> str:
    """What it hands to a shell, as an argument or as its input."""
    if words[0] == "eval":
        return " ".join(words[1:])
    if not is_shell(words[0]) or _operands(words):
        return script_in(words)
    if string := next((c for c in node.children if c.type == "herestring_redirect"), None):
        return _bare(_text(string.children[-1]))
    before = node.prev_named_sibling if node.parent and node.parent.type == "pipeline" else None
    if before and (printed := unquoted(_words(before)))[:1] in (["echo"], ["printf"]):
        return " ".join(_operands(printed)).replace("\\n", "\n")
    # The grammar hangs a redirection on the whole of `cd api && bash`.
    while node.parent and node.parent.type == "list" and not node.next_named_sibling:
        node = node.parent
    redirect = node.next_named_sibling
    parts = redirect.children if redirect and redirect.type == "heredoc_redirect" else ()
    return "".join(_text(part) for part in parts if part.type == "heredoc_body")


def _changed_by(words: list[str], or_removed: bool) -> list[str]:
    if words[0] == "git" and words[1:2] in (["rm"], ["mv"]) and "--cached" not in words:
        words = words[1:]
    program, operands = program_name(words[0]), _operands(words)
    if program in ("tee", "truncate") or (program in ("rm", "unlink") and or_removed):
        return operands
    if program in ("sed", "perl") and any(map(_IN_PLACE.match, words[1:])):
        scripts = [after for word, after in pairwise(words) if _GIVES_A_SCRIPT.fullmatch(word)]
        return [each for each in operands if each not in (scripts or operands[:1])]
    if program not in ("cp", "mv") or len(operands) < 2:
        return []
    *sources, target = operands
    if "-t" in words[:-1]:
        target = words[words.index("-t") + 1] + "/"
        sources = [each for each in operands if each != target[:-1]]
    inside = [posixpath.join(target, posixpath.basename(each)) for each in sources]
    is_a_folder = len(sources) > 1 or target.endswith(("/", "."))
    return (inside if is_a_folder else [target]) + (sources if program == "mv" else [])


def _operands(words: list[str]) -> list[str]:
    return [word for word in words[1:] if word and not word.startswith("-")]


def _from(folder: str, path: str) -> str:
    path = re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", path)
    return path if path.startswith(("~", "$", "`")) else posixpath.join(folder, path)


def _words(node: Node) -> list[str]:
    return [_text(word) for word in node.children if not word.type.endswith("_redirect")]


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
