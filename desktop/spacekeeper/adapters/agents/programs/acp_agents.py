"""Starting an ACP agent: Gemini CLI, opencode, or any other by its command line."""

from functools import partial

from spacekeeper.adapters.agents.programs import acp_client, opencode_config
from spacekeeper.adapters.agents.programs.base import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.programs.dialogue import converse
from spacekeeper.adapters.agents.programs.process import Process
from spacekeeper.adapters.agents.programs.surroundings import agent_environment, require_program
from spacekeeper.adapters.agents.programs.wording import notice


def run_any(assignment: Assignment, reporter: Reporter) -> Ending:
    process = Process(assignment.command, assignment.folder, agent_environment(assignment))
    lead = partial(acp_client.lead, assignment, "start it by itself and log in")
    return converse("The agent", process, reporter, lead)


def run_gemini_cli(assignment: Assignment, reporter: Reporter) -> Ending:
    command = [require_program("gemini", "Gemini CLI"), "--acp"]
    is_in_project = assignment.rendered != assignment.folder
    if is_in_project:
        command.append(f"--include-directories={assignment.rendered}")
    process = Process(command, assignment.folder, agent_environment(assignment))
    lead = partial(acp_client.lead, assignment, "run `gemini` and log in")
    ending = converse("Gemini CLI", process, reporter, lead)
    if process.has_complained_of("untrusted folder"):
        choice = "Trust folder" if is_in_project else "Trust parent folder"
        remedy = (
            "Gemini CLI does not trust this folder. "
            f"Run `gemini` once in {assignment.folder} and choose “{choice}”."
        )
        reporter.calls(notice("Gemini CLI worked without the space's tools and skills", remedy))
    return ending


def run_opencode(assignment: Assignment, reporter: Reporter) -> Ending:
    program = require_program("opencode", "opencode")
    own = opencode_config.read(program, assignment, reporter)
    if own is None:
        return Ending("stopped")
    environment = agent_environment(assignment) | opencode_config.variables(own, assignment)
    process = Process([program, "acp"], assignment.folder, environment)
    lead = partial(acp_client.lead, assignment, "run `opencode auth login`")
    return converse("opencode", process, reporter, lead)
