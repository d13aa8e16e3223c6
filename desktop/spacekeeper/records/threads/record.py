"""The files of a thread, under `threads/NAME/`."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document

FOLDER = "threads"
DESCRIPTION, GOAL, CHECKLIST, NOTES = "THREAD.md", "GOAL.md", "TASKS.md", "notes"
# One file for each message, so that two machines never write the same one.
MESSAGES = "messages"

DESCRIPTION_PATH = re.compile(rf"{FOLDER}/([^/]+)/{re.escape(DESCRIPTION)}")
MESSAGE_PATH = re.compile(rf"{FOLDER}/([^/]+)/{MESSAGES}/.+\.md")


@dataclass(frozen=True)
class Thread:
    name: str  # Its folder, which stays when the title changes.
    id: str
    title: str
    participants: tuple[str, ...]  # Actors, such as "agent:scout".
    created: str
    updated: str

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.name}"

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(p.removeprefix("agent:") for p in self.participants if p.startswith("agent:"))


class Message(NamedTuple):
    path: str
    thread: str
    time: str
    sender: str
    text: str
    job: str = ""  # For an agent's reply: the job that it is.
    ending: str = ""  # How that job ended: "done", "failed", "cancelled" or "held".
    error: str = ""
    about: str = ""  # The proposal or the task that it brings up.

    def render(self) -> bytes:
        document = Document.parse("").with_value("from", self.sender)
        for key in ("time", "job", "ending", "error", "about"):
            if value := getattr(self, key):
                document = document.with_value(key, value)
        return str(document.with_body(f"{self.text}\n")).encode()


def parse_message(path: str, content: bytes, recorded: str) -> Message:
    document = Document.parse(decode(content))
    get = document.get
    details = (get("job"), get("ending"), get("error"), get("about"))
    when, sender = get("time") or recorded, get("from") or "outside"
    return Message(path, path.split("/")[1], when, sender, document.text, *details)


def participants_in(document: Document) -> tuple[str, ...]:
    entry = document.entry("participants")
    value = entry.value if entry else []
    names = value.split(",") if isinstance(value, str) else value
    return tuple(dict.fromkeys(name.strip() for name in map(str, names) if name.strip()))
