"""What a skill and its files may be called, so that they work on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.names import slug
from spacekeeper.store.core.paths import is_safe

LONGEST_NAME = 64
NAME_RULE = (
    f"A skill's name has up to {LONGEST_NAME} lower-case letters and digits, "
    "with single hyphens between them"
)
_LONGEST_PATH = 1024


def folder_of(name: str) -> str:
    return f"skills/{name}"


def is_valid_name(name: str) -> bool:
    is_normal = name == unicodedata.normalize("NFKC", name).lower()
    is_words = all(word.isalnum() for word in name.split("-"))
    return is_normal and is_words and len(name) <= LONGEST_NAME and is_portable(name)


def require_name(name: str) -> None:
    if not is_valid_name(name):
        raise SpaceError("invalid_name", f"{NAME_RULE}, such as {name_from(name)}.")


def name_from(*titles: str) -> str:
    """A valid name from the first of `titles` that gives one."""
    for title in titles:
        if is_valid_name(title):
            return title
        letters = unicodedata.normalize("NFKC", title)
        bare = "".join(c for c in letters if not unicodedata.category(c).startswith("M"))
        if re.search(r"[^\W_]", bare) and is_valid_name(name := slug(bare, "skill")):
            return name
    return "skill"


def free_name(name: str, is_taken: Callable[[str], bool]) -> str:
    numbered = (f"{name[: LONGEST_NAME - len(str(n)) - 1].rstrip('-')}-{n}" for n in count(2))
    return next(other for other in numbered if not is_taken(other)) if is_taken(name) else name


def called(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else counted(len(names), "skill")


def some_of(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def is_portable(path: str) -> bool:
    return len(path) <= _LONGEST_PATH and is_safe(path) and all(map(_is_name, path.split("/")))


def require_path(path: str) -> None:
    if not is_portable(path):
        raise SpaceError(
            "invalid_path",
            f"{path!r} is not a path inside a skill that works on Linux, macOS and Windows.",
        )


class Spellings:
    """Finds paths that would be one file, or a file and a folder, where case is ignored."""

    def __init__(self) -> None:
        self._taken: dict[str, str] = {}

    def add(self, path: str) -> str:
        """Take the path, or else answer with what is in its way."""
        *folders, _ = path.split("/")
        places = ["/".join(folders[: n + 1]) + "/" for n in range(len(folders))] + [path]
        keys = {unicodedata.normalize("NFC", p.rstrip("/")).casefold(): p for p in places}
        for key, place in keys.items():
            if self._taken.get(key, place) != place:
                return self._taken[key]
        self._taken |= keys
        return ""


@lru_cache(maxsize=4096)
def _is_name(part: str) -> bool:
    from pathvalidate import is_valid_filename

    return is_valid_filename(part, platform="universal", max_len=255)
