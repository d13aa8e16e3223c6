"""A routine, `routines/NAME.md`: a prompt, with its schedule and agent in front matter."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import chain

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.durations import duration
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.base.text.names import slug
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.store import Store
from spacekeeper.store.machine.local import fingerprint

FOLDER, CHECK_IN = "routines", "check-in"
ABOUT_ROUTINE = "routine:"  # With its name, what the messages of its runs are `about`.
_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:[_-][a-z0-9]+)*")
TEAMWORK = ("full", "events", "off")
_NO = ("false", "no", "off", "0")
_DEFAULT_TIMEOUT = "1h"
LONGEST_TITLE = 64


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
    given_name: str = ""  # Where that is not its file's.

    @property
    def title(self) -> str:
        return self.given_name or self.name

    @property
    def is_built_in(self) -> bool:
        return self.name == CHECK_IN and not self.agent

    @property
    def records_events(self) -> bool:
        return self.teamwork != "off"

    @property
    def task(self) -> tuple[str, ...]:
        """What it does, when and where."""
        return self.name, self.prompt, self.schedule, self.agent, self.teamwork, self.machine

    @property
    def fingerprint(self) -> str:
        return fingerprint("routine", *self.task, self.timeout.total_seconds(), self.is_active)


def all_routines(store: Store) -> list[Routine]:
    """By name. The check-in is always among them."""
    found = {CHECK_IN: Routine(CHECK_IN, "")}
    for file in store.cache.files(FOLDER):
        if name := _name_at(file.path):
            found[name] = parse(name, file.path, store.content(file))
    return sorted(found.values(), key=lambda routine: routine.name)


def find_routine(store: Store, name: str) -> Routine | None:
    """By the name that it was given, or by its file's."""
    routines, wanted = all_routines(store), one_line(name).casefold()
    by_file = (routine for routine in routines if routine.name == name.lower())
    return next(chain(by_file, (r for r in routines if r.title.casefold() == wanted)), None)


def name_for(title: str) -> str:
    """Its file's and its ledger's. Empty for a title without a letter or a digit."""
    return title if is_name(title) else slug(title, "") and slug(title, "routine")


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) or (name != "" and slug(name, "") == name)


def parse(name: str, path: str, content: bytes) -> Routine:
    document = Document.parse(decode(content))
    get, prompt = document.get, document.text
    reports = get("reports").lower() not in ("", *_NO) or name == CHECK_IN
    teamwork = get("teamwork").lower() or ("off" if reports else "full")
    timeout = duration(get("timeout") or _DEFAULT_TIMEOUT, "m")
    problems = {
        "It is not UTF-8 text. Save it again as UTF-8.": "\0" in prompt or "\ufffd" in prompt,
        "Its name must be lower-case letters and digits, with - or _ between words.": (
            not is_name(name)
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
        shorten(get("title"), LONGEST_TITLE),
    )


def is_trusted(store: Store, routine: Routine) -> bool:
    """Anyone may pause a routine without ending the trust in it."""
    forms = (routine, replace(routine, is_active=True))
    return not routine.path or any(store.local.trusts(form.fingerprint) for form in forms)


def carry_trust(store: Store, change: Change) -> None:
    """Trust follows a person's own pausing and resuming, so no other edit can resume it."""
    for edit in change.edits if change.actor.is_person else ():
        if (name := _name_at(edit.path)) and edit.base and edit.content:
            old = parse(name, edit.path, store.history.content(edit.base))
            new = parse(name, edit.path, edit.content)
            if new == replace(old, is_active=not old.is_active) and is_trusted(store, old):
                store.local.trust(new.fingerprint, in_place_of=old.fingerprint)


def migrate_trust(store: Store) -> None:
    """Format 1 trusted a routine whatever its time limit, paused or not."""
    for routine in all_routines(store):
        if not store.read_only and store.local.trusts(old := fingerprint("routine", *routine.task)):
            with store.writing():
                store.local.trust(routine.fingerprint, in_place_of=old)


def _name_at(path: str) -> str:
    named = re.fullmatch(rf"{FOLDER}/([^/.][^/]*)\.md", path, re.IGNORECASE)
    return named[1].lower() if named else ""
