"""The tools for the team: its memory, its decisions and who is on it."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from spacekeeper.mcp.tools import Call, Limit, Tools, Written

tools = Tools(lambda space: space.holds("roster.md", "smriti.md", "decisions"))
Thread = Annotated[str, Field(description="The thread for its card; by default this job's")]


@dataclass(frozen=True)
class Member:
    name: str
    kind: str
    role: str


@dataclass(frozen=True)
class Team:
    receipt: str
    members: list[Member]
    your_scope: list[str]


@dataclass(frozen=True)
class Decision:
    path: str
    line: int
    time: str
    decided_by: str
    text: str
    is_taken_back: bool


@dataclass(frozen=True)
class Decisions:
    receipt: str
    results: list[Decision]


@tools.reads
def get_team(call: Call) -> Team:
    """Who is on the team, and the topics on which you may decide alone as its lead. Its
    handbook is charter.md and its memory smriti.md; both are in the brief."""
    members = [Member(m.name, m.kind, m.role) for m in call.space.team.members()]
    return Team(call.receipt(), members, call.space.decisions.own_scopes())


@tools.reads
def list_decisions(call: Call, limit: Limit = 20) -> Decisions:
    """The team's latest decisions, newest first, with who decided. Cite the path and line."""
    decisions, path = call.space.decisions, "decisions/log.md"
    taken_back, latest = decisions.taken_back(), decisions.list()[::-1]
    results = [
        Decision(path, d.line, d.time, d.actor, d.text, d.id in taken_back) for d in latest[:limit]
    ]
    return Decisions(call.receipt([path] if results else []), results)


@tools.writes
def propose_learning(
    call: Call,
    text: Annotated[str, Field(description="One lesson, clear on its own, in a sentence or two")],
    source: Annotated[str, Field(description="The file and line that it rests on")] = "",
    thread: Thread = "",
) -> Written:
    """Propose a lesson for team memory, which every job is given whole. Only a person
    promotes it. For a fact that jobs can look up when they need it, use propose_memory."""
    memory = call.space.team_memory
    return call.written(
        memory.propose(text, thread=call.space.threads.given_or_own(thread), source=source)
    )


@tools.writes
def record_decision(
    call: Call,
    text: Annotated[str, Field(description="What was decided, and why")],
    scope: Annotated[
        str, Field(description="If you are the lead: the topic of your_scope that covers it")
    ] = "",
    thread: Thread = "",
) -> Written:
    """Add a decision to the team's log. The lead agent's counts at once within its scope;
    any other waits for a person."""
    decisions = call.space.decisions
    return call.written(
        decisions.record(text, scope=scope, thread=call.space.threads.given_or_own(thread))
    )
