"""Opening a transcript file, with each way that it can fail named."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode

_LONGEST_LINE = 1_000_000
_BUFFER = 128 * 1024


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            what = "a folder" if stat.S_ISDIR(mode) else "not an ordinary file"
            raise SpaceError("not_a_transcript", f"{path} is {what}. Choose a transcript file.")
        with path.open("rb", buffering=_BUFFER) as file:
            yield file
    except FileNotFoundError as error:
        raise SpaceError("not_found", f"There is no file at {path}.") from error
    except OSError as error:
        raise SpaceError("unreadable", f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise not_utf8(path) from error


def beginning(path: Path, size: int = 16_384) -> str:
    with opened(path) as file:
        return decode(file.read(size))


def text_lines(path: Path, start: int = 0) -> Iterator[tuple[int, str]]:
    """Each line's place in the file, and its text without the line end."""
    with opened(path) as file:
        file.seek(start)
        while line := file.readline(_LONGEST_LINE):
            # These files quote whatever a command printed, so a stray byte is no error.
            yield start, decode(line).rstrip("\r\n")
            start += len(line)


def not_utf8(path: Path) -> SpaceError:
    return SpaceError(
        "not_utf8",
        f"{path.name} is not UTF-8 text: it is binary, or in an encoding such as UTF-16. "
        "If it is a transcript, save it as UTF-8.",
    )
