"""Each way of installing, used outside the checkout."""

import configparser
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spacekeeper import Space
from spacekeeper.desktop_menu import SYSTEM_ENTRY
from tests.support.connected import brief_from, run_hook, wait_for_worker, wait_until
from tests.support.doors import Cli
from tests.support.history import worked_in
from tests.support.made_up import github_token
from tests.support.mcp_client import started
from tests.support.real_agents import OUTER_ENVIRONMENT
from tests.support.scripted_model import ScriptedModel

PROJECT = Path(__file__).parents[2]
TRANSCRIPT = PROJECT / "tests/samples/transcripts/claude-code.jsonl"
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch, no_keyring, tmp_path):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.chdir(tmp_path)


def as_the_user(*words):
    subprocess.run(words, env=OUTER_ENVIRONMENT, check=True)


def do_the_main_job(program, folder):
    demo = Cli(folder, [program])("demo", folder / "demo")
    cli, proposal = Cli(demo["path"], [program]), demo["proposals"][0]
    cli("inbox", "apply", proposal["id"])
    assert cli("memory", "search", proposal["text"])[0]["text"] == proposal["text"]
    assert cli.error("memory", "add", f"Use {github_token()}")["code"] == "secret"
    assert cli("check")["ok"]
    return cli


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_all_that_the_main_job_needs(source, tmp_path):
    as_the_user(sys.executable, "-m", "venv", tmp_path / "venv")
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    wanted = f"git+{PROJECT.as_uri()}"
    if source == "wheel":
        as_the_user(programs / "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, PROJECT)
        (wanted,) = tmp_path.glob("*.whl")
    as_the_user(programs / "pip", "install", "-q", wanted)
    do_the_main_job(programs / "spacekeeper", tmp_path)


@pytest.fixture(scope="module")
def package(request):
    file = Path(request.config.invocation_params.dir, request.config.getoption("--deb"))
    assert not SYSTEM_ENTRY.exists(), "Spacekeeper is installed here, and this would remove it."
    as_the_user("dpkg", "--install", file)
    yield file
    as_the_user("dpkg", "--purge", "spacekeeper")
    assert not Path("/opt/spacekeeper").exists()


@pytest.fixture
def installed(package, tmp_path, monkeypatch):
    """The command, on a PATH that has no Python."""
    (programs := tmp_path / "bin").mkdir()
    for program in ("/usr/bin/spacekeeper", *map(shutil.which, ("git", "env", "xkbcomp"))):
        (programs / Path(program).name).symlink_to(program)
    monkeypatch.setenv("PATH", str(programs))
    return "spacekeeper"


@pytest.mark.deb
def test_the_menu_entry_sets_up_and_draws_every_page(desktop, installed, home, tmp_path):
    worked_in(tmp_path / "shop")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(SYSTEM_ENTRY)
    assert "inode/directory" in entry["Desktop Entry"]["MimeType"]
    assert list(Path("/usr/share/icons").rglob(f"{entry['Desktop Entry']['Icon']}.svg"))
    command = [word for word in shlex.split(entry["Desktop Entry"]["Exec"]) if word != "%f"]
    app = desktop.start(*command, stderr=subprocess.STDOUT)

    def is_set_up():
        desktop.xdotool("windowfocus", "--sync", window, "key", "Return", "sleep", 1)
        return desktop.xdotool("getwindowname", window) != "Spacekeeper"

    window = desktop.window("^Spacekeeper$")
    wait_until(is_set_up)
    (settings,) = home.glob("spacekeeper/Spaces/*/space.toml")
    cli = Cli(settings.parent, [installed])
    wait_until(lambda: [p for p in cli("inbox", "list") if p["kind"] == "memory"])
    for keys in (*(f"ctrl+{page}" for page in range(1, 10)), "ctrl+q"):
        desktop.xdotool("sleep", 0.5, "key", keys)
    assert (app.wait(60), app.stdout.read()) == (0, "")


@pytest.mark.deb
def test_agents_are_served_before_and_after_an_upgrade(installed, package, tmp_path):
    cli = do_the_main_job(installed, tmp_path)
    cli("memory", "add", "The harbour office flies a teal flag.", "--pin")
    (project := tmp_path / "project").mkdir()
    cli("connect", "claude-code", "--project", project)
    as_the_user("dpkg", "--install", package)

    assert "teal flag" in brief_from(project)
    waiting = len(cli("inbox", "list"))
    run_hook(project, "SessionEnd", transcript_path=TRANSCRIPT)
    wait_for_worker()
    assert len(cli("inbox", "list")) > waiting
    assert cli("connect")[0]["state"] == "working"
    with started("--space", cli.folder, program=[installed]) as server:
        assert "teal flag" in str(server("search_memories", query="flag"))


@pytest.mark.deb
def test_its_helpers_start_and_its_libraries_stay_its_own(installed, tmp_path):
    Space.create(tmp_path / "space").close()
    cli = Cli(tmp_path / "space", [installed])
    cli("agent", "add", "echo", "--command", "env")
    job = cli("job", "run", "Show your surroundings.", "--agent", "echo")
    shown = cli.run("job", "transcript", job["id"]).out
    assert "SPACEKEEPER_JOB" in shown and "/opt/spacekeeper" not in shown

    (broken := tmp_path / "model.gguf").write_bytes(b"GGUF" + bytes(64))
    cli("model", "set", "local", broken)
    assert "load" in cli.error("model", "test")["message"]
    with ScriptedModel(then={"text": {"memories": []}}) as model:
        cli("model", "set", "--url", model.url, "--name", "scripted")
        cli.run("model", "test")
        assert model.requests
