"""The files of a data export, as it comes: a zip, zips in a zip, a folder, or one file of it."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from spacekeeper.adapters.transcripts.files import opened
from spacekeeper.base.errors import SpaceError

# RuntimeError is a password, or a compression that Python lacks.
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)
_ZIP = b"PK\x03\x04"

Named = tuple[str, IO[bytes]]


def is_zip(path: Path) -> bool:
    with opened(path) as file:
        return file.read(len(_ZIP)) == _ZIP


def files_of(path: Path, word: str) -> Generator[Named, None, None]:
    """Those named for the word, such as `conversations-000.json`. Each is open until the next.

    A file that is given by itself may have any name. Nothing is unpacked to disk.
    """
    if path.is_dir():
        for inner in sorted([*path.glob("*"), *path.glob("*/*")]):
            if _is_named(inner.relative_to(path).as_posix(), word) and inner.is_file():
                yield from files_of(inner, word)
    else:
        is_packed = is_zip(path)
        with opened(path) as file:
            yield from _in_zip(path.name, file, word) if is_packed else [(path.name, file)]


def damaged(name: str, error: Exception) -> SpaceError:
    if "password" in str(error):
        return SpaceError("bad_archive", f"{name} is encrypted with a password. Unpack it first.")
    return SpaceError("bad_archive", f"{name} is damaged or incomplete. Download it again.")


def _in_zip(name: str, file: IO[bytes], word: str, *, is_inner: bool = False) -> Iterator[Named]:
    try:
        with zipfile.ZipFile(file) as archive:
            for member in sorted(n for n in archive.namelist() if _is_named(n, word)):
                with archive.open(member) as inner:
                    if member.lower().endswith(".json"):
                        yield PurePosixPath(member).name, inner
                    elif not is_inner:
                        yield from _in_zip(member, inner, word, is_inner=True)
    except (*DAMAGE, ValueError) as error:
        raise damaged(name, error) from error


def _is_named(name: str, word: str) -> bool:
    own = rf"(?:^|/){word}(?:/[^./][^/]*\.json|(?:[-_ (][^/]*)?\.(?:json|zip))$"
    return bool(re.search(own, name.replace("\\", "/"), re.I))
