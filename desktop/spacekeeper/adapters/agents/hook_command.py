"""The command line of a hook. It ends with 0 even where the program is gone or cannot start."""

import re
import shlex
from collections.abc import Sequence

_POSIX_END, _WINDOWS_END = " 2>/dev/null || true", "; exit 0"
_PLAIN = re.compile(r"[\w:/.-]+", re.ASCII)
_APOSTROPHES = re.compile("['‘’‚‛]+")  # PowerShell ends a string at any of them.


def hook_command(words: Sequence[str], *, on_windows: bool) -> str:
    if on_windows:
        return " ".join(map(_for_bash_and_powershell, words)) + _WINDOWS_END
    return shlex.join(words) + _POSIX_END


def never_fails(command: str) -> bool:
    return command.endswith((_POSIX_END, _WINDOWS_END))


def _for_bash_and_powershell(word: str) -> str:
    """Agents on Windows use either. To PowerShell, what begins with a quote is no program."""
    word = word.replace("\\", "/")
    if _PLAIN.fullmatch(word):
        return word
    rest = _APOSTROPHES.sub(lambda marks: f"'\"{marks[0]}\"'", word[1:])
    return f"{word[0]}'{rest}'"
