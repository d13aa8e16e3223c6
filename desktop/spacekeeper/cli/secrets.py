"""The `secret` and `quarantine` commands."""

from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import TEXT, arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, done, listed, written
from spacekeeper.cli.terminal import secret_of
from spacekeeper.space import Space

commands = Commands()
_NAME = arg("name", "such as DEPLOY_TOKEN")
_ITEM = arg("id", "its id, or the path that it had")


@commands.in_space("secret add", _NAME)
def add(space: Space, arguments: Arguments) -> Answer:
    """Name a secret, or enter its value again. The value is asked for, or piped in."""
    recheck = space.secrets.add(arguments.name, secret_of("Value: "))
    facts = fields(recheck) | {"in_history": bool(recheck.revisions)}
    return done(arguments.name, f"{arguments.name} is in the keyring.", recheck.warnings, **facts)


@commands.in_space("secret list")
def list_all(space: Space, _arguments: Arguments) -> Answer:
    """List the names of the space's own secrets."""
    names, missing = space.secrets.names(), dict(space.secrets.missing())
    data = [{"name": name, "missing": name in missing} for name in names]
    lines = (f"{name}  (missing) {missing[name]}" if name in missing else name for name in names)
    return listed(data, lines, "No secrets.")


@commands.in_space("secret remove", _NAME)
def remove(space: Space, arguments: Arguments) -> Answer:
    """Forget one of the space's own secrets."""
    space.secrets.remove(arguments.name)
    return done(arguments.name, f"Removed {arguments.name}.")


@commands.in_space("secret allow", TEXT)
def allow(space: Space, arguments: Arguments) -> Answer:
    """Mark what looks like a secret in a text as a false alarm."""
    marked = space.secrets.allow(arguments.text)
    return done("false-alarms", f"Marked {counted(marked, 'false alarm')}.")


@commands.in_space("quarantine list")
def quarantined(space: Space, _arguments: Arguments) -> Answer:
    """List the files that were moved out for holding a secret."""
    items = space.secrets.quarantined()
    lines = (
        f"{item.id}  {item.path}: {item.found}{'' if item.encrypted else ' (not encrypted)'}"
        for item in items
    )
    return listed(items, lines, "The quarantine is empty.")


@commands.in_space("quarantine restore", _ITEM, flag("--false-alarm", "bring it back unmasked"))
def restore(space: Space, arguments: Arguments) -> Answer:
    """Bring a file back, with its secrets masked."""
    outcome = space.secrets.bring_back(arguments.id, false_alarm=arguments.false_alarm)
    return written(outcome, "Brought back")


@commands.in_space("quarantine delete", _ITEM)
def delete(space: Space, arguments: Arguments) -> Answer:
    """Delete a file from the quarantine, for good."""
    space.secrets.discard(arguments.id)
    return done(arguments.id, "Deleted.")
