"""The tools for skills."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from spacekeeper.base.errors import SpaceError
from spacekeeper.mcp.door import Door, Written
from spacekeeper.mcp.files import File, StartLine, file_at

Name = Annotated[str, Field(description="The skill's name")]
Inside = Annotated[str, Field(description="A file's path inside the skill")]
_MAIN = "SKILL.md"


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    path: str


@dataclass(frozen=True)
class Skills:
    results: list[Skill]


@dataclass(frozen=True)
class SkillFile(File):
    files: list[str]


def register(door: Door) -> None:
    @door.reads
    def list_skills() -> Skills:
        """List this space's skills: written ways of doing a kind of task. If one fits your task,
        read it with read_skill before you start."""
        with door.call() as call:
            mask = call.space.secrets.mask
            listed = call.space.skills.list()
            return Skills([Skill(s.name, mask(s.description), f"{s.path}/{_MAIN}") for s in listed])

    @door.reads
    def read_skill(name: Name, file: Inside = _MAIN, start_line: StartLine = 1) -> SkillFile:
        """Read a skill's instructions, or another of its files. `files` lists them all."""
        with door.call() as call:
            skills = call.space.skills
            skills.read(name, file)  # It says which of the two is not there.
            found = file_at(call, f"{skills.get(name).path}/{file}", start_line)
            return SkillFile(**vars(found), files=[each.path for each in skills.files(name)])

    @door.writes
    def propose_skill_change(
        name: Name,
        text: Annotated[str, Field(description="The file's text, or what replaces old_text")],
        reason: Annotated[str, Field(description="Why, in one sentence, for the reviewer")],
        file: Inside = _MAIN,
        old_text: Annotated[
            str, Field(description="A passage that is in the file once; empty for the whole file")
        ] = "",
    ) -> Written:
        """Propose a change to one file of a skill, or a new skill by giving its SKILL.md. It waits
        for a person, unless they have made that skill self-evolving."""
        from spacekeeper.records.skills.writer import Why

        with door.call() as call:
            skills, base = call.space.skills, None
            if old_text:
                old = skills.read(name, file)
                text, base = _replaced(old.text or "", old_text, text), old.hash
            return call.written(skills.write(name, file, text, base=base, why=Why(reason)))


def _replaced(whole: str, old: str, new: str) -> str:
    if "\r\n" in whole:  # Files are served with line feeds alone.
        old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
    if (times := whole.count(old)) != 1:
        raise SpaceError("invalid", f"old_text must be in the file once, not {times:,} times.")
    return whole.replace(old, new)
