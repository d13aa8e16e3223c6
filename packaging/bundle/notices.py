"""Collect the licences of all that the app ships: `notices.py FILE`, in the build's environment."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from spacekeeper.base.assets import RESOURCES

NOT_SHIPPED = {"spacekeeper", "pip", "setuptools", "altgraph", "pyinstaller-hooks-contrib"}
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# As in spacekeeper.spec, by the names of their Debian packages.
SYSTEM_LIBRARIES = ("libssl[0-9]*", "libsqlite3-0", "libffi[0-9]*", "libbz2-1.0", "liblzma5")
QT = (
    "Qt and PySide6 are used under the GNU LGPL, version 3. They are unmodified, separate "
    "libraries in the folder PySide6, which you may replace. Their sources, and the notices of "
    "what Qt itself includes, are at https://code.qt.io and https://doc.qt.io/qt-6/licensing.html."
)


def read(file: Path) -> str:
    return file.read_text("utf-8", errors="replace")


def sections() -> Iterator[tuple[str, str]]:
    yield "Python", read(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"))
    yield "Qt", QT
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        if package.name.lower() not in NOT_SHIPPED:
            yield f"{package.name} {package.version}", "\n\n".join(licences_of(package))
    for file in sorted(RESOURCES.rglob("LICENSE-*")):
        yield file.stem.removeprefix("LICENSE-"), read(file)
    for pattern in SYSTEM_LIBRARIES:
        for file in Path("/usr/share/doc").glob(f"{pattern}/copyright"):
            yield file.parent.name, read(file)
    # Debian's notices only point to these texts, and so do some packages.
    for name in ("Apache-2.0", "GPL-2", "GPL-3", "LGPL-3"):
        for file in Path("/usr/share/common-licenses").glob(name):
            yield f"The text of {name}", read(file)


def licences_of(package: metadata.Distribution) -> Iterator[str]:
    for key in ("License-Expression", "License", "Classifier"):
        stated = package.metadata.get_all(key, [])
        yield from (text for text in stated if key != "Classifier" or text.startswith("License"))
    for file in package.files or ():
        if LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi"):
            yield read(Path(file.locate()))


if __name__ == "__main__":
    text = "".join(f"{'=' * 78}\n{name}\n{'=' * 78}\n\n{body}\n\n" for name, body in sections())
    Path(sys.argv[1]).write_text(f"Spacekeeper includes the following.\n\n{text}", "utf-8")
