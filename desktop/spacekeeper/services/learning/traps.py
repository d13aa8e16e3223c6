"""Traps: a command that failed because of the set-up, and the like command that then worked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.adapters.transcripts.shell_syntax import commands_in, program_name
from spacekeeper.records.jobs.findings import Trap, Words, program_of
from spacekeeper.services.learning.words import word_set

_TRIES = 6  # How many commands after a failure may be the way round it.
_LOOKED_AT = 3_000  # Characters at each end of an output.
_LONGEST_CAUSE = 160
_MOST_TRAPS = 20  # Of one job.
_LONGEST_AFFIX = 4
_LONGEST_LINE = 400
_MOST_COMMANDS, _MOST_WORDS = 12, 30  # Of one line, and of one command.

_SCAFFOLDING = word_set("cd pushd popd echo printf true sleep pwd set read rm mv cp mkdir touch")
_LOOKING = word_set(
    """cat ls ll dir head tail less grep rg find wc which type where whereis command file stat
    tree nl diff man test [ printenv"""
)
_LOOKING_WITH_GIT = word_set("status diff log show branch ls-files ls-tree rev-parse grep blame")
_ASKS_ABOUT_ITSELF = word_set("--help -h --version help")

_ERROR = re.compile(
    r"error|fatal|not (?:found|recognized|installed|permitted|trusted|supported)|no (?:such|module)"
    r"|unknown|invalid|illegal|unrecognized|denied|refused|cannot|can't|could not|unable|missing",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"\W*(?:error: )?(?:process )?exit(?:ed with)? (?:code|status)\W*\d*\W*$", re.I
)
_RED_TEST = re.compile(
    r"\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b|^\s*(?:--- FAIL|FAIL(?:ED)? |not ok )"
    r"|Assertion ?(?:Error|failed)|test result: FAILED"
    # A compiler or a linter finds fault with a line of the code.
    r"|^(?:\[\S+\] )?\S+\.\w+(?::\d+:\d+|\(\d+,\d+\)): |^\s+\d+:\d+ +error |^error\[E\d+\]",
    re.MULTILINE,
)
_NO_SUCH = re.compile(
    r"not found|no (?:such|task|rule)|missing|unknown|invalid|not an? |did not match", re.IGNORECASE
)
_NOT_HERE = re.compile(r"\bno .*(?:found|target)|enoent|(?:not|n't) (?:find|found)", re.IGNORECASE)
_OVERRIDES = word_set("--force --force-with-lease --no-verify --insecure")
_OVERRIDES_OF_GIT = word_set("-f -D")


def distinct_traps(turns: Iterable[Turn]) -> tuple[Trap, ...]:
    """One for each failure, with a way round it if the job found one."""
    found: dict[str, Trap] = {}
    for trap in _traps_in(turns):
        if trap.key not in found or (trap.remedy and not found[trap.key].remedy):
            found[trap.key] = trap
    return tuple(sorted(found.values(), key=lambda trap: not trap.remedy))[:_MOST_TRAPS]


def _traps_in(turns: Iterable[Turn]) -> Iterator[Trap]:
    open_traps: list[tuple[Turn, int]] = []
    move = ""  # A `cd` that was the whole of the last step.
    for turn in turns:
        if turn.files:  # After an edit, it is the edit that may have helped.
            yield from _unanswered(failure for failure, _ in open_traps)
            open_traps = []
        if not turn.command or turn.speaker != "tool":
            continue
        waiting, open_traps = open_traps, []
        # A command that gets as far as a red test has got round the set-up.
        has_run = not turn.failed or is_red_test(turn.text)
        folder = _folder_of(turn.command) or move
        move = "" if turn.failed or _doings(turn.command) else _folder_of(turn.command)
        for failure, tries in waiting:
            is_past = has_run and not (turn.failed and failure_in(failure.text) in turn.text)
            if is_past and (trap := _way_round(failure, turn.command, folder)):
                yield trap
            elif tries > 1:
                open_traps.append((failure, tries - 1))
            else:
                yield from _unanswered([failure])
        if turn.failed and failure_in(turn.text) and not is_red_test(turn.text):
            open_traps.append((turn, _TRIES))
    yield from _unanswered(failure for failure, _ in open_traps)


def _way_round(failure: Turn, worked: str, folder: str) -> Trap | None:
    """The trap, if `worked` does what the failed command was to do, in another way."""
    trap, tried, commands = trap_at(failure, worked), _doings(failure.command), _doings(worked)
    for culprit in _suspects(tried, trap.cause):
        if culprit in commands:
            # The same command, after a step that prepares for it.
            steps = [c for c in commands[: commands.index(culprit)] if c not in tried]
            if steps and not _is_look(steps[-1]):
                return replace(trap, culprit=culprit, remedy=(*steps[-1], "&&", *culprit))
            if folder and _needs_folder(culprit, trap.cause, folder, failure.command):
                return replace(trap, culprit=culprit, remedy=("cd", folder, "&&", *culprit))
            continue
        for remedy in commands:
            if remedy not in tried and _is_alike(culprit, remedy, trap.cause):
                return replace(trap, culprit=culprit, remedy=remedy)
    return None


def _folder_of(line: str) -> str:
    first = next(iter(commands_in(line[:_LONGEST_LINE])), [])
    return first[1].strip("\"'") if len(first) == 2 and first[0] == "cd" else ""


def _needs_folder(culprit: Words, cause: str, folder: str, failed: str) -> bool:
    """The program missed a file of its own, such as a Makefile. One that it was given is a path."""
    is_given = any(map(_is_path, culprit)) or _is_look(culprit) or re.search(r"\bcd\b", cause)
    return not is_given and folder != _folder_of(failed) and bool(_NOT_HERE.search(cause))


def trap_at(failure: Turn, worked: str = "") -> Trap:
    """Whether or not `worked` is like the command that failed."""
    cause = failure_in(failure.text)
    suspects = _suspects(_doings(failure.command), cause)
    return Trap(
        cause, failure.command[:_LONGEST_LINE], next(iter(suspects), ()), worked[:_LONGEST_LINE]
    )


def is_slip(failed: str, worked: str) -> bool:
    """Whether the two lines differ by no more than a typo or a path."""
    first, second = (
        [word for words in _doings(line) for word in words] for line in (failed, worked)
    )
    return _is_slip(first, second)


def is_operand(word: str) -> bool:
    """A file, or a quoted text such as a script."""
    return _is_path(word) or any(map(str.isspace, word))


def is_red_test(output: str) -> bool:
    return bool(_RED_TEST.search(_ends_of(output)))


def failure_in(output: str) -> str:
    """The line that says why a command failed; empty if it printed nothing."""
    lines = [line.strip() for line in _ends_of(output).splitlines()]
    lines = [line for line in lines if line and not _STATUS.match(line)]
    if "Traceback (most recent call last)" in output:
        lines.reverse()
    return next(filter(_ERROR.search, lines), lines[0] if lines else "")[:_LONGEST_CAUSE]


def only_looks(line: str) -> bool:
    return all(map(_is_look, _doings(line)))


def _ends_of(output: str) -> str:
    if len(output) <= 2 * _LOOKED_AT:
        return output
    return f"{output[:_LOOKED_AT]}\n{output[-_LOOKED_AT:]}"


def _unanswered(failures: Iterable[Turn]) -> Iterator[Trap]:
    return (trap for trap in map(trap_at, failures) if trap.culprit)


def _doings(line: str) -> list[Words]:
    """Its commands, less those that only move about, print, or trim another's output."""
    commands = commands_in(line[: 2 * _LOOKED_AT])[:_MOST_COMMANDS]
    return [
        tuple(word[:_LONGEST_LINE] for word in words[:_MOST_WORDS])
        for place, words in enumerate(commands)
        if program_of(words) and words[0] not in _SCAFFOLDING
        if not (place and words[0] in ("head", "tail"))
    ]


def _suspects(commands: Sequence[Words], cause: str) -> list[Words]:
    named = set(re.findall(r"[\w.+-]+", cause))
    return [words for words in commands if program_of(words) in named] or [
        words for words in commands if len(commands) == 1 or not _is_look(words)
    ]


def _is_look(words: Words) -> bool:
    if words[0] == "git":
        return not _LOOKING_WITH_GIT.isdisjoint(words[1:4])
    if words[0] == "sed":
        return words[1:2] == ("-n",)
    return words[0] in _LOOKING or words[-1] in _ASKS_ABOUT_ITSELF


def _is_alike(culprit: Words, remedy: Words, cause: str) -> bool:
    if (_is_look(remedy) and not _is_look(culprit)) or _is_slip(culprit, remedy):
        return False
    overrides = _OVERRIDES | _OVERRIDES_OF_GIT if remedy[0] == "git" else _OVERRIDES
    if overrides.intersection(remedy).difference(culprit):
        return False  # A safeguard did its job; no agent should be taught to switch it off.
    gone = [word for word in culprit[1:] if word not in remedy]
    keeps_most = 2 * len(gone) <= len(culprit) - 1
    if culprit[0] == remedy[0]:
        return _is_same_call(culprit, remedy, gone, cause)
    if any(_is_kin(program_of(culprit), program_name(word)) for word in remedy[:5]):
        # Installing it is no way round: the next job will find it there.
        return "install" in culprit or {"install", "add"}.isdisjoint(remedy)
    return keeps_most and len(culprit) > 1


def _is_same_call(culprit: Words, remedy: Words, gone: list[str], cause: str) -> bool:
    """Of one program. Another verb is another deed, unless the first one does not exist."""
    if _is_look(culprit):
        options = [[word for word in words if word.startswith("-")] for words in (gone, remedy)]
        return all(options) and len(gone) <= 2 and bool(_NO_SUCH.search(cause) or "option" in cause)
    verbs = [word for word in gone if re.fullmatch(r"[a-z][\w:-]*", word)]
    if verbs:
        return len(verbs) == 1 and verbs[0] in cause and bool(_NO_SUCH.search(cause))
    return 2 * len(gone) <= len(culprit)


def _is_kin(program: str, other: str) -> bool:
    """Such as `python` and `python3`, or `npm` and `pnpm`."""
    is_around = other.startswith(program) or other.endswith(program)
    return is_around and len(other) - len(program) <= _LONGEST_AFFIX


def _is_slip(failed: Sequence[str], worked: Sequence[str]) -> bool:
    gone = [word for word in failed if word not in worked]
    come = [word for word in worked if word not in failed]
    if len(gone) == len(come) == 1 and _is_typo(gone[0], come[0]):
        return True
    # A program that is found by its path, and not by its bare name, is a matter of set-up.
    is_located = bool(failed) and program_of(worked) in gone and failed[0] in gone
    return not is_located and all(map(_is_path, [*gone, *come]))


def _is_path(word: str) -> bool:
    return not word.startswith("-") and "=" not in word and bool(re.search(r"[/\\]|\.[a-z]", word))


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _is_typo(one: str, other: str) -> bool:
    """Not `python` for `python3` or `npm` for `pnpm`: those are other programs."""
    if sorted(one) == sorted(other) or (one.isalpha() and _undoubled(one) == _undoubled(other)):
        return True
    if one.endswith(other) or other.endswith(one) or min(len(one), len(other)) < 4:
        return False
    changes = [op for op in SequenceMatcher(None, one, other).get_opcodes() if op[0] != "equal"]
    changed = "".join(one[a:b] + other[c:d] for _, a, b, c, d in changes)
    return len(changes) == 1 and changed.isalpha() and len(changed) <= 2
