"""A zip as a source. Nothing is unpacked to disk."""

import lzma
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode, decode_exactly
from spacekeeper.records.skills.sources.tree import LONGEST_LINK, Tree, TreeFile, unusable

_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, RuntimeError)


def open_archive(file: Path, resources: ExitStack) -> Tree:
    try:
        archive = resources.enter_context(zipfile.ZipFile(file))
    except _DAMAGE as error:
        message = "It is not a zip archive, or is damaged or incomplete. Download it again."
        raise SpaceError("bad_archive", message) from error
    members = {}
    for info in archive.infolist():
        name = _name(info)
        if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
            raise SpaceError("unsafe_archive", f"Its member {name!r} leads outside the archive.")
        if info.flag_bits & _ENCRYPTED:
            raise SpaceError("bad_archive", "It is encrypted with a password. Unpack it first.")
        mode = info.external_attr >> 16
        path = "/".join(part for part in name.split("/") if part not in ("", "."))
        if not path or name.endswith("/") or stat.S_ISDIR(mode):
            continue
        read = partial(_read, archive, info)
        if stat.S_ISLNK(mode):
            members[path] = unusable(link=decode(read(LONGEST_LINK)))
        else:
            members[path] = TreeFile(info.file_size, bool(mode & stat.S_IXUSR), read)
    return Tree(str(file), file.stem, members)


def _name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _NAMED_IN_UTF8 and name == info.orig_filename.replace(os.sep, "/"):
        # macOS writes UTF-8 without saying so. Other bytes stay, until their encoding is known.
        name = decode_exactly(info.orig_filename.encode("cp437"))
    # In Shift JIS, a character's second byte can be a backslash.
    return unicodedata.normalize("NFC", re.sub(r"(?<![\udc81-\udc9f])\\", "/", name))


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo, most: int) -> bytes:
    try:
        with archive.open(info) as member:
            return member.read(most)
    except _DAMAGE as error:
        message = f"{info.filename} cannot be unpacked, as the archive is damaged: {error}."
        raise SpaceError("bad_archive", message) from error
