"""Patterns for commands and globs for files: what they match, and why one is refused.

The hook before each tool imports this, so the shell's parser loads only when it is needed.
"""

import re
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

LONGEST = 300
EXCEPT = "!"  # In front of a pattern or a glob, it takes what that matches out of the others.
_QUOTED = "…"  # Stands for a word with spaces in it, which no pattern looks into.
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_MOST_BRANCHES = 64
# Claude Code's `git push:*`. A task may really be called so, as in `npm run test:*`.
_AS_A_PERMISSION = r"(?:\S+|(?:git|gh|docker|kubectl|pip3?|npm|cargo|terraform|rm) [\w-]+):\*"


def matching(patterns: "Iterable[str]", line: str) -> list[str]:
    """Those that match a command of the line which no exception among them matches."""
    wanted, excepted = parted(patterns)
    bare = _unquoted_line(line)
    if not (likely := [p for p in wanted if all(word in bare for word in literal_words(p))]):
        return []
    commands = [forms for forms in _commands(line) if not any(_meets(p, forms) for p in excepted)]
    return [p for p in likely if any(_meets(p, forms) for forms in commands)]


def parted(entries: "Iterable[str]") -> tuple[list[str], list[str]]:
    """What they name, and their exceptions without the mark."""
    wanted, excepted = list[str](), list[str]()
    for entry in entries:
        (excepted if entry.startswith(EXCEPT) else wanted).append(entry.removeprefix(EXCEPT))
    return wanted, excepted


def literal_words(pattern: str) -> list[str]:
    """Every line that it matches holds these."""
    return _unquoted(pattern).replace("*", " ").split()


def spelled(words: "Sequence[str]") -> str:
    """A command, as patterns see it."""
    return " ".join(_QUOTED if len(word.split()) > 1 else word or "''" for word in words)


def covers(globs: "Iterable[str]", path: str) -> bool:
    """`path` is inside the project."""
    wanted, excepted = parted(globs)
    return any(_holds(g, path) for g in wanted) and not any(_holds(g, path) for g in excepted)


def fault_of_pattern(pattern: str) -> str:
    """Why it could not do what it seems to; empty for a sound one."""
    import shlex

    if fault := _fault_of_either(pattern):
        return fault
    # A file's name may end so, as `.env.*` does.
    if re.search(r"^\^|\\[sbdw]|\(\?|\.\+|(?<!\S)[\w-]+\.\*|\$$", pattern):
        return "It looks like a regular expression. Only * is special, as in `pip install *`."
    if re.fullmatch(_AS_A_PERMISSION, pattern):
        return f"That is how a permission is written. Here it is `{pattern[:-2]} *`."
    if pattern.startswith(EXCEPT):
        return "Here it cannot be an exception. Begin with the program."
    if pattern.startswith("$ "):
        return "Leave out the shell's $. Begin with the program."
    try:
        words = shlex.split(pattern)
    except ValueError:
        return "A quote in it is never closed."
    if any(len(word.split()) > 1 for word in words):
        return "Text inside quotes is never matched. Put * in its place."
    if re.search(r"[|;&<>()`]", pattern):
        return "A pattern matches one command, without | ; & < > ( or ). Give each its own."
    if re.match(r"\w+=", pattern):
        return "Variables before a command are not matched. Begin with the program."
    return "" if literal_words(pattern) else "It would match every command."


def fault_of_glob(glob: str) -> str:
    if fault := _fault_of_either(glob):
        return fault
    if re.match(r"~|[A-Za-z]:|/(?:home|Users|tmp|etc|var)/", glob) or ".." in glob.split("/"):
        return "It must be inside the project, such as `src/**/*.sql`."
    if glob.startswith(EXCEPT) or "|" in glob:
        return "Only *, ** and {a,b} are special. Name the files that it holds for."
    if "\\" in glob:
        return "Folders are parted by /, on every system."
    return "It has too many {…} choices." if len(_branches(glob)) > _MOST_BRANCHES else ""


def _fault_of_either(text: str) -> str:
    if not text.strip():
        return "It is empty."
    if len(text) > LONGEST or not text.isprintable():
        return f"It must be one line of at most {LONGEST} characters."
    unclosed = (one for one, other in ("[]", "{}") if text.count(one) != text.count(other))
    return next((f"A {mark} in it is never closed." for mark in unclosed), "")


def _unquoted(text: str) -> str:
    return text.replace("'", "").replace('"', "")


# Hundreds of triggers ask about one line.
_unquoted_line = lru_cache(maxsize=1)(_unquoted)


@lru_cache(maxsize=1)
def _commands(line: str) -> list[list[str]]:
    """Each in all the forms that a pattern may know it by."""
    from spacekeeper.adapters.transcripts.shell_syntax import commands_run

    return [[spelled(form) for form in _forms(words)] for words in commands_run(line)]


def _meets(pattern: str, forms: list[str]) -> bool:
    return any(_fits(_normal(pattern), form) for form in forms)


def _normal(pattern: str) -> str:
    return spelled([_unquoted(word) for word in pattern.split()])


def _forms(words: list[str]) -> "Iterable[list[str]]":
    yield words
    # A program in a project's own folder, such as .venv/bin/pip, is often the way round a trap.
    folder, _, program = words[0].rpartition("/")
    if folder in _SYSTEM_FOLDERS or (not folder and program.endswith(".exe")):
        yield (words := [program.removesuffix(".exe"), *words[1:]])
    # Options may stand before the verb, as in `pip -q install` and `git -C api push`.
    start = 1
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[0] == "git" and words[start] in ("-C", "-c") else 1
    if 1 < start < len(words):
        yield [words[0], *words[start:]]


def _fits(pattern: str, command: str) -> bool:
    """Each word gets a space at both ends, so that a * by itself may also stand for no word."""
    first, *rest = "".join(w if w == "*" else f" {w} " for w in pattern.split()).split("*")
    text = "".join(f" {word} " for word in command.split())
    if not rest or not text.startswith(first):
        return text == first and not rest
    position = len(first)
    for part in rest[:-1]:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text[position:].endswith(rest[-1])


def _holds(glob: str, path: str) -> bool:
    """A glob with no slash holds in any folder, as git's do."""
    for branch in _branches(glob.removeprefix("./")):
        steps = branch.strip("/").split("/")
        anywhere = ["**"] if len(steps) == 1 and not branch.startswith("/") else []
        if _walks([*anywhere, *steps, "**"], path.split("/")):
            return True
    return False


def _branches(glob: str) -> list[str]:
    found = [glob]
    while len(found) <= _MOST_BRANCHES:
        open_ones = [(each, choice) for each in found if (choice := re.search(r"{([^{}]*)}", each))]
        if not open_ones:
            break
        each, choice = open_ones[0]
        found.remove(each)
        found += (each[: choice.start()] + o + each[choice.end() :] for o in choice[1].split(","))
    return found


def _walks(steps: list[str], names: list[str]) -> bool:
    from fnmatch import fnmatchcase

    places = {0}
    for step in steps:
        if step == "**":
            places = set(range(min(places), len(names) + 1))
        else:
            # A folder may be called [id], which a glob would read as a choice of letters.
            fit = (
                n for n in places - {len(names)} if names[n] == step or fnmatchcase(names[n], step)
            )
            places = {place + 1 for place in fit}
        if not places:
            return False
    return len(names) in places
