"""Any command: the request on its standard input, the answer on its standard output."""

import codecs
import io
import math
import time
from collections.abc import Mapping, Sequence

from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.programs.surroundings import agent_environment
from spacekeeper.base.system.process import POLITE_SECONDS, Process
from spacekeeper.base.text.codec import encode

LONGEST_ANSWER_MB = 5


def run(assignment: Assignment, reporter: Reporter) -> Ending:
    return converse(assignment.command, "The command", assignment, reporter, {})


def converse(
    command: str | Sequence[str],
    title: str,
    assignment: Assignment,
    reporter: Reporter,
    variables: Mapping[str, str],
) -> Ending:
    environment = {**agent_environment(assignment), **_offer_files(assignment), **variables}
    with Process(command, assignment.folder, environment) as process:
        process.write(encode(assignment.prompt))
        process.close_input()
        early = _relay(process, reporter)
    if early:
        return early
    if process.exit_code:
        return Ending("failed", process.explain_exit(title))
    return Ending("done")


def _offer_files(assignment: Assignment) -> dict[str, str]:
    variables = {"SPACEKEEPER_RENDERED": str(assignment.rendered)}
    for name, text in [("context", assignment.context), ("recap", assignment.recap)]:
        path = assignment.scratch / f"{name}.md"
        path.write_bytes(encode(text))
        variables[f"SPACEKEEPER_{name.upper()}_FILE"] = str(path)
    return variables


def _relay(process: Process, reporter: Reporter) -> Ending | None:
    """Pass its output on. There is an Ending only if we cut it short."""
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder("utf-8-sig")("replace"), translate=True
    )
    room = LONGEST_ANSWER_MB * 1_000_000
    deadline = math.inf
    while time.monotonic() < deadline and (chunk := process.read()) is not None:
        room -= len(chunk)
        if room < 0:
            return Ending(
                "failed",
                f"The command printed more than {LONGEST_ANSWER_MB} MB, so it was ended. "
                "Have it write long output to a file.",
            )
        _say(reporter, decoder.decode(chunk))
        if reporter.must_stop and deadline == math.inf:
            process.interrupt()
            deadline = time.monotonic() + POLITE_SECONDS
    _say(reporter, decoder.decode(b"", final=True))
    return None if deadline == math.inf else Ending("stopped")


def _say(reporter: Reporter, text: str) -> None:
    if text:
        # A NUL would make the job's record a binary file.
        reporter.says(text.replace("\0", "\N{REPLACEMENT CHARACTER}"))
