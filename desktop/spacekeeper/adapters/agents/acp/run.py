"""An ACP agent, started by its profile's command line."""

from spacekeeper.adapters.agents.acp import client
from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.programs.surroundings import agent_environment
from spacekeeper.base.system.process import Process


def run(assignment: Assignment, reporter: Reporter) -> Ending:
    process = Process(assignment.command, assignment.folder, agent_environment(assignment))
    return client.run("The agent", process, assignment, reporter, "start it by itself and log in")
