"""What a row list shows, and the index that keeps a long one cheap. Safe on any thread."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

_AGES = [
    ("y", 31_536_000),
    ("mo", 2_592_000),
    ("w", 604_800),
    ("d", 86_400),
    ("h", 3600),
    ("m", 60),
]


class Row(NamedTuple):
    """`time` is in seconds since the epoch; `warn` is a problem, shown in place of `detail`."""

    key: str
    title: str
    detail: str = ""
    icon: str = "file-text"
    time: float | None = None
    group: str = ""
    warn: str = ""


class RowIndex(NamedTuple):
    """The keys in order, each key's position, and the label at each group's first position."""

    keys: list[str]
    positions: Mapping[str, int]
    groups: Mapping[int, str]

    @classmethod
    def of(cls, keys: list[str], groups: Mapping[int, str] | None = None) -> "RowIndex":
        return cls(keys, {key: position for position, key in enumerate(keys)}, groups or {})

    def runs(self, keys: list[str]) -> Iterator[range]:
        """Where `keys` are now. Halving finds unbroken runs without a look-up per key."""
        start = self.positions.get(keys[0]) if keys else None
        end = 0 if start is None else start + len(keys)
        if (
            start is not None
            and self.keys[end - 1 : end] == keys[-1:]
            and self.keys[start:end] == keys
        ):
            yield range(start, end)
        elif len(keys) > 1 and not self.positions.keys().isdisjoint(keys):
            yield from self.runs(keys[: len(keys) // 2])
            yield from self.runs(keys[len(keys) // 2 :])


def index_rows(items: Sequence[Item], to_row: Callable[[Item], Row]) -> RowIndex:
    """Index `items` by converting each one. For a long list, call it off the UI thread."""
    keys, groups, group = [], {}, ""
    for position, row in enumerate(map(to_row, items)):
        keys.append(row.key)
        if row.group and row.group != group:
            groups[position] = row.group
        group = row.group
    return RowIndex.of(keys, groups)


def short_age(seconds: float) -> str:
    """An age as "now", "12m", "2h", "3d", "1w", "4mo" or "2y"."""
    return next((f"{int(seconds // size)}{unit}" for unit, size in _AGES if seconds >= size), "now")
