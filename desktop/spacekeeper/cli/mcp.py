"""Commands."""

from spacekeeper.cli.commands import Commands

commands = Commands()
