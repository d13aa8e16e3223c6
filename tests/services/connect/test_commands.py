"""The commands that agents run: they never fail, and start under every shell."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from spacekeeper.adapters.agents import connector
from spacekeeper.adapters.agents.hook_command import hook_command as command_for
from spacekeeper.base import program
from spacekeeper.services.connect import project as projects
from spacekeeper.services.connect import registry
from tests.support.connected import HOOK_FILES, brief_from, hook_command, wait_for_worker
from tests.support.remotes import git, write


def run(command, **options):
    done = subprocess.run(command, capture_output=True, input=b"{}", **options)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("agent", HOOK_FILES)
@pytest.mark.parametrize(
    "broken", [("/gone/python",), (sys.executable, "gone.py"), (sys.executable, "-m", "gone")]
)
def test_a_missing_program_fails_no_hook(space, project, monkeypatch, agent, broken):
    monkeypatch.setattr(connector, "PROGRAM", broken)
    space.connections.connect(agent, project)
    for event in json.loads((project / HOOK_FILES[agent]).read_bytes())["hooks"]:
        assert run(["sh", "-c", hook_command(project, agent, event)]) == (0, b"", b"")


def test_a_failed_import_fails_no_bare_hook(tmp_path):
    write(tmp_path, {"zlib.py": "raise ImportError", "threading.py": "raise ImportError"})
    broken = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert run([*program.PROGRAM, "hook", "before-tool", tmp_path], env=broken) == (0, b"", b"")


@pytest.fixture
def connect_as_before(space, project, monkeypatch):
    """With bare commands, and nothing kept from git."""

    def connect(agent):
        with monkeypatch.context() as earlier:
            earlier.setattr("spacekeeper.adapters.agents.hook_command._POSIX_END", "")
            earlier.setattr(projects, "keep_out_of_git", lambda *_: None)
            space.connections.connect(agent, project)
        return project / HOOK_FILES[agent]

    space.skills.new("tide-report")
    return connect


@pytest.mark.parametrize("agent", HOOK_FILES)
def test_an_earlier_connection_is_mended_at_its_next_job(space, project, connect_as_before, agent):
    file = connect_as_before(agent)
    file.write_text(before := file.read_text().replace('"timeout": 10', '"timeout": 20'))
    assert git(project, "status", "--porcelain")
    brief_from(project, agent)
    wait_for_worker()
    assert git(project, "status", "--porcelain") == "" and space.connections.list()[0].errors == ()
    assert file.read_text().replace(" 2>/dev/null || true", "") == before
    assert (file.read_text() == before) == (agent == "codex")
    assert ("approve them again" in space.connections.preview(agent, project).summary) == (
        agent == "codex"
    )
    space.connections.connect(agent, project)
    assert hook_command(project, agent, "SessionEnd").endswith("|| true")
    space.connections.disconnect(agent, project)
    assert [path.name for path in project.iterdir()] == [".git"] and registry.every() == []


def test_a_windows_command_reads_the_same_to_bash_and_powershell():
    words = ["C:\\Program Files\\spacekeeper.exe", "hook", "C:\\Users\\O'Neil $x\\c"]
    command = command_for(words, on_windows=True)
    assert (
        command == """C':/Program Files/spacekeeper.exe' hook C':/Users/O'"'"'Neil $x/c'; exit 0"""
    )
    said = run(["sh", "-c", f"printf '%s|' {command}"])
    assert said == (0, b"C:/Program Files/spacekeeper.exe|hook|C:/Users/O'Neil $x/c|", b"")


@pytest.mark.parametrize(
    ("started", "named"),
    [("pythonw.exe", "python.exe"), ("Spacekeeper-Window.exe", "spacekeeper.exe"), ("py", "py")],
)
def test_the_windowed_program_is_never_named(started, named):
    assert program.with_streams(os.path.join("bin", started)) == os.path.join("bin", named)


def test_a_program_without_streams_ends_well(space):
    script = "import sys; sys.stdin = sys.stdout = sys.stderr = None\n"
    script += "from spacekeeper.__main__ import main; main()"
    assert run([sys.executable, "-c", script, "--space", space.path, "skill", "list"])[0] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="the variable is Linux's")
def test_the_bundles_guardian_passes_on_the_persons_library_path(tmp_path):
    entry = Path(__file__).parents[3] / "packaging/bundle/entry.py"
    script = (
        f"import runpy, sys; sys.frozen = True; runpy.run_path({str(entry)!r}, None, '__main__')"
    )
    guardian = runpy.run_path(str(entry))["HELPERS"][0]
    words = ["-m", guardian, str(os.getpid()), tmp_path, "--shell", "echo $LD_LIBRARY_PATH"]
    loaded = {"LD_LIBRARY_PATH": "/bundle:/mine", "LD_LIBRARY_PATH_ORIG": "/mine"}
    assert run([sys.executable, "-c", script, *words], env=os.environ | loaded)[1] == b"/mine\n"
