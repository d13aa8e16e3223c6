"""What reading a job has found, as its record keeps it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spacekeeper.adapters.transcripts.shell_syntax import program_name
from spacekeeper.base.text.codec import encode

Words = tuple[str, ...]

# BSD sed takes a file's name for its script, and then has a complaint for each first letter.
_SED_SCRIPT = re.compile(r'(?<=^sed: 1: )".*')
_PARTICULARS = re.compile(r"""(?<!\w)(['"`‘“]).*?['"`’”]|\S*[/\\]\S*|\S+\.\w+""")
_SHELL_NAMES = {"bash", "zsh", "eval", "line", "error"}


@dataclass(frozen=True)
class Trap:
    """A failure in one job. `worked` is empty where that job found no way round it."""

    cause: str  # The line of output that says why.
    failed: str  # The line, as it was run.
    culprit: Words  # The command in it that failed.
    worked: str = ""
    remedy: Words = ()

    @classmethod
    def restored(cls, *, culprit: list[str], remedy: list[str], **texts: str) -> "Trap":
        return cls(culprit=tuple(culprit), remedy=tuple(remedy), **texts)

    @property
    def text(self) -> str:
        return "\n".join([self.cause, self.failed, *self.culprit, self.worked, *self.remedy])

    @cached_property
    def key(self) -> str:
        """Equal for the same failure, whatever files and numbers it names."""
        message = _PARTICULARS.sub(" ", _SED_SCRIPT.sub("", self.cause))
        words = set(re.findall(r"[^\W\d_]{3,}", message.lower()))
        told = " ".join([program_of(self.culprit), *sorted(words - _SHELL_NAMES)])
        return hashlib.sha256(encode(told)).hexdigest()[:16]


@dataclass(frozen=True)
class Dropped:
    text: str
    reason: str
    ignored: str = ""  # The instruction file that says it already, and was not heeded.


def program_of(words: Sequence[str]) -> str:
    return program_name(next((word for word in words if "=" not in word), ""))
