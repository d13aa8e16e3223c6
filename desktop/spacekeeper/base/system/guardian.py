"""The parent of a program that we run. It ends the whole tree once the program or the app is gone.

    guardian APP_PID FOLDER --shell COMMAND_LINE
    guardian APP_PID FOLDER --program PATH [ARGUMENT...]

The program inherits the standard streams, and its exit code becomes the guardian's.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from spacekeeper.base.system.descendants import Descendants, is_alive

CANNOT_START = 127
LOOK_SECONDS = 0.25
_PR_SET_CHILD_SUBREAPER = 36


def main(app_pid: str, folder: str, mode: str, *words: str) -> int:
    if sys.platform == "linux":
        # Orphans become our children, so not even a daemon can leave the tree.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: signals.append(received))
    descendants = Descendants(os.getpid())
    try:
        app = psutil.Process(int(app_pid))
        program = _start(folder, words[0] if mode == "--shell" else words)
    except (OSError, psutil.Error) as error:
        print(error, file=sys.stderr)
        return CANNOT_START
    # A thread sees the end at once, and reaps the orphans that we adopt meanwhile.
    waiter = threading.Thread(target=_wait, args=(program,), daemon=True)
    waiter.start()
    while waiter.is_alive() and is_alive(app) and signal.SIGTERM not in signals:
        if signal.SIGINT in signals:
            signals.remove(signal.SIGINT)
            _signal_group(program, signal.SIGINT)
        descendants.look()
        waiter.join(LOOK_SECONDS)
    descendants.end()
    if sys.platform != "win32":
        _signal_group(program, signal.SIGKILL)
    waiter.join(LOOK_SECONDS)
    _reap()
    code = 1 if program.returncode is None else program.returncode
    return code if code >= 0 else 128 - code


def _start(folder: str, command: str | tuple[str, ...]) -> subprocess.Popen[bytes]:
    is_line = isinstance(command, str)
    return subprocess.Popen(
        command,
        shell=is_line,
        executable=os.environ.get("SHELL") or None if is_line and os.name == "posix" else None,
        cwd=folder,
        start_new_session=True,
    )


def _wait(program: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        program.wait()
        return
    while (ended := os.wait())[0] != program.pid:
        pass
    program.returncode = os.waitstatus_to_exitcode(ended[1])


def _reap() -> None:
    """In a container, nobody else might."""
    if sys.platform != "win32":
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _signal_group(program: subprocess.Popen[bytes], number: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(program.pid, number)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
