"""The keys that say where a memory holds and when it is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.front_matter import Document, Value
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.records.memory.patterns import EXCEPT, fault_of_glob, fault_of_pattern

TYPES = ("fact", "preference", "decision", "reference", "lesson")
LISTS = ("tags", "cues", "when", "paths", "requires")
MOST_OF_A_LIST = 50
_FAULTS = {"when": fault_of_pattern, "requires": fault_of_pattern, "paths": fault_of_glob}
_WITH_EXCEPTIONS = ("when", "paths")
_NO_TRIGGER = "A guard needs a command (`when`) or files (`paths`) to stop."


@dataclass(frozen=True, kw_only=True)
class Keys:
    """A change to a memory's keys. None leaves one as it is, and an empty value takes it away."""

    type: str | None = None
    project: str | None = None
    tags: Sequence[str] | None = None
    cues: Sequence[str] | None = None
    when: Sequence[str] | None = None
    guard: bool | None = None
    paths: Sequence[str] | None = None
    requires: Sequence[str] | None = None
    failure: str | None = None  # The key of the failure that a lesson answers.
    more_tags: Sequence[str] = ()  # Beside those that it has.

    def put_into(self, document: Document) -> Document:
        """It raises, with the cause, for a value that could not work."""
        if self.type not in (None, *TYPES):
            raise SpaceError("invalid", f"A memory's type is one of {', '.join(TYPES)}.")
        if self.more_tags:
            tags = list_in(document, "tags") if self.tags is None else self.tags
            return replace(self, tags=(*tags, *self.more_tags), more_tags=()).put_into(document)
        for name, value in self._values():
            # An empty project is written down, so that nobody offers to sort the memory.
            is_written = value or name == "project"
            document = document.with_value(name, value) if is_written else document.without(name)
        has_trigger = document.items("when") or document.items("paths")
        if self.guard and not has_trigger:
            raise SpaceError("bad_pattern", _NO_TRIGGER)
        return document if has_trigger else document.without("guard")

    def _values(self) -> Iterator[tuple[str, Value]]:
        for name, value in ((field.name, getattr(self, field.name)) for field in fields(self)):
            if value is None or name == "more_tags":
                continue
            if name not in LISTS:
                yield name, one_line(value) if isinstance(value, str) else value
                continue
            given = [item for item in value if item]
            if fault := _first_fault(name, given):
                raise SpaceError("bad_pattern", fault)
            if len(given) > MOST_OF_A_LIST:
                raise SpaceError("invalid", f"`{name}` can have {MOST_OF_A_LIST} entries.")
            yield name, _cleaned(name, given)


def list_in(document: Document, name: str) -> tuple[str, ...]:
    """As people write it: a list, one value, or values between commas. Less those at fault."""
    sound = tuple(item for item in _written(document, name) if not _fault(name, item))
    return () if _has_only_exceptions(name, sound) else sound


def fault_in(document: Document) -> str:
    faults = (_first_fault(name, _written(document, name)) for name in _FAULTS)
    is_idle = is_on(document, "guard") and not (document.items("when") or document.items("paths"))
    return next(filter(None, faults), _NO_TRIGGER if is_idle else "")


def is_on(document: Document, name: str) -> bool:
    return document.get(name).lower() in ("true", "yes", "on", "1")


def _written(document: Document, name: str) -> tuple[str, ...]:
    values = document.values(name, at_commas=name not in ("when", "requires"))
    return _cleaned(name, values[:MOST_OF_A_LIST])


def _cleaned(name: str, items: Sequence[str]) -> tuple[str, ...]:
    bare = (one_line(item).lstrip("#") if name == "tags" else one_line(item) for item in items)
    return tuple(filter(None, dict.fromkeys(bare)))


def _first_fault(name: str, items: Sequence[str]) -> str:
    if _has_only_exceptions(name, items):
        return f"`{name}` has only exceptions, which begin with {EXCEPT}. Name what it holds for."
    return next(filter(None, (_fault(name, item) for item in items)), "")


def _has_only_exceptions(name: str, items: Sequence[str]) -> bool:
    return name in _WITH_EXCEPTIONS and bool(items) and all(i.startswith(EXCEPT) for i in items)


def _fault(name: str, item: str) -> str:
    bare = item.removeprefix(EXCEPT) if name in _WITH_EXCEPTIONS else item
    cause = _FAULTS[name](bare) if name in _FAULTS else ""
    return cause and f"“{shorten(item, 60)}” cannot be used for `{name}`. {cause}"
