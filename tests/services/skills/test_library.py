"""Many skills at once, and what an agent really loads."""

import json
import os
import sys
import zipfile

import pytest

from tests.support import agent_actions
from tests.support.agent_model import Call, Say
from tests.support.connected import wait_for_worker
from tests.support.conversations import Conversation
from tests.support.doors import CliHere
from tests.support.mcp_client import served_here
from tests.support.skills import make_source, skill_text, swap, text_of

ABOUT = {
    "ferry": "Books ferry tickets and checks the sailing times.",
    "sailing": "Checks sailing times and books tickets for the ferry. Use when asked to.",
    "invoice": "Writes an invoice.\nmetadata:\n  tags: [Money, office]",
}


@pytest.fixture
def cli(space):
    return CliHere(space.path)


@pytest.fixture
def sources(space, tmp_path):
    for name, about in ABOUT.items():
        files = {"SKILL.md": skill_text(name, about), "notes.md": f"Ask the {name[::-1]} desk.\n"}
        make_source(tmp_path / "sources", name, files)
    space.skills.install(tmp_path / "sources")
    return tmp_path / "sources"


def names(cli, *words):
    return [skill["name"] for skill in cli("skill", "list", *words)]


def test_search_overlaps_use_and_cost(sources, space, cli, tmp_path):
    assert names(cli, "ECIOVNI desk") == ["invoice"]
    assert names(cli, "sailing") == ["sailing", "ferry"]
    assert [s["overlaps"] for s in cli("skill", "list")] == [["sailing"], [], ["ferry"]]
    talk = Conversation(tmp_path / "shop").person("When does it sail?")
    talk.agent("Looking.").tool("Skill", skill="sailing")
    space.past_jobs.capture(talk.path)
    assert names(cli, "--sort", "use")[0] == "sailing"
    assert names(cli, "--only", "never_used") == ["ferry", "invoice"]
    cli("skill", "disable", "ferry", "sailing")
    assert "cost each job about 8 tokens" in cli.run("skill", "list").out
    assert "cost each job about 8 tokens" in cli.run("skill", "list", "ferry").out


def test_several_change_as_one(sources, space, cli, tmp_path):
    cli("skill", "assign", "ferry", "invoice", "--tag", "Money")
    assert "# money\nferry" in cli.run("skill", "list", "--group", "tag").out
    assert cli.run("skill", "list", "--group", "source").out.count("# ") == 1
    cli("skill", "review", "ferry", "invoice")
    assert names(cli, "--only", "not_reviewed") == ["sailing"]
    with zipfile.ZipFile(cli("skill", "export", "ferry,invoice", tmp_path)["path"]) as archive:
        assert {"ferry/SKILL.md", "invoice/notes.md"} <= set(archive.namelist())
    assert cli.error("skill", "remove", "ferry", "nothing")["code"] == "not_found"
    cli("skill", "remove", "ferry", "invoice")
    assert names(cli) == ["sailing"]
    cli("undo")
    assert [s["tags"] for s in cli("skill", "list")] == [["Money"], ["Money", "office"], []]


def test_reviewing_several_allows_nothing_to_run(sources, space, cli):
    with (space.path / "skills/ferry/SKILL.md").open("a") as file:
        file.write("!`date`\n")
    assert "ferry is held back" in cli("skill", "review", "ferry", "invoice")["warnings"][0]
    assert cli("skill", "show", "ferry")["held_back"]


def test_every_source_is_checked_and_only_what_was_shown_is_taken(sources, space, cli):
    (sources / "ferry/notes.md").write_text("See https://example.org/ferry\n")
    (sources / "invoice/SKILL.md").unlink()
    log, answer = space.log(), cli("skill", "update")
    (update,) = answer["updates"]
    assert (update["name"], answer["current"], space.log()) == ("ferry", ["sailing"], log)
    assert "+See https" in update["diff"] and update["cautions"][0]["kind"] == "addresses"
    assert answer["warnings"][0].startswith("invoice: ")
    (sources / "ferry/notes.md").write_text("Something else.\n")
    assert cli.error("skill", "update", "ferry", "--seen", update["state"])["code"] == "conflict"
    (update,) = cli("skill", "update", "ferry", "--check")["updates"]
    cli("skill", "update", "ferry", "--seen", update["state"])
    assert text_of(space, "ferry", "notes.md") == "Something else.\n"


def test_a_project_gets_only_its_skills_by_every_way(sources, space, cli, tmp_path, monkeypatch):
    shop, kiln = tmp_path / "shop", tmp_path / "kiln"
    for project in (shop, kiln):
        project.mkdir()
        space.connections.connect("claude-code", project)
    cli("skill", "assign", "ferry", "--project", shop)
    cli("skill", "assign", "invoice", "--project", "KILN")
    listing = "print(*sorted(os.listdir(os.environ['SPACEKEEPER_RENDERED'] + '/skills')))"
    command = f'"{sys.executable}" -c "import os; {listing}"'
    space.refresh()
    space.profiles.add("scout", command=command)
    for project, expected in ((shop, ["ferry", "sailing"]), (kiln, ["invoice", "sailing"])):
        assert sorted(os.listdir(project / ".claude/skills")) == expected
        assert names(cli, "--project", project) == expected
        assert space.runner.run("List.", "scout", project=project).outcome.split() == expected
    monkeypatch.chdir(shop)
    with served_here(space.path) as call:
        assert [s["name"] for s in call("list_skills")["results"]] == ["ferry", "sailing"]
    cli("skill", "assign", "ferry", "--project", "")
    assert (kiln / ".claude/skills/ferry/SKILL.md").exists()


def test_links_that_a_rename_or_a_removal_breaks_are_named(sources, space, cli):
    for name in ("ferry", "invoice"):
        space.skills.write(name, "more.md", "See [it](../ferry/SKILL.md) and ../boat/SKILL.md.")
    dead = ["That leaves dead links in invoice."]
    assert cli("skill", "rename", "ferry", "boat")["warnings"] == dead
    assert cli("skill", "remove", "boat")["warnings"] == dead


def clashes(cli):
    return [w["code"] for w in cli("check")["warnings"] if w["code"].startswith("skill_")]


def test_a_personal_skill_is_named_moved_aside_and_put_back(space, cli, home, tmp_path):
    own = make_source(home / ".claude/skills")
    (home / ".agents/skills").mkdir(parents=True)
    (link := home / ".agents/skills/trip").symlink_to("../../.claude/skills/trip")
    assert "has no effect" in cli("skill", "install", own)["warnings"][0]
    assert cli("skill", "show", "trip")["clashes"] == [str(own), str(link)]
    assert clashes(cli) == ["skill_clash"] * 2 and cli("skill", "disable", "trip")["warnings"]
    assert cli.error("skill", "originals", "--move-aside", agent="codex")["code"] == "refused"

    assert len(cli("skill", "originals", "--move-aside")) == 2
    assert not own.exists() and not link.is_symlink() and clashes(cli) == []
    assert cli("skill", "update")["warnings"] == []
    cli("skill", "remove", "trip")
    assert set(clashes(cli)) == {"skill_moved_aside"}
    cli("skill", "originals", "trip", "--put-back")
    assert (link / "SKILL.md").read_text() == skill_text("trip") and clashes(cli) == []


def test_our_own_copies_in_a_connected_home_are_no_clash(sources, space, cli, home):
    space.connections.connect("claude-code", home)
    assert (home / ".claude/skills/ferry/SKILL.md").exists() and clashes(cli) == []


@pytest.mark.slow
@agent_actions.for_programs("claude-code")
def test_claude_code_loads_our_text_once_the_originals_are_aside(
    name, real_agent, space, cli, tmp_path
):
    for skill in ("trip", "ferry"):
        files = {"SKILL.md": skill_text(skill, f"All about the {skill}.")}
        make_source(real_agent.home / ".claude/skills", skill, files)
    cli("skill", "install", real_agent.home / ".claude/skills")
    space.refresh()
    swap(space, "Step 20.", "Book the early one.")
    space.skills.disable("ferry")
    (project := tmp_path / "shop").mkdir()
    space.connections.connect(name, project)

    def job(prompt):
        real_agent.model.turns = [Call("Skill", {"skill": "trip"}), Say("Done.")]
        real_agent.run(prompt, project)
        wait_for_worker()
        found = next(job for job in space.jobs.list() if job.request == prompt)
        noted = {
            item.how for item in space.past_jobs.receipt(found.id).items if item.title == "trip"
        }
        asked = json.dumps(real_agent.model.asked[-1])
        return "Book the early one." in asked, "All about the ferry." in asked, noted

    assert job("Plan the first trip.") == (False, True, set())
    cli("skill", "originals", "--move-aside")
    assert job("Plan the second trip.") == (True, False, {"given", "loaded"})
