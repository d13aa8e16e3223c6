"""The demo space: a small team's files, and finished jobs that wait to be read."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from string import Template

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock, home
from spacekeeper.base.text.names import first_free
from spacekeeper.services.setup.setup import DEMO_NAME
from spacekeeper.space import Space
from spacekeeper.store.core import foundation

_PEOPLE = {"Maya": "Shop", "Owen": "Growing", "Dev": "Website"}


def create_demo(folder: Path | None = None) -> Space:
    """Always a fresh one, as an earlier demo may hold the person's own edits by now."""
    if folder is None:
        spaces = home.spaces_folder()
        folder = spaces / first_free("Demo", "", lambda name: (spaces / name).exists())
    if not foundation.adoption(folder).is_empty or foundation.is_space(folder):
        raise SpaceError("exists", f"{folder} is not empty. The demo needs a folder of its own.")
    _write_files(folder)
    space = Space.create(folder, DEMO_NAME)
    try:
        space.team.form(lead="librarian")
        for name, role in _PEOPLE.items():
            space.team.add(name, role, kind="person")
        space.skills.review("product-page")
        space.model.set(ModelChoice("builtin"))
        _queue_jobs(space)
    except BaseException:
        space.close()
        raise
    return space


def _queue_jobs(space: Space) -> None:
    """One on each of the last few days, all with the same failure, and a chat of today."""
    earlier = sorted((RESOURCES / "demo" / "site-jobs").glob("*.jsonl"), reverse=True)
    for days_ago, file in enumerate(earlier, 1):
        started = (clock.now() - timedelta(days_ago)).isoformat()
        space.learning.queue(replace(open_transcript(file), started=started))
    space.learning.queue(RESOURCES / "demo" / "job.json")
    for job in space.jobs.list():  # What a private job teaches could reach the person's own root.
        space.sync.sharing.share_job(job.id)


def _write_files(folder: Path) -> None:
    """`$day3` is three days ago, so that the team has always just been at work."""
    days = {f"day{ago}": (clock.today() - timedelta(ago)).isoformat() for ago in range(14)}
    source = RESOURCES / "demo" / "space"
    for file in filter(Path.is_file, source.rglob("*")):
        (copy := folder / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(Template(file.read_text("utf-8")).safe_substitute(days).encode())
