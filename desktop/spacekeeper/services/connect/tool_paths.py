"""Which of a space's paths a tool call names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacekeeper.adapters.transcripts.tool_effects import command_in, files_written

_WORD = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\\ |[^\s;&|<>()`="'])+""")
_MOST_WORDS = 2000
_LONGEST_PATH = 1024


def written(root: Path, folder: str, tool: str, fields: dict[str, Any]) -> list[str]:
    """What a tool for editing files says that it writes."""
    return _inside(root, (os.path.join(folder, path) for path in files_written(tool, fields)))


def mentioned(root: Path, folder: str, fields: dict[str, Any]) -> list[str]:
    """What a shell command names, and so may write. One that works out its paths is not seen."""
    return _inside(root, _words_as_paths(folder, command_in(fields)))


def _words_as_paths(folder: str, command: str) -> Iterator[str]:
    words = _WORD.findall(command)[:_MOST_WORDS]
    for before, word in zip(["", *words], words, strict=False):
        bare = re.sub(r"""["']|\\(?= )""", "", word)
        path = os.path.join(folder, os.path.expanduser(os.path.expandvars(bare.replace("\0", ""))))
        if before in ("cd", "pushd"):
            folder = path
        else:
            # A pattern stands for its folder.
            yield os.path.dirname(re.split(r"[*?]", path)[0]) if re.search(r"[*?]", bare) else path


def _inside(root: Path, paths: Iterator[str]) -> list[str]:
    real = (
        Path(os.path.realpath(p)) for p in set(paths) if len(p) < _LONGEST_PATH and "\0" not in p
    )
    return sorted({path.relative_to(root).as_posix() for path in real if root in path.parents})
