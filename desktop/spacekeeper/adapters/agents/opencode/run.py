"""opencode, as an ACP agent that asks before commands and edits unless the person said not to."""

import json
import os
import time

from spacekeeper.adapters.agents.acp import client
from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.executables import require_program
from spacekeeper.adapters.agents.programs.dialogue import GREETING_SECONDS
from spacekeeper.adapters.agents.programs.surroundings import agent_environment
from spacekeeper.adapters.transcripts.records import Record, as_record, texts_in
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.process import Process

_ONLY_VERSION_1 = "Only opencode 1 can be started from here; opencode 2 can be connected."
_MUST_ASK = ("bash", "edit")


def run(assignment: Assignment, reporter: Reporter) -> Ending:
    program = require_program("opencode")
    own = _settings(program, assignment, reporter)
    if own is None:
        return Ending("stopped")
    environment = agent_environment(assignment) | _variables(own, assignment)
    process = Process([program, "acp"], assignment.folder, environment)
    return client.run("opencode", process, assignment, reporter, "run `opencode auth login`")


def _settings(program: str, assignment: Assignment, reporter: Reporter) -> Record | None:
    """Its configuration, which it merges from many places. None if the job was stopped."""
    command, printed = [program, "debug", "config", "--pure"], bytearray()
    deadline = time.monotonic() + GREETING_SECONDS
    with Process(command, assignment.folder, agent_environment(assignment)) as process:
        process.close_input()
        while time.monotonic() < deadline and (chunk := process.read()) is not None:
            if reporter.must_stop:
                return None
            printed += chunk
    try:
        return as_record(json.loads(printed))
    except ValueError:
        cause = process.explain_exit("`opencode debug config`")
        raise SpaceError(
            "cannot_start", f"opencode's settings could not be read. {cause} {_ONLY_VERSION_1}"
        ) from None


def _variables(own: Record, assignment: Assignment) -> dict[str, str]:
    """They are merged over the person's `own` settings, and the last rule that matches wins."""
    chosen = as_record(own.get("permission"))
    added: Record = {}
    for tool in _MUST_ASK if "*" not in chosen else ():
        if isinstance(rules := chosen.get(tool, {}), dict) and "*" not in rules:
            # Merged under the tool's own name, our "*" would come last and beat their patterns.
            added[f"*{tool}" if rules else tool] = {"*": "ask", **rules}
    if added and "task" not in chosen:
        added["task"] = "deny"  # A subagent's request never reaches us, so it would wait forever.
    if assignment.rendered != assignment.folder:
        added["*external_directory"] = {str(assignment.rendered / "*"): "allow"}
    inherited = chosen if "OPENCODE_PERMISSION" in os.environ else {}
    result = {"OPENCODE_PERMISSION": json.dumps(inherited | added)}
    if assignment.rendered != assignment.folder and "OPENCODE_CONFIG_CONTENT" not in os.environ:
        paths = texts_in(as_record(own.get("skills")).get("paths"))
        paths.append(str(assignment.rendered / ".agents" / "skills"))
        result["OPENCODE_CONFIG_CONTENT"] = json.dumps({"skills": {"paths": paths}})
    return result
