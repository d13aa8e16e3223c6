"""Commands that share a space or keep it safe: the remote, sync, clone, backups and purging."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.cli.commands import Answer, Arguments, Commands, arg, count, done, flag
from spacekeeper.cli.terminal import harmless

if TYPE_CHECKING:
    from spacekeeper.services.sync.progress import Progress, ProgressStep
    from spacekeeper.space import Space

commands = Commands()
_URL = arg("url", "any git address, or a bare repository's folder", metavar="URL")
_FOLDER = arg("folder", "a new or empty folder", metavar="DIR", type=Path)
_REFUSED: dict[str, Any] = {"metavar": "PATH", "action": "append", "default": []}


@contextmanager
def _progress(arguments: Arguments, patience: int | None = None) -> Iterator[Progress]:
    """One line that is written over, and only on a terminal."""
    from spacekeeper.services.sync.progress import Progress

    shown = [""]

    def show(step: ProgressStep) -> None:
        line = f"{step.doing}… " + (f"{step.done * 100 // step.total}%" if step.total else "")
        if line != shown[0] and sys.stderr.isatty() and not arguments.json:
            print(f"\r{line:<{len(shown[0])}}", end="", file=sys.stderr, flush=True)
            shown[0] = line

    try:
        yield Progress(show, patience=patience)
    finally:
        if shown[0]:
            print(f"\r{'':<{len(shown[0])}}\r", end="", file=sys.stderr)


@commands.in_space(
    "remote set", _URL, arg("--transcripts", "share jobs' transcripts too", choices=("on", "off"))
)
def remote_set(space: Space, arguments: Arguments) -> Answer:
    """Set where this machine syncs the space to."""
    transcripts = arguments.transcripts and arguments.transcripts == "on"
    remote = space.sync.set_remote(arguments.url, transcripts=transcripts)
    goes = _preview(space)
    text = f"The remote is {remote.url}.\n{goes.text}\nRun `sync` to share the space."
    return Answer(done(remote.url, "").data | goes.data, text)


@commands.in_space("remote show")
def remote_show(space: Space, _arguments: Arguments) -> Answer:
    """Print the remote and what is yet to be sent, without asking it."""
    status = space.sync.status()
    lines = [
        status.url + ("" if status.is_trusted else " (not set by a person on this machine)"),
        f"Last synced: {f'{status.synced[:19]}Z' if status.synced else 'never'}",
        f"Not sent yet: {', '.join(status.unsent) or 'nothing'}",
        *([] if status.is_agreed else ["Nothing is sent until you run `sync`."]),
        f"Transcripts: {'shared' if status.transcripts else 'not shared'}",
        *([f"Last attempt: {status.error}"] if status.error else []),
        *(f"Refused: {problem.path}: {problem.message}" for problem in status.refused),
    ]
    data = asdict(status) | {"refused": [problem._asdict() for problem in status.refused]}
    without = status.error or "This space has no remote."
    return Answer(data, "\n".join(lines) if status.url else without)


@commands.in_space("remote remove")
def remote_remove(space: Space, _arguments: Arguments) -> Answer:
    """Stop syncing on this machine. The remote keeps what it has."""
    space.sync.remove_remote()
    return done("remote", "This space no longer has a remote.")


@commands.in_space(
    "sync",
    flag("--dry-run", "only list what it would send"),
    flag("--record", "exchange only the work record"),
    flag("--unattended", "as --record, but only once a person has synced with this remote"),
    arg("--wait", "give up on the remote after this long", metavar="SECONDS", type=count),
    flag("--accept-rewrite", "go on with a remote whose history was rewritten"),
    arg("--keep-ours", "replace or remove a refused file on the remote", **_REFUSED),
    arg("--false-alarm", "take in a file that was refused for a secret", **_REFUSED),
)
def sync(space: Space, arguments: Arguments) -> Answer:
    """Take in the remote's changes, and send this machine's."""
    from spacekeeper.services.sync.remote import Choices

    if arguments.dry_run:
        return _preview(space)
    paths = (tuple(arguments.keep_ours), tuple(arguments.false_alarm))
    choices = Choices(arguments.accept_rewrite, *paths)
    with _progress(arguments, arguments.wait) as progress:
        synced = space.sync.run(
            progress, choices, only_record=arguments.record, unattended=arguments.unattended
        )
    data = asdict(synced) | {
        "status": "applied",
        "id": space.sync.status().url,
        "refused": [problem._asdict() for problem in synced.refused],
        "unrecorded": [problem._asdict() for problem in synced.unrecorded],
        "warnings": synced.warnings,
    }
    return Answer(data, synced.summary, synced.warnings)


@commands.in_space(
    "job share",
    arg("id", "a job's id", metavar="ID", nargs="?"),
    arg("--project", "all jobs in or below this folder, later ones too", metavar="DIR"),
    flag("--off", "make it private again"),
)
def job_share(space: Space, arguments: Arguments) -> Answer:
    """Let a private job, and the proposals that wait from it, travel with the next sync."""
    sharing, shared = space.sync.sharing, not arguments.off
    if bool(arguments.id) == bool(arguments.project):
        raise SpaceError("invalid", "Name either a job's id or --project DIR.")
    if arguments.id:
        outcome = sharing.share_job(arguments.id, shared=shared)
        text = f"The job {outcome.id} {'goes with the next sync' if shared else 'is not shared'}."
    else:
        outcome = sharing.share_project(arguments.project, shared=shared)
        text = f"Jobs in {outcome.id} are {'shared' if shared else 'private'}, later ones too."
    return done(outcome.id, text, outcome.warnings)


@commands.anywhere("clone", _URL, _FOLDER, flag("--transcripts", "share jobs' transcripts too"))
def clone(arguments: Arguments) -> Answer:
    """Make a space on this machine from a remote."""
    from spacekeeper.space import Space

    with _progress(arguments) as progress:
        space = Space.clone(arguments.url, arguments.folder, progress, arguments.transcripts)
    with space:
        return _arrived(space, "Cloned")


@commands.in_space("backup", arg("archive", "the zip file to write", metavar="FILE", type=Path))
def backup(space: Space, arguments: Arguments) -> Answer:
    """Write the space's files and history to one archive."""
    with _progress(arguments) as progress:
        made = space.sync.back_up(arguments.archive, progress)
    data = made._asdict() | {"status": "applied", "id": str(made.path), "path": str(made.path)}
    return Answer(data | {"warnings": made.warnings}, made.summary, made.warnings)


@commands.anywhere("restore", arg("archive", "a backup", metavar="FILE", type=Path), _FOLDER)
def restore(arguments: Arguments) -> Answer:
    """Verify a backup, and make a space of it."""
    from spacekeeper.space import Space

    with _progress(arguments) as progress:
        space = Space.restore(arguments.archive, arguments.folder, progress)
    with space:
        return _arrived(space, "Verified and restored")


@commands.in_space(
    "secret purge", flag("--dry-run", "only list what it would mask"), flag("--yes", "do not ask")
)
def purge(space: Space, arguments: Arguments) -> Answer:
    """Mask every secret in this machine's history, for good."""
    from spacekeeper.services.sync.purge import WARNING

    if not arguments.yes or arguments.dry_run:
        with _progress(arguments) as progress:
            traces = space.sync.secrets_in_history(progress)
        if arguments.dry_run or not traces.revisions:
            return Answer(asdict(traces), traces.summary)
        question = f"{traces.summary}\n{WARNING}"
        if arguments.json or not sys.stdin.isatty():
            raise SpaceError("unconfirmed", f"{question} Pass --yes to go on.")
        if input(f"{harmless(question)}\nGo on? [y/N] ").strip().lower() not in ("y", "yes"):
            raise SpaceError("cancelled", "Nothing was changed.")
    with _progress(arguments) as progress:
        traces = space.sync.purge(progress)
    warnings = (WARNING,) if traces.revisions else ()
    data = asdict(traces) | {"status": "applied", "id": "history", "warnings": warnings}
    return Answer(data, f"Purged {counted(len(traces.revisions), 'revision')}.", warnings)


def _preview(space: Space) -> Answer:
    found = space.sync.preview()
    return Answer(asdict(found), "\n".join([*(f"  {line}" for line in found.lines), found.summary]))


def _arrived(space: Space, deed: str) -> Answer:
    found = (*space.health.report().problems, *space.health.waiting())
    warnings = tuple(f"{p.path}: {p.message}" for p in found)
    data = {"status": "applied", "id": str(space.config.get("id")), "path": str(space.path)}
    text = f"{deed} the space {space.name} in {space.path}."
    return Answer(data | {"warnings": warnings}, text, warnings)
