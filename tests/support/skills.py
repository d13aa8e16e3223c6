"""Making skills to test with."""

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
