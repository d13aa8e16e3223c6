"""A proposal's files: `PROPOSAL.md` describes it, and `files/` holds what it would write."""

import json
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document, KeyLines
from spacekeeper.store.core.change import Edit

DESCRIPTION = "PROPOSAL.md"
_DEEDS = {
    "add": "New",
    "edit": "Update",
    "ask": "Held",
    "trigger": "Trigger for a",
    "guard": "Guard for a",
    "conflict": "Conflict in",
    "propose": "Proposed",
}


@dataclass(frozen=True)
class Evidence:
    quote: str = ""
    speaker: str = ""  # "person", "assistant" or "tool", as code found it.
    pasted: bool = False
    job: str = ""  # The run file.
    worked: str = ""  # Of a lesson: the command that worked. `quote` is then the one that failed.

    @property
    def caution(self) -> str:
        if self.speaker == "tool" or self.worked:
            return "Rests on tool output"
        return "Rests on pasted text" if self.pasted else ""


@dataclass(frozen=True)
class Summary:
    """What a proposal is about, in a person's terms."""

    kind: str  # The kind of record, such as "memory".
    title: str
    subject: str  # The record's id.
    text: str = ""
    evidence: Evidence = field(default_factory=Evidence)
    source: str = ""  # Where an imported record comes from.
    inside: str = ""  # Its folder in that source.


class PlannedFile(NamedTuple):
    """One file that a proposal would write, move or delete."""

    path: str
    source: str
    base: str | None
    deletes: bool
    executable: bool | None  # None leaves the run bit as it is.


@dataclass(frozen=True)
class Proposal:
    id: str
    folder: str
    time: str
    actor: str
    action: str
    reason: str
    summary: Summary
    planned: tuple[PlannedFile, ...]
    root: str = ""  # "Agent" or "User", where it waits there and is seen from a space.
    type: str = ""  # Of the memory that it would write, such as "lesson".
    project: str = ""  # The same.
    is_guard: bool = False  # The same.
    thread: str = ""  # Where its agent was at work, if that was in a team's thread.
    is_personal: bool = False  # Its agent was at work in a person's own terminal or editor.
    later_jobs: int = 0  # Its files under `evidence/`.
    own_headline: str = ""  # Its kind's, which the Inbox gives it.

    @property
    def kind(self) -> str:
        return self.summary.kind

    @property
    def title(self) -> str:
        return self.summary.title

    @property
    def text(self) -> str:
        return self.summary.text

    @property
    def quote(self) -> str:
        return self.summary.evidence.quote

    @property
    def is_learned(self) -> bool:
        """Whether a reader found it in a job, as opposed to someone asking for it."""
        evidence = self.summary.evidence
        has_evidence = bool(evidence.speaker or evidence.worked or self.later_jobs)
        return has_evidence and self.kind in ("memory", "skill")

    @property
    def jobs(self) -> int:
        """How many jobs show it."""
        return bool(self.summary.evidence.job) + self.later_jobs

    @property
    def recurrence(self) -> str:
        """Such as "Said in 3 jobs". Empty unless several jobs show it."""
        verb = "Failed" if self.summary.evidence.worked else "Said"
        return f"{verb} in {self.jobs:,} jobs" if self.jobs > 1 else ""

    @property
    def updates(self) -> str | None:
        """The id of the record that it changes; None for a new one."""
        return self.summary.subject if any(file.base for file in self.planned) else None

    @property
    def headline(self) -> str:
        """What it asks for, such as "New memory" or "Archive memory"."""
        if self.own_headline:
            return self.own_headline
        deed = self.action.rpartition(".")[2]
        is_lesson = self.type == "lesson" or self.summary.evidence.worked
        what = "lesson" if is_lesson else self.kind
        what = "guard" if self.is_guard and deed == "add" else what
        return f"{_DEEDS.get(deed, deed.capitalize())} {what}"

    @property
    def path(self) -> str:
        if not self.folder.startswith("proposals/"):  # It stands for a part of another file.
            return self.folder.partition("#")[0]
        return f"{self.folder}/{DESCRIPTION}"

    def file_for(self, planned: PlannedFile) -> str:
        return f"{self.folder}/files/{planned.path}"

    def base_for(self, planned: PlannedFile) -> str:
        """A copy of what it was made against, which another machine's history may lack."""
        return f"{self.folder}/base/{planned.source}"

    def about_memory(self, content: bytes) -> "Proposal":
        """With what lists show of the memory's file."""
        get = Document.parse(decode(content)).get
        kind, is_guard = get("type").lower() or "fact", get("guard").lower() == "true"
        return replace(self, type=kind, project=get("project"), is_guard=is_guard)

    def render(self) -> bytes:
        summary, evidence = self.summary, self.summary.evidence
        values: dict[str, str | bool] = {
            "id": self.id,
            "kind": summary.kind,
            "type": self.type,
            "project": self.project,
            "guard": self.is_guard,
            "title": summary.title,
            "subject": summary.subject,
            "time": self.time,
            "actor": self.actor,
            "action": self.action,
            "reason": self.reason,
            "source": summary.source,
            "inside": summary.inside,
            "thread": self.thread,
            "personal": self.is_personal,
            "job": evidence.job,
            "quote": evidence.quote,
            "speaker": evidence.speaker,
            "pasted": evidence.pasted,
            "worked": evidence.worked,
        }
        document = Document.parse("")
        for key, value in values.items():
            document = document.with_value(key, value) if value else document
        rows = ",\n".join(f"  {json.dumps(p._asdict(), ensure_ascii=False)}" for p in self.planned)
        document = document.with_entry(KeyLines("files", f"files: [\n{rows}\n  ]\n"))
        return str(document.with_body(f"{summary.text}\n")).encode()

    @classmethod
    def parse(cls, path: str, content: bytes) -> "Proposal | None":
        """None for a file that is no proposal, as a folder that was adopted may hold."""
        document = Document.parse(decode(content))
        get, files = document.get, document.entry("files")
        try:
            planned = tuple(
                PlannedFile(**row) for row in json.loads(files.raw_value if files else "")
            )
        except (ValueError, TypeError, RecursionError):
            return None
        evidence = Evidence(
            quote=get("quote"),
            speaker=get("speaker"),
            pasted=get("pasted") == "true",
            job=get("job"),
            worked=get("worked"),
        )
        text = document.body.replace("\r\n", "\n").removesuffix("\n")
        summary = Summary(
            get("kind"), get("title"), get("subject"), text, evidence, get("source"), get("inside")
        )
        folder = path.removesuffix(f"/{DESCRIPTION}")
        details = (get("time"), get("actor"), get("action"), get("reason"))
        return cls(
            get("id"),
            folder,
            *details,
            summary,
            planned,
            type=get("type"),
            project=get("project"),
            is_guard=get("guard") == "true",
            thread=get("thread"),
            is_personal=get("personal") == "true",
        )


def plan(edits: tuple[Edit, ...], was_executable: set[str]) -> tuple[PlannedFile, ...]:
    """The edits with each move as one entry."""
    bases = {edit.path: edit.base for edit in edits}
    moved_away = {edit.moved_from for edit in edits}
    planned = []
    for edit in edits:
        if edit.path not in moved_away:
            source = edit.moved_from or edit.path
            keeps_bit = bases[source] and edit.executable == (source in was_executable)
            bit = None if keeps_bit else edit.executable
            planned.append(PlannedFile(edit.path, source, bases[source], edit.content is None, bit))
    return tuple(planned)
