"""A routine, `routines/NAME.md`: a prompt, with its schedule and agent in front matter."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import timedelta

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.durations import duration
from spacekeeper.base.text.front_matter import Document
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.store import Store

FOLDER, CHECK_IN = "routines", "check-in"
NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:[_-][a-z0-9]+)*")
TEAMWORK = ("full", "events", "off")
_NO = ("false", "no", "off", "0")
_DEFAULT_TIMEOUT = "1h"


@dataclass(frozen=True)
class Routine:
    name: str
    path: str  # Empty for the check-in, until it is given a schedule.
    prompt: str = ""
    schedule: str = ""  # Without one it runs only when asked.
    agent: str = ""
    teamwork: str = "off"
    is_active: bool = True
    machine: str = ""  # The start of the id of the machine that owns it.
    timeout: timedelta = timedelta(hours=1)
    problem: str = ""

    @property
    def is_built_in(self) -> bool:
        return self.name == CHECK_IN and not self.agent

    @property
    def records_events(self) -> bool:
        return self.teamwork != "off"

    @property
    def fingerprint(self) -> str:
        """Of all that decides what it does, so that consent ends when any of that changes."""
        settings = [self.name, self.prompt, self.schedule, self.agent, self.teamwork, self.machine]
        return hashlib.sha256(json.dumps(["routine", *settings]).encode()).hexdigest()


def all_routines(store: Store) -> list[Routine]:
    """By name. The check-in is always among them."""
    found = {CHECK_IN: Routine(CHECK_IN, "")}
    for file in store.cache.files(FOLDER):
        if named := re.fullmatch(rf"{FOLDER}/([^/.][^/]*)\.md", file.path, re.IGNORECASE):
            name = named[1].lower()
            found[name] = parse(name, file.path, store.content(file))
    return sorted(found.values(), key=lambda routine: routine.name)


def find_routine(store: Store, name: str) -> Routine | None:
    return next((r for r in all_routines(store) if r.name == name.lower()), None)


def parse(name: str, path: str, content: bytes) -> Routine:
    document = Document.parse(decode(content))
    get, prompt = document.get, document.text
    reports = get("reports").lower() not in ("", *_NO) or name == CHECK_IN
    teamwork = get("teamwork").lower() or ("off" if reports else "full")
    timeout = duration(get("timeout") or _DEFAULT_TIMEOUT, "m")
    problems = {
        "It is not UTF-8 text. Save it again as UTF-8.": "\0" in prompt or "\ufffd" in prompt,
        "Its name must be lower-case letters and digits, with - or _ between words.": (
            not NAME.fullmatch(name)
        ),
        "The key `events` is no longer read. Use `teamwork`.": document.entry("events"),
        f"Its teamwork must be one of {', '.join(TEAMWORK)}.": teamwork not in TEAMWORK,
        "Its timeout must be a length of time, such as 30m.": not timeout,
        "It has no prompt.": not prompt and (name != CHECK_IN or get("agent")),
    }
    return Routine(
        name,
        path,
        prompt,
        " ".join(get("schedule").split()),
        get("agent"),
        teamwork,
        get("active").lower() not in _NO,
        get("machine").lower(),
        timeout or timedelta(),
        next((said for said, applies in problems.items() if applies), ""),
    )


def admit(store: Store, change: Change) -> None:
    """Raise for an event from a routine whose runs are not to be recorded."""
    name = change.actor.routine
    is_event = name and any(edit.path == "knowledge/events.md" for edit in change.edits)
    if is_event and (routine := find_routine(store, name)) and not routine.records_events:
        raise SpaceError("refused", f"The routine {name} has teamwork off, so it writes no events.")
