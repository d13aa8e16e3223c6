import importlib.util
import os
import platform
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).parents[2]
SCRIPT = PROJECT / "packaging" / "bootstrap.py"
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses shell scripts as programs")


@pytest.fixture
def bootstrap():
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def environment(bootstrap, tmp_path):
    project = tmp_path / "a project"
    (project / "packaging").mkdir(parents=True)
    (project / "pyproject.toml").write_text("[project]\n")
    (project / "packaging" / "constraints.txt").write_text("one==1\n")
    return bootstrap.Environment(project)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "calls.log"
    path.touch()
    return path


def fake_program(path, log, status=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\necho "{path.name} $*" >> "{log}"\nexit {status}\n')
    path.chmod(0o755)


def installs(log):
    return [line for line in log.read_text().splitlines() if "pip install" in line]


@posix_only
def test_dependencies_are_installed_again_only_when_something_changed(environment, log):
    fake_program(environment.python, log)
    for for_tests in (False, False, True, True, False):
        environment.prepare(for_tests=for_tests)
    assert [line.endswith("[test]") for line in installs(log)] == [False, True]

    environment.constraints.write_text("one==2\n")
    environment.prepare(for_tests=False)
    assert len(installs(log)) == 3
    assert "warm_up()" in log.read_text()


@posix_only
def test_a_failed_install_leaves_no_stamp(bootstrap, environment, log, monkeypatch):
    fake_program(environment.python, log, status=1)
    monkeypatch.setattr(environment, "is_usable", lambda: True)
    with pytest.raises(bootstrap.SetupError, match="Could not install"):
        environment.prepare(for_tests=False)
    assert not environment.is_current(for_tests=False)


def test_a_half_made_environment_is_made_again(environment, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment.folder], check=True)
    assert not environment.is_usable()
    monkeypatch.setattr(environment, "install", lambda for_tests: None)
    monkeypatch.setattr(environment, "compile_rules", lambda: None)
    environment.prepare(for_tests=False)
    assert environment.is_usable()


@pytest.fixture
def python_at(bootstrap, tmp_path, monkeypatch):
    """Makes this Python pass for another. The one that runs bootstrap is too new."""

    def make(path, version, *, has_pip=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"#!{sys.executable}\nimport sys\nsys.version_info = {version}\n"
            + ("" if has_pip else "sys.modules['ensurepip'] = None\n")
            + "exec(sys.argv[-1])\n"
        )
        path.chmod(0o755)
        return str(path)

    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(bootstrap, "PYTHON_FOLDERS", ["~/.pyenv/versions/*/bin"])
    monkeypatch.setattr(sys, "_base_executable", make(tmp_path / "bin" / "python3", (3, 15)))
    return make


@posix_only
def test_a_python_that_has_the_wheels_is_found_or_named(bootstrap, python_at, tmp_path):
    with pytest.raises(bootstrap.SetupError, match=r"3\.11 to 3\.14.* Install .*3\.14"):
        bootstrap.find_python()
    python_at(tmp_path / "bin" / "python3.14", (3, 14), has_pip=False)
    with pytest.raises(bootstrap.SetupError, match=r"apt-get install python3\.14-venv"):
        bootstrap.find_python()
    hidden = python_at(Path.home() / ".pyenv/versions/3.12.9/bin/python3.12", (3, 12))
    assert bootstrap.find_python() == [hidden]


@pytest.mark.parametrize(
    ("system", "machine", "version", "needs"),
    [
        ("darwin", "", "15.2", "Apple silicon"),
        ("darwin", "1", "13.7", "macOS 14 or later; this is 13.7"),
        ("darwin", "1", "14.0", ""),
        ("linux", "x86_64", "2.31", "glibc 2.34 or later; this has glibc 2.31"),
        ("linux", "x86_64", "2.34", ""),
        ("linux", "x86_64", "", "another C library"),
        ("linux", "aarch64", "2.36", "glibc 2.39 or later"),
        ("linux", "armv7l", "2.41", "64-bit"),
    ],
)
def test_a_system_below_the_floors_is_told(bootstrap, monkeypatch, system, machine, version, needs):
    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", system)
        patched.setattr(platform, "machine", lambda: machine)
        patched.setattr(platform, "libc_ver", lambda: (version and "glibc", version))
        patched.setattr(bootstrap, "output_of", lambda *words: machine if words[2:] else version)
        obstacle = bootstrap.system_obstacle()
    assert needs in obstacle and bool(obstacle) == bool(needs)


@posix_only
@pytest.mark.parametrize("failing", [None, "ruff", "mypy", "lint-imports", "pytest"])
def test_every_check_runs_and_any_failure_fails(bootstrap, environment, log, failing):
    for name in ("ruff", "mypy", "lint-imports", "pytest"):
        fake_program(environment.program(name), log, status=int(name == failing))
    assert bootstrap.run_checks(environment, ["-k", "store"]) == (1 if failing else 0)
    assert [line.strip() for line in log.read_text().splitlines()] == [
        "ruff check",
        "ruff format --check",
        "mypy",
        "lint-imports",
        "pytest -n 3 -k store",
    ]


@pytest.fixture
def programs(bootstrap, tmp_path, monkeypatch):
    """The only folder on the PATH of a machine that lacks one of Qt's libraries."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(bootstrap, "has_library", lambda name: name != "libxcb-cursor.so.0")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return tmp_path / "bin"


@posix_only
@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("apt-get", "sudo apt-get install libxcb-cursor0"),
        ("dnf", "sudo dnf install xcb-util-cursor"),
        ("pacman", "sudo pacman -S --needed xcb-util-cursor"),
        ("another", "Debian names are: libxcb-cursor0"),
    ],
)
def test_without_rights_the_line_to_run_is_shown(bootstrap, programs, log, capfd, manager, advice):
    fake_program(programs / manager, log)
    bootstrap.install_system_packages(for_tests=False)
    printed = capfd.readouterr()
    assert printed.err.strip().endswith(advice)
    assert printed.out == log.read_text() == ""


@posix_only
def test_with_sudo_only_what_is_missing_is_installed(bootstrap, programs, log):
    for name in ("apt-get", "sudo", "git", "openbox", "npm"):
        fake_program(programs / name, log)
    bootstrap.install_system_packages(for_tests=True)
    last_call = log.read_text().splitlines()[-1]
    assert last_call.startswith("sudo -n ")
    assert last_call.endswith("--no-install-recommends libxcb-cursor0 xvfb xdotool")


@pytest.mark.parametrize("arguments", [[], ["dance"], ["benchmark"], ["benchmark", "unknown"]])
def test_wrong_usage_sets_nothing_up(bootstrap, environment, arguments):
    assert bootstrap.main(arguments, environment.project) == 2
    assert not environment.folder.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="the pins were taken on Linux")
def test_every_dependency_is_pinned():
    lines = (PROJECT / "packaging" / "constraints.txt").read_text().splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", pin) for pin in pins)

    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    waiting, needed = project["dependencies"] + project["optional-dependencies"]["test"], set()
    while waiting:
        requirement = Requirement(waiting.pop())
        name = canonicalize_name(requirement.name)
        if name not in needed and (not requirement.marker or requirement.marker.evaluate()):
            needed.add(name)
            waiting += metadata.requires(name) or []
    assert needed - {canonicalize_name(pin.split("==")[0]) for pin in pins} == set()
