"""The tools for skills."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from spacekeeper.mcp.files import File, file_at
from spacekeeper.mcp.tools import Call, StartLine, Tools, Written

tools = Tools()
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


@tools.reads
def list_skills(call: Call) -> Skills:
    """List this space's skills: written ways of doing a kind of task. If one fits your task,
    read it with read_skill before you start."""
    project = call.space.projects.here()
    listed = (skill for skill in call.space.skills.list() if skill.is_for(project))
    return Skills([Skill(s.name, s.description, f"{s.path}/{_MAIN}") for s in listed])


@tools.reads
def read_skill(
    call: Call, name: Name, file: Inside = _MAIN, start_line: StartLine = 1
) -> SkillFile:
    """Read a skill's instructions, or another of its files. `files` lists them all."""
    skills = call.space.skills
    skills.read(name, file)  # It says which of the two is not there.
    found = file_at(call, f"{skills.get(name).path}/{file}", start_line)
    return SkillFile(**vars(found), files=[each.path for each in skills.files(name)])


@tools.writes
def propose_skill_change(
    call: Call,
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
    from spacekeeper.context.writeback.same_job import ThisJob

    skills, why = call.space.skills, call.space.area(ThisJob).why(reason, session=call.session)
    if old_text:
        return call.written(skills.replace_passage(name, file, old_text, text, why=why))
    return call.written(skills.write(name, file, text, why=why))
