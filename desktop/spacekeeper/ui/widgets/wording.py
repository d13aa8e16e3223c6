"""How times and actors are said to people."""

import re
from datetime import datetime

from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import counted
from spacekeeper.store.core.actors import Actor

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_FROM_AN_ACTOR = re.compile(r"” from ((?:agent|person):[^:“”]+|outside|supervisor)")
_MOST_DAYS_AGO = 30
_NAMES = {
    "supervisor": "Spacekeeper",
    "outside": "another program",
    "agent:builtin-model": "the built-in model",
    "agent:tidy": "tidying",
    "agent:local-model": "the local model",
}


def seconds(timestamp: str) -> float | None:
    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except ValueError:
        return None


def ago(timestamp: str) -> str:
    then = seconds(timestamp) or clock.seconds()
    age = clock.seconds() - then
    if age > _MOST_DAYS_AGO * 86_400:
        return f"on {datetime.fromtimestamp(then):%Y-%m-%d}"
    said = (f"{counted(int(age // size), unit)} ago" for unit, size in _UNITS if age >= size)
    return next(said, "just now")


def moment(timestamp: str) -> str:
    """In this machine's time."""
    then = seconds(timestamp)
    return f"{datetime.fromtimestamp(then):%a %Y-%m-%d %H:%M}" if then else timestamp


def who(actor: str, me: Actor) -> str:
    if actor == str(me):
        return "you"
    kind, _, name = actor.partition(":")
    return _NAMES.get(actor) or (f"the agent {name}" if kind == "agent" else name or actor)


def plainly(reason: str, me: Actor) -> str:
    """History's own words, with the actor at their end named as people say it."""
    return _FROM_AN_ACTOR.sub(lambda found: f"” from {who(found[1], me)}", reason)


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def file_size(size: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.{1 if unit == 'GB' else 0}f} {unit}"
    return counted(size, "byte")
