"""What a job is told beside the request."""

from collections.abc import Sequence
from pathlib import Path

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.base.text.codec import decode
from spacekeeper.context.brief.brief import as_ours
from spacekeeper.context.recall.readable import space_folder
from spacekeeper.context.rendering.view import Audience
from spacekeeper.records.knowledge.record import UNREVIEWED, ledger_of
from spacekeeper.records.knowledge.routine import find_routine
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.profile import Profile, find_profile
from spacekeeper.records.team.decisions import told_of_the_lead
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.records.threads.threads import Threads
from spacekeeper.services.runner.profiles import Profiles
from spacekeeper.store.care import known_spaces
from spacekeeper.store.core.store import Store

_LONGEST_RECAP = 20_000


def view_for(store: Store, thread: Thread, agent: str, folder: str, brief: str = "") -> Audience:
    profile = find_profile(store, agent)
    everyone = filter(None, (profile, *(find_profile(store, name) for name in thread.agents)))
    native = {PROGRAMS[p.program].skills_folder for p in everyone if p.program in PROGRAMS}
    allowed = Profiles(store).readable_spaces(profile) if profile else []
    return Audience(
        thread,
        space_folder(store),
        store.settings.switch("memory.give_to_jobs"),
        tuple(sorted(native - {""})),
        tuple(space.name for space in known_spaces.listed() if space.id in allowed),
        # Any command may be run, and AGENTS.md is the one thing that most of them read.
        brief if profile and profile.program == "command" else "",
        project=Projects(store).of(folder),
    )


def instructions(store: Store, profile: Profile, thread: Thread, rendered: Path) -> str:
    goal, lead = Threads(store).goal(thread.name), roster.lead(store)
    is_lead = lead and lead.is_named(roster.AGENT, profile.name)
    parts = [
        f"# This job\n\nYou are {profile.name}, in the thread “{thread.title}”. Your copy of the "
        f"workspace is {rendered}; its AGENTS.md says where your changes go.",
        told_of_the_lead(store, profile.name) if is_lead else "",
        profile.instructions and f"## Your instructions\n\n{profile.instructions}",
        goal and f"## The thread's goal\n\n{goal}",
    ]
    return as_ours("\n\n".join(filter(None, parts)))


def routine(store: Store, name: str) -> str:
    if not (found := name and find_routine(store, name)):
        return ""
    path = ledger_of(name)
    ledger = decode(store.read(path)).strip()
    if len(ledger) > _LONGEST_RECAP:
        ledger = "(It is too long to repeat here. Read the file, and shorten it.)"
    events = "" if found.records_events else " Its teamwork is off, so record no events."
    return as_ours(
        f"# The routine {name}\n\nThis is one of its runs, and nobody is watching.{events}\n\n"
        f"## Its ledger ({path})\n\n{UNREVIEWED}\n\n{ledger or '(It is empty.)'}"
    )


def recap(messages: Sequence[Message]) -> str:
    return _told("The thread so far", messages)


def missed(messages: Sequence[Message], agent: str) -> str:
    """What others have said since the agent's last reply, which its own conversation lacks."""
    own = [n for n, message in enumerate(messages) if message.job and message.sender == agent]
    return _told("Said in the thread since your last reply", messages[own[-1] + 1 :] if own else ())


def _told(heading: str, messages: Sequence[Message]) -> str:
    # Quoted, so that no message can pass as another speaker's.
    said = "\n\n".join(
        f"{message.sender}:\n> " + "\n> ".join(message.text.splitlines())
        for message in messages
        if message.text
    )
    if len(said) > _LONGEST_RECAP:
        said = f"(The beginning is left out.)\n> …{said[-_LONGEST_RECAP:]}"
    return said and as_ours(f"# {heading}\n\n{said}")
