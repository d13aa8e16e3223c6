"""This user's log: events, error codes and stack frames.

An error's message may repeat a memory, a transcript or a secret, so none is ever written.
"""

import logging
import platform
import sqlite3
import traceback
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import VERSION
from spacekeeper.base.system import disk, home
from spacekeeper.base.system.disk_errors import cache_failure
from spacekeeper.base.text.codec import decode

LARGEST = 256 * 1024
_COPIED_LINES = 300
_FORMAT = logging.Formatter("%(asctime)s [%(process)d] %(message)s")


def log_file() -> Path:
    return home.data_folder() / "logs" / "spacekeeper.log"


def note(event: str) -> None:
    """`event` is in our own words. A log that cannot be written stops nothing."""
    with suppress(OSError):
        log_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Opened for each event, as many processes share it and any of them may rotate it.
        with closing(_Handler(log_file(), "a", LARGEST, 1, "utf-8")) as handler:
            handler.setFormatter(_FORMAT)
            handler.handle(logging.makeLogRecord({"msg": event}))


def explained(error: BaseException, during: str) -> SpaceError:
    """Log any failure, and answer with what a person is to be told of it."""
    told = _as_told(error)
    note("\n".join([f"{during}: {told.code}", *([] if told is error else _frames(error))]))
    return told


def diagnostics() -> str:
    """The versions and the end of the log, for a report."""
    files = (log_file().with_suffix(".log.1"), log_file())
    lines = "".join(decode(disk.read_if_there(file)) for file in files).splitlines()
    system = f"Python {platform.python_version()}, {platform.platform()}"
    return "\n".join([f"Spacekeeper {VERSION}, {system}", *lines[-_COPIED_LINES:]])


class _Handler(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """By default it prints a traceback, as on a full disk."""


def _as_told(error: BaseException) -> SpaceError:
    if isinstance(error, SpaceError):
        return error
    if isinstance(error, OSError):
        return SpaceError("disk", f"{error.filename or 'The disk'}: {error.strerror or error}.")
    if isinstance(error, sqlite3.Error):
        return cache_failure(error)
    fault = f"Something went wrong in Spacekeeper: {type(error).__name__}."
    return SpaceError("bug", f"{fault} The details are in {log_file()}.")


def _frames(error: BaseException) -> list[str]:
    """Modules and not files, whose paths hold the person's name."""
    places = [
        f"  {frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return [*places, f"  {type(error).__name__}"]
