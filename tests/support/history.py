"""A home in which an agent has been at work for a while."""

import os

from tests.support.conversations import Conversation
from tests.support.repositories import repository


def worked_in(folder, jobs=3):
    """In each job, `python` fails and `python3` works. The last is the newest."""
    repository(folder, {"CLAUDE.md": "Be brief.\n"})
    for number in range(jobs):
        talk = Conversation(folder, f"{folder.name}-{number}").person(f"Run step {number}")
        talk.shell(f"python step{number}.py", "zsh: command not found: python", failed=True)
        talk.shell(f"python3 step{number}.py", "ok")
        os.utime(talk.path, (1_700_000_000 + number,) * 2)
    return folder
