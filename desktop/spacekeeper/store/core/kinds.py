"""Every kind of file in a space or a root: who writes and reads it, and how it is kept."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from spacekeeper.store.core.paths import TEMPORARY

MEGABYTE = 1024 * 1024
SKILL_FILE = "SKILL.md"
ROSTER = "roster.md"


class May(Enum):
    """What becomes of an actor's change."""

    APPLY = auto()
    PROPOSE = auto()
    ADD = auto()  # Applies to a new file; an existing one is refused.
    EVOLVE = auto()  # Applies if the skill is self-evolving and reviewed, else proposes.
    OWN = auto()  # Applies to the ledger of the routine that is running; others are refused.
    NOT = auto()


class Outside(Enum):
    """What becomes of another program's edit."""

    RECORD = auto()
    PUT_BACK = auto()
    IGNORE = auto()


class Given(Enum):
    """When a job may read it."""

    ALWAYS = auto()
    NEVER = auto()
    WITH_MEMORY = auto()
    WITH_ITS_SKILL = auto()
    WITH_PAST_JOBS = auto()
    TO_MEMBERS = auto()  # Of the team, and with past jobs.
    TO_ITS_ROUTINE = auto()


class Form(Enum):
    """What its content must be, so that it is not misread."""

    ANY = auto()
    MEMORY = auto()  # Markdown in UTF-8. One that holds a secret is quarantined.
    TEXT = auto()
    LIST = auto()
    KEYS = auto()  # Front matter, if it has any, is closed.
    MESSAGE = auto()
    SWITCHES = auto()


class Merge(Enum):
    """How two versions are joined, by undo, proposals and sync alike."""

    TEXT = auto()
    DOCUMENTS = auto()  # Two that were each made under one name are both kept.
    LINES = auto()
    STRUCK_LINES = auto()
    MEMBERS = auto()
    TASKS = auto()
    THREAD = auto()
    SETTINGS = auto()
    SWITCHES = auto()


@dataclass(frozen=True)
class FileKind:
    """The file `top`, or the files in the folder `top` whose paths from there match `inside`.

    By default a person changes it, an agent proposes to, and jobs get it in their folder.
    """

    top: str
    inside: str = ""
    person: May = May.APPLY
    agent: May = May.PROPOSE
    supervisor: May = May.NOT
    outside: Outside = Outside.RECORD
    given: Given = Given.ALWAYS
    form: Form = Form.ANY
    merge: Merge = Merge.TEXT
    branch: str = "space"
    largest: int = 50 * MEGABYTE
    is_rendered: bool = True  # Under the space's name, in a job's folder.
    is_indexed: bool = False  # By passage. Memories and jobs have indexes of their own.
    is_in_brief: bool = False
    is_generated: bool = False  # Each machine makes its own, and no commit has it.
    is_log: bool = False  # The app may append to it, in anyone's Change.
    is_in_space: bool = True  # Otherwise only a root has it.
    not_as_file: str = ""  # Why it is changed only through its own area.

    @property
    def is_memory(self) -> bool:
        return self.form is Form.MEMORY

    @property
    def is_conversation(self) -> bool:
        return self.given in (Given.WITH_PAST_JOBS, Given.TO_MEMBERS)

    @property
    def pattern(self) -> str:
        return re.escape(self.top) + (f"/(?:{self.inside})" if self.inside else "")


APPLY, PROPOSE, ADD, EVOLVE, OWN, NOT = May
RECORD, PUT_BACK, IGNORE = Outside
_ALL, _MARKDOWN, _TOP_MARKDOWN = r".+", r".+\.(?i:md)", r"[^/.][^/]*\.(?i:md)"

_ignored = partial(FileKind, person=NOT, agent=NOT, outside=IGNORE, given=Given.NEVER)
_generated = partial(_ignored, is_generated=True)
_private = partial(FileKind, agent=NOT, given=Given.NEVER, is_rendered=False)
_standing = partial(FileKind, form=Form.TEXT, is_in_brief=True)
_of_roots = partial(_standing, is_in_space=False)
_thread = partial(FileKind, "threads", given=Given.TO_MEMBERS, is_rendered=False)
_message = partial(_thread, agent=ADD, supervisor=ADD, merge=Merge.DOCUMENTS, largest=MEGABYTE)
_by_the_app = partial(FileKind, person=NOT, agent=NOT, supervisor=APPLY, outside=PUT_BACK)
# The work record has its own branch, so that restoring the rest never rolls it back.
_record = partial(FileKind, agent=APPLY, supervisor=APPLY, branch="knowledge")
_ledger = partial(_record, "knowledge", agent=OWN, given=Given.TO_ITS_ROUTINE)

# The first match decides. `events.log` is no part of any Change: the write path appends to it.
KINDS = (
    _private("space.toml", merge=Merge.SETTINGS),
    _standing("SPACE.md", is_indexed=True),
    _standing("CONTEXT.md", is_indexed=True),
    _standing("GUARDRAILS.md", is_indexed=True),
    _standing("charter.md", is_indexed=True),
    FileKind(ROSTER, agent=NOT, form=Form.LIST, merge=Merge.MEMBERS),
    _standing(
        "smriti.md",
        outside=PUT_BACK,
        form=Form.LIST,
        merge=Merge.STRUCK_LINES,
        is_indexed=True,
        not_as_file="Team memory changes only by promotion.",
    ),
    _record("tasks.md", form=Form.LIST, merge=Merge.TASKS),
    _generated("access.md"),
    _generated("memory", r"MEMORY\.md", given=Given.WITH_MEMORY),
    _ignored("memory", r"(?:.*/)?\..*"),
    FileKind(
        "memory",
        _ALL,
        given=Given.WITH_MEMORY,
        form=Form.MEMORY,
        merge=Merge.DOCUMENTS,
        largest=MEGABYTE,
    ),
    _private("skills", r"skills\.toml", form=Form.SWITCHES, merge=Merge.SWITCHES),
    FileKind(
        "skills", r"[^/.][^/]*/.+", agent=EVOLVE, given=Given.WITH_ITS_SKILL, is_rendered=False
    ),
    _private(
        "proposals",
        _ALL,
        agent=ADD,
        supervisor=ADD,
        outside=PUT_BACK,
        not_as_file="Proposals are decided in the Inbox.",
    ),
    _generated("decisions", r"pending\.md"),
    FileKind(
        "decisions",
        r"(?:confirmations|deputies)/.+",
        agent=NOT,
        outside=PUT_BACK,
        given=Given.NEVER,
    ),
    _by_the_app(
        "decisions",
        r"log\.md",
        form=Form.LIST,
        merge=Merge.STRUCK_LINES,
        is_indexed=True,
        is_log=True,
    ),
    FileKind("shared", r"\.records/.+\.seen", agent=NOT, supervisor=ADD, given=Given.NEVER),
    FileKind("shared", r"\.records/.+\.toml", given=Given.NEVER, form=Form.TEXT),
    FileKind("shared", r"\..*", given=Given.NEVER),
    FileKind("shared", _ALL, is_indexed=True),
    FileKind("docs", _ALL, is_indexed=True),
    _by_the_app("runs", _ALL, given=Given.WITH_PAST_JOBS, merge=Merge.DOCUMENTS, is_rendered=False),
    _private("agents", _TOP_MARKDOWN, form=Form.KEYS),
    _private("agents", _ALL),
    _thread(r"[^/]+/notes/.+", agent=APPLY),
    _thread(r"[^/]+/TASKS\.md", agent=APPLY, form=Form.LIST),
    _message(r"[^/]+/messages/.+\.md", form=Form.MESSAGE),
    _message(r"[^/]+/messages/.+"),
    _thread(r"[^/]+/THREAD\.(?i:md)", form=Form.KEYS, merge=Merge.THREAD),
    _thread(r"[^/]+/(?i:GOAL\.md)", form=Form.TEXT),
    _thread(_ALL),
    # Larger than a job may hand in, so that a person can still keep what was rejected for size.
    FileKind("artifacts", _ALL, agent=APPLY, largest=100 * MEGABYTE),
    FileKind("goals", r"[^/]+/(?i:GOAL\.md)", form=Form.TEXT),
    FileKind("goals", _ALL),
    FileKind("plans", _ALL, agent=APPLY),
    FileKind("workflows", _MARKDOWN, form=Form.TEXT, is_indexed=True),
    FileKind("workflows", _ALL, is_indexed=True),
    FileKind("routines", _TOP_MARKDOWN, given=Given.NEVER, form=Form.KEYS),
    FileKind("routines", _ALL, given=Given.NEVER),
    _record("knowledge", r"(?:events|context)\.md", form=Form.LIST, merge=Merge.LINES),
    _ledger(rf"(?i:ledgers)/{_MARKDOWN}", form=Form.TEXT),
    _ledger(r"(?i:ledgers)(?:/.+)?"),
    # On the record's branch, the task list has this name.
    _record("knowledge", r"tasks\.md(?:/.+)?", given=Given.NEVER, branch="space"),
    _record("knowledge", r"\w+\.(?i:md)", given=Given.NEVER, form=Form.TEXT),
    _record("knowledge", _ALL, given=Given.NEVER),
    *map(_of_roots, ("AGENTS.md", "TOOLS.md", "USER.md")),
)
_UNTRACKED = _ignored("")
_TEMPORARY = re.compile(rf"(?:.*/)?{TEMPORARY}", re.DOTALL)
_MATCHER = re.compile("|".join(f"({kind.pattern})" for kind in KINDS), re.DOTALL)

_TRACKED = [kind for kind in KINDS if kind.is_in_space and kind.outside is not IGNORE]
TRACKED_TOP_NAMES = tuple(dict.fromkeys(kind.top for kind in _TRACKED))
RENDERED_TOP_NAMES = tuple(dict.fromkeys(kind.top for kind in _TRACKED if kind.is_rendered))
INDEXED_TOP_NAMES = tuple(dict.fromkeys(kind.top for kind in _TRACKED if kind.is_indexed))
GENERATED = tuple(
    f"{kind.top}/{kind.inside}".rstrip("/").replace("\\", "") for kind in KINDS if kind.is_generated
)


def kind_of(path: str) -> FileKind:
    return _UNTRACKED if _TEMPORARY.fullmatch(path) else _listed(path)


def branch_of(path: str) -> str:
    """Also of a temporary name, which a release has recorded."""
    return _listed(path).branch


def skill_of(path: str) -> str:
    """The name of the skill that holds this path; empty if none does."""
    parts = path.split("/", 2)
    return parts[1] if len(parts) == 3 and parts[0] == "skills" else ""


def _listed(path: str) -> FileKind:
    match = _MATCHER.fullmatch(path)
    return KINDS[match.lastindex - 1] if match and match.lastindex else _UNTRACKED
