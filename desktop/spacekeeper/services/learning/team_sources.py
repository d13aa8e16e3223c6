"""The board, the roster, the record and what waits, as passages that answer a question."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from spacekeeper.base.text.lines import shorten
from spacekeeper.context.recall.passages import Passage
from spacekeeper.records.knowledge import lines
from spacekeeper.records.knowledge.record import Knowledge
from spacekeeper.records.roster import roster
from spacekeeper.records.tasks import task as tasks
from spacekeeper.records.tasks.board import Board
from spacekeeper.records.team import pending
from spacekeeper.store.core.store import Store
from spacekeeper.store.search.fusion import coverage
from spacekeeper.store.search.words import telling, terms

_MOST_LINES, _LONGEST_LINE = 12, 300
_NEARLY, _ENOUGH = 0.7, 0.5
_Line = tuple[int, str]  # With its number in the file.


class _List(NamedTuple):
    path: str
    heading: str
    topic: str  # The words that ask for the list itself.
    read: Callable[[Store], Sequence[_Line]]  # What matters most comes last.


class Listed(NamedTuple):
    passage: Passage
    is_asked_for: bool  # The question names the list, and nothing that the list lacks.


def listed(store: Store, question: str) -> Iterator[Listed]:
    """Of each list, the lines with most of the question; all, if it only names the list."""
    words = telling(terms(question))
    topics = [word for word in words if any(re.fullmatch(each.topic, word) for each in _LISTS)]
    # "The team's tasks" asks for the board, and not for the roster.
    named = [word for word in topics if word != "team"] or topics
    for path, heading, topic, read in _LISTS:
        is_named = any(re.fullmatch(topic, word) for word in named)
        rest = " ".join(word for word in words if not re.fullmatch(f"{topic}|{_ASKING}", word))
        if not (rest or is_named):
            continue
        shares = [(coverage(rest, line[1]) if rest else 1, line) for line in read(store)]
        best = max((share for share, _ in shares), default=0)
        if best >= _ENOUGH or (best and is_named):
            found = [line for share, line in shares if share >= best * _NEARLY]
            yield Listed(_passage(store, path, heading, found), is_named and best == 1)


def _passage(store: Store, path: str, heading: str, found: Sequence[_Line]) -> Passage:
    shown, mask = sorted(found[-_MOST_LINES:]), store.gate().mask
    text = [f"- {shorten(mask(words), _LONGEST_LINE)}" for _, words in shown]
    text += [f"- and {more:,} more"] if (more := len(found) - len(shown)) else []
    return Passage(path, 0, shown[0][0], shown[-1][0], None, heading, "\n".join(text))


def _tasks(store: Store) -> list[_Line]:
    found = []
    for task in sorted(Board(store).list(), key=lambda task: not task.is_finished):
        state = "open, not confirmed yet" if task.state == tasks.CAPTURED else task.state
        facts = (
            "done, finished" if state == tasks.DONE else state,
            f"for {task.assignee_name or 'anyone'}",
            f"due {task.due}" if task.due else "",
            "overdue" if task.is_overdue else "",
            f"its job {task.ended}" if task.ended else "",
        )
        found.append((task.line, f"{task.text} ({', '.join(filter(None, facts))})"))
    return found


def _members(store: Store) -> list[_Line]:
    return [
        (member.line, f"{member.name} ({', '.join(filter(None, (member.kind, member.role)))})")
        for member in roster.members(store)
    ]


def _record(kind: str) -> Callable[[Store], list[_Line]]:
    return lambda store: [(entry.line, entry.written) for entry in Knowledge(store).list(kind)]


def _waiting(store: Store) -> list[_Line]:
    items = pending.Pending(store).list() if roster.has_team(store) else []
    return [(number, item.words) for number, item in enumerate(items, pending.FIRST_LINE)]


_ASKING = (
    r"list|show|tell|give|all|now|still|current(?:ly)?|right|many|much|please|got|people|team|anything"
    r"|say|says|so|far|up|going|week|today|yesterday|lately|recent(?:ly)?|latest|last|new"
)
_LISTS = (
    _List(
        tasks.PATH,
        "Tasks on the board",
        r"board|tasks?|todos?|assigned|working|doing|responsible|deadlines?",
        _tasks,
    ),
    _List(roster.PATH, "The team’s roster", r"roster|members?|team|roles?", _members),
    _List(
        lines.PATHS[lines.EVENT],
        "What happened, from the unreviewed record",
        r"happen(?:ed|ing)?|events?|record(?:ed)?|news",
        _record(lines.EVENT),
    ),
    _List(
        lines.PATHS[lines.CONTEXT],
        "Context, from the unreviewed record",
        r"context|noted|record(?:ed)?",
        _record(lines.CONTEXT),
    ),
    _List(
        pending.PATH,
        "What waits on a person",
        r"wait(?:s|ing)?|pending|inbox|approvals?|person",
        _waiting,
    ),
)
