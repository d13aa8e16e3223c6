"""Which skills an agent loaded, from the tool calls that its program reported."""

from collections.abc import Iterable

from spacekeeper.adapters.transcripts.tool_effects import skills_loaded
from spacekeeper.services.runner.progress import JobStep

# The others report no calls, or title them in their own words.
TELLING_PROGRAMS = ("claude-code", "codex")


def skills_loaded_in(steps: Iterable[JobStep]) -> set[str]:
    found: set[str] = set()
    for step in steps:
        tool, _, subject = step.title.partition(": ")
        fields = {"skill": subject, "path": subject, "command": step.command}
        found.update(skills_loaded(tool, fields, False))
    return found
