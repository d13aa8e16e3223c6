"""The installed git, which knows the user's SSH agent and credential helpers. It never prompts."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import NO_CONSOLE
from spacekeeper.base.text.codec import decode, decode_exactly
from spacekeeper.base.text.lines import shorten

PROTOCOLS = ("https", "http", "ssh", "git", "file")
LONGEST_SILENCE = 300
_OF_ANOTHER_REPOSITORY = re.compile(
    r"GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|SHALLOW_FILE|\w*OBJECT_DIRECTOR\w+)"
)
_SETTINGS = {
    "LC_ALL": "C",  # Its messages are matched in English.
    "LANGUAGE": "",
    "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_OPTIONS = ("-c", f"core.hooksPath={os.devnull}", "-c", "maintenance.auto=false", "-c", "gc.auto=0")
_COUNT = re.compile(rb"\((\d+)/(\d+)\)")
_PROGRESS_LINE = re.compile(r".*(?:\(\d+/\d+\)|: \d+, done|\(delta \d+\)|up to \d+ threads).*")

# Called ten times a second with the objects done and their total, or zeros. Raising stops git.
Watch = Callable[[int, int], object]


def without_credentials(text: str) -> str:
    """An SSH user's name is part of the address; over HTTP even a name alone may be a token."""
    text = re.sub(r"(ssh://[^/:@\s]+):[^/\s]*@", r"\1@", text)
    text = re.sub(r"\b(?!ssh:)(\w+://)[^/\s]*@", r"\1", text)
    return re.sub(r"(https?://[^\s?#]*)[?#][^\s'\"]*", r"\1", text)


def run_git(folder: str | Path, watch: Watch, *words: str) -> str:
    if not (program := shutil.which("git")):
        raise SpaceError("no_git", "This needs git, which is not installed.")
    own = {k: v for k, v in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(k)}
    # In a file, as an ssh that stays on to share its connection would hold a pipe open.
    with tempfile.TemporaryDirectory(prefix="spacekeeper-", ignore_cleanup_errors=True) as scratch:
        errors = Path(scratch, "errors")
        with (
            errors.open("wb") as stream,
            subprocess.Popen(
                [program, f"--git-dir={folder}", *_OPTIONS, *words],
                env=own | _SETTINGS,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stream,
                start_new_session=True,  # Without a terminal, ssh cannot ask either.
                creationflags=NO_CONSOLE,
            ) as process,
        ):
            try:
                output = _wait(process, errors, watch)
            except BaseException:
                _kill(process)
                raise
        if process.returncode:
            lines = decode(errors.read_bytes()).splitlines()
            said = " ".join(line for line in lines if not _PROGRESS_LINE.fullmatch(line))
            raise SpaceError("git", f"git says: {shorten(without_credentials(said), 400)}")
    return decode_exactly(output)


def _wait(process: "subprocess.Popen[bytes]", errors: Path, watch: Watch) -> bytes:
    said, heard = b"", time.monotonic()
    while time.monotonic() - heard < LONGEST_SILENCE:
        watch(*map(int, [(0, 0), *_COUNT.findall(said[-200:])][-1]))
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.1)[0]
        if errors.stat().st_size != len(said):
            said, heard = errors.read_bytes(), time.monotonic()
    raise SpaceError("timeout", f"git had not answered after {LONGEST_SILENCE} seconds.")


def _kill(process: "subprocess.Popen[bytes]") -> None:
    from spacekeeper.base.system.descendants import Descendants

    if process.poll() is None:
        Descendants(process.pid).end()
        process.kill()
