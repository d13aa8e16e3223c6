"""Text that every kind of program needs: for the agent, and about what it does."""

import json
import re
from collections.abc import Mapping
from textwrap import indent

from spacekeeper.agents.injected import BRIEF_TAG
from spacekeeper.agents.programs.base import Assignment
from spacekeeper.agents.records import as_string

REFUSAL = "The person refused this action. Do not try it in another way."
LONGEST_TITLE = 160

_OUR_TAG = re.compile(rf"</?{BRIEF_TAG}(?: [^<>\n]*)?>")


def tagged(*parts: str) -> str:
    """One block that learning will not take for a person's words, whatever tags it holds."""
    text = "\n\n".join(filter(None, (_without_tags(part).strip() for part in parts)))
    return f"<{BRIEF_TAG}>\n{text}\n</{BRIEF_TAG}>" if text else ""


def _without_tags(text: str) -> str:
    # A space, so that what stood around a tag cannot join into a new one.
    return _OUR_TAG.sub(" ", text)


def recap_of(assignment: Assignment) -> str:
    return f"The thread so far:\n\n{assignment.recap}" if assignment.recap.strip() else ""


def one_line(text: str) -> str:
    """Cut between words only, since half of a secret could no longer be masked."""
    line = " ".join(text.split(maxsplit=LONGEST_TITLE))
    if len(line) <= LONGEST_TITLE:
        return line
    return f"{line[:LONGEST_TITLE].rpartition(' ')[0]} …".lstrip()


def title_of(tool: str, subject: str) -> str:
    return one_line(f"{tool}: {subject}" if subject else tool)


def details_of(fields: Mapping[str, object]) -> str:
    """A field a line. Further lines are indented, so that a value cannot pose as a field."""
    lines = []
    for name, value in fields.items():
        if value is not None:
            text = value if isinstance(value, str) else _as_json(value)
            body = "\n" + indent(text, "    ", bool) if "\n" in text else f" {text}"
            lines.append(f"{name}:{body}")
    return as_string("\n".join(lines))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2, sort_keys=True)


def logged_out(title: str, remedy: str, said: str = "") -> str:
    cause = f" It said: {said}" if said else ""
    return f"{title} is not logged in. {remedy} in a terminal, then retry.{cause}"


def count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0
