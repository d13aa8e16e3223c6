"""Nothing runs here because it arrived, and a review belongs to the content."""

import json
import random
import shutil

import pytest

from spacekeeper import Space
from spacekeeper.records.skills.powers import powers_of
from tests.support.doors import Cli
from tests.support.inspecting import refused
from tests.support.remotes import Team, git, write
from tests.support.skills import make_source, skill_text, swap, text_of

HOOKS = "hooks:\n  Stop:\n    - hooks:\n        - {type: command, command: ./scripts/go.sh}\n"
HOOKED = {
    "SKILL.md": f"---\nname: trip\ndescription: Plans.\n{HOOKS}---\nStep 1.\n",
    "scripts/go.sh": "#!/bin/sh\npython -m tools.main\n",
    "tools/main.py": "print('one')\n",
    "notes.md": "Pack light.\n",
}


def front(fields):
    return {"SKILL.md": f"---\nname: trip\ndescription: Plans.\n{fields}\n---\nGo.\n"}


def body(text):
    return {"SKILL.md": skill_text("trip") + text}


def kinds(files):
    return [power.kind for power in powers_of({p: text.encode() for p, text in files.items()})]


def arrive(space, files):
    write(space.path / "skills/trip", files)
    space.refresh()


@pytest.mark.parametrize(
    "files",
    [
        front("allowed-tools: Bash"),
        front("allowed-tools:\n- Bash"),
        front("'allowed-tools' : [Bash]"),
        front('"hoo\\x6bs": {Stop: []}'),
        front("? hooks\n: {Stop: []}"),
        front("x: &a {hooks: {Stop: []}}\n<<: *a"),
        front("[hooks]: {Stop: []}"),
        front("when: a: b\nallowed-tools: Bash"),
        front("allowed-tools: Bash\nallowed-tools:"),
        front("mcpServers: {a: {command: b}}"),
        {"SKILL.md": "---\n{name: trip, description: Plans., allowed-tools: Bash}\n---\n"},
        {"SKILL.md": "---\n  name: trip\n  allowed-tools: Bash\n---\n"},
        {"SKILL.md": "\ufeff--- \r\nname: trip\r\nallowed-tools: Bash\r\n---\r\n"},
        {"SKILL.md": "---\nname: trip\nallowed-tools: Bash---\nGo."},
        {"SKILL.md": "---\nname: trip\n---!`date`"},
        body("Now: !`date`"),
        body("!`date\nwho`"),
        body("```!\ndate\n```"),
        body("Now $ARGUMENTS!`date`"),
        body("") | {".claude-plugin/plugin.json": "{}"},
        body("") | {".mcp.json": "{}"},
        body("") | {"agents/openai.yaml": "dependencies: {tools: [{type: mcp}]}"},
        body("") | {"inner/skill.md": "!`date`"},
    ],
)
def test_each_spelling_of_a_power_is_found(files):
    assert kinds(files)


@pytest.mark.parametrize(
    "files",
    [
        front("when: You write React hooks or tools"),
        front("allowed-tools: []"),
        front("metadata:\n  hooks: none"),
        body("hooks: x\nMind `#REF!` and `#NAME?`.") | {"run.sh": "#!/bin/sh", "a.md": "!`date`"},
        body("") | {"agents/openai.yaml": "interface: {display_name: Trip}"},
    ],
)
def test_what_runs_nothing_is_no_power(files):
    assert kinds(files) == []


def test_a_grant_is_found_among_any_other_lines():
    chance = random.Random(1)
    lines = ["a: [", "b: 'x", "# é", "c: |", "  d: 1", "- e", "f: &g h", "", "\t", "i: !j k", "\0"]
    for _ in range(300):
        fields = [*chance.choices(lines, k=3), "allowed-tools: Bash"]
        chance.shuffle(fields)
        assert kinds(front("\n".join(fields))), fields


def test_a_skill_that_arrives_reaches_no_agent_until_it_is_allowed(space, cli, agent, tmp_path):
    (project := tmp_path / "shop").mkdir()
    space.connections.connect("claude-code", project)
    arrive(space, HOOKED)
    (question,) = cli("inbox", "list")
    shown = cli.run("inbox", "show", question["id"]).out
    assert "./scripts/go.sh" in shown and "print('one')" in shown
    assert "Step 1" not in shown and "Pack light" not in shown
    copy = project / ".claude/skills/trip"
    assert not copy.exists() and cli("skill", "list", agent="scribe") == []
    assert cli.error("inbox", "apply", question["id"], agent="scribe")["code"] == "not_found"
    agent.refresh()
    for read in (agent.skills.read, agent.skills.history, agent.skills.duplicate):
        with refused("not_found"):
            read("trip")
    with refused("not_found"):
        agent.files.read("skills/trip/SKILL.md")

    swap(space, "Step 1", "First")  # An edit to the prose is no look at the hooks.
    assert cli.run("inbox", "apply", question["id"]).out == "Allowed trip on this machine.\n"
    assert (copy / "scripts/go.sh").exists() and space.inbox.list() == []
    arrive(space, {"notes.md": "Pack less.\n"})
    space.skills.rename("trip", "tour")
    space.skills.duplicate("tour", "twin")
    assert space.inbox.list() == []
    space.skills.rename("tour", "trip")

    arrive(space, {"tools/main.py": "print('two')\n"})
    unseen = space.skills.history("trip")[0].revision
    space.tend()
    (again,) = space.inbox.list()
    assert not copy.exists() and "print('two')" in again.text
    assert cli.error("inbox", "apply", question["id"])["code"] == "not_found"
    assert "Declined" in cli.run("inbox", "reject", again.id).out
    assert space.inbox.list() == [] and space.skills.get("trip").held_back and not copy.exists()
    space.undo(unseen)
    agent.refresh()
    assert agent.skills.read("trip", "tools/main.py").text == "print('one')\n"
    with refused("refused"):
        agent.skills.read_at("trip", unseen, "tools/main.py")


def test_applying_all_allows_no_skill_and_a_review_does(space, agent):
    arrive(space, HOOKED)
    agent.memory.add("Trains are late.")
    space.refresh()
    outcome = space.inbox.apply(*(proposal.id for proposal in space.inbox.list()))
    assert "trip still waits" in outcome.warnings[0] and space.memory.count() == 1
    assert space.skills.get("trip").held_back
    space.skills.review("trip", seen=space.skills.inspect("trip").state)
    assert not space.skills.get("trip").held_back and space.inbox.list() == []


def test_a_grant_to_one_skill_is_none_to_another(space):
    space.skills.write("bag", "SKILL.md", front("allowed-tools: Bash")["SKILL.md"])
    arrive(space, front("allowed-tools: Bash"))
    space.skills.duplicate("trip", "twin")
    space.skills.rename("trip", "tour")
    assert {question.title for question in space.inbox.list()} == {"tour", "twin"}


def test_the_agent_roots_skills_wait_too(space):
    root = space.root("Agent")
    arrive(root, HOOKED)
    (question,) = space.inbox.list()
    assert question.root == "Agent" and space.inbox.changes(question.id) == []
    space.inbox.apply(question.id)
    assert not root.skills.get("trip").held_back


def test_ones_own_skill_asks_nothing_but_its_update_does(space, tmp_path):
    space.skills.install(source := make_source(tmp_path, files=HOOKED))
    space.skills.write("trip", "scripts/go.sh", "#!/bin/sh\necho mine\n")
    space.skills.write("bag", "SKILL.md", skill_text("bag") + "!`date`")
    write(source, {"notes.md": "Pack less.\n"})
    space.skills.update("trip")
    assert space.inbox.list() == []
    write(source, {"tools/main.py": "print('two')\n"})
    assert "until you allow" in space.skills.update("trip").warnings[0]
    assert [question.title for question in space.inbox.list()] == ["trip"]


@pytest.mark.parametrize(
    ("path", "text"), [("SKILL.md", HOOKED["SKILL.md"] + "!`date`"), ("tools/main.py", "pass")]
)
def test_a_self_evolving_skill_gains_no_power_unseen(space, agent, tmp_path, path, text):
    space.skills.install(make_source(tmp_path, files=HOOKED))
    space.skills.review("trip")
    space.skills.evolve("trip", True)
    space.connections.connect("codex", project := tmp_path / "trip")
    assert agent.skills.write("trip", "notes.md", "Pack less.").status == "applied"
    waiting = agent.skills.write("trip", path, text)
    write(project / ".agents/skills/trip", {path: text + "\n"})
    space.connections.connect("codex", project)
    assert len(space.inbox.list()) == 2 and text_of(space, path=path) == HOOKED[path]
    space.inbox.apply(waiting.id)
    assert not space.skills.get("trip").held_back and space.skills.get("trip").reviewed


def test_only_what_was_installed_here_is_trusted_from_before(space, home, tmp_path):
    space.skills.install(make_source(tmp_path, files=HOOKED))
    space.skills.write("trip", "tools/main.py", "print('mine')")
    write(space.path, {"skills/bag/SKILL.md": skill_text("bag") + "!`date`"})
    space.refresh()
    (state,) = home.rglob("spaces/*.json")
    state.write_text(json.dumps(json.loads(state.read_bytes()) | {"trusted": []}))
    assert [skill["name"] for skill in Cli(space.path)("skill", "list", agent="scribe")] == ["trip"]

    space.sync.back_up(tmp_path / "space.zip")
    elsewhere = {"SPACEKEEPER_HOME": str(tmp_path / "another machine")}
    Cli(tmp_path)("restore", "space.zip", "restored", env=elsewhere)
    waiting = Cli(tmp_path / "restored")("inbox", "list", env=elsewhere)
    assert {question["title"] for question in waiting} == {"bag", "trip"}


def test_a_teammates_review_allows_nothing_here(tmp_path, monkeypatch):
    with Team(tmp_path) as team:
        ada = team.found("Ada")
        ada.skills.install(make_source(tmp_path, files=HOOKED))
        ada.skills.review("trip")
        ada.sync.run()
        monkeypatch.setenv("SPACEKEEPER_HOME", str(tmp_path / "another machine"))
        with Space.clone(team.url, tmp_path / "Ben") as ben:
            assert ben.skills.get("trip").reviewed and ben.skills.get("trip").held_back


def test_sync_clone_and_check_name_a_skill_that_is_held_back(tmp_path):
    with Team(tmp_path) as team:
        cli = Cli(team.found("Ada").path)
        team.push("space", {f"skills/trip/{path}": text for path, text in HOOKED.items()})
        (said,) = cli("sync")["warnings"]
        (question,) = cli("inbox", "list")
        assert said.startswith("skills/trip: It is held back") and question["id"] in said
        assert cli("sync")["warnings"] == []
        assert [warning["code"] for warning in cli("check")["warnings"]] == ["skill_held_back"]
        elsewhere = {"SPACEKEEPER_HOME": str(tmp_path / "another machine")}
        (said,) = cli("clone", team.url, tmp_path / "Ben", env=elsewhere)["warnings"]
        assert "held back" in said
        cli("inbox", "apply", question["id"])
        assert cli("check")["warnings"] == []


def test_a_review_goes_with_a_change_by_anyone_else(tmp_path):
    with Team(tmp_path) as team:
        ada = team.found("Ada")
        ada.skills.write("trip", "SKILL.md", skill_text("trip"))
        ada.skills.evolve("trip", True)
        ada.sync.run()
        team.push("space", {"skills/trip/SKILL.md": skill_text("trip", "By plain git.")})
        ada.sync.run()
        assert not ada.skills.get("trip").reviewed and not ada.skills.may_evolve("trip")
        ada.skills.review("trip")
        swap(ada, "Step 1.", "First.")
        ada.skills.rename("trip", "tour")
        ada.skills.rename("tour", "trip")
        assert ada.skills.get("trip").reviewed

        arrive(ada, {"SKILL.md": skill_text("trip", "Replaced whole.")})
        swap(ada, "Step 2.", "Second.")
        ada.skills.duplicate("trip", "twin")
        assert [skill.reviewed for skill in ada.skills.list()] == [False, False]
        ada.skills.review("trip")
        assert ada.skills.may_evolve("trip")


@pytest.mark.parametrize("change", ["gone", "replaced", "moved"])
def test_an_update_takes_no_other_skill(space, tmp_path, change):
    mine = make_source(tmp_path / "repo/back")
    other = make_source(tmp_path / "repo/front", files={"style.css": "a {}"})

    def commit():
        for words in (["init"], ["add", "-A"], ["commit", "-m", "Skills"]):
            git(tmp_path / "repo", *words)

    commit()
    space.skills.install((tmp_path / "repo").as_uri())
    if change == "gone":
        shutil.rmtree(mine)
    elif change == "replaced":
        write(mine, {"SKILL.md": skill_text("tax", "Files a return.")})
    else:
        mine = mine.rename(other.with_name("moved"))
    commit()
    if change == "moved":
        space.skills.update("trip")
        write(mine, {"notes.md": "New."})
        commit()
        space.skills.update("trip")
        assert [file.path for file in space.skills.files("trip")] == ["SKILL.md", "notes.md"]
    else:
        with refused("not_found"):
            space.skills.update("trip")
        assert len(space.skills.history("trip")) == 1


@pytest.mark.parametrize("answer", ["apply", "reject"])
def test_undo_takes_back_an_answer_in_its_turn_and_no_other_change(space, cli, answer):
    arrive(space, HOOKED)
    space.memory.add("Earlier.")
    (question,) = space.inbox.list()
    cli("inbox", answer, question.id)
    space.memory.add("Later.")
    space.undo()
    assert space.inbox.list() == [] and space.memory.count() == 1
    assert cli.run("undo").out == "“trip” waits in the Inbox again.\n"
    assert space.inbox.list() == [question] and space.skills.get("trip").held_back
    assert space.memory.count() == 1
    space.undo()
    assert space.memory.count() == 0
