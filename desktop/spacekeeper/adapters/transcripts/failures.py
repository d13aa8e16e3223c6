"""Whether a command failed, where no exit status says so or a pipe hides it."""

import re

from spacekeeper.adapters.transcripts.shell_syntax import program_name, simple_commands

# A failure shows at the start or the end of an output.
_LOOKED_AT = 4_000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# After any of these, the status is that of another program.
_HIDES_STATUS = re.compile(r"[|;\n]|(?<![&>])&(?![&>])")
_ECHOED_STATUS = re.compile(
    r"^\W{0,4}(?:\w+[ _])?(?:exit(?:ed)?|rc|status|code)[\w ]{0,12}?[=: ]+([0-9]{1,3})\W{0,4}$",
    re.M | re.I,
)

# These show or arrange text, or print nothing, so error words in their output are not theirs.
_VIEWERS = re.compile(
    r"z?cat|bat|head|tail|less|more|nl|sed|awk|[ezf]?grep|rg|ag|ack|jq|yq|cut|sort|uniq|wc|tr|tee"
    r"|diff|column|strings|xxd|od|ls|find|fd|tree|stat|file|echo|printf|cd|pwd|pushd|popd|true|:"
    r"|sleep|export|set|test|\[\[?|read|which|type|man|mkdir|touch|rm|cp|mv|chmod|basename|dirname"
    r"|curl|wget|journalctl|dmesg|get-content|select-string|select-object|findstr",
    re.I,
)
_VIEWING_VERBS = {
    "git": {"log", "diff", "show", "grep", "blame", "status", "cat-file", "reflog", "ls-tree"},
    "gh": {"view", "diff", "list", "api", "search"},
    "glab": {"view", "diff", "list", "api", "trace"},
    "docker": {"logs", "inspect"},
    "podman": {"logs", "inspect"},
    "kubectl": {"logs", "describe", "get"},
}
_SHELL_NAME = r"(?:\S*/)?(?:(?:ba|z|da|k|fi)?sh|env|\(eval\))(?::\w+)?:(?:\ ?(?:line\ )?\d+:)?"
_CANNOT_START = re.compile(
    rf"""^{_SHELL_NAME}\ (?:command\ not\ found|no\ such\ file\ or\ directory|permission\ denied
            |no\ matches\ found|unknown\ command):\ (\S+)
    | ^(?:{_SHELL_NAME}\ )?(?:cd:\ )?(\S+):\ (?:(?:command\ )?not\ found|permission\ denied
            |no\ such\ file\ or\ directory)\s*$
    | '(\S+)'\ is\ not\ recognized\ as\ """,
    re.M | re.I | re.X,
)
_COMPLAINT = re.compile(
    r"^([\w.-]+): (?:\(\d+\) |.{0,300}?(?:no such file|permission denied|cannot |can't |is a direc"
    r"|(?:invalid|illegal|unrecognized|unknown) (?:option|flag|command)|error))",
    re.M | re.I,
)
_SIGN_OF_FAILURE = re.compile(
    rf"""^(?:\[[\w:.-]+\]\ )?(?:
      (?:fatal|panic|[Ee]rror|ERROR|FATAL)(?:\[\w+\]|\ TS\d+)?:\ | E:\ | npm\ (?:ERR!|error)[ ]
    | Traceback\ \(most\ recent | (?:E\ +)?[\w.]*[a-z](?:Error|Exception)(?:\ \[\w+\])?:[ ]
    | (?:---\ |\ )?FAIL(?:ED|URE)?\b | BUILD\ FAIL | \*\*\ \w+\ FAILED | \[ERROR\]\ | \ ?ERR_PNPM_
    | \ ?ELIFECYCLE | error\ Command\ | ERROR\ task\ failed | mise\ ERROR | test\ result:\ FAILED
    | g?make(?:\[\d+\])?:\ \*\*\* | exit\ status\ [1-9] | Segmentation\ fault
    | [=\ ]*(?:Tests?(?:\ Files|\ Suites)?:?\ +)?[1-9]\d*\ (?:failed|failing|errors?\ in)\b
    | Found\ [1-9]\d*\ errors?(?!\ \(\d+\ fixed,\ 0) | [1-9]\d*\ issues:$
    | \S+:\ No\ module\ named[ ]
    | \S+?(?::\d+(?::\d+)?|\(\d+,\d+\)):\ (?:fatal\ )?error\b | \S+\.go:\d+:\d+:[ ]
    | [Uu]nknown\ (?:command|flag|option|shorthand) | CONFLICT\ \( | \ !\ \[rejected\]
    | go:\ (?:cannot\ find|go\.mod\ file\ not\ found) | {_SHELL_NAME}\ .*(?:not\ found|error|denied)
    )""",
    re.M | re.X,
)


def has_failed(command: str, output: str, *, exited_well: bool) -> bool:
    """`exited_well` is false where the status is unknown."""
    if not output or (exited_well and not _HIDES_STATUS.search(command)):
        return False
    if len(output) > 2 * _LOOKED_AT:
        output = output[:_LOOKED_AT] + "\n" + output[-_LOOKED_AT:].partition("\n")[2]
    output, commands = _COLOUR.sub("", output), simple_commands(command)
    if _is_named_in_an_error(commands, output):
        return True
    if all(map(_only_shows, commands)):
        return False
    if "$?" in command and "|" not in command and (echoed := _ECHOED_STATUS.findall(output)):
        return any(map(int, echoed))
    return bool(_SIGN_OF_FAILURE.search(output))


def only_shows_text(command: str) -> bool:
    return all(map(_only_shows, simple_commands(command)))


def _only_shows(words: list[str]) -> bool:
    verbs = _VIEWING_VERBS.get(words[0], set())
    return bool(_VIEWERS.fullmatch(words[0]) or verbs.intersection(words[1:5]))


def _is_named_in_an_error(commands: list[list[str]], output: str) -> bool:
    """The shell or a program complains of this very line, which a text that is shown does not."""
    programs = {words[0] for words in commands}
    started = programs | {
        program_name(word)
        for words in commands
        for word in words
        if words[0] == "cd" or "*" in word
    }
    if any(program_name("".join(names)) in started for names in _CANNOT_START.findall(output)):
        return True
    if "git" in programs and output.startswith("fatal: "):
        return True
    return not programs.isdisjoint(_COMPLAINT.findall(output))
