"""Going on after history has been damaged."""

from contextlib import suppress
from pathlib import Path

from spacekeeper.base.system import clock, disk
from spacekeeper.base.text.names import first_free
from spacekeeper.store.core.paths import EVENT_LOG, PRIVATE_FOLDER

DAMAGED = "history_damaged"
ARRIVING = "history_arriving"
UNREADABLE = {DAMAGED, ARRIVING}


def set_history_aside(root: Path) -> None:
    """Nothing is deleted. The next opening starts a history from today's files."""
    import filelock

    private = root / PRIVATE_FOLDER
    with filelock.FileLock(private / "lock"):
        name = f"damaged-{clock.now():%Y%m%d-%H%M%S}"
        (aside := private / first_free(name, "", lambda n: (private / n).exists())).mkdir()
        for part in (private / "journal", root / EVENT_LOG, private / "history"):
            with suppress(FileNotFoundError):
                disk.replace(part, aside / part.name)
