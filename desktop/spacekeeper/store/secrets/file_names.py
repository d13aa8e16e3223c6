"""The space's own secrets in paths, where a name made from a title spells them its own way."""

from collections.abc import Mapping
from functools import lru_cache

from spacekeeper.base.text.names import slug
from spacekeeper.store.secrets.detection import find_own_secrets
from spacekeeper.store.secrets.own import SHORTEST_VALUE

_IN_ITS_PLACE = "masked"


def without_secrets(path: str, own: Mapping[str, str]) -> str:
    """The top folder stays, as it says what the file is; so does the name that a skill goes by."""
    parts = path.split("/")
    fixed = 2 if parts[0] == "skills" else 1
    return "/".join([*parts[:fixed], *(_cleaned(name, own) for name in parts[fixed:])])


def _cleaned(name: str, own: Mapping[str, str]) -> str:
    for finding in reversed(find_own_secrets(name, own)):
        name = name[: finding.start] + _IN_ITS_PLACE + name[finding.end :]
    for spelling in filter(None, map(_as_in_a_name, own.values())):
        name = name.replace(spelling, _IN_ITS_PLACE)
    return name


@lru_cache(maxsize=256)
def _as_in_a_name(value: str) -> str:
    spelling = slug(value, "")
    return spelling if len(spelling) >= SHORTEST_VALUE else ""
