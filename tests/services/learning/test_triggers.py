"""The triggers that lessons and corrections come with, and what follows when one recurs."""

from datetime import UTC, datetime, timedelta

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.services.learning.traps import distinct_traps
from spacekeeper.services.learning.triggers import trigger_of_correction, trigger_of_trap
from tests.support.conversations import Conversation
from tests.support.scripted_model import ScriptedModel

MANAGED = "error: externally-managed-environment"
TOMORROW = (datetime.now(UTC) + timedelta(1)).isoformat()


def failing_job(space, folder, name, time="2026-03-02T10:00:00Z"):
    talk = Conversation(folder, f"{folder.name}-{name}", time).person(f"Add {name}")
    talk.shell(f"pip install {name}", MANAGED, failed=True).shell(f"uv pip install {name}", "ok")
    return space.learning.learn(talk.path)


@pytest.mark.parametrize(
    ("failed", "output", "worked", "pattern"),
    [
        ("python a.py", "zsh: command not found: python", "python3 a.py", "python *"),
        ("pip install x", MANAGED, "uv pip install x", "pip install *"),
        ("npm run test", 'npm error Missing script: "test"', "npm run test:unit", "npm run test *"),
        ("grep -P a b", "grep: invalid option -- P", "grep -E a b", "grep * -P *"),
    ],
)
def test_a_lessons_pattern_is_as_narrow_as_its_failure(failed, output, worked, pattern):
    turns = [Turn("tool", output, command=failed, failed=True), Turn("tool", "", command=worked)]
    assert trigger_of_trap(distinct_traps(turns)[0]).pattern == pattern


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Never run `git push --force` here.", ("git push * --force *", True)),
        ("We use pnpm, not npm.", ("npm *", True)),
        ("Don't use pip install, it breaks the lock file", ("pip install *", True)),
        ("Never git push without asking me.", ("git push *", False)),
        ("When CI is red, don't run `make deploy`.", ("make deploy *", False)),
        ("Don't make changes to the docs.", None),
        ("Never use `var` in new code.", None),
    ],
)
def test_a_correction_is_a_guard_only_if_it_forbids_the_command_outright(said, expected):
    trigger = trigger_of_correction(said, said, "", ["make test"])
    assert (trigger and trigger[:2]) == expected


def test_a_lesson_is_a_guard_only_where_every_match_failed(space, cli, tmp_path):
    space.model.set(ModelChoice("builtin"))
    kiln, loom = tmp_path / "kiln", tmp_path / "loom"
    space.learning.learn(Conversation(loom).person("Add").shell("pip install y", "ok").path)
    for name in ("ant", "bee"):
        failing_job(space, kiln, name)
    (repeat,) = cli("report")["repeats"]
    assert (repeat["jobs"], repeat["memory"]) == (2, None) and "pip install" in repeat["text"]
    failing_job(space, kiln, "cat")
    (lesson,) = cli("inbox", "list")
    assert (lesson["project"], lesson["when"], lesson["guard"]) == ("kiln", ["pip install *"], True)
    assert lesson["tried"] == "Would have stopped 3 commands in 3 jobs; all 3 failed"

    key = cli("inbox", "apply", lesson["id"], "--no-guard")["id"]
    space.learning.learn(Conversation(kiln, "quiet", TOMORROW).person("Hello").path)
    assert [(r["memory"], r["ended"]) for r in cli("report")["repeats"]] == [(key, True)]
    assert cli("report", "--project", loom)["repeats"] == []
    (step,) = failing_job(space, kiln, "dog", TOMORROW).proposals
    assert (step.action, cli("memory", "show", key)["recurred"]) == ("memory.guard", 1)
    space.inbox.reject(step.id)
    assert [p.action for p in failing_job(space, kiln, "eel", TOMORROW).proposals] == ["memory.pin"]


def test_a_guard_spares_the_same_program_by_the_path_that_worked(space, cli, tmp_path):
    space.model.set(ModelChoice("builtin"))
    for name in ("ant", "bee", "cat"):
        talk = Conversation(tmp_path / "kiln", name).person(f"Count {name}s")
        talk.shell(f"ruby {name}.rb", "zsh: command not found: ruby", failed=True)
        space.learning.learn(talk.shell(f"/usr/bin/ruby {name}.rb", "3").path)
    (lesson,) = cli("inbox", "list")
    assert (lesson["when"], lesson["guard"]) == (["ruby *", "!/usr/bin/ruby *"], True)
    assert lesson["tried"] == "Would have stopped 3 commands in 3 jobs; all 3 failed"


def test_a_model_gives_cues_and_reach_and_a_repeat_asks_for_a_pin(space, cli, tmp_path):
    said = "Keep your summaries under five lines."
    rule = "Invoices are numbered by year."
    entries = [
        {"quote": said, "text": said, "type": "preference", "everywhere": True, "cues": ["recap"]},
        {"quote": rule, "text": rule, "type": "decision"},
    ]
    with ScriptedModel(then={"text": {"memories": entries}}) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))

        def learn(folder, *time):
            talk = Conversation(tmp_path / folder, folder, *time).person(f"{said} {rule}")
            return space.learning.learn(talk.path).proposals

        assert [proposal.project for proposal in learn("kiln")] == ["", "kiln"]
        space.inbox.apply(*(proposal.id for proposal in space.inbox.list()))
        assert [memory.text for memory in space.memory.search("recap", 1)] == [said]
        later = [(p.action, p.text, p.project) for p in learn("loom", TOMORROW)]
    assert later == [("memory.pin", said, ""), ("memory.add", rule, "loom")]


def test_earlier_memories_are_offered_to_be_sorted_by_their_jobs(space, cli, tmp_path):
    job = space.past_jobs.capture(Conversation(tmp_path / "kiln").person("Hello").path)
    (space.path / "memory").mkdir(exist_ok=True)
    for name, kind in (("Tests need Docker", "fact"), ("Answer briefly", "preference")):
        text = f"---\ntype: {kind}\nsource: {job.run}\n---\n{name}.\n"
        (space.path / f"memory/{kind}.md").write_text(text)
    (offer,) = cli("memory", "tidy")["proposals"]
    assert cli("memory", "tidy")["proposals"] == []
    cli("inbox", "apply", offer["id"])
    assert {m["type"]: m["project"] for m in cli("memory", "list")} == {
        "fact": "kiln",
        "preference": None,
    }


@pytest.mark.parametrize(
    "said", ["[test] ERROR task failed", "make: *** [test] Error 2", "npm error code ELIFECYCLE"]
)
def test_a_runner_that_only_passes_a_failure_on_is_no_trap(said):
    failure = Turn("tool", said, command="mise run test -v", failed=True)
    assert distinct_traps([failure, Turn("tool", "ok", command="go test -v")]) == ()


def test_a_pattern_spares_a_way_round_that_differs_only_in_an_operand():
    said = "go: cannot write multiple packages to non-directory app"
    failure = Turn("tool", said, command="go build -o app ./...", failed=True)
    (trap,) = distinct_traps([failure, Turn("tool", "", command="go build -o app .")])
    assert trigger_of_trap(trap).pattern == "go build * -o * ./... *"


@pytest.mark.parametrize(
    ("said", "is_a_guard"),
    [
        ("Stop using `pip install`, we use pdm here.", True),
        ("no! use uv, not pip", True),
        ("Stop using pip install in this project. Use pdm add instead.", True),
        ("Don't run pip install until the lock file is merged, use the cache.", False),
        ("Don't use npm, use the other one.", False),
    ],
)
def test_one_correction_of_a_command_that_ran_is_enough(space, tmp_path, said, is_a_guard):
    space.model.set(ModelChoice("builtin"))
    talk = Conversation(tmp_path / "shop", "a").person("Add the requests library")
    talk.shell("pip install requests", "ok").agent("Installed.").person(said).agent("Understood.")
    space.learning.learn(talk.path)
    assert [proposal.is_guard for proposal in space.inbox.list()] == [True] * is_a_guard
