"""Who may change what: the one table that every door answers to."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from spacekeeper.adapters.documents.formats import check_unpacked_size
from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.change import Change, Edit
from spacekeeper.store.core.paths import TEMPORARY, require_safe
from spacekeeper.store.core.records import check_record

MEGABYTE = 1024 * 1024
SKILL_FILE = "SKILL.md"


class May(Enum):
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


@dataclass(frozen=True)
class Rule:
    pattern: str
    person: May
    agent: May
    outside: Outside
    supervisor: May = May.NOT
    largest: int = 50 * MEGABYTE
    is_text: bool = False  # Must be UTF-8, as it goes into the brief.
    is_memory: bool = False  # Must be Markdown in UTF-8, and is quarantined for a secret.
    is_log: bool = False  # The app may append to it, in anyone's Change.


APPLY, PROPOSE, ADD, EVOLVE, OWN, NOT = May
RECORD, PUT_BACK, IGNORE = Outside

# The first match decides. `events.log` is no part of any Change: the write path appends to it.
RULES = (
    Rule(rf"(?:.*/)?{TEMPORARY}", NOT, NOT, IGNORE),
    Rule(r"memory/MEMORY\.md|decisions/pending\.md|access\.md", NOT, NOT, IGNORE),
    Rule(r"memory/(?:.*/)?\..*", NOT, NOT, IGNORE),
    Rule(r"memory/.+", APPLY, PROPOSE, RECORD, largest=MEGABYTE, is_memory=True),
    Rule(r"space\.toml|roster\.md|agents/.+|skills/skills\.toml", APPLY, NOT, RECORD),
    Rule(r"skills/[^/.][^/]*/.+", APPLY, EVOLVE, RECORD),
    Rule(r"proposals/.+", APPLY, ADD, PUT_BACK, supervisor=ADD),
    Rule(r"smriti\.md", APPLY, PROPOSE, PUT_BACK),
    Rule(r"(?:AGENTS|GUARDRAILS|TOOLS|USER)\.md", APPLY, PROPOSE, RECORD, is_text=True),  # Roots.
    Rule(r"charter\.md|SPACE\.md|CONTEXT\.md", APPLY, PROPOSE, RECORD, is_text=True),
    Rule(r"shared/\.records/.+\.seen", APPLY, NOT, RECORD, supervisor=ADD),
    Rule(r"(?:docs|shared|goals|workflows|routines)/.+", APPLY, PROPOSE, RECORD),
    Rule(r"knowledge/(?i:ledgers)(?:/.+)?", APPLY, OWN, RECORD, supervisor=APPLY),
    Rule(r"tasks\.md|knowledge/.+", APPLY, APPLY, RECORD, supervisor=APPLY),
    Rule(r"decisions/confirmations/.+", APPLY, NOT, PUT_BACK),
    Rule(r"plans/.+", APPLY, APPLY, RECORD),
    # Larger than a job may hand in, so that a person can still keep what was rejected for size.
    Rule(r"artifacts/.+", APPLY, APPLY, RECORD, largest=100 * MEGABYTE),
    Rule(r"threads/[^/]+/(?:notes/.+|TASKS\.md)", APPLY, APPLY, RECORD),
    Rule(r"threads/[^/]+/messages/.+", APPLY, ADD, RECORD, supervisor=ADD, largest=MEGABYTE),
    Rule(r"threads/.+", APPLY, PROPOSE, RECORD),
    Rule(r"runs/.+", NOT, NOT, PUT_BACK, supervisor=APPLY),
    Rule(r"decisions/log\.md", NOT, NOT, PUT_BACK, supervisor=APPLY, is_log=True),
    Rule(r".*", NOT, NOT, IGNORE),
)
MOST_MEMORIES = 100_000

# The names at the top of a space under which any rule above tracks a file.
TRACKED_TOP_NAMES = (
    *("space.toml", "SPACE.md", "CONTEXT.md", "charter.md", "roster.md", "smriti.md", "tasks.md"),
    *("memory", "skills", "proposals", "decisions", "shared", "docs", "runs", "agents"),
    *("threads", "artifacts", "goals", "plans", "workflows", "routines", "knowledge"),
)

_MATCHER = re.compile("|".join(f"({rule.pattern})" for rule in RULES), re.DOTALL)


def rule_for(path: str) -> Rule:
    match = _MATCHER.fullmatch(path)
    assert match and match.lastindex
    return RULES[match.lastindex - 1]


def skill_of(path: str) -> str:
    """The name of the skill that holds this path; empty if none does."""
    parts = path.split("/", 2)
    return parts[1] if len(parts) == 3 and parts[0] == "skills" else ""


def must_wait(change: Change, may_evolve: Callable[[str], bool]) -> bool:
    """Whether the Change becomes a proposal. It raises if any part of it is refused."""
    may_evolve = cache(may_evolve)
    verdicts = [_verdict(change, edit, may_evolve) for edit in change.edits]
    return PROPOSE in verdicts


def check_size(path: str, size: int) -> None:
    rule = rule_for(path)
    if size > rule.largest:
        thing = "A memory" if rule.is_memory else "A file"
        raise SpaceError(
            "too_large",
            f"{thing} can hold {rule.largest // MEGABYTE} MB ({rule.largest:,} bytes), "
            f"and this one has {size:,} bytes. Split it into smaller ones.",
        )


def check_content(path: str, content: bytes) -> None:
    check_size(path, len(content))
    check_unpacked_size(content)
    check_record(path, content)
    if not (rule_for(path).is_memory or rule_for(path).is_text):
        return
    if not path.lower().endswith((".md", ".markdown")):
        raise SpaceError("not_markdown", "Only Markdown (.md) files are memories.")
    try:
        is_text = "\0" not in content.decode()
    except UnicodeDecodeError:
        is_text = False
    if not is_text:
        raise SpaceError("not_utf8", "It is not UTF-8 text. Save it again as UTF-8.")


def too_many_memories() -> SpaceError:
    return SpaceError(
        "too_many",
        f"A space holds at most {MOST_MEMORIES:,} memories, archived ones included. "
        "Delete some, or start another space.",
    )


def _verdict(change: Change, edit: Edit, may_evolve: Callable[[str], bool]) -> May:
    require_safe(edit.path)
    rule = rule_for(edit.path)
    if rule.is_log and edit.appends:
        return APPLY
    # The supervisor also files the proposals that come of outside edits.
    verdict = {"person": rule.person, "agent": rule.agent}.get(change.actor.kind, rule.supervisor)
    if verdict is PROPOSE and rule.is_memory and change.is_own_words:
        return APPLY
    is_withdrawal = change.withdraws and change.actor.kind == "supervisor" and edit.content is None
    if is_withdrawal and edit.path.startswith("proposals/"):
        return APPLY
    if verdict is EVOLVE:
        return APPLY if may_evolve(skill_of(edit.path)) else PROPOSE
    if verdict is OWN:
        if edit.path != f"knowledge/ledgers/{change.actor.routine}.md" or not change.actor.routine:
            raise SpaceError("refused", f"Only a person or its own routine can change {edit.path}.")
        return APPLY
    if verdict is NOT or (verdict is ADD and edit.base is not None):
        who = "Only a person can" if rule.person is APPLY else "Nobody but Spacekeeper can"
        raise SpaceError("refused", f"{who} change {edit.path}; this is {change.actor}.")
    return verdict
