"""Opening a transcript file, with each way that it can fail named."""

import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode

_LONGEST_LINE = 1_000_000
_BUFFER = 128 * 1024
_ZSTD = b"\x28\xb5\x2f\xfd"


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            what = "a folder" if stat.S_ISDIR(mode) else "not an ordinary file"
            raise SpaceError("not_a_transcript", f"{path} is {what}. Choose a transcript file.")
        with path.open("rb", buffering=_BUFFER) as file:
            is_packed = file.read(len(_ZSTD)) == _ZSTD
            file.seek(0)
            if is_packed:
                with _unpacked(file, path) as unpacked:
                    yield unpacked
            else:
                yield file
    except FileNotFoundError as error:
        raise SpaceError("not_found", f"There is no file at {path}.") from error
    except OSError as error:
        raise SpaceError("unreadable", f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise not_utf8(path) from error


@contextmanager
def _unpacked(file: BinaryIO, path: Path) -> Iterator[BinaryIO]:
    """Codex compresses its older transcripts."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(file) as unpacked:
            yield cast(BinaryIO, unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise SpaceError("unreadable", f"{path.name} is damaged or incomplete.") from error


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
