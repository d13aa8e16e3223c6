"""Having a language model judge a run by a case's assertions. Code checks each quote."""

from collections.abc import Mapping
from typing import Any

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.text.codec import well_formed
from spacekeeper.base.text.lines import shorten
from spacekeeper.services.learning.asker import Asker, data_line
from spacekeeper.services.learning.quotes import stands_in
from spacekeeper.services.skills.results import Grade, Result, Run

_GRADE = {
    "type": "object",
    "properties": {
        "number": {"type": "integer"},
        "quote": {"type": "string", "maxLength": 500},
        "passed": {"type": "boolean"},
    },
    "required": ["number", "quote", "passed"],
    "additionalProperties": False,
}
_SCHEMA = {
    "type": "object",
    "properties": {"grades": {"type": "array", "items": _GRADE}},
    "required": ["grades"],
    "additionalProperties": False,
}


def graded(model: Asker, result: Result, run: Run) -> tuple[Grade, ...]:
    """The model is not told which side it judges."""
    room = model.part_size // 2
    share = room // (2 * len(run.texts)) if run.texts else 0
    made = [f"Made the file {path}" for path in run.files]
    lines = [
        data_line(request=shorten(result.prompt, room // 4), expected=result.expected[: room // 4]),
        *(data_line(number=n, assertion=text) for n, text in enumerate(result.assertions, 1)),
        data_line(reply=run.reply[: room - share * len(run.texts)], files=made),
        *(data_line(file=path, text=text[:share]) for path, text in run.texts.items()),
    ]
    system = (RESOURCES / "prompts" / "grade_run.md").read_text(encoding="utf-8")
    rows = model.ask(system, "\n".join(["<run>", *lines, "</run>"]), _SCHEMA).get("grades")
    answers = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    evidence = [run.reply, *made, *run.texts.values()]
    return tuple(
        _checked(text, next((row for row in answers if row.get("number") == n), {}), evidence)
        for n, text in enumerate(result.assertions, 1)
    )


def _checked(assertion: str, answer: Mapping[str, Any], evidence: list[str]) -> Grade:
    """What is missing cannot be quoted, so only a pass needs a quote."""
    quote = well_formed(str(answer.get("quote") or "")).strip()
    # A word or two proves nothing, unless it is a whole line.
    is_found = bool(quote) and any(
        stands_in(quote, text) or quote in map(str.strip, text.splitlines()) for text in evidence
    )
    passed = answer.get("passed")
    verdict = False if passed is False else True if passed is True and is_found else None
    return Grade(assertion, verdict, quote if is_found else "")
