"""This program's version, and how it starts itself again. Hooks import this."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from os import PathLike

VERSION = "0.1.0"
IS_BUNDLED: bool = getattr(sys, "frozen", False)
# As `creationflags`: without it, Windows opens a console for each program that the window starts.
NO_CONSOLE = 0x08000000 if sys.platform == "win32" else 0
_WITH_STREAMS = {"pythonw.exe": "python.exe", "spacekeeper-window.exe": "spacekeeper.exe"}


def with_streams(executable: str) -> str:
    """Windows' windowed programs have no standard streams, and no shell waits for them."""
    folder, name = os.path.split(executable)
    return os.path.join(folder, _WITH_STREAMS.get(name.lower(), name))


_EXECUTABLE = with_streams(sys.executable)


def module_command(module: str) -> tuple[str, ...]:
    """Runs one of our modules, never one of that name in the working folder."""
    return (_EXECUTABLE, *(() if IS_BUNDLED else ("-P",)), "-m", module)


PROGRAM = (_EXECUTABLE,) if IS_BUNDLED else module_command("spacekeeper")


def start_detached(words: "Sequence[str]", folder: "str | PathLike[str]") -> None:
    """Run one of our commands. It outlives its caller, and holds none of the caller's pipes."""
    import subprocess
    import threading

    flags = 0
    if sys.platform == "win32":
        flags = NO_CONSOLE | subprocess.CREATE_NEW_PROCESS_GROUP
    process = subprocess.Popen(
        [*PROGRAM, *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=folder,
        start_new_session=True,
        creationflags=flags,
    )
    threading.Thread(target=process.wait, daemon=True).start()
