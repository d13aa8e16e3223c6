"""What agents may do to skills, and how a person decides the rest."""

import pytest

from tests.support.skills import code_of, make_source, skill_text, swap, text_of


@pytest.fixture(autouse=True)
def trip(space, tmp_path):
    source = make_source(tmp_path, files={"a.md": "A\n"})
    space.skills.install(source)
    return source


@pytest.mark.parametrize("reviewed", [False, True])
@pytest.mark.parametrize("evolving", [False, True])
def test_a_change_applies_only_if_reviewed_and_self_evolving(space, agent, reviewed, evolving):
    if reviewed:
        space.skills.review("trip")
    space.skills.evolve("trip", evolving)
    outcome = swap(agent, "Step 1.", "One.")
    assert outcome.status == ("applied" if reviewed and evolving else "proposed")
    if outcome.status == "proposed":
        space.inbox.apply(outcome.id)
    assert ("One." in text_of(space), space.skills.get("trip").reviewed) == (True, reviewed)


def test_an_agent_reaches_no_switch(space, agent):
    skills = agent.skills
    space.skills.review("trip")
    space.skills.evolve("trip", True)
    for deed in (skills.review, skills.enable, skills.disable, lambda n: skills.evolve(n, True)):
        assert code_of(deed, "trip") == "refused"
    assert code_of(skills.write, "trip", "../skills.toml", "") == "invalid_path"
    waiting = (skills.remove("trip"), skills.rename("trip", "tour"), skills.duplicate("trip"))
    assert {outcome.status for outcome in waiting} == {"proposed"}
    space.skills.disable("trip")
    for deed in (skills.get, skills.read, skills.history, skills.inspect, skills.export):
        assert code_of(deed, "trip") == "not_found"


def test_a_proposed_skill_starts_with_its_switch_off(space, agent, tmp_path):
    space.inbox.apply(agent.skills.write("bag", "SKILL.md", skill_text("bag")).id)
    space.inbox.apply(*agent.skills.install(make_source(tmp_path, "map")).proposals)
    states = [(s.name, s.origin, s.reviewed, s.self_evolving) for s in space.skills.list()[:2]]
    assert states == [("bag", "written", False, False), ("map", "imported", False, False)]


def test_an_agents_update_rename_and_removal_wait(space, agent, trip):
    space.skills.review("trip")
    (trip / "a.md").write_text("B\n")
    space.inbox.apply(agent.skills.update("trip").id)
    renaming = agent.skills.rename("trip", "tour")
    space.skills.write("trip", "late.md", "Late.")
    space.inbox.apply(renaming.id)
    skill = space.skills.get("tour")
    assert (text_of(space, "tour", "a.md"), skill.reviewed, skill.source) == (
        "B\n",
        False,
        str(trip),
    )
    assert text_of(space, "tour", "late.md") == "Late."
    space.inbox.apply(agent.skills.remove("tour").id)
    assert "tour" not in (space.path / "skills/skills.toml").read_text()


def test_proposals_follow_a_rename(space, agent):
    ids = (swap(agent, "Step 9.", "Nine.").id, agent.skills.write("trip", "b.md", "B").id)
    space.skills.rename("trip", "tour")
    assert space.skills.get("tour").proposals == ids
    space.inbox.apply(*ids)
    assert ("Nine." in text_of(space, "tour"), text_of(space, "tour", "b.md")) == (True, "B")


def test_a_removed_skill_is_never_half_revived(space, agent):
    edit, addition = swap(agent, "Step 9.", "Nine."), agent.skills.write("trip", "b.md", "B")
    space.skills.remove("trip")
    assert code_of(space.inbox.apply, addition.id) == "conflict"
    assert code_of(space.inbox.apply, edit.id, text=skill_text("trip")) == "conflict"
    assert not (space.path / "skills/trip").exists()


def test_a_conflict_is_refused_until_settled_against_todays_text(space, agent):
    proposal = swap(agent, "Step 9.", "Theirs.").id
    seen = space.inbox.review(proposal).state
    swap(space, "Step 9.", "Mine.")
    assert code_of(space.inbox.apply, proposal) == "conflict"
    assert code_of(space.inbox.apply, proposal, hunks=[1]) == "conflict"
    assert code_of(space.inbox.apply, proposal, text="Both.", seen=seen) == "conflict"
    space.inbox.apply(proposal, take=["SKILL.md"], seen=space.inbox.review(proposal).state)
    assert "Theirs." in text_of(space)


def test_a_run_bit_is_a_choice_of_its_own(space, agent):
    proposal = agent.skills.write("trip", "a.md", "B\n", executable=True).id
    assert [choice.kind for choice in space.inbox.review(proposal).choices] == ["hunk", "run_bit"]
    space.inbox.apply(proposal, hunks=[1])
    assert space.skills.read("trip", "a.md")[2:] == (False, b"B\n")


def test_the_commands_go_from_a_proposal_to_one_hunk_and_back(cli, space):
    text = skill_text("trip").replace("Step 2.", "Two.").replace("Step 18.", "Eighteen.")
    why = ("--reason", "Clearer", "--job", "j1")
    proposal = cli("skill", "write", "trip", "SKILL.md", text, *why, agent="scribe")["id"]
    shown = cli("inbox", "show", proposal)
    assert (shown["reason"], shown["job"], len(shown["hunks"])) == ("Clearer", "j1", 2)
    cli("inbox", "apply", proposal, "--hunks", "2", "--seen", shown["state"])
    assert text_of(space) == skill_text("trip").replace("Step 18.", "Eighteen.")
    applied, first = cli("skill", "history", "trip")
    assert "Clearer" in applied["reason"]
    assert "+Eighteen." in cli("skill", "diff", "trip")["diff"]
    cli("skill", "restore", "trip", first["revision"])
    assert cli("skill", "show", "trip")["text"] == skill_text("trip")
    (listed,) = cli("skill", "list")
    assert (listed["origin"], listed["reviewed"]) == ("imported", False)
