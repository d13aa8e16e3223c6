"""The environment variables that a job's program gets."""

from spacekeeper.adapters.agents.assignment import Assignment
from spacekeeper.adapters.agents.executables import inherited_variables

MCP_SERVER = "spacekeeper"

# What our server needs to find itself, this person's data and the keyring.
_FOR_OUR_SERVER = ("SPACEKEEPER_", "XDG_", "DBUS_SESSION_", "PYTHONPATH", "PYTHON_KEYRING_BACKEND")


def agent_environment(assignment: Assignment) -> dict[str, str]:
    """A vendor's own variable, such as OPENAI_API_KEY, stays: the agent may log in with it."""
    # Some programs believe PWD rather than their working folder.
    place = {"PWD": str(assignment.folder)}
    return {**inherited_variables(), **place, **assignment.secrets, **assignment.environment}


def server_environment(assignment: Assignment) -> dict[str, str]:
    """For our MCP server, since some programs pass on almost nothing to theirs."""
    ours = inherited_variables().items()
    needed = {name: value for name, value in ours if name.startswith(_FOR_OUR_SERVER)}
    return {**needed, **assignment.environment}
