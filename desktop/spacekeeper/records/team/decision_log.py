"""`decisions/log.md`: a decision a line, with who decided. It only grows."""

import hashlib
import os
from typing import NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.text import list_fields
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.lines import one_line, split_lines
from spacekeeper.base.text.lists import Outline
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.draft import Draft

PATH = "decisions/log.md"
_HEADER = "# Decisions\n\nWhat was decided, and by whom. A correction is a new line.\n\n"
DECISION, PROMOTION, REVERT, CORRECTION = "decision", "promotion", "revert", "correction"
TAKEN_BACK, STANDS_AGAIN = "Taken back: ", "Stands again: "
_TOLD_TO_AGENTS = {
    PROMOTION: "Promoted a learning to team memory",
    REVERT: "Reverted a learning of team memory",
}


class Decision(NamedTuple):
    id: str
    text: str
    line: int
    time: str = ""
    actor: str = ""  # Who decided.
    kind: str = DECISION
    proposed_by: str = ""
    scope: str = ""  # The part of its scope under which the lead agent decided.
    learning: str = ""  # The id of the learning that it is about.
    corrects: str = ""  # The id of the decision that it takes back.


def parse(content: bytes | None) -> list[Decision]:
    decisions = []
    for block, item in Outline(decode_exactly(content)).items():
        marked, fields = list_fields.split_fields(item.text)
        text, get = one_line(list_fields.unescaped(marked)), fields.get
        own_id = get("id") or hashlib.sha256(text.encode()).hexdigest()[:12]
        who = (get("at", ""), get("by", ""), get("kind", DECISION))
        more = (get(key, "") for key in ("from", "scope", "learning", "corrects"))
        decisions.append(Decision(own_id, text, block.start + 1, *who, *more))
    return decisions


def append(draft: Draft, actor: Actor, text: str, kind: str = DECISION, **more: str) -> str:
    """Add a line, and answer with its id. `more` are fields of `Decision`."""
    when = f"{clock.now():%Y-%m-%dT%H:%M:%S}Z"
    decision = Decision(os.urandom(6).hex(), text, 0, when, str(actor), kind)._replace(**more)  # type: ignore[arg-type]
    draft.append(PATH, list_fields.addition(draft.read(PATH), _HEADER, _line(decision)))
    return decision.id


def as_told(decision: Decision) -> Decision:
    """An agent gets a learning's words from team memory alone, where a revert takes them away."""
    if not decision.learning:
        return decision
    return decision._replace(text=_TOLD_TO_AGENTS.get(decision.kind, "Changed team memory"))


def for_agents(content: bytes) -> bytes:
    lines = split_lines(decode_exactly(content))
    for decision in parse(content):
        if decision.learning:
            lines[decision.line - 1] = _line(as_told(decision)) + "\n"
    return encode_exactly("".join(lines))


def _line(decision: Decision) -> str:
    fields = {
        "by": decision.actor,
        "at": decision.time,
        "kind": "" if decision.kind == DECISION else decision.kind,
        "from": decision.proposed_by,
        "scope": decision.scope,
        "learning": decision.learning,
        "corrects": decision.corrects,
        "id": decision.id,
    }
    return "- " + list_fields.with_fields(list_fields.escaped(decision.text), fields)
