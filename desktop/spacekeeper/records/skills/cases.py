"""A skill's test cases and trigger requests, in the files where Agent Skills keeps them. Pure."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode, well_formed
from spacekeeper.store.core.kinds import MEGABYTE

FOLDER = "evals"
CASES = f"{FOLDER}/evals.json"
TRIGGERS = f"{FOLDER}/eval_queries.json"
_LARGEST = MEGABYTE
_MOST_SALVAGED = 200
_CASE_START = re.compile(r'\{\s*"(?:id|prompt|query|question|should_trigger)"')
# The format's own key, and those that public collections use in its place.
_LIST = ("evals", "cases")
_PROMPT = ("prompt", "query", "question")
_EXPECTED = ("expected_output", "ground_truth")
_CHECKS = ("assertions", "expectations", "expected_behavior")


@dataclass(frozen=True)
class Case:
    prompt: str
    expected: str = ""
    assertions: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # Its input, by their paths in the skill.
    should_trigger: bool | None = None  # Set where it only asks whether the skill is loaded.
    origin: str = ""  # Where it comes from, if not from the skill.
    place: int = -1  # In its file.


class CaseFile(NamedTuple):
    cases: list[Case]
    problems: list[str]


def read_cases(content: bytes | None, path: str = CASES) -> CaseFile:
    """What is malformed is named, and the rest is still read."""
    cases, problems = [], []
    try:
        rows = _rows(_parsed(content, path), path)
    except SpaceError as error:
        rows = list(_whole_rows(decode((content or b"")[:_LARGEST])))
        problems.append(error.message + " Its whole cases are used." * bool(rows))
    for place, row in enumerate(rows):
        try:
            cases.append(_trigger(row, place) if path == TRIGGERS else _case(row, place))
        except ValueError as error:
            problems.append(f"{path}: case {place + 1} is left out, as {error}.")
    return CaseFile(cases, problems)


def file_of(case: Case) -> str:
    return CASES if case.should_trigger is None else TRIGGERS


def with_case(content: bytes | None, name: str, old: Case | None, new: Case | None) -> bytes:
    """The file with one case added, replaced or taken out. Keys that we do not know stay."""
    subject = new or old
    assert subject
    path = file_of(subject)
    if (data := _parsed(content, path)) is None:
        data = [] if path == TRIGGERS else {"skill_name": name, "evals": []}
    rows = _rows(data, path)
    if old and old not in read_cases(content, path).cases:
        raise SpaceError("conflict", f"{path} has changed in the meantime.")
    if new and not new.prompt.strip():
        raise SpaceError("invalid", "A case needs a request.")
    if old and not new:
        del rows[old.place]
    elif new:
        if not old:
            rows.append({} if path == TRIGGERS else {"id": _next_id(rows)})
        row = rows[old.place if old else -1]
        if path == TRIGGERS:
            row |= {"query": new.prompt, "should_trigger": new.should_trigger}
        else:
            row |= {_key(row, _PROMPT): new.prompt, _key(row, _EXPECTED): new.expected}
            row["files"] = list(new.files)
            if not old or new.assertions != old.assertions:  # They may be objects, with more keys.
                row |= {key: [] for key in _CHECKS if key in row}
                row[_key(row, _CHECKS)] = list(new.assertions)
    return well_formed(json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode()


def _parsed(content: bytes | None, path: str) -> Any:
    if len(content or b"") > _LARGEST:
        raise SpaceError("too_large", f"{path} is over 1 MB.")
    try:
        return json.loads(content) if content and content.strip() else None
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}: {error.msg}"
    except (ValueError, RecursionError):
        cause = "it is not text, or is nested too deeply"
    raise SpaceError("invalid", f"{path} is not valid JSON ({cause}).")


def _rows(data: Any, path: str) -> list[Any]:
    rows = data.get(_key(data, _LIST)) if isinstance(data, dict) else [] if data is None else data
    if not isinstance(rows, list):
        raise SpaceError("invalid", f"{path} has no list of cases under “evals”.")
    return rows


def _key(row: Any, keys: tuple[str, ...]) -> str:
    return next((key for key in keys if isinstance(row, dict) and key in row), keys[0])


def _whole_rows(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    for _, start in zip(range(_MOST_SALVAGED), _CASE_START.finditer(text), strict=False):
        with suppress(ValueError, RecursionError):
            if start.start() >= end:
                row, end = decoder.raw_decode(text, start.start())
                yield row


def _case(row: Any, place: int) -> Case:
    prompt, expected = _request(row, _key(row, _PROMPT)), row.get(_key(row, _EXPECTED))
    checks = [text for key in _CHECKS for text in _texts(row, key)]
    expected = well_formed(expected) if isinstance(expected, str) else ""
    return Case(prompt, expected, tuple(dict.fromkeys(checks)), _texts(row, "files"), place=place)


def _trigger(row: Any, place: int) -> Case:
    query = _request(row, "query")
    if not isinstance(should := row.get("should_trigger"), bool):
        raise ValueError("its “should_trigger” is neither true nor false")
    return Case(query, should_trigger=should, place=place)


def _request(row: Any, key: str) -> str:
    if not (isinstance(row, dict) and isinstance(row.get(key), str) and row[key].strip()):
        raise ValueError(f"it has no “{key}”")
    return well_formed(row[key])


def _texts(row: dict[str, Any], key: str) -> tuple[str, ...]:
    """Some write each as an object with a text."""
    found = row.get(key) or []
    items = found if isinstance(found, list) else [found]
    texts = [i.get("text") or i.get("description") if isinstance(i, dict) else i for i in items]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"its “{key}” is not a list of texts")
    return tuple(well_formed(str(text)) for text in texts)


def _next_id(rows: list[Any]) -> int:
    ids = (row.get("id") for row in rows if isinstance(row, dict))
    return max((number for number in ids if isinstance(number, int)), default=0) + 1
