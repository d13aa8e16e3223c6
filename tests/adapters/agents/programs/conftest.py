import itertools
from concurrent.futures import Future

import psutil
import pytest

from spacekeeper.adapters.agents.assignment import Assignment
from spacekeeper.adapters.agents.catalog import PROGRAMS


class Job:
    """Runs a program and keeps what it reports. `decide` gives True, False or None (never)."""

    def __init__(self, kind, assignment, decide, stop_when):
        self.assignment = assignment
        self.session = ""
        self.pieces = []
        self.tool_calls = {}
        self.requests = []
        self.decisions = []
        self._decide, self._stop_when = decide, stop_when
        self.ending = PROGRAMS[kind].run(assignment, self)

    @property
    def reply(self):
        return "".join(self.pieces)

    @property
    def must_stop(self):
        return bool(self._stop_when(self))

    def resumes_as(self, session):
        self.session = session

    def says(self, text):
        self.pieces.append(text)

    def calls(self, call):
        self.tool_calls[call.id] = call

    def asks(self, request):
        self.decisions.append(decision := Future())
        self.requests.append(request)
        if (verdict := self._decide(request)) is not None:
            decision.set_result(verdict)
        return decision


@pytest.fixture
def rendered(tmp_path):
    (folder := tmp_path / "rendered folder").mkdir()
    return folder


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return folder


@pytest.fixture
def run(tmp_path, rendered):
    numbers = itertools.count()
    before = set(psutil.Process().children(recursive=True))

    def run(kind, decide=lambda request: None, stop_when=lambda job: False, **given):
        (scratch := tmp_path / f"scratch {next(numbers)}").mkdir()
        texts = {"prompt": "Do it.", "context": "", "command": "", "session": "", "recap": ""}
        folders = {"folder": rendered, "rendered": rendered, "scratch": scratch}
        extras = {"environment": {}, "secrets": {}, "mcp_command": ()}
        return Job(kind, Assignment(**texts | folders | extras | given), decide, stop_when)

    yield run
    assert set(psutil.Process().children(recursive=True)) <= before
