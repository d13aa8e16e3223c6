"""A folder as the remote, as on a drive that several accounts write to."""

import os
import re
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.git_program import run_git
from spacekeeper.store.core.paths import is_litter

# All that `git init` writes in a repository's settings. None of it names a program to run.
_PLAIN_SETTING = re.compile(
    r"\[(?:core|receive|extensions)\]|(?:repositoryformatversion|filemode|bare|symlinks|ignorecase"
    r"|precomposeunicode|sharedrepository|denynonfastforwards|objectformat|refstorage) = \w+|",
    re.IGNORECASE,
)
_WITHOUT_HOOKS = f"git -c 'safe.directory=*' -c core.hooksPath={os.devnull}"


def made_in(folder: Path, name: str) -> Path:
    """The repository that the folder is, or becomes. One that holds other files gets `name.git`."""
    if _is_repository(folder):
        return folder
    if not folder.parent.is_dir() or (folder.exists() and not folder.is_dir()):
        message = f"{folder} cannot be made a folder. If it is on a shared drive, connect that."
        raise SpaceError("bad_remote", message)
    if folder.exists() and not all(map(is_litter, os.listdir(folder))):
        return made_in(folder / f"{name}.git", name)
    try:
        run_git(folder, lambda *_: None, "init", "--bare", "--shared=group", "--template=")
    except SpaceError as error:
        raise SpaceError("bad_remote", f"A remote cannot be made there. {error.message}") from error
    return folder


def far_end(url: str, program: str) -> list[str]:
    """Options for a fetch or a push, whose other half is `upload-pack` or `receive-pack`.

    Git refuses another account's repository, as its hooks and settings would run here. One that
    is still as we made it is let through, without hooks. Any other is left to git's own rules.
    """
    folder = Path(url)
    try:
        settings = (folder / "config").read_text("ascii") if folder.is_absolute() else ""
    except (OSError, ValueError):
        return []
    is_plain = all(_PLAIN_SETTING.fullmatch(line.strip()) for line in settings.splitlines())
    leads_elsewhere = any(os.path.lexists(folder / name) for name in ("commondir", ".git"))
    if "sharedrepository" in settings.lower() and is_plain and not leads_elsewhere:
        return [f"--{program}={_WITHOUT_HOOKS} {program}"] if _is_bare(folder) else []
    return []


def _is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def _is_repository(folder: Path) -> bool:
    """Under any of the names that git tries."""
    return _is_bare(folder) or (folder / ".git").exists() or _is_bare(Path(f"{folder}.git"))
