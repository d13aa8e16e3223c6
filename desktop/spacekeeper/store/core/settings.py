"""`space.toml`: its keys, and reading and editing it."""

import re
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacekeeper.adapters.models.kinds import KINDS
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import read_if_there
from spacekeeper.base.text.durations import duration
from spacekeeper.base.text.toml import parse_toml
from spacekeeper.store.core.content import check_text
from spacekeeper.store.core.paths import PRIVATE_FOLDER, SETTINGS_FILE

FORMAT = 1

Value = bool | int | str


@dataclass(frozen=True)
class Key:
    default: Value
    meaning: str
    least: int = 0
    choices: tuple[str, ...] = ()
    is_duration: bool = False


KEYS = {
    "name": Key("", "The space's name"),
    "memory.give_to_jobs": Key(True, "Give memory to jobs"),
    "memory.search_past_jobs": Key(True, "Let agents search past jobs"),
    "memory.save_after_job": Key(True, "Save memories after a job"),
    "memory.apply_own_words": Key(False, "Apply what I said myself at once"),
    "memory.tidy_weekly": Key(False, "Tidy every week"),
    "search.meaning": Key(
        "english", "The model for searching by meaning", choices=("english", "multilingual", "off")
    ),
    "jobs.keep_transcripts_days": Key(0, "Days to keep a job's transcript; 0 keeps it for good"),
    "knowledge.retention": Key("30d", "How long events and context are kept", is_duration=True),
    "brief.budget": Key(10_000, "The brief's size, in characters", least=1000),
    "model.kind": Key("", "The background model", choices=("", *KINDS)),
    "model.url": Key("", "The model's address"),
    "model.name": Key("", "The model's name at that address"),
    "model.file": Key("", "The local model's GGUF file"),
    "model.daily_tokens": Key(500_000, "The most tokens to spend in a day"),
}
_SWITCH_WORDS = {
    **dict.fromkeys(("true", "on", "yes", "1"), True),
    **dict.fromkeys(("false", "off", "no", "0"), False),
}


@dataclass(frozen=True)
class Settings:
    format: int
    id: str  # A UUID, or empty where the file has none.
    values: Mapping[str, Value]

    @classmethod
    def parse(cls, content: bytes) -> "Settings":
        try:
            check_text(SETTINGS_FILE, content)
        except SpaceError as error:
            raise SpaceError("bad_settings", error.message) from error
        try:
            table = parse_toml(content)
        except ValueError as error:
            raise SpaceError("bad_settings", f"{SETTINGS_FILE} cannot be read: {error}") from error
        version = table.get("format", FORMAT)
        if not isinstance(version, int):
            raise SpaceError("bad_settings", f"In {SETTINGS_FILE}, format must be a number.")
        values = {name: key.default for name, key in KEYS.items()}
        for name, value in _flattened(table).items():
            # A later format may give a key another meaning.
            if name in KEYS and version <= FORMAT:
                values[name] = convert(name, value)
        return cls(version, as_uuid(table.get("id")), values)

    def switch(self, name: str) -> bool:
        return bool(self.values[name])

    def number(self, name: str) -> int:
        return int(self.values[name])

    def text(self, name: str) -> str:
        return str(self.values[name])


def convert(name: str, given: object) -> Value:
    """The value that a key takes for what a person typed."""
    key = key_named(name)
    word = str(given).strip()
    if isinstance(key.default, bool):
        if word.lower() in _SWITCH_WORDS:
            return _SWITCH_WORDS[word.lower()]
        wanted = "true or false"
    elif isinstance(key.default, int):
        if re.fullmatch(r"[0-9][0-9_,]{0,14}", word):
            number = int(re.sub("[_,]", "", word))
            if number >= key.least:
                return number
        wanted = f"a whole number of at least {key.least:,}"
    elif key.is_duration:
        if duration(word):
            return word.lower() + ("d" if word.isdecimal() else "")
        wanted = "a length of time above zero, such as 30d or 720h"
    elif not key.choices or word.lower() in key.choices:
        return word.lower() if key.choices else word
    else:
        wanted = "one of " + ", ".join(filter(None, key.choices))
    raise SpaceError("bad_settings", f"{name} must be {wanted}.")


def key_named(name: str) -> Key:
    if name not in KEYS:
        raise SpaceError("not_found", f"There is no setting {name!r}. Try: {', '.join(KEYS)}.")
    return KEYS[name]


def new_file(name: str) -> bytes:
    start = f'format = {FORMAT}\nid = "{uuid.uuid4()}"\n'.encode()
    switches = {key: KEYS[key].default for key in KEYS if key.startswith("memory.")}
    return with_values(start, {"name": name, **switches})


def with_values(content: bytes, values: Mapping[str, Value]) -> bytes:
    """Comments, order, unknown keys and line ends stay. An empty text removes its key."""
    import tomlkit

    source = content.decode()
    document = tomlkit.parse(source.removeprefix("\ufeff").replace("\r\n", "\n"))
    for name, value in values.items():
        section, _, leaf = name.rpartition(".")
        table: Any = document
        if section:
            table = document.setdefault(_spelling(document, section), tomlkit.table())
        if value == "":
            table.pop(_spelling(table, leaf), None)
        else:
            table[_spelling(table, leaf)] = value
    edited = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in source else "\n")
    return (("\ufeff" if source.startswith("\ufeff") else "") + edited).encode()


def _spelling(table: Mapping[str, Any], name: str) -> str:
    return next((key for key in table if key.lower() == name), name)


def _flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{leaf}".lower(): inner for leaf, inner in value.items()}
        elif name.lower() in {key.partition(".")[0] for key in KEYS if "." in key}:
            raise SpaceError("bad_settings", f"In {SETTINGS_FILE}, {name} must be a [section].")
        else:
            flat[name.lower()] = value
    return flat


def first_id(root: Path) -> str:
    """The id with which history began here. Empty if its file is missing or damaged."""
    with suppress(ValueError):
        return str(uuid.UUID((read_if_there(root / PRIVATE_FOLDER / "id") or b"").decode().strip()))
    return ""


def as_uuid(given: object) -> str:
    """The id names files in this user's folders, so it is never taken as it stands."""
    if not given:
        return ""
    try:
        return str(uuid.UUID(str(given)))
    except ValueError:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, ascii(given)))
