"""The texts of a rendered folder that have no source file."""

import re
from collections.abc import Iterable

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.text.codec import encode
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.context.rendering.view import Audience
from spacekeeper.records.roster.profile import all_profiles
from spacekeeper.records.threads import checklist
from spacekeeper.records.threads.record import Thread
from spacekeeper.records.threads.threads import Threads
from spacekeeper.store.core.store import Store

INSTRUCTIONS = "AGENTS.md"
MEMORY_INDEX_HEADER = (
    "# Memory\n\nGenerated. To propose a memory, write a file beside this one.\n\n"
)
_BRIEF_MARK, _ROUTING_MARK = "<!-- RENDERED:ACTIVE_SPACE -->", "<!-- RENDERED:WORKSPACE_ROUTING -->"
_HEADING = "## Workspace Routing"
_MARK = re.compile(f"{_BRIEF_MARK}|{_ROUTING_MARK}".encode())
_LATEST_REPLIES = 10


def routing(store: Store, view: Audience) -> str:
    facts = {
        "Active space": [f"{store.settings.text('name')} ({view.space_folder}/)"],
        "Other spaces that you may read with `fetch_workspace_source`": view.other_spaces,
        "Acting person": [store.actor.name],
        "Participants": view.thread.participants,
        "Agent profiles": [f"{p.name} (workspaces/{p.name}/)" for p in all_profiles(store)],
    }
    lines = "".join(f"- {name}: {_listed(values)}\n" for name, values in facts.items())
    guide = (RESOURCES / "prompts/routing.md").read_text("utf-8")
    brief = f"{_BRIEF_MARK}\n{view.brief}\n" if view.brief else ""
    guide = guide.replace("$space", view.space_folder)
    return f"{brief}{_ROUTING_MARK}\n{_HEADING}\n\n{lines}\n{guide}"


def with_routing(own: bytes, routing: str) -> bytes:
    own = without_routing(own)[0].rstrip(b"\n")
    return (own + b"\n\n" if own else b"") + encode(routing)


def without_routing(content: bytes) -> tuple[bytes, bytes]:
    """The file's own part, and the generated one, which runs from a mark to the end."""
    mark = _MARK.search(content)
    start = mark.start() if mark else len(content)
    return content[:start], content[start:]


def own_part(edited: bytes) -> tuple[bytes, bytes]:
    """As `without_routing`, for an agent's edit, which may have dropped the marks."""
    if not _MARK.search(edited) and (start := edited.rfind(_HEADING.encode())) >= 0:
        return edited[:start], edited[start:]
    return without_routing(edited)


def thread_files(store: Store, thread: Thread) -> dict[str, str]:
    threads = Threads(store)
    items = threads.checklist(thread.name)
    boxes = "".join(f"{i.number}. [{checklist.MARKS[i.status]}] {i.text}\n" for i in items)
    counts = {status: sum(i.status == status for i in items) for status in checklist.MARKS}
    states = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
    replies = [message for message in threads.messages(thread.name) if message.job]
    latest = "".join(
        f"- {reply.time[:16]} {reply.sender}, {reply.ending}: {shorten(reply.text, 200)}\n"
        for reply in replies[-_LATEST_REPLIES:]
    )
    return {
        "THREAD.md": f"# {one_line(thread.title)}\n\n- Started: {thread.created}\n"
        f"- Participants: {_listed(thread.participants)}\n",
        "GOAL.md": f"# Goal\n\n{threads.goal(thread.name) or 'This thread has no goal.'}\n",
        "PROGRESS.md": f"# Progress\n\n{counts['done']} of {len(items)} done"
        + (f" ({states}).\n" if states else ".\n")
        + (latest and f"\n## Latest replies\n\n{latest}"),
        "TASKS.md": "# Checklist\n\nChange it with the tool `set_task_status`.\n\n"
        + (boxes or "It is empty.\n"),
    }


def _listed(values: Iterable[str]) -> str:
    return ", ".join(map(one_line, values)) or "none"
