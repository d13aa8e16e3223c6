"""One line of `tasks.md`: a box, an id, the text, and fields in brackets."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.lists import item_on

_ID = re.compile(r"`([^`]+)`")
# Only brackets that hold one of these are fields. Any others are part of the text.
_KNOWN = re.compile(
    r"(?:^|;)\s*(?:(?:routine|source|assignee|state|thread|run)\s*:|(?:added|done|due):?\s+\d)",
    re.I,
)
# Words typed after the fields belong to the text.
_BEFORE_A_NOTE = re.compile(r"\((?=[^()]*\badded:? \d)[^()]*\)", re.I)
_KEY = re.compile(r"([^\s:]*)\s*:?\s*(.*)")
_DATED = ("added", "done")
_NOT_IN_A_VALUE = str.maketrans("();", "[],")


class TaskLine(NamedTuple):
    bullet: str  # With the space before it.
    mark: str  # What is in the box.
    id: str
    text: str
    fields: Mapping[str, str]  # Each as it is written, by its key in lower case.
    remark: str = ""

    def get(self, key: str) -> str:
        found = _KEY.match(self.fields.get(key, ""))
        return found[2] if found else ""

    def having(self, **values: str) -> "TaskLine":
        """An empty value takes its field away."""
        fields = dict(self.fields)
        for key, value in values.items():
            safe = one_line(value).translate(_NOT_IN_A_VALUE)
            fields[key] = safe and (f"{key} {safe}" if key in _DATED else f"{key}: {safe}")
        return self._replace(fields={key: field for key, field in fields.items() if field})

    def __str__(self) -> str:
        written = (self.fields[key] for key in sorted(self.fields, key="done".__eq__))
        fields = "; ".join(filter(None, written))
        parts = (self.id and f"`{self.id}`", self.text, fields and f"({fields})")
        return " ".join([self.bullet, f"[{self.mark or ' '}]", *filter(None, parts)]) + self.remark


def parse(line: str) -> TaskLine | None:
    if not ((item := item_on(line)) and (box := item.box)):
        return None
    named = _ID.match(box[1])
    text, fields = box[1][named.end() if named else 0 :].strip(), {}
    if named and not _has_fields(text) and (found := _BEFORE_A_NOTE.search(text)):
        text = f"{text[: found.start()]}{text[found.end() :].strip()} {found[0]}"
    if _has_fields(text):
        opening = _last_opening(text)
        text, inside = text[:opening].rstrip(), text[opening + 1 : -1]
        for field in filter(None, map(str.strip, inside.split(";"))):
            key = re.split(r"[\s:]", field, maxsplit=1)[0].lower()
            fields[field if key in fields else key] = field
    task_id = named[1].strip() if named else ""
    return TaskLine(item.indent + item.bullet, box[0], task_id, text, fields, item.remark)


def _has_fields(text: str) -> bool:
    opening = _last_opening(text)
    return opening >= 0 and bool(_KNOWN.search(text[opening + 1 : -1]))


def _last_opening(text: str) -> int:
    """Where the bracket that ends the text was opened; -1 if there is none."""
    depth = 0
    for index in range(len(text) - 1, -1, -1):
        depth += (text[index] == ")") - (text[index] == "(")
        if depth <= 0:
            return index if index < len(text) - 1 else -1
    return -1
