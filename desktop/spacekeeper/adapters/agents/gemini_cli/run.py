"""Gemini CLI, as an ACP agent."""

from spacekeeper.adapters.agents.acp import client
from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.executables import require_program
from spacekeeper.adapters.agents.programs.surroundings import agent_environment
from spacekeeper.adapters.agents.programs.wording import notice
from spacekeeper.base.system.process import Process

# Signing in with a personal Google account ended in June 2026.
_LOG_IN = "run `gemini` and give it a Gemini API key, or sign in with an organisation's account"


def run(assignment: Assignment, reporter: Reporter) -> Ending:
    command = [require_program("gemini-cli"), "--acp"]
    is_in_project = assignment.rendered != assignment.folder
    if is_in_project:
        command.append(f"--include-directories={assignment.rendered}")
    process = Process(command, assignment.folder, agent_environment(assignment))
    ending = client.run("Gemini CLI", process, assignment, reporter, _LOG_IN)
    if process.has_complained_of("untrusted folder"):
        choice = "Trust folder" if is_in_project else "Trust parent folder"
        remedy = (
            "Gemini CLI does not trust this folder. "
            f"Run `gemini` once in {assignment.folder} and choose “{choice}”."
        )
        reporter.calls(notice("Gemini CLI worked without the space's tools and skills", remedy))
    return ending
