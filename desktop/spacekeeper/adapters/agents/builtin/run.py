"""The built-in agent: our own `ask`, in a child process, so that no model loads in the window."""

import os

from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.command.run import converse
from spacekeeper.base.program import PROGRAM

_KEY = "SPACEKEEPER_API_KEY"  # Other programs are not given the background model's key.


def run(assignment: Assignment, reporter: Reporter) -> Ending:
    key = {_KEY: os.environ[_KEY]} if _KEY in os.environ else {}
    return converse((*PROGRAM, "ask", "-"), "The built-in agent", assignment, reporter, key)
