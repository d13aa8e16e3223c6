"""Taking back an answer that only this machine keeps, such as allowing a skill.

It is no revision. Without this, Undo would pass over it and take back an unrelated change.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store
from spacekeeper.store.machine.local import Topic
from spacekeeper.store.review.undo import last_standing

_TOPICS: tuple[Topic, ...] = ("trusted", "offered")
_MOST_KEPT = 20


class Answer(NamedTuple):
    number: int
    time: str
    after: str  # This person's last standing Change at that time.
    title: str
    marks: list[tuple[Topic, str]]  # What it added to this machine's state.


def noting(store: Store, title: str, give: Callable[[], Outcome]) -> Outcome:
    with store.writing():
        before = {topic: store.local.get(topic) for topic in _TOPICS}
        if not (outcome := give()).note:  # It was an ordinary Change.
            return outcome
        marks = [(topic, m) for topic in _TOPICS for m in store.local.get(topic) - before[topic]]
        given = _given(store)
        number = given[-1].number + 1 if given else 0
        answer = Answer(number, clock.timestamp_now(), _last_change(store), title, marks)
        store.local.add("answers", json.dumps(answer))
        for old in given[:-_MOST_KEPT]:
            store.local.remove("answers", json.dumps(old))
    return replace(outcome, is_answer=True)


def last_answer(store: Store) -> Answer | None:
    """Unless a change of theirs has come after it, and still stands."""
    given = _given(store)
    return given[-1] if given and given[-1].after == _last_change(store) else None


def take_back(store: Store, answer: Answer) -> Outcome:
    with store.writing():
        for topic, mark in answer.marks:
            store.local.remove(topic, mark)
        store.local.remove("answers", json.dumps(answer))
    return Outcome("applied", answer.title, note=f"“{answer.title}” waits in the Inbox again")


def _given(store: Store) -> list[Answer]:
    return sorted(Answer(*json.loads(stored)) for stored in store.local.get("answers"))


def _last_change(store: Store) -> str:
    return last.change if (last := last_standing(store)) else ""
