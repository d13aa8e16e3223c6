"""Commands that start something: a space, the window, the demo."""

import gc
import os
import shlex
import shutil
import sys
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.cli import learning, model
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, done
from spacekeeper.cli.terminal import can_ask, require_consent, tell
from spacekeeper.services.connect.registry import around
from spacekeeper.space import Space
from spacekeeper.store.core.foundation import adoption, is_space, space_above

commands = Commands()


def find_space(arguments: Arguments) -> Path | None:
    if named := arguments.space or os.environ.get("SPACEKEEPER_SPACE"):
        return Path(named)
    return space_above(Path.cwd()) or next((c.space for c in around(Path.cwd())), None)


def no_space_here() -> SpaceError:
    """It must not tell someone who has a space to make another."""
    from spacekeeper.store.care import known_spaces

    if not (known := known_spaces.listed()):
        remedy = "Run this inside one, pass --space, or make one with `setup` or `init`."
    else:
        where = shlex.quote(str(known[0].folder)) if len(known) == 1 else "DIR (see `spaces`)"
        remedy = f"Run this inside one or in a connected project, or pass --space {where}"
    return SpaceError("no_space", f"No space was found. {remedy}")


@commands.anywhere(
    "init",
    arg("folder", "where the space goes", metavar="DIR", type=Path),
    arg("--name", "its name; by default the folder's", default=""),
    flag("--dry-run", "only show what would be adopted"),
    flag("--yes", "do not ask before adopting files"),
)
def init(arguments: Arguments) -> Answer:
    """Make a space of a folder."""
    plan = adoption(arguments.folder.expanduser().resolve())
    data = {"path": str(plan.folder), "adopted": plan.adopted, "left_alone": plan.left_alone}
    if arguments.dry_run:
        return Answer(data, "\n".join([plan.describe(), *plan.adopted]))
    asks = can_ask(arguments) and not is_space(plan.folder)
    if asks and not plan.is_empty:
        require_consent(plan.describe())
    with Space.create(plan.folder, arguments.name) as space:
        warnings = [f"{p.path}: {p.message}" for p in space.health.report().problems]
        warnings += [plan.advice] if plan.advice and not asks else []
        adopted = f", adopting {len(plan.adopted):,} of its files" if plan.adopted else ""
        text = f"Made the space {space.name} in {space.path}{adopted}."
        return done(space.config.get("id"), text, warnings, **data)


@commands.anywhere("repair")
def repair(arguments: Arguments) -> Answer:
    """Set aside a damaged history or state file, and go on from today's files."""
    with Space.repair(find_space(arguments) or Path.cwd()) as space:
        return done(str(space.path), space.repaired)


@commands.anywhere("open", arg("folder", "a space", metavar="DIR", nargs="?", type=Path))
def open_window(arguments: Arguments) -> Answer:
    """Open the window."""
    folder = arguments.folder or find_space(arguments)
    if not _has_display():
        if folder:
            raise SpaceError(
                "no_display", "There is no display for the window; --help lists the commands."
            )
        tell("There is no display, so here is the demo in the terminal.\n")
        return demo(arguments)
    gc.disable()  # The window collects for itself, and loads sooner without.
    try:
        from spacekeeper.ui.app import run_window
    except ImportError as error:
        raise SpaceError("no_qt", f"The window needs a system library: {error}") from error
    return Answer({"status": "closed"}, "", exit_code=run_window(folder))


@commands.anywhere(
    "demo", arg("folder", "an empty folder for it", metavar="DIR", nargs="?", type=Path)
)
def demo(arguments: Arguments) -> Answer:
    """Make a demo space, and read its finished jobs."""
    from spacekeeper.demo import create_demo

    with create_demo(arguments.folder) as space:
        model.download(space, arguments)
        jobs = [space.learning.read(job.id) for job in space.jobs.waiting()]
        read = learning.answer_for_all(space, jobs)
        folder = shlex.quote(str(space.path))
        steps = ("inbox list", "inbox apply ID", "memory search WORDS", "brief")
        text = "\n".join(
            [
                f"Made the demo space {space.name}, with {space.memory.count()} memories.",
                f"\n{read.text}\n\nNext:",
                f"  cd {folder}",
                *(f"  {shlex.quote(_program())} {step}" for step in steps),
            ]
        )
        return Answer(
            learning.answer(space, jobs[-1]).data | read.data | {"path": str(space.path)}, text
        )


def _program() -> str:
    beside_python = shutil.which("spacekeeper", path=Path(sys.executable).parent)
    return "spacekeeper" if shutil.which("spacekeeper") else beside_python or "spacekeeper"


def _has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, names))
