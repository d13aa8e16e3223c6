"""Finds the transcripts that agents have already saved of a project."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from spacekeeper.adapters.transcripts import aider, claude_code, codex, opencode_database, specstory
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.files import beginning
from spacekeeper.adapters.transcripts.records import (
    Record,
    Records,
    as_record,
    as_string,
    read_records,
)
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import agent_homes

__all__ = ["EarlierJob", "claude_code_name", "earlier_jobs"]

_RECORDS_TO_A_HEADER = 50
# Claude Code cuts a longer folder name here, and adds a hash.
_LONGEST_NAME = 200


def earlier_jobs(project: Path, agents: Iterable[str] = ()) -> list[EarlierJob]:
    """The conversations held in this folder or below it, oldest first, without subagents'.

    Only the start of each file is read. One that is no transcript is not listed.
    """
    found: dict[str, EarlierJob] = {}
    for agent in tuple(agents) or _FINDERS:
        for job in _FINDERS[agent](project.resolve()):
            # SpecStory, which comes last, also keeps copies of other agents' conversations.
            twin = found.setdefault(job.session or str(job.path), job)
            if twin.agent == job.agent and twin.modified < job.modified:
                found[job.session] = job
    return sorted(found.values(), key=lambda job: (job.modified, job.path))


def claude_code_name(project: Path) -> str:
    """That of the project's folder in Claude Code's home, less the hash that ends a long one."""
    return re.sub("[^A-Za-z0-9]", "-", str(project))[:_LONGEST_NAME]


def _claude_code(project: Path) -> Iterator[EarlierJob]:
    name = claude_code_name(project)
    for path in (agent_homes.claude_code() / "projects").glob(f"{name}*/*.jsonl"):
        # The name is ambiguous: `shop-old` begins as `shop/old` does.
        header = _header(path, lambda record: "cwd" in record and "sessionId" in record)
        if _is_within(header.get("cwd"), project) and not header.get("isSidechain"):
            with suppress(SpaceError):
                session = claude_code.session_of(header, Records(path))
                yield from _job(path, "claude-code", session)


def _codex(project: Path) -> Iterator[EarlierJob]:
    for folder in ("sessions", "archived_sessions"):
        for path in (agent_homes.codex() / folder).rglob("rollout-*.jsonl"):
            header = as_record(_header(path, codex.recognises).get("payload"))
            if _is_within(header.get("cwd"), project) and not codex.is_subagent(header):
                yield from _job(path, "codex", header.get("id"))


def _gemini_cli(project: Path) -> Iterator[EarlierJob]:
    old_name = hashlib.sha256(os.fsencode(project)).hexdigest()
    for folder in (agent_homes.gemini_cli() / "tmp").glob("*"):
        root = ""
        with suppress(SpaceError):
            root = beginning(folder / ".project_root").strip()
        if folder.name == old_name or _is_within(root, project):
            for path in folder.glob("chats/session-*.json*"):
                header = _header(path, lambda record: "sessionId" in record)
                if header and header.get("kind") != "subagent":
                    yield from _job(path, "gemini-cli", header["sessionId"])


def _opencode(project: Path) -> Iterator[EarlierJob]:
    for path in agent_homes.opencode_data().glob("opencode*.db"):
        with suppress(SpaceError):
            for session, folder, modified in opencode_database.sessions(path):
                if _is_within(folder, project):
                    yield opencode_database.job(path, session, modified)


def _aider(project: Path) -> Iterator[EarlierJob]:
    with suppress(SpaceError):
        yield from aider.chats(project / aider.FILE_NAME)


def _specstory(project: Path) -> Iterator[EarlierJob]:
    for path in project.glob(".specstory/history/*.md"):
        with suppress(SpaceError):
            if specstory.recognises_file(beginning(path)):
                yield from _job(path, "specstory", specstory.read_file(path, "").session)


_FINDERS: dict[str, Callable[[Path], Iterator[EarlierJob]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini-cli": _gemini_cli,
    "opencode": _opencode,
    "aider": _aider,
    "specstory": _specstory,
}


def _header(path: Path, is_header: Callable[[Record], bool]) -> Record:
    with suppress(SpaceError), closing(read_records(path)) as records:
        return next(filter(is_header, islice(records, _RECORDS_TO_A_HEADER)), {})
    return {}


def _is_within(folder: object, project: Path) -> bool:
    path = Path(as_string(folder).replace("\0", ""))
    return path.is_absolute() and Path(os.path.realpath(path)).is_relative_to(project)


def _job(path: Path, agent: str, session: object) -> Iterator[EarlierJob]:
    with suppress(OSError):  # Agents delete their old transcripts at any time.
        status = path.stat()
        yield EarlierJob(path, agent, as_string(session), status.st_mtime, status.st_size)
