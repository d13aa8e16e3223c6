"""Every kind of source, through the command line."""

import os

import pytest
import yaml

from tests.support import skill_cases
from tests.support.made_up import github_token


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("case", skill_cases.CASES, ids=lambda case: case.id)
def test_a_source_has_its_expected_outcome(case, cli, space, tmp_path):
    root = tmp_path / "source"
    if not skill_cases.write(case, root):
        pytest.skip("needs symbolic links")
    before, skills = snapshot(root), space.path / "skills"

    if case.outcome == "refused":
        told = cli.error("skill", "install", root / case.source)["message"]
        assert list(skills.iterdir()) == []
    else:
        answer = cli("skill", "install", root / case.source)
        told = " ".join(answer["warnings"])
        assert sorted(answer["installed"]) == case.skills
        assert bool(told) == (case.outcome == "warn"), told

    assert snapshot(root) == before
    assert github_token() not in told
    assert all(word in told for word in case.checks.get("mentions", ())), told
    for name in case.skills:
        folder = skills / name
        text = (folder / "SKILL.md").read_bytes().decode()
        fields = next(yaml.safe_load_all(text))
        assert text.startswith("---")
        assert fields["name"] == name
        description = fields["description"].strip()
        assert description and description == case.checks.get("description", description)
        assert all((folder / path).is_file() for path in case.checks.get("present", ()))
        assert not any(os.path.lexists(folder / path) for path in case.checks.get("absent", ()))
        assert all(os.access(folder / path, os.X_OK) for path in case.checks.get("executable", ()))
