"""The commands for the team: its roster, its memory, its decisions and what waits."""

from dataclasses import replace

from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import inbox
from spacekeeper.cli.arguments import NOTE, TEXT, arg, flag, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.cli.terminal import ask, can_ask
from spacekeeper.space import Space

commands = Commands()
_NAME = arg("name", "a name; agent:NAME or person:NAME if both exist")
_THREAD = arg("--thread", "where its card goes", metavar="NAME", default="")
_QUESTIONS = {
    "target": "What is the team for",
    "guardrails": "What must it never do without asking",
    "rhythm": "When and how does it report",
}


@commands.in_space(
    "team form",
    *(text_arg(f"--{key}", question.lower(), default="") for key, question in _QUESTIONS.items()),
    arg("--lead", "the lead agent", metavar="AGENT", default=""),
)
def form(space: Space, arguments: Arguments) -> Answer:
    """Write the first charter and the roster. What is not given comes from a template."""
    answers = fields(arguments, *_QUESTIONS)
    is_new = not (space.team.exists() or (space.path / "charter.md").exists())
    if is_new and can_ask(arguments) and space.actor.is_person and not any(answers.values()):
        answers = {
            key: ask(f"{text}? (Enter for the template's)") for key, text in _QUESTIONS.items()
        }
    outcome = space.team.form(lead=arguments.lead, **answers)
    return written(outcome, "Formed the team. See charter.md and")


@commands.in_space("team list")
def members(space: Space, _arguments: Arguments) -> Answer:
    """List the agents and the people on the roster."""
    team = space.team.members()
    deputies = {f"person:{name}" for name in space.team.deputies()}
    notes = dict.fromkeys(deputies, "  (decides the actions held on this machine)")
    lines = (f"{m.actor}  {m.role}".rstrip() + notes.get(m.actor, "") for m in team)
    none = "This space has no team. Form one with `team form`."
    data = [
        fields(m, "name", "kind", "role")
        | {"id": m.actor, "lead": m.is_lead, "owner": m.is_owner, "allowed": m.actor in deputies}
        for m in team
    ]
    return listed(data, lines, none)


@commands.in_space("team add", _NAME, arg("--role", "such as Editor", default=""))
def add(space: Space, arguments: Arguments) -> Answer:
    """Add a person, or an agent that has a profile. For a member, an owner sets the role."""
    return written(space.team.add(arguments.name, arguments.role), "On the roster:")


@commands.in_space("team remove", _NAME)
def remove(space: Space, arguments: Arguments) -> Answer:
    """Take someone off the roster, as an owner, or leave it."""
    return written(space.team.remove(arguments.name), "Removed")


@commands.in_space("team lead", arg("agent", "without one, none", nargs="?"))
def lead(space: Space, arguments: Arguments) -> Answer:
    """Mark the lead agent."""
    said = "The lead is" if arguments.agent else "The team has no lead."
    return written(space.team.set_lead(arguments.agent), said)


@commands.in_space(
    "team allow",
    arg("name", "a person on the roster"),
    arg("switch", "on, unless given", nargs="?", choices=("on", "off"), default="on"),
)
def allow(space: Space, arguments: Arguments) -> Answer:
    """Let a member decide the actions that are held on this machine."""
    is_on = arguments.switch == "on"
    outcome = space.team.allow(arguments.name, is_on)
    return written(outcome, "Allowed" if is_on else "No longer allowed:")


@commands.in_space("team join", text_arg("--note", "a word to the team", default=""))
def join(space: Space, arguments: Arguments) -> Answer:
    """Ask to join the team."""
    asked = written(space.team.ask_to_join(arguments.note))
    return replace(asked, text=f"{asked.text} {space.sync.status().delivery}".rstrip())


@commands.in_space(
    "learning propose", TEXT, _THREAD, arg("--source", "what it rests on", default="")
)
def propose(space: Space, arguments: Arguments) -> Answer:
    """Propose a learning for team memory."""
    text, source = arguments.text, arguments.source
    outcome = space.team_memory.propose(
        text, thread=space.threads.given_or_own(arguments.thread), source=source
    )
    return written(outcome)


@commands.in_space("learning list", flag("--waiting", "those that wait for promotion instead"))
def learnings(space: Space, arguments: Arguments) -> Answer:
    """List team memory, oldest first."""
    if arguments.waiting:
        waiting = space.team_memory.waiting()
        said = "\n".join(f"{p.id}  {p.text}  ({p.actor})" for p in waiting)
        return Answer(list(map(inbox.data_of, waiting)), said or "No learning waits.")
    found = space.team_memory.list()
    keys = ("id", "text", "state", "line", "promoted", "promoted_by", "proposed_by", "source")
    data = [fields(item, *keys) | {"reverted": item.is_reverted} for item in found]
    lines = (f"{item.id}  {'(reverted) ' if item.is_reverted else ''}{item.text}" for item in found)
    return listed(data, lines, "Team memory is empty.")


@commands.in_space(
    "learning promote", arg("id", "a proposal's id"), text_arg("--text", "in your own words")
)
def promote(space: Space, arguments: Arguments) -> Answer:
    """Promote a proposed learning. `inbox reject` keeps it out."""
    return written(space.team_memory.promote(arguments.id, arguments.text), "Promoted")


@commands.in_space("learning revert", arg("id", "a learning's id"), NOTE)
def revert(space: Space, arguments: Arguments) -> Answer:
    """Strike a learning through, so that no agent gets it again."""
    return written(space.team_memory.revert(arguments.id, arguments.note), "Reverted")


@commands.in_space("learning restore", arg("id", "a reverted learning's id"))
def restore(space: Space, arguments: Arguments) -> Answer:
    """Bring a reverted learning back."""
    return written(space.team_memory.restore(arguments.id), "Brought back")


@commands.in_space(
    "decision record",
    TEXT,
    arg("--scope", "for the lead agent: the topic on its profile", metavar="TOPIC", default=""),
    _THREAD,
)
def record(space: Space, arguments: Arguments) -> Answer:
    """Add a decision to the log. An agent's waits for a person, unless the lead may decide it."""
    text, thread = arguments.text, space.threads.given_or_own(arguments.thread)
    return written(space.decisions.record(text, scope=arguments.scope, thread=thread), "Recorded")


@commands.in_space("decision revert", arg("id", "a decision's id"))
def take_back(space: Space, arguments: Arguments) -> Answer:
    """Take a decision back, so that jobs are no longer given it."""
    return written(space.decisions.revert(arguments.id), "Took back")


@commands.in_space("decision list")
def decisions(space: Space, _arguments: Arguments) -> Answer:
    """List the decision log, oldest first."""
    found = space.decisions.list()
    lines = (f"{item.id}  {item.time[:10]}  {item.actor}  {item.text}" for item in found)
    return listed(found, lines, "Nothing is decided yet.")


@commands.in_space("decision pending")
def pending(space: Space, _arguments: Arguments) -> Answer:
    """List everything that waits on a person, oldest first."""
    items = space.pending.list()
    keys = ("id", "kind", "title", "actor", "time", "thread")
    data = [
        fields(item, *keys) | {"overdue": item.is_overdue, "raised": item.is_raised}
        for item in items
    ]
    lines = (
        f"{item.id}  {item.time[:16]}Z  {item.words}  ({item.actor})"
        + ("  overdue" if item.is_overdue else "")
        for item in items
    )
    return listed(data, lines, "Nothing waits.")
