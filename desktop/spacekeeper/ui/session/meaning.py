"""Searching by meaning from the window. The model stays in a child process while it is wanted."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QProcess, QTimer
from shiboken6 import isValid

from spacekeeper.base.program import PROGRAM

Answered = Callable[[dict[str, Any]], object]
_PAUSE, _IDLE = 250, 120_000


class _Question(NamedTuple):
    owner: QObject
    line: str
    answered: Answered


class MeaningSearch(QObject):
    def __init__(self, space: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: _Question | None = None
        self._asked: _Question | None = None
        self._process = QProcess(self)
        self._process.setProgram(PROGRAM[0])
        self._process.setArguments([*PROGRAM[1:], "serve-search", f"--space={space}"])
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE)
        self._pause.timeout.connect(self._send)
        self._idle.timeout.connect(self._process.closeWriteChannel)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._forget)

    def ask(self, owner: QObject, kinds: Sequence[str], query: str, answered: Answered) -> None:
        """Once the typing has paused. Only the latest question is answered."""
        self._wanted = _Question(owner, json.dumps([kinds, query]), answered) if query else None
        self._pause.start()

    def stop(self) -> None:
        self._wanted = None
        self._process.kill()
        self._process.waitForFinished(1000)

    def _send(self) -> None:
        if self._wanted and not self._asked:
            if self._process.state() == QProcess.ProcessState.NotRunning:
                self._process.start()
            self._asked = self._wanted
            self._process.write(f"{self._asked.line}\n".encode())
            self._idle.start()

    def _read(self) -> None:
        while self._process.canReadLine():
            line, asked, self._asked = bytes(self._process.readLine().data()), self._asked, None
            if asked and asked is self._wanted and isValid(asked.owner):
                self._wanted = None
                asked.answered(json.loads(line))
            elif not self._pause.isActive():
                self._send()

    def _forget(self) -> None:
        """The words' results stand, and the next question starts it again."""
        self._asked = None
