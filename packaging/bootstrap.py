"""Set Spacekeeper up in .venv, then use it. It finds a Python that the libraries support.

python3 packaging/bootstrap.py run [ARGUMENTS]             start the app
python3 packaging/bootstrap.py test [PYTEST ARGUMENTS]     lint, check types and test
python3 packaging/bootstrap.py benchmark NAME [ARGUMENTS]  run tests/benchmarks/NAME.py
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from glob import glob
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[1]
# What the pinned libraries have wheels for: onnxruntime sets the newest Python and macOS, and
# PySide6 the C library.
PYTHONS = ("3.14", "3.13", "3.12", "3.11")
OLDEST_MACOS = 14
OLDEST_GLIBC = {"x86_64": (2, 34), "aarch64": (2, 39)}
# Under Rosetta, or without its global lock, a Python of the right version has no wheels either.
HAS_WHEELS = (
    "import platform, sys, sysconfig; "
    f"assert '%d.%d' % sys.version_info[:2] in {PYTHONS} and sys.maxsize > 2**32; "
    "assert sys.implementation.name == 'cpython'; "
    "assert not sysconfig.get_config_var('Py_GIL_DISABLED'); "
    "assert sys.platform != 'darwin' or platform.machine() == 'arm64'"
)
# Where installers keep Pythons that are not on the PATH. `~` is the home folder.
PYTHON_FOLDERS = (
    *("/opt/homebrew/bin", "/Library/Frameworks/Python.framework/Versions/*/bin", "~/.local/bin"),
    *("~/.pyenv/versions/*/bin", "~/.local/share/uv/python/*/bin"),
    *("~/.local/share/mise/installs/python/*/bin", "~/.asdf/installs/python/*/bin"),
)
COMPILE_RULES = "from spacekeeper.store.secrets.scanner import warm_up; warm_up()"


class SetupError(Exception):
    """Set-up cannot go on; the message says what to do."""


class Packages(NamedTuple):
    """What each package manager calls the package that holds a library or a program."""

    apt: str
    dnf: str
    pacman: str


# What Qt's offscreen and xcb plugins link to.
QT_LIBRARIES = {
    "libEGL.so.1": Packages("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": Packages("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": Packages("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": Packages("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": Packages("libfontconfig1", "fontconfig", "fontconfig"),
    "libfreetype.so.6": Packages("libfreetype6", "freetype", "freetype2"),
    "libX11.so.6": Packages("libx11-6", "libX11", "libx11"),
    "libX11-xcb.so.1": Packages("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon.so.0": Packages("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libxkbcommon-x11.so.0": Packages("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": Packages("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": Packages("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": Packages("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": Packages("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": Packages("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-render.so.0": Packages("libxcb-render0", "libxcb", "libxcb"),
    "libxcb-render-util.so.0": Packages(
        "libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"
    ),
    "libxcb-shape.so.0": Packages("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-shm.so.0": Packages("libxcb-shm0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": Packages("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-util.so.1": Packages("libxcb-util1", "xcb-util", "xcb-util"),
    "libxcb-xfixes.so.0": Packages("libxcb-xfixes0", "libxcb", "libxcb"),
    "libxcb-xkb.so.1": Packages("libxcb-xkb1", "libxcb", "libxcb"),
}
TEST_PROGRAMS = {
    "git": Packages("git", "git", "git"),
    "Xvfb": Packages("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
    "xdotool": Packages("xdotool", "xdotool", "xdotool"),
    "openbox": Packages("openbox", "openbox", "openbox"),
    "npm": Packages("npm", "nodejs-npm", "npm"),
}


def say(message: str) -> None:
    # Standard output belongs to the app, which may be printing JSON.
    print(message, file=sys.stderr, flush=True)


def succeeds(command: Sequence[str | Path], *, quiet: bool = False) -> bool:
    """Run a step of set-up. It leaves standard input and output to the app."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        step = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    except OSError:
        return False
    return step.returncode == 0


def output_of(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def system_obstacle() -> str:
    """Why no Python will do on this system; empty if one will."""
    if sys.platform == "darwin":
        # Asked of the system, as an old or a translated Python is told otherwise.
        if output_of("/usr/sbin/sysctl", "-n", "hw.optional.arm64") != "1":
            return "a Mac with Apple silicon: its libraries are no longer built for Intel Macs"
        version = output_of("/usr/bin/sw_vers", "-productVersion")
        if version and int(version.split(".")[0]) < OLDEST_MACOS:
            return f"macOS {OLDEST_MACOS} or later; this is {version}"
    elif sys.platform == "linux":
        machine, (library, version) = platform.machine(), platform.libc_ver()
        if machine not in OLDEST_GLIBC:
            return f"a 64-bit Intel, AMD or ARM processor; this is {machine}"
        oldest = OLDEST_GLIBC[machine]
        if library != "glibc" or tuple(map(int, version.split(".")[:2])) < oldest:
            found = f"glibc {version}" if library == "glibc" else "another C library"
            return f"a Linux with glibc {oldest[0]}.{oldest[1]} or later; this has {found}"
    return ""


def pythons() -> Iterator[list[str]]:
    """The commands that may start one: this Python first, then the newest."""
    # The one that is running may be the broken one that is about to be cleared.
    yield [getattr(sys, "_base_executable", sys.executable)]
    usual = [found for each in PYTHON_FOLDERS for found in glob(os.path.expanduser(each))]
    for name in (*(f"python{version}" for version in PYTHONS), "python3", "python"):
        found = (shutil.which(name, path=folder) for folder in (*os.get_exec_path(), *usual))
        yield from ([path] for path in found if path)
    if os.name == "nt":
        yield from (["py", f"-{version}"] for version in PYTHONS)


def python_advice() -> str:
    newest = PYTHONS[0]
    if sys.platform == "darwin":
        return f"Install Python {newest} from python.org, or with `brew install python@{newest}`"
    if os.name == "nt":
        return f"Install it with `winget install Python.Python.{newest}`"
    if shutil.which("dnf"):
        return f"Install it with `sudo dnf install python{newest}`"
    return f"Install your system's python{newest} package, or run `uv python install {newest}`"


def find_python() -> list[str]:
    """One that has the wheels, and can make an environment."""
    if obstacle := system_obstacle():
        raise SetupError(f"Spacekeeper needs {obstacle}.")
    fitting = []
    for python in pythons():
        if succeeds([*python, "-I", "-c", HAS_WHEELS], quiet=True):
            if succeeds([*python, "-I", "-c", "import ensurepip, venv"], quiet=True):
                return python
            fitting.append(python)
    if not fitting:
        raise SetupError(
            f"Spacekeeper's libraries are built for 64-bit Python {PYTHONS[-1]} to {PYTHONS[0]}. "
            f"This is {platform.python_version()} on {platform.machine()}, and no other was found. "
            f"{python_advice()}, then run this command again."
        )
    version = output_of(*fitting[0], "-c", "import sys; print('%d.%d' % sys.version_info[:2])")
    package = f"python{version}-venv"
    if sys.platform != "linux" or not install_with_apt([package]):
        raise SetupError(
            "This Python lacks the venv or ensurepip module. On Debian or Ubuntu, run:\n"
            f"  sudo apt-get install {package}"
        )
    return fitting[0]


def has_library(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def missing_packages(*, for_tests: bool) -> list[Packages]:
    missing = [packages for name, packages in QT_LIBRARIES.items() if not has_library(name)]
    if for_tests:
        missing += [packages for name, packages in TEST_PROGRAMS.items() if not shutil.which(name)]
    return missing


def install_with_apt(names: Sequence[str]) -> bool:
    if not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not succeeds([*sudo, "true"], quiet=True):
        return False
    say(f"Installing system packages: {' '.join(names)}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds([*apt, "update"])  # One broken source fails this, yet the rest may be enough.
    return succeeds([*apt, "install", "-y", "--no-install-recommends", *names])


def install_advice(missing: Sequence[Packages]) -> str:
    for program, command, names in [
        ("apt-get", "apt-get install", {packages.apt for packages in missing}),
        ("dnf", "dnf install", {packages.dnf for packages in missing}),
        ("pacman", "pacman -S --needed", {packages.pacman for packages in missing}),
    ]:
        if shutil.which(program):
            return f"To install them, run:\n  sudo {command} {' '.join(sorted(names))}"
    return f"Their Debian names are: {' '.join(packages.apt for packages in missing)}"


def install_system_packages(*, for_tests: bool) -> None:
    """Never stops set-up: the command line works without any of these."""
    missing = missing_packages(for_tests=for_tests)
    if missing and not install_with_apt([packages.apt for packages in missing]):
        users = "The window and some tests need" if for_tests else "The window needs"
        say(f"{users} system packages that are missing. {install_advice(missing)}")


class Environment:
    """The project's .venv. A stamp, written last, says what was installed in it."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.folder = project / ".venv"
        self.constraints = project / "packaging" / "constraints.txt"
        self.stamp = self.folder / "spacekeeper-stamp"
        self.rules = self.folder / "share" / "spacekeeper" / "scanner-rules"
        self.python = self.program("python")

    def program(self, name: str) -> Path:
        return self.folder / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")

    def prepare(self, *, for_tests: bool) -> None:
        if not self.is_current(for_tests=for_tests):
            self.stamp.unlink(missing_ok=True)
            if not self.is_usable():
                self.create()
            self.install(for_tests=for_tests)
            self.compile_rules()
            self.stamp.write_text(self.fingerprint(for_tests=for_tests), encoding="utf-8")
        elif not any(self.rules.glob("*")):
            self.compile_rules()
        # Or, where Python is told to write no bytecode, every command would compile itself anew.
        source = self.project / "desktop"
        succeeds([self.program("python"), "-m", "compileall", "-q", source], quiet=True)

    def fingerprint(self, *, for_tests: bool) -> str:
        inputs = (self.project / "pyproject.toml").read_bytes() + self.constraints.read_bytes()
        digest = hashlib.sha256(inputs + os.fsencode(self.project)).hexdigest()
        return f"{digest} {'test' if for_tests else 'run'}"

    def is_current(self, *, for_tests: bool) -> bool:
        if not (self.stamp.is_file() and self.python.exists()):
            return False
        enough = {self.fingerprint(for_tests=True), self.fingerprint(for_tests=for_tests)}
        return self.stamp.read_text(encoding="utf-8", errors="replace") in enough

    def is_usable(self) -> bool:
        """False when it is half made, or its Python is gone or has no wheels."""
        probe = f"{HAS_WHEELS}; import pip._internal.cli.main; assert sys.prefix != sys.base_prefix"
        return succeeds([self.python, "-I", "-c", probe], quiet=True)

    def create(self) -> None:
        python = find_python()
        say(f"Making {self.folder} with {' '.join(python)}")
        if not succeeds([*python, "-m", "venv", "--clear", self.folder]):
            raise SetupError(f"Could not make {self.folder}; the cause is above.")

    def install(self, *, for_tests: bool) -> None:
        say("Installing the pinned dependencies. The first time, this takes a few minutes.")
        target = f"{self.project}[test]" if for_tests else str(self.project)
        options = ["--quiet", "--disable-pip-version-check", "--constraint", str(self.constraints)]
        if not succeeds([self.python, "-m", "pip", "install", *options, "--editable", target]):
            raise SetupError(
                "Could not install the dependencies; the cause is above. "
                "If a download failed, run the same command again to go on from here. "
                "If no matching distribution was found, that library is not built for this system."
            )

    def install_agents(self, *, every: bool) -> None:
        """Ahead of the tests, whose time limit a download would use up. They say if it failed."""
        command = [str(self.python), "-m", "tests.support.real_agents", *(["--all"] * every)]
        subprocess.call(command, cwd=self.project, stdin=subprocess.DEVNULL)

    def compile_rules(self) -> None:
        say("Compiling the secret scanner's rules")
        # The scanner will not keep its rules in a folder that others can write to.
        for folder in (self.rules.parents[1], self.rules.parent, self.rules):
            folder.mkdir(mode=0o755, exist_ok=True)
        if not succeeds([self.python, "-c", COMPILE_RULES]):
            raise SetupError(
                "Could not load the secret scanner; the cause is above. "
                f"If it stays, delete {self.folder} and run the same command again."
            )


def start_app(environment: Environment, arguments: Sequence[str]) -> int:
    command = [str(environment.program("spacekeeper")), *arguments]
    if os.name == "posix":
        os.execv(command[0], command)  # Signals then reach the app itself.
    return subprocess.call(command)


def run_checks(environment: Environment, pytest_arguments: Sequence[str]) -> int:
    """Run every check, also after one has failed, so that one run shows all that is wrong."""
    failed = []
    for name, arguments in [
        ("ruff check", []),
        ("ruff format", ["--check"]),
        ("mypy", []),
        ("lint-imports", []),
        # One more than the two cores that CI has, as many tests wait on other programs.
        ("pytest", ["-n", "3", *pytest_arguments]),
    ]:
        say(f"== {name}")
        program, *words = name.split()
        command = [str(environment.program(program)), *words, *arguments]
        if subprocess.call(command, cwd=environment.project) != 0:
            failed.append(name)
    say(f"Failed: {', '.join(failed)}" if failed else "All checks passed.")
    return 1 if failed else 0


def run_benchmark(environment: Environment, arguments: Sequence[str]) -> int:
    name, *rest = arguments
    command = [str(environment.python), "-m", f"tests.benchmarks.{name}", *rest]
    return subprocess.call(command, cwd=environment.project)


def benchmark_names(project: Path) -> list[str]:
    return sorted(path.stem for path in (project / "tests" / "benchmarks").glob("[!_]*.py"))


def main(arguments: Sequence[str], project: Path = PROJECT) -> int:
    actions = {"run": start_app, "test": run_checks, "benchmark": run_benchmark}
    command, *rest = arguments or [""]
    if command not in actions:
        say(__doc__)
        return 0 if command in ("-h", "--help") else 2
    if command == "benchmark" and not (rest and rest[0] in benchmark_names(project)):
        say(f"Name a benchmark: {', '.join(benchmark_names(project))}")
        return 2
    environment = Environment(project)
    try:
        if sys.platform == "linux":
            install_system_packages(for_tests=command == "test")
        environment.prepare(for_tests=command != "run")
        if command == "test":
            environment.install_agents(every="--all-agents" in rest)
        return actions[command](environment, rest)
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
