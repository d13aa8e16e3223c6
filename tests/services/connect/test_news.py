"""A connected job in a space that syncs by itself."""

import pytest

from spacekeeper import Space
from tests.support.connected import brief_from, run_hook, wait_for_worker
from tests.support.remotes import Team, end_background_syncs
from tests.support.team import promoted


def told(project):
    answer = run_hook(project, "UserPromptSubmit", prompt="Go on")
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def team(tmp_path):
    with Team(tmp_path) as made:
        yield made
    wait_for_worker()
    end_background_syncs(tmp_path)


def test_it_starts_with_what_is_here_and_is_told_the_rest(team, project, tmp_path, monkeypatch):
    lead = team.found("Omar")
    lead.team.form()
    lead.team.add("Ana")
    (tmp_path / "prices.md").write_text("A berth costs 40 crowns.")
    share = lead.shares.add(tmp_path / "prices.md", "pinned").id
    promoted(lead, "The ferry is late on Mondays.")
    lead.sync.run()
    with Space.clone(team.url, tmp_path / "mine") as mine:
        mine.connections.connect("claude-code", project)
        pin = mine.shares.get(share).path
    lead.shares.revoke(share)
    promoted(lead, "The gate sticks in frost.")
    lead.sync.run()

    monkeypatch.delenv("SPACEKEEPER_SYNC")
    assert "40 crowns" in brief_from(project)
    wait_for_worker()
    news = told(project)
    assert f"- {pin}" in news.partition("no longer hold")[2] and "sticks in frost" in news
    assert "Mondays" not in news and "40 crowns" not in news and told(project) == ""

    team.remote.rename(tmp_path / "away")
    assert "out of date" not in brief_from(project)
    wait_for_worker()
    assert "Sync is failing" in told(project) and told(project) == ""
    assert "The record here was last synced" in brief_from(project)


def test_it_hears_only_of_the_memories_that_it_was_given(space, connected):
    wrong = space.memory.add("The ferry leaves at nine.", "Ferry").id
    gone = space.memory.add("The gate code is on the board.", "Gate").id
    brief_from(connected)
    space.memory.add("Crates are counted on Fridays.")
    assert told(connected) == ""
    space.memory.edit(wrong, "The ferry leaves at ten.")
    space.memory.delete(gone)
    news = told(connected)
    assert "leaves at ten" in news and "- memory/gate.md" in news and "Fridays" not in news
