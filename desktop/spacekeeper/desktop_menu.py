"""Adding the app to this user's desktop menu, so that it starts with a double click."""

import os
import plistlib
import re
import shlex
import sys
from pathlib import Path

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.program import IS_BUNDLED, PROGRAM
from spacekeeper.base.system.disk import write_atomically

SYSTEM_ENTRY = Path("/usr/share/applications/spacekeeper.desktop")
_ARGUMENTS = PROGRAM[1:]


def entry() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Applications" / "Spacekeeper.app"
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Spacekeeper.cmd")
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "applications" / "spacekeeper.desktop"


def is_added() -> bool:
    """On macOS and Windows, a bundle's installer has done it."""
    is_installed = IS_BUNDLED and (sys.platform != "linux" or SYSTEM_ENTRY.exists())
    return is_installed or entry().exists()


def add() -> Path:
    {"darwin": _add_bundle, "win32": _add_script}.get(sys.platform, _add_desktop_file)(entry())
    return entry()


def desktop_entry(command: str, icon: str) -> str:
    lines = (
        "[Desktop Entry]",
        "Type=Application",
        "Name=Spacekeeper",
        "Comment=Keep what your AI agents should know",
        f"Exec={command} %f",
        f"Icon={icon}",
        "Categories=Development;",
        "MimeType=inode/directory;",
        "InitialPreference=0",  # Offered under Open With, and never a folder's default.
        "StartupWMClass=spacekeeper",
        "Terminal=false",
    )
    return "\n".join((*lines, ""))


def _add_desktop_file(file: Path) -> None:
    # The entry's format unescapes a value twice: as a string, then as a command line.
    program = (
        re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    )
    command = " ".join((f'"{program}"', *_ARGUMENTS))
    icon = RESOURCES / "icons" / "spacekeeper.svg"
    write_atomically(file, desktop_entry(command, str(icon)).encode())


def _add_bundle(bundle: Path) -> None:
    about = {
        "CFBundleName": "Spacekeeper",
        "CFBundleExecutable": "start",
        "CFBundlePackageType": "APPL",
    }
    write_atomically(bundle / "Contents" / "Info.plist", plistlib.dumps(about))
    script = bundle / "Contents" / "MacOS" / "start"
    write_atomically(script, f"#!/bin/sh\nexec {shlex.join(PROGRAM)}\n".encode())
    script.chmod(0o755)


def _add_script(file: Path) -> None:
    windowed = "spacekeeper-window.exe" if IS_BUNDLED else "pythonw.exe"
    program = str(Path(sys.executable).with_name(windowed)).replace("%", "%%")
    write_atomically(
        file, f'@chcp 65001 >nul\r\n@start "" "{program}" {" ".join(_ARGUMENTS)}\r\n'.encode()
    )
