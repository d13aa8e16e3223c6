"""One thing that a connection adds to a config file."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

# What an editor must remember of a file to undo its work there.
Notes = dict[str, str]


class Addition(NamedTuple):
    """An entry is a key that only we use, a default yields to any value, an item joins a list."""

    kind: Literal["entry", "default", "item"]
    keys: Sequence[str]
    value: Any

    def is_in(self, data: Any) -> bool:
        found = value_at(data, self.keys)
        if self.kind == "item":
            return isinstance(found, list) and any(map(self.is_item, found))
        return found is not None

    def is_item(self, item: Any) -> bool:
        """A hook is still ours after someone has changed its timeout or its matcher."""
        commands = commands_of(self.value)
        return bool(commands <= commands_of(item) if commands else item == self.value)

    def check_room(self, data: Any) -> None:
        """Raises ValueError where the file has something of another shape in the way."""
        for depth in range(len(self.keys) + (self.kind == "item")):
            found = value_at(data, self.keys[:depth], missing=...)
            wanted, name = (
                (list, "a list") if depth == len(self.keys) else (dict, "a table of keys")
            )
            if found is not ... and not isinstance(found, wanted):
                raise ValueError(f"{'.'.join(self.keys[:depth]) or 'its top level'} is not {name}")


def value_at(data: Any, keys: Sequence[str], missing: Any = None) -> Any:
    for key in keys:
        if not isinstance(data, dict) or key not in data:
            return missing
        data = data[key]
    return data


def nested(keys: Sequence[str], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def commands_of(group: Any) -> set[str]:
    """Of a group of hooks, or of a hook by itself."""
    is_hook = value_at(group, ["type"]) == "command"
    hooks = [group] if is_hook else value_at(group, ["hooks"])
    return {str(value_at(h, ["command"])) for h in hooks} if isinstance(hooks, list) else set()
