"""Commands that share a space or keep it safe: the remote, sync, clone, backups and purging."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, count, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, done
from spacekeeper.cli.terminal import can_ask, progress_line, require_consent
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import Choices
from spacekeeper.space import Space

commands = Commands()
_URL = arg("url", "any git address, or a bare repository's folder")
_FOLDER = arg("folder", "a new or empty folder", metavar="DIR", type=Path)
_REFUSED: dict[str, Any] = {"metavar": "PATH", "action": "append", "default": []}


@contextmanager
def _progress(arguments: Arguments, patience: int | None = None) -> Iterator[Progress]:
    with progress_line(arguments) as show:
        yield Progress(lambda step: show(step.doing, step.done, step.total), patience=patience)


@commands.in_space(
    "remote set", _URL, arg("--transcripts", "share jobs' transcripts too", choices=("on", "off"))
)
def remote_set(space: Space, arguments: Arguments) -> Answer:
    """Set where this machine syncs the space to."""
    transcripts = arguments.transcripts and arguments.transcripts == "on"
    remote = space.sync.set_remote(arguments.url, transcripts=transcripts)
    goes = _preview(space)
    text = f"The remote is {remote.url}.\n{goes.text}\nRun `sync` to share the space."
    return done(remote.url, text, **fields(goes.data))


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
    without = status.error or "This space has no remote."
    return Answer(status, "\n".join(lines) if status.url else without)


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
    if arguments.dry_run:
        return _preview(space)
    paths = (tuple(arguments.keep_ours), tuple(arguments.false_alarm))
    choices = Choices(arguments.accept_rewrite, *paths)
    with _progress(arguments, arguments.wait) as progress:
        synced = space.sync.run(
            progress, choices, only_record=arguments.record, unattended=arguments.unattended
        )
    return done(space.sync.status().url, synced.summary, synced.warnings, **fields(synced))


@commands.in_space(
    "job share",
    arg("id", "a job's id", nargs="?"),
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
    with _progress(arguments) as progress:
        space = Space.clone(arguments.url, arguments.folder, progress, arguments.transcripts)
    with space:
        return _arrived(space, "Cloned")


@commands.in_space("backup", arg("archive", "the zip file to write", metavar="FILE", type=Path))
def backup(space: Space, arguments: Arguments) -> Answer:
    """Write the space's files and history to one archive."""
    with _progress(arguments) as progress:
        made = space.sync.back_up(arguments.archive, progress)
    return done(made.path, made.summary, made.warnings, **fields(made))


@commands.anywhere("restore", arg("archive", "a backup", metavar="FILE", type=Path), _FOLDER)
def restore(arguments: Arguments) -> Answer:
    """Verify a backup, and make a space of it."""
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
            return Answer(traces, traces.summary)
        question = f"{traces.summary}\n{WARNING}"
        if not can_ask(arguments):
            raise SpaceError("unconfirmed", f"{question} Pass --yes to go on.")
        require_consent(question)
    with _progress(arguments) as progress:
        traces = space.sync.purge(progress)
    warnings = (WARNING,) if traces.revisions else ()
    text = f"Purged {counted(len(traces.revisions), 'revision')}."
    return done("history", text, warnings, **fields(traces))


def _preview(space: Space) -> Answer:
    found = space.sync.preview()
    return Answer(found, "\n".join([*(f"  {line}" for line in found.lines), found.summary]))


def _arrived(space: Space, deed: str) -> Answer:
    found = (*space.health.report().problems, *space.health.waiting())
    warnings = tuple(f"{p.path}: {p.message}" for p in found)
    text = f"{deed} the space {space.name} in {space.path}."
    return done(space.config.get("id"), text, warnings, path=space.path)
