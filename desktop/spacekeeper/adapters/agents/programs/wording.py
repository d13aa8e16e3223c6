"""Text that every kind of program needs: for the agent, and about what it does."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from textwrap import indent

from spacekeeper.adapters.agents.assignment import ToolCall
from spacekeeper.adapters.transcripts.injected import BRIEF_TAG
from spacekeeper.adapters.transcripts.records import as_record, as_string

LONGEST_TITLE = 160

_OUR_TAG = re.compile(rf"</?{BRIEF_TAG}(?: [^<>\n]*)?>")


def tagged(*parts: str) -> str:
    """One block that learning will not take for a person's words, whatever tags it holds."""
    text = "\n\n".join(filter(None, (_without_tags(part).strip() for part in parts)))
    return f"<{BRIEF_TAG}>\n{text}\n</{BRIEF_TAG}>" if text else ""


def _without_tags(text: str) -> str:
    # A space, so that what stood around a tag cannot join into a new one.
    return _OUR_TAG.sub(" ", text)


def headline(text: str) -> str:
    """Its first line. No word is cut, since half of a secret could no longer be masked."""
    text = text.strip()
    line = next(iter(text[: LONGEST_TITLE + 1].splitlines()), "")
    if len(line) > LONGEST_TITLE:
        return f"{line.rpartition(' ')[0]} …".lstrip()
    return line if line == text else f"{line} …"


def title_of(tool: str, subject: str) -> str:
    return headline(f"{tool}: {subject}" if subject else tool)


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
    cause = f" It said: {_unwrapped(said)}" if said else ""
    return f"{title} is not logged in. In a terminal, {remedy}, then retry.{cause}"


def model_failure(title: str, said: str) -> str:
    return (
        f"{title} failed: {_unwrapped(said).rstrip('. ')}. Check its model and login, then retry."
    )


def _unwrapped(said: str) -> str:
    """Some pass on the whole body of their model's HTTP error."""
    with suppress(ValueError, RecursionError):
        error = as_record(as_record(json.loads(said)).get("error"))
        return as_string(error.get("message")) or said
    return said


def notice(title: str, text: str) -> ToolCall:
    """Trouble that does not end the job is shown among the tool calls, once for each title."""
    return ToolCall(title, title, text, "failed")


def retrying(said: str) -> ToolCall:
    return notice("A request to the model failed, and is tried again", _unwrapped(said))


def count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0
