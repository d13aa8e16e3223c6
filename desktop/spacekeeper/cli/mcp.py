"""The `mcp` command."""

import gc
import os
import sys
from contextlib import closing
from pathlib import Path

from spacekeeper.adapters.agents.catalog import acting_agent
from spacekeeper.base.errors import SpaceError
from spacekeeper.cli import launch
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands
from spacekeeper.cli.terminal import tell
from spacekeeper.records.memory.projects import FOLDER_VARIABLE
from spacekeeper.store.core.foundation import is_space

commands = Commands()


@commands.anywhere(
    "mcp",
    arg("--agent", "the name that its proposals go under", metavar="NAME", default=""),
    arg("--project", "the folder that its jobs work in", metavar="DIR", type=Path),
    flag("--only-used", "offer only the tools that the space has a use for"),
)
def mcp(arguments: Arguments) -> Answer:
    """Serve the space to an agent over MCP, on standard input and output."""
    import pydantic

    # Half of the SDK's start goes on building models that are never used.
    pydantic.BaseModel.model_config["defer_build"] = True
    gc.disable()  # Until it is serving.
    from spacekeeper.mcp.server import Server

    if arguments.project:
        os.environ[FOLDER_VARIABLE] = str(arguments.project.expanduser().resolve())
    if arguments.project and not arguments.space:
        os.chdir(arguments.project.expanduser())

    def folder() -> Path:
        found = launch.find_space(arguments)
        if found is None:
            raise SpaceError("no_space", "No space was found. Start the server with --space DIR.")
        if not is_space(found.expanduser()):
            raise SpaceError("no_space", f"{found} is not a space: it has no space.toml.")
        return found

    exit_code = 0
    try:
        folder()
    except SpaceError as error:
        # It serves all the same, as some agents do not start when a server fails to.
        tell(f"spacekeeper: {error.message}")
        exit_code = 1
    with closing(
        Server(
            folder,
            arguments.agent.strip() or acting_agent() or "mcp-client",
            only_used=arguments.only_used,
        )
    ) as server:
        gc.freeze()
        gc.enable()
        server.run()
    sys.exit(exit_code)  # The SDK has closed standard output, so there is no answer to print.
