"""What a brief puts first, and what goes when it is full."""

from spacekeeper.records.team import smriti
from tests.support.jobs import write
from tests.support.repositories import repository


def test_the_excess_goes_and_never_a_whole_kind(space):
    write(space, "CONTEXT.md", "".join(f"Line {n} about the harbour.\n" for n in range(600)))
    for kind in ("fact", "lesson", "decision"):
        for number in range(60):
            (space.path / "memory").mkdir(exist_ok=True)
            text = f"---\ntype: {kind}\n---\nThe {kind} {number} {'is long ' * 20}.\n"
            (space.path / f"memory/{kind}-{number}.md").write_text(text)
    space.refresh()
    space.memory.add("Tests match `test/**/*.test.ts`, and **nothing** else.", type="preference")
    brief = space.brief()
    assert len(brief.text) <= brief.budget
    marks = (
        "Line 0 ",
        "The rest is in CONTEXT.md",
        "test/**/*.test.ts",
        "The lesson",
        "The decision",
        "The fact",
    )
    places = [brief.text.index(mark) for mark in marks]
    assert places == sorted(places)
    assert space.memory.search("nothing")[0].title.endswith("test/**/*.test.ts, and nothing else")


def test_team_memory_keeps_its_newest(space, monkeypatch):
    learnings = [
        type("Item", (), {"text": f"Learning {n} {'so ' * 40}", "line": n}) for n in range(200)
    ]
    monkeypatch.setattr(smriti, "standing", lambda _content: learnings)
    text = space.brief().text
    assert "Learning 199 " in text and "Learning 0 " not in text


def test_a_pin_that_no_longer_fits_is_a_problem_until_it_is_settled(space):
    first = space.memory.add("A long rule. " * 400, pin=True, project="kiln")
    space.memory.add("Another long rule. " * 300, pin=True, project="loom")
    assert space.health.report().ok
    space.memory.add("A rule for all. " * 200 + "Truly. " * 130, pin=True)
    space.config.set("brief.budget", 8000)
    assert {problem.code for problem in space.health.report().problems} == {"pin"}
    space.memory.unpin(first.id)
    space.config.set("brief.budget", 12_000)
    assert space.health.report().ok


def test_pins_are_in_the_brief_whenever_no_problem_is_said(space):
    for kind in ("fact", "preference", "lesson", "decision"):
        for number in range(12):
            write(space, f"memory/{kind}-{number}.md", f"---\ntype: {kind}\n---\n{'Long. ' * 60}")
    space.refresh()
    pins, seen = [], set()
    for number in range(24):
        pins.append(f"Rule {number} {'holds ' * 70}here.")
        space.memory.add(pins[-1], pin=True)
        text, is_ok = space.brief().text, space.health.report().ok
        assert is_ok == all(pin in text for pin in pins)
        seen.add(is_ok)
    assert seen == {True, False}


def test_what_an_agent_loads_is_left_out_and_no_heading_is_said_twice(cli, tmp_path):
    rules = "## Step 1: Load\n### 窯は**必ず**冷ます\n1. Stack the shelves.\n2. Shut the door.\n"
    kiln = repository(tmp_path / "kiln", {"CLAUDE.md": rules})
    cli("memory", "import", kiln)
    assert "shelves" not in cli("brief", "--project", kiln, agent="claude-code")["text"]
    assert "): Stack the shelves." in cli("brief", "--project", kiln, agent="codex")["text"]


def test_a_caution_stays_out_of_a_memorys_code(space):
    space.memory.add("Begin so:\n\n```sh\nset -e\n```", paths=["*.sh"], pin=True)
    assert "set -e\n```\n\n[For the files *.sh.]" in space.brief().text
