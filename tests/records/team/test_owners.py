"""Only an owner removes members or changes roles, by whichever way."""

import pytest

from tests.support.inspecting import drop
from tests.support.team import as_person, refusal, text


@pytest.fixture
def omar(space):
    space.profiles.add("scout", command="cat")
    space.team.form()
    space.team.add("Omar", "Product owner")
    with as_person(space, "Omar") as opened:
        yield opened


def test_no_other_member_does_it_by_command_by_file_or_by_undo(space, omar):
    added, roster = space.team.add("Li"), text(space, "roster.md")
    for work, *arguments in (
        (omar.team.remove, "Ana"),
        (omar.team.remove, "scout"),
        (omar.team.add, "Omar", "Owner"),
        (omar.team.add, "Eve", "Sales, owner"),
        (omar.team.add, "Ana", "Guest"),
        (omar.team.set_lead, "scout"),
        (omar.documents.write, "roster.md", roster.replace("- Li", "- ~~Li~~")),
        (omar.documents.delete, "roster.md"),
        (omar.undo, added.revision),
    ):
        assert refusal(work, *arguments) == "refused", arguments
    assert text(space, "roster.md") == roster
    omar.team.add("Eve")
    omar.profiles.remove("scout")
    omar.team.remove("Omar")
    assert [member.name for member in omar.team.members()] == ["Ana", "Li", "Eve"]


def test_the_last_owner_hands_over_first(space, omar):
    assert refusal(space.team.remove, "Ana") == refusal(space.team.add, "Ana", "Cook") == "refused"
    space.team.add("Omar", "Owner")
    omar.team.remove("Ana")
    assert [member.name for member in omar.team.members()] == ["scout", "Omar"]


def test_where_the_roster_names_no_owner_all_are(space, omar):
    drop(space, "roster.md", "## People\n\n- Ana\n- Omar\n- Li\n")
    assert omar.team.remove("Li").revision


def test_only_an_owner_removes_the_lead_with_its_profile(space, omar):
    space.team.set_lead("scout")
    assert refusal(omar.profiles.remove, "scout") == "refused"
    assert space.profiles.remove("scout").revision


def test_leave_to_decide_held_actions_does_not_come_back_with_a_removed_member(space):
    space.team.form()
    for name in ("Ben", "Cy"):
        space.team.add(name)
        space.team.allow(name)
    space.team.remove("Ben")
    with as_person(space, "Cy") as cy:
        cy.team.add("Ben")
    assert space.team.deputies() == ["Cy"]
