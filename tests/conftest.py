"""Every test gets a temporary home, a scrubbed environment and a keyring of its own."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import keyring
import keyring.backends.fail
import pytest
from hypothesis import HealthCheck, settings

from spacekeeper import Space, SpaceError
from spacekeeper.adapters.models import embedder
from spacekeeper.adapters.models.downloads import download
from tests.support import real_agents
from tests.support.desktop import XDOTOOL, XVFB, Desktop
from tests.support.doors import Cli
from tests.support.file_keyring import FileKeyring

PROJECT = Path(__file__).parents[1]
MODELS = PROJECT / ".cache" / "models"
SAMPLES = PROJECT / "tests" / "samples"

# What it takes to start programs, and to reach the model hub from behind a proxy.
KEPT_NAMES = {"PATH", "LANG", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "QT_QPA_PLATFORM"}
KEPT_PREFIXES = ("HF_HUB_", "SSL_CERT_", "REQUESTS_CA_", "PYTEST_", "HTTPS_PROXY", "NO_PROXY")

# Started in the background, the suite would hand an ignored Ctrl+C down to every command.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="long fault runs and large downloads")
    parser.addoption(
        "--all-agents", action="store_true", help="also Gemini CLI, opencode and Copilot CLI"
    )
    parser.addoption("--deb", metavar="FILE", help="install this package, test it and remove it")
    parser.addoption("--llama-server", metavar="PATH", help="also test against this llama-server")


def pytest_sessionstart(session):
    """Searches go by meaning once the model is there, so no test may be the one to bring it."""
    with pytest.MonkeyPatch.context() as patch, suppress(SpaceError):
        patch.setenv("SPACEKEEPER_MODELS", str(MODELS))
        download(embedder.FILES)


def pytest_collection_modifyitems(config, items):
    for marker, flag in [("slow", "--slow"), ("llama_server", "--llama-server"), ("deb", "--deb")]:
        if not config.getoption(flag):
            for item in items:
                if item.get_closest_marker(marker):
                    item.add_marker(pytest.mark.skip(reason=f"needs {flag}"))
    for item in () if config.getoption("--all-agents") else items:
        agent = item.get_closest_marker("real_agent")
        if agent and agent.args[0] not in real_agents.ALWAYS_TESTED:
            item.add_marker(pytest.mark.skip(reason="needs --all-agents"))


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("spacekeeper.services.learning.asker.PAUSES", (0, 0))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name not in KEPT_NAMES and not name.upper().startswith(KEPT_PREFIXES):
            monkeypatch.delenv(name)
    for name, value in {
        "HOME": folder,
        "USERPROFILE": folder,
        "SPACEKEEPER_HOME": folder / "spacekeeper",
        "SPACEKEEPER_PERSON": "Ana",
        "SPACEKEEPER_MODELS": MODELS,
        "SPACEKEEPER_SYNC": "manual",  # Or a process would outlast each test that has a remote.
        "PYTHON_KEYRING_BACKEND": "tests.support.file_keyring.FileKeyring",
        "PYTHONPATH": PROJECT,
    }.items():
        monkeypatch.setenv(name, str(value))
    keyring.set_keyring(FileKeyring())
    return folder


@pytest.fixture
def no_keyring(monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    keyring.set_keyring(keyring.backends.fail.Keyring())


@pytest.fixture
def space(tmp_path):
    with Space.create(tmp_path / "Harbour") as opened:
        yield opened


@pytest.fixture
def cli(space):
    return Cli(space.path)


@pytest.fixture
def agent(space, monkeypatch):
    """The same space, opened by an agent."""
    with monkeypatch.context() as patch:
        patch.setenv("SPACEKEEPER_AGENT", "scribe")
        opened = Space.open(space.path)
    with opened:
        yield opened


@pytest.fixture
def desktop(home, monkeypatch):
    if not (XVFB and XDOTOOL):
        pytest.skip("needs Xvfb and xdotool")
    with Desktop() as running:
        monkeypatch.setenv("DISPLAY", running.open_display())
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        yield running


@pytest.fixture
def real_agent(request, home, monkeypatch):
    """The program that the test's `real_agent` marker names, with its scripted model."""
    (name,) = request.node.get_closest_marker("real_agent").args
    with real_agents.isolated(name, home, monkeypatch) as program:
        yield program
