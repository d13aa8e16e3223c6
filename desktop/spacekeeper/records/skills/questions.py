"""The Inbox's question about each skill that is held back. It is this machine's, and no file."""

import hashlib

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills import trust
from spacekeeper.records.skills.entries import Entries
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.past import SkillPast
from spacekeeper.records.skills.powers import Power
from spacekeeper.store.core.change import Outcome, Problem
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal, Summary
from spacekeeper.store.review.submission import changing

KIND = "powers"
_LONGEST_FILE = 20_000


def waiting(store: Store) -> list[Proposal]:
    if not store.actor.is_person or not (held := trust.withheld(store)):
        return []
    declined, entries = store.local.get("offered"), Entries(store)
    return [
        _question(store, name, mark)
        for name, mark in held.items()
        if mark not in declined
        and entries.of(name).enabled
        and store.cache.file(f"{folder_of(name)}/{SKILL_FILE}")
    ]


def notices(store: Store) -> list[Problem]:
    """The same, for where no Inbox is in sight."""
    said = "It is held back from agents, as parts of it would run without asking. See the Inbox:"
    return [
        Problem("skill_held_back", folder_of(q.title), f"{said} `spacekeeper inbox show {q.id}`.")
        for q in waiting(store)
    ]


def answer(store: Store, question_id: str, allows: bool) -> Outcome:
    with changing(store, "skills"):
        name = next((asked.title for asked in waiting(store) if asked.id == question_id), None)
        if name is None:
            raise SpaceError("not_found", f"No proposal {question_id!r} is waiting.")
        if allows:
            trust.allow(store, name)
            return Outcome("applied", name, note=f"Allowed {name} on this machine")
        store.local.add("offered", *trust.withheld(store, name).values())
    return Outcome("applied", name, note=f"Declined {name}. To allow it later, review the skill")


def _question(store: Store, name: str, mark: str) -> Proposal:
    """Its id follows the powers, so nothing is allowed in place of what was shown."""
    latest = SkillPast(store, name).revisions()[0]
    text = "\n\n".join(map(_shown, trust.powers(store, trust.files_today(store, name))))
    return Proposal(
        id=hashlib.sha256(ascii((store.root_name, mark)).encode()).hexdigest()[:12],
        folder=f"{folder_of(name)}/{SKILL_FILE}#{KIND}",
        time=latest.time,
        actor=latest.actor,
        action="skill.allow",
        reason="An agent would run or grant these parts without asking. "
        "None gets the skill on this machine until you allow them.",
        summary=Summary(KIND, name, name, text),
        planned=(),
    )


def _shown(power: Power) -> str:
    text = power.text.rstrip()
    if not power.line and "\0" in text:
        text = "(It is not text.)"
    elif not power.line and len(text) > _LONGEST_FILE:
        text = f"{text[:_LONGEST_FILE]}\n(It goes on. Open the skill to read the rest.)"
    place = f"{power.file}, line {power.line}" if power.line else power.file
    # Indented, so that no part can pass for a heading.
    return f"{power.kind}: {place}\n  " + text.replace("\n", "\n  ")
