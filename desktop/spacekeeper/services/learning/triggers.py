"""The trigger that a lesson or a correction comes with, and whether it may be a guard."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from spacekeeper.adapters.transcripts.shell_syntax import commands_run, unquoted
from spacekeeper.records.jobs.findings import Trap
from spacekeeper.records.memory.patterns import (
    EXCEPT,
    fault_of_pattern,
    literal_words,
    matching,
    spelled,
)
from spacekeeper.services.learning.trial import Trial
from spacekeeper.services.learning.words import word_set, wording

_MOST_TELLING = 3
_VERB = re.compile(r"[a-z][\w:-]*")
_RUNS_A_TASK = ("run", "exec", "-m", "compose", "task", "tool", "x")
_NO_SUCH_PROGRAM = re.compile(r"not found|not recognized", re.IGNORECASE)
_CODE = re.compile(r"`([^`\n]+)`")
_FORBIDS = re.compile(
    r"\b(?:never|don['’]?t|do not|not|stop|avoid|no more|instead of|rather than)(?: ever)?"
    r"(?: (?:use|using|run|running|call|calling|do|with))?(?: plain| bare)?"
    r" (?P<commands>[^,;!?\n]+?)(?=[,;!?\n]|\.(?:\s|$)|$)",
    re.IGNORECASE,
)
# After these, the command is sometimes right.
_CONDITION = re.compile(
    r"\b(?:unless|until|before|after|without|when|while|if|except|only|directly|yet|for)\b"
    r"|\b(?:on|to|in|from|against) (?!this\b|here\b|the (?:repo|project))",
    re.IGNORECASE,
)
_IF = re.compile(r"\b(?:unless|until|when|while|if|for now|today|this time)\b", re.IGNORECASE)
# All that may follow a command that is forbidden whatever the case.
_ASIDE = re.compile(
    r"(?: (?:here|again|yourself|ever|anymore|please|at all"
    r"|in (?:this|the|our) \w+|commands?|or `?\w+))*"
    r"(?: (?:because|since|as|it|use|[-–—:(]).*|:.*)?",
    re.IGNORECASE,
)
# Known without having been run. None is also a plain word.
_PROGRAMS = word_set(
    """git npm npx pnpm yarn pip pip3 uv pdm conda cargo docker kubectl terraform sudo rm sed curl
    pytest python python3 gradle mvn helm gh brew apt"""
)
_COMMON_VERBS = word_set(
    "install add push pull commit rebase merge reset stash checkout clean publish apply"
)


class Trigger(NamedTuple):
    pattern: str
    is_forbidden: bool = False  # By the person, whatever the case.
    way_round: str = ""  # The command to use instead.

    @property
    def when(self) -> list[str]:
        """The pattern. If the way round is the same program by its full path, that is excepted."""
        program = self.pattern.split()[0]
        paths = (words[0] for words in commands_run(self.way_round))
        same = (f"{path} *" for path in paths if path.endswith(f"/{program}"))
        is_met = matching([self.pattern], self.way_round)
        return [self.pattern, *dict.fromkeys(EXCEPT + each for each in same if is_met)]

    def may_guard(self, when: Sequence[str], trial: Trial) -> bool:
        return (self.is_forbidden or trial.all_failed) and not matching(when, self.way_round)


def trigger_of_trap(trap: Trap) -> Trigger | None:
    """It names the program, the verb and the options that the way round does without."""
    words = next(iter(commands_run(" ".join(trap.culprit))), [])
    if not words:
        return None
    program, *rest = words
    remedy = unquoted(list(trap.remedy)) or trap.worked.split()
    if (
        program in trap.cause
        and _NO_SUCH_PROGRAM.search(trap.cause)
        and not _names_one_of(trap, rest)
    ):
        rest = []
    verbs = list(takewhile(lambda word: _VERB.fullmatch(word) or word in _RUNS_A_TASK, rest))
    kept = verbs[: 2 if verbs and verbs[0] in _RUNS_A_TASK else 1]
    is_same_program = remedy[:1] == [program]
    gone = [w for w in rest[len(kept) :] if w not in remedy and (w.startswith("-") or w in verbs)]
    pattern = _pattern([program, *kept], gone[:2] if is_same_program else [])
    if is_same_program and matching([pattern], trap.worked):
        # The two differ only in an operand, which may be wrong only with these options.
        telling = [w for w in rest[len(kept) :] if w.startswith("-") or w not in remedy]
        pattern = _pattern([program, *kept], telling[:_MOST_TELLING])
    return None if fault_of_pattern(pattern) else Trigger(pattern, way_round=trap.worked)


def _pattern(start: Sequence[str], later: Sequence[str]) -> str:
    return " ".join([*start, *(f"* {spelled([word])}" for word in later), "*"])


def _forbidding(words: Sequence[str]) -> str:
    """A verb's options may stand anywhere after it, as in `git push origin --force`."""
    start = list(takewhile(lambda word: not word.startswith("-"), words))
    options = words[len(start) :]
    if len(start) > 1 and all(word.startswith("-") for word in options):
        return _pattern([spelled(start)], options)
    return f"{spelled(words)} *"


def trigger_of_correction(
    quote: str, text: str, suggested: str, commands: Sequence[str]
) -> Trigger | None:
    """`suggested` is a model's pattern, and `commands` are the lines that the job ran."""
    bans = [*_FORBIDS.finditer(quote), *_FORBIDS.finditer(text)]
    ran = [words for line in commands for words in commands_run(line)] if bans else []
    for said in bans:
        if words := _command_at(said["commands"], ran):
            pattern = _forbidding(words)
            rest = said["commands"].replace("`", "").removeprefix(" ".join(words))
            is_absolute = said.string == quote and not _IF.search(quote[: said.start()])
            others = [code for code in _CODE.findall(text) if code not in said["commands"]]
            if not fault_of_pattern(pattern):
                return Trigger(
                    pattern, is_absolute and _ASIDE.fullmatch(rest) is not None, "\n".join(others)
                )
    if not suggested or fault_of_pattern(suggested):
        return None
    program, *rest_words = literal_words(suggested)
    is_grounded = program in f"{quote} {text}" or any(matching([suggested], c) for c in commands)
    named = wording(" ".join(rest_words) or program).words
    is_forbidden = bool(named) and named <= wording(quote).denied and not _CONDITION.search(quote)
    return Trigger(suggested, is_forbidden) if is_grounded else None


def _names_one_of(trap: Trap, words: Sequence[str]) -> bool:
    """Then it is a task or a file that was not found, and not the program."""
    return not set(words).isdisjoint(re.findall(r"[\w:.-]*\w", trap.cause))


def _command_at(said: str, ran: Sequence[Sequence[str]]) -> list[str]:
    """The command that these words begin with: in backticks, or as far as the job ran it."""
    programs = _PROGRAMS | {words[0] for words in ran if len(words[0]) > 1}
    if code := _CODE.match(said):
        words = next(iter(commands_run(code[1])), [])
        return words if words and (words[0] in programs or len(words) > 1) else []
    words = said.split()
    if words[0] not in programs:
        return []
    verbs = {each[1] for each in ran if each[0] == words[0] and len(each) > 1}
    length = 1 + (len(words) > 1 and words[1] in {*verbs, *_COMMON_VERBS})
    command = [*words[:length], *takewhile(lambda word: word.startswith("-"), words[length:])]
    # "Don't make changes" and "never test on Friday" forbid no program.
    is_sure = words[0] in _PROGRAMS or len(command) > 1 or len(words) == 1
    return command if is_sure else []
