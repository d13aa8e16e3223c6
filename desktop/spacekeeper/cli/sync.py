"""Commands that share a space or keep it safe: the remote, sync, clone, backups and purging."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import launch
from spacekeeper.cli.arguments import arg, count, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, done
from spacekeeper.cli.terminal import can_ask, progress_line, require_consent
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import Choices
from spacekeeper.services.sync.status import SyncStatus
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.services.sync.private import Syncing

commands = Commands()
_ADDRESS = "any git address, or a folder such as one on a shared drive"
_URL = arg("url", _ADDRESS)
_PRIVATE = flag("--private", "the remote of your own User and Agent roots")
_FOLDER = arg("folder", "a new or empty folder", metavar="DIR", type=Path)
_REFUSED: dict[str, Any] = {"metavar": "PATH", "action": "append", "default": []}


@contextmanager
def _progress(arguments: Arguments, patience: int | None = None) -> Iterator[Progress]:
    with progress_line(arguments) as show:
        yield Progress(lambda step: show(step.doing, step.done, step.total), patience=patience)


def _syncing(space: Space, arguments: Arguments) -> "Syncing":
    return space.sync.private if arguments.private else space.sync


@commands.in_space(
    "remote set",
    arg("url", f"{_ADDRESS}; by default the one that is set", nargs="?"),
    arg("--transcripts", "share jobs' transcripts too", choices=("on", "off")),
    arg("--sync", "by itself, or only when you ask", choices=("automatic", "manual")),
    _PRIVATE,
)
def remote_set(space: Space, arguments: Arguments) -> Answer:
    """Set where this machine syncs the space to."""
    syncing = _syncing(space, arguments)
    # An address that came with a copy of the folder is trusted only by naming it.
    kept = status.url if (status := syncing.status()).is_trusted else ""
    remote = syncing.set_remote(
        kept if arguments.url is None else arguments.url,
        transcripts=arguments.transcripts and arguments.transcripts == "on",
        manual=arguments.sync and arguments.sync == "manual",
    )
    goes = _preview(syncing)
    text = f"The remote is {remote.url}.\n{goes.text}\n{_mode(syncing.status(), arguments)}"
    return done(remote.url, text, **fields(goes.data))


@commands.in_space("remote show", _PRIVATE)
def remote_show(space: Space, arguments: Arguments) -> Answer:
    """Print the remote and what is yet to be sent, without asking it."""
    status = _syncing(space, arguments).status()
    lines = [
        status.url + ("" if status.is_trusted else " (not set by a person on this machine)"),
        f"Last synced: {f'{status.synced[:19]}Z' if status.synced else 'never'}",
        f"Not sent yet: {', '.join(status.unsent) or 'nothing'}",
        _mode(status, arguments),
        *([status.warning] if status.warning else []),
        f"Transcripts: {'shared' if status.transcripts else 'not shared'}",
        *([f"Last attempt: {status.error}"] if status.error else []),
        *(f"Refused: {problem.path}: {problem.message}" for problem in status.refused),
    ]
    without = status.error or "No remote is set."
    return Answer(status, "\n".join(lines) if status.url else without)


@commands.in_space("remote remove", _PRIVATE)
def remote_remove(space: Space, arguments: Arguments) -> Answer:
    """Stop syncing on this machine. The remote keeps what it has."""
    _syncing(space, arguments).remove_remote()
    return done("remote", "The remote is no longer set.")


@commands.anywhere("remote send")
def remote_send(arguments: Arguments) -> Answer:
    """Wait until an automatic sync is due, and do it. Spacekeeper starts this by itself."""
    from spacekeeper.services.sync import background

    if (folder := launch.find_space(arguments)) is None:
        raise SpaceError("no_space", "No space was found. Pass --space.")

    @contextmanager
    def opened() -> Iterator[background.Turn]:
        with Space.open(folder) as space:
            yield space.sync.automatic.turn

    background.work(folder.expanduser().resolve(), opened)
    return done("remote", "")


@commands.in_space(
    "sync",
    flag("--dry-run", "only list what it would send"),
    _PRIVATE,
    flag("--record", "exchange only the work record"),
    flag("--unattended", "as --record, but only once a person has synced with this remote"),
    arg("--wait", "give up on the remote after this long", metavar="SECONDS", type=count),
    flag("--accept-rewrite", "go on with a remote whose history was rewritten"),
    arg("--keep-ours", "replace or remove a refused file on the remote", **_REFUSED),
    arg("--false-alarm", "take in a file that was refused for a secret", **_REFUSED),
)
def sync(space: Space, arguments: Arguments) -> Answer:
    """Take in the remote's changes, and send this machine's."""
    syncing = _syncing(space, arguments)
    if arguments.dry_run:
        return _preview(syncing)
    if arguments.private and (arguments.record or arguments.unattended):
        raise SpaceError("invalid", "Your roots have no work record. Sync them whole.")
    paths = (tuple(arguments.keep_ours), tuple(arguments.false_alarm))
    choices = Choices(arguments.accept_rewrite, *paths)
    with _progress(arguments, arguments.wait) as progress:
        if arguments.private:
            synced = syncing.run(progress, choices)
        else:
            part = {"only_record": arguments.record, "unattended": arguments.unattended}
            synced = space.sync.run(progress, choices, **part)
    return done(syncing.status().url, synced.summary, synced.warnings, **fields(synced))


@commands.in_space(
    "job share",
    arg("id", "a job's id", nargs="?"),
    arg("--project", "all jobs in or below this folder, later ones too", metavar="DIR"),
    flag("--off", "make it private again"),
)
def job_share(space: Space, arguments: Arguments) -> Answer:
    """Let a private job, and the proposals that wait from it, travel."""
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


@commands.in_space(
    "backup",
    arg("archive", "the zip file to write", metavar="FILE", type=Path),
    flag("--roots", "include your own User and Agent roots"),
)
def backup(space: Space, arguments: Arguments) -> Answer:
    """Write the space's files and history to one archive."""
    with _progress(arguments) as progress:
        made = space.sync.back_up(arguments.archive, progress, with_roots=arguments.roots)
    return done(made.path, made.summary, made.warnings, **fields(made))


@commands.anywhere(
    "restore",
    arg("archive", "a backup", metavar="FILE", type=Path),
    _FOLDER,
    flag("--roots", "also put back the files of your User and Agent roots"),
)
def restore(arguments: Arguments) -> Answer:
    """Verify a backup, and make a space of it."""
    from spacekeeper.services.sync.backup import holds_roots

    has_roots = holds_roots(arguments.archive.expanduser())
    if arguments.roots and not has_roots:
        raise SpaceError("not_found", "This backup holds no roots. Restore it without --roots.")
    with _progress(arguments) as progress:
        space = Space.restore(arguments.archive, arguments.folder, progress)
    with space:
        if arguments.roots:
            files = counted(space.sync.private.restore(arguments.archive), "file")
            return _arrived(space, f"Put back {files} of your roots. Verified and restored")
        left = ["The backup's User and Agent roots were left out. --roots puts them back."]
        return _arrived(space, "Verified and restored", *(left if has_roots else ()))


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


def _mode(status: SyncStatus, arguments: Arguments) -> str:
    command = "`sync --private`" if arguments.private else "`sync`"
    if status.is_automatic:
        return "It syncs by itself."
    if status.is_manual:
        return f"Sync is manual: nothing is sent or fetched until you run {command}."
    return f"Nothing is sent until you run {command} once. From then on it syncs by itself."


def _preview(syncing: "Syncing") -> Answer:
    found = syncing.preview()
    return Answer(found, "\n".join([*(f"  {line}" for line in found.lines), found.summary]))


def _arrived(space: Space, deed: str, *notes: str) -> Answer:
    found = (*space.health.report().problems, *space.health.waiting())
    warnings = (*(f"{p.path}: {p.message}" for p in found), *notes)
    text = f"{deed} the space {space.name} in {space.path}."
    return done(space.config.get("id"), text, warnings, path=space.path)
