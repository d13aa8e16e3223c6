"""Starting an ACP agent: Gemini CLI, opencode, or any other by its command line."""

from collections.abc import Mapping, Sequence
from functools import partial

from spacekeeper.agents.programs import acp_client, opencode_config
from spacekeeper.agents.programs.base import Assignment, Ending, Reporter
from spacekeeper.agents.programs.dialogue import converse
from spacekeeper.agents.programs.process import Process
from spacekeeper.agents.programs.surroundings import agent_environment, require_program


def run_any(assignment: Assignment, reporter: Reporter) -> Ending:
    log_in = "Start it by itself and log in"
    return _run("The agent", log_in, assignment.command, {}, assignment, reporter)


def run_gemini_cli(assignment: Assignment, reporter: Reporter) -> Ending:
    title = "Gemini CLI"
    command = [require_program("gemini", title), "--acp"]
    if assignment.rendered != assignment.folder:
        command.append(f"--include-directories={assignment.rendered}")
    return _run(title, "Run `gemini` and log in", command, {}, assignment, reporter)


def run_opencode(assignment: Assignment, reporter: Reporter) -> Ending:
    title = "opencode"
    program = require_program("opencode", title)
    own = opencode_config.read(program, assignment, reporter)
    if own is None:
        return Ending("stopped")
    variables = opencode_config.variables(own, assignment)
    return _run(
        title, "Run `opencode auth login`", [program, "acp"], variables, assignment, reporter
    )


def _run(
    title: str,
    log_in: str,
    command: str | Sequence[str],
    variables: Mapping[str, str],
    assignment: Assignment,
    reporter: Reporter,
) -> Ending:
    process = Process(command, assignment.folder, {**agent_environment(assignment), **variables})
    return converse(title, process, reporter, partial(acp_client.lead, assignment, log_in))
