"""`skills/skills.toml`: a line for each skill, edited and merged without touching the others."""

import json
import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import split_lines

PATH = "skills/skills.toml"
Fields = Mapping[str, object]

_HEADING = "# One line for each skill: where it came from, and its switches.\n"
_SWITCHES = ("reviewed", "self_evolving", "enabled")
_KEY = re.compile(r"""[ \t]*([\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')[ \t]*=""")
_LINE = re.compile(
    rf"""{_KEY.pattern}[ \t]*\{{(?:[^"'#\n]|"(?:[^"\\]|\\.)*"|'[^']*')*\}}([ \t]*#[^\r\n]*)?\s*"""
)


@lru_cache(maxsize=8)
def parse(content: bytes | None) -> Mapping[str, Fields]:
    try:
        entries = tomllib.loads((content or b"").decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _broken(str(error)) from error
    for name, fields in entries.items():
        if not isinstance(fields, dict):
            raise _broken(f"{name} is not a table")
        for key in _SWITCHES:
            if not isinstance(fields.get(key, False), bool):
                raise _broken(f"{key} of {name} is neither true nor false")
    return entries


def edited(content: bytes | None, changes: Mapping[str, Fields | None]) -> bytes:
    """The file with these skills' entries set, or taken out for None."""
    before = parse(content)
    changes = {name: fields for name, fields in changes.items() if before.get(name) != fields}
    text = _HEADING if content is None else content.decode("utf-8-sig")
    end = "\r\n" if "\r\n" in text else "\n"
    lines = split_lines(text + end if text and not text.endswith("\n") else text)
    top = next((n for n, line in enumerate(lines) if line.lstrip().startswith("[")), len(lines))
    rows = [(_name_on(line), line) for line in lines[:top]]
    if by_hand := (changes.keys() & before.keys()) - {name for name, _ in rows}:
        return _edited_in_place(content, changes, by_hand)
    waiting = sorted((name for name in changes if name not in before), reverse=True)
    result: list[str] = []
    for name, line in rows:
        while name and waiting and waiting[-1] < name:
            # A comment above a line is about that line; the one at the top is about the file.
            place = len(result)
            while place > 1 and result[place - 1].startswith("#"):
                place -= 1
            result.insert(place, _line(waiting[-1], changes[waiting.pop()], "", end))
        found = _LINE.fullmatch(line) if name in changes else None
        result.append(_line(name, changes[name], found[2] or "", end) if found else line)
    result += [_line(name, changes[name], "", end) for name in reversed(waiting)]
    return "".join(result + lines[top:]).encode()


def changed_in(before: bytes, after: bytes) -> set[str]:
    """The skills whose entries are new or other. Of a thousand lines, one has usually changed."""
    lines = set(after.splitlines()) - set(before.splitlines())
    names = {_name_on(decode(line)) for line in lines}
    if "" in names:  # Written by hand, over several lines.
        return {name for name, fields in parse(after).items() if parse(before).get(name) != fields}
    return names


def merged(base: bytes | None, current: bytes | None, wanted: bytes | None) -> tuple[bytes, bool]:
    """Make in `current` what leads from `base` to `wanted`, and say whether that conflicts."""
    old, now, new = map(_by_id, (base, current, wanted))
    gone: dict[str, Fields | None] = {}
    come: dict[str, Fields] = {}
    conflict = False
    for key in old.keys() | new.keys():
        if old.get(key) == new.get(key) or (key in old and key not in now):
            continue
        if key in now:
            gone[str(now[key][""])] = None
        if key in new:
            was, ours, theirs = old.get(key, {}), dict(now.get(key, {})), new[key]
            for field in (f for f in {**was, **theirs} if was.get(f) != theirs.get(f)):
                clashes = ours.get(field) not in (was.get(field), theirs.get(field))
                conflict |= clashes and field != "seen"  # Of two reviews, either will do.
                ours[field] = theirs.get(field)
            name = str(ours.pop(""))
            come[name] = {field: value for field, value in ours.items() if value is not None}
    conflict |= bool((come.keys() - gone.keys()) & parse(current).keys())
    return edited(current, {**gone, **come}), conflict


def _by_id(content: bytes | None) -> dict[str, Fields]:
    """The name becomes the field "", so that a rename merges like any other change."""
    entries: dict[str, Fields] = {}
    for name, fields in parse(content).items():
        key = str(fields.get("id", ""))
        entries[key if key and key not in entries else f"/{name}"] = {"": name, **fields}
    return entries


def _edited_in_place(
    content: bytes | None, changes: Mapping[str, Fields | None], by_hand: set[str]
) -> bytes:
    """Someone wrote these entries as [tables] or with dotted keys, and they stay that way."""
    import tomlkit

    document = tomlkit.parse((content or b"").decode("utf-8-sig"))
    for name in by_hand:
        if (fields := changes[name]) is None:
            del document[name]
            continue
        table = document[name]
        assert isinstance(table, dict)
        for key in table.keys() - fields.keys():
            del table[key]
        table.update({key: value for key, value in fields.items() if table.get(key) != value})
    rest = {name: fields for name, fields in changes.items() if name not in by_hand}
    return edited(tomlkit.dumps(document).encode(), rest)


def _name_on(line: str) -> str:
    if not (found := _LINE.fullmatch(line)):
        return ""
    return next(iter(tomllib.loads(f"{found[1]} = 0"))) if found[1][0] in "\"'" else found[1]


def _line(name: str, fields: Fields | None, comment: str, end: str) -> str:
    return "" if fields is None else f"{_key(name)} = {_value(fields)}{comment}{end}"


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{_key(k)} = {_value(v)}' for k, v in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)


def _broken(cause: str) -> SpaceError:
    return SpaceError(
        "skill_switches",
        f"{PATH} cannot be read ({cause}). Until it is mended, every skill is switched off "
        "and counts as not reviewed.",
    )
