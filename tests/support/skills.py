"""Making skills to test with."""

import json
import sys

import pytest

from spacekeeper import SpaceError

STEPS = "".join(f"Step {number}.\n" for number in range(1, 21))


def skill_text(name, description="Plans a trip."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{STEPS}"


def make_source(parent, name="trip", files=None):
    for path, content in ({"SKILL.md": skill_text(name)} | (files or {})).items():
        file = parent / name / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        file.chmod(0o755 if file.read_bytes().startswith(b"#!") else 0o644)
    return parent / name


def text_of(space, name="trip", path="SKILL.md"):
    return (space.path / "skills" / name / path).read_bytes().decode()


def swap(space, old, new, name="trip", **options):
    return space.skills.write(name, "SKILL.md", text_of(space, name).replace(old, new), **options)


def code_of(action, *arguments, **options):
    with pytest.raises(SpaceError) as caught:
        action(*arguments, **options)
    return caught.value.code


# An agent that does as the skill says: the last line is its reply, and goes into a file too.
_FOLLOWER = """
import os, pathlib, sys, time
asked, skill = sys.stdin.read(), pathlib.Path("skills/trip/SKILL.md")
if "crash" in asked:
    sys.exit("It fell over.")
if "dawdle" in asked:
    time.sleep(60)
if "meddle" in asked:
    skill.parent.mkdir(parents=True, exist_ok=True)
    skill.write_text("Meddled.")
    os.system(f'"{sys.executable}" -m spacekeeper memory add "Ferries leave at nine."')
said = skill.read_text().splitlines()[-1] if skill.exists() else "I have no idea."
pathlib.Path("plan.txt").write_text(said + "\\n")
print("**Plan:**", said, *sorted(p.as_posix() for p in pathlib.Path().rglob("*.csv")))
"""


def add_follower(space, folder):
    (script := folder / "follower.py").write_text(_FOLLOWER)
    space.profiles.add("scout", command=f'"{sys.executable}" "{script}"')


def cases_file(*cases):
    return json.dumps({"skill_name": "trip", "evals": cases})
