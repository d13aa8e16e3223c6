"""Changes the outdated statements of a memory and keeps the rest as it was written."""

import re

from spacekeeper.base.text.lists import fenced, item_on
from spacekeeper.services.learning.sentences import Span, statements
from spacekeeper.services.learning.similarity import overlap, share_found
from spacekeeper.services.learning.words import wording

_SAME_SUBJECT = 0.4
_CARRIED_OVER = 0.6
_HEADING = re.compile(r"\s*#{1,6}\s")
_ENDINGS = ".;!。；"


def new_statements(old: str, new: str) -> list[str]:
    """The statements of `new` that `old` does not have."""
    known = {_key(span.of(old)) for span in statements(old)}
    return [span.of(new) for span in statements(new) if _key(span.of(new)) not in known]


def replaceable(text: str) -> list[Span]:
    """The statements that a sentence can stand in for: neither headings nor code."""
    lines = fenced(text.split("\n"))
    prose = (
        " " * len(line) if is_code or _HEADING.match(line) else line for line, is_code in lines
    )
    return statements("\n".join(prose))


def replace_statement(text: str, span: Span, statement: str) -> str:
    before, old, after = text[: span.start], span.of(text), text[span.end :]
    if old.endswith((";", "；")):
        statement = statement.rstrip(_ENDINGS) + old[-1]
    elif statement.endswith(";") or (old.endswith(".") and statement[-1] not in _ENDINGS):
        statement = statement.rstrip(";") + "."
    return before + statement + after


def keep_the_rest(old: str, new: str, quote: str) -> str:
    """`new`, unless it loses something unrelated: then `old` with what is new worked into it."""
    added, lost = new_statements(old, new), new_statements(new, old)
    count = len(statements(old))
    if count == 1 or (len(added) == len(lost) == 1 and overlap(added[0], lost[0]) > 0):
        return new
    said = wording(" ".join([*added, quote])).words
    if all(_is_carried_over(statement, said) for statement in lost):
        return new
    return _worked_in(old, added)


def _is_carried_over(statement: str, said: frozenset[str]) -> bool:
    words = wording(statement).words
    return len(words & said) >= _CARRIED_OVER * len(words)


def _worked_in(old: str, added: list[str]) -> str:
    free = replaceable(old)
    replacements: dict[Span, str] = {}
    appended = []
    for statement in added:
        scored = [
            (overlap(span.of(old), statement), share_found(statement, span.of(old)), span)
            for span in free
        ]
        if scored and (best := max(scored))[0] >= _SAME_SUBJECT:
            replacements[best[2]] = statement
            free.remove(best[2])
        else:
            appended.append(statement)
    for span in sorted(replacements, reverse=True):
        old = replace_statement(old, span, replacements[span])
    return _append(old.rstrip(), " ".join(appended)) if appended else old


def _append(text: str, addition: str) -> str:
    last = item_on(text.rpartition("\n")[2])
    if last and not (last.indent or last.is_numbered):
        return f"{text}\n{last.bullet} {addition}"
    return f"{text}\n\n{addition}"


def _key(statement: str) -> str:
    return " ".join(statement.casefold().rstrip(_ENDINGS).split())
