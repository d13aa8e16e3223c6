"""A real program's job from the command line: request, held action, file, lanes, proposal."""

import json

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from tests.support.agent_actions import for_programs, shell
from tests.support.agent_model import Call, Say
from tests.support.connected import wait_for_worker
from tests.support.jobs import eventually, start
from tests.support.scripted_model import ScriptedModel

FACT = "Mara Lind approves every invoice."


@pytest.fixture
def model(real_agent, cli, monkeypatch):
    monkeypatch.setenv("GEMINI_MODEL", "gemini-2.5-flash")  # Or it asks a model which to use.
    cli("agent", "add", "scout", "--program", real_agent.name)
    return real_agent.model


@for_programs()
def test_an_approved_action_writes_files_that_go_to_their_lanes(name, model, space, cli):
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    writing = (
        "echo Hi > Thread/notes/hello.md; echo Stray > stray.txt; cd Spaces/*; "
        "mkdir -p artifacts memory; echo Report > artifacts/report.md; "
        "echo 'Ferries leave at nine.' > memory/ferries.md"
    )
    model.turns = [shell(name, writing), Say("All written.")]

    with start(space, "job", "run", "Write it all.", "--agent", "scout") as running:
        try:
            (held,) = eventually(lambda: cli("inbox", "list") or running.poll() is not None)
            assert (held["kind"], held["actor"]) == ("action", "agent:scout")
            assert writing in cli("inbox", "show", held["id"])["text"]
            assert len(model.asked) == 1
            cli("inbox", "apply", held["id"])
            job = json.loads(running.communicate(timeout=120)[0])
        finally:
            running.kill()

    assert (job["state"], job["answer"]) == ("done", "All written.")
    assert "teal flag" in model.asked[0]
    assert (space.path / "artifacts/report.md").read_text() == "Report\n"
    assert (space.path / "threads" / job["thread"] / "notes/hello.md").read_text() == "Hi\n"
    assert [file["path"] for file in job["rejected"]] == ["stray.txt"]
    (proposal,) = cli("inbox", "list")
    assert (proposal["kind"], proposal["actor"]) == ("memory", "agent:scout")
    assert not (space.path / "memory/ferries.md").exists()
    cli("inbox", "apply", proposal["id"])
    assert cli("memory", "search", "ferries")[0]["text"] == "Ferries leave at nine."


@for_programs()
def test_a_jobs_transcript_has_each_command_and_whether_it_failed(name, model, space, cli):
    commands = ["no-such-tool 'a b' 2>&1 | tail -1; touch made", "touch refused"]
    model.turns = [*(shell(name, command) for command in commands), Say("No luck.")]

    with start(space, "job", "run", "Try both.", "--agent", "scout") as running:
        try:
            for decision in ("apply", "reject"):
                (held,) = eventually(lambda: cli("inbox", "list") or running.poll() is not None)
                cli("inbox", decision, held["id"])
            job = json.loads(running.communicate(timeout=120)[0])
        finally:
            running.kill()

    ran = [turn for turn in cli("job", "transcript", job["id"])["turns"] if turn["command"]]
    assert [(turn["command"], turn["failed"]) for turn in ran] == [
        (commands[0], True),
        (commands[1], False),
    ]
    assert [step.state for step in space.runner.steps(job["id"]) if step.command] == ["failed"] * 2


@for_programs()
def test_approving_after_the_job_has_ended_resumes_the_thread(name, model, space, cli):
    writing = "echo Late > Thread/notes/late.md"
    model.turns = [shell(name, writing), shell(name, writing, "Now approved."), Say("Written.")]

    first = cli("job", "run", "Write the late note.", "--agent", "scout", "--wait", "1")
    (held,) = cli("inbox", "list")
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    (second,) = cli("inbox", "apply", held["id"])["jobs"]

    assert (first["state"], second["state"], second["answer"]) == ("held", "done", "Written.")
    assert (space.path / "threads" / first["thread"] / "notes/late.md").read_text() == "Late\n"
    assert "teal flag" in model.asked[1] and "Write the late note." in model.asked[1]
    assert cli("inbox", "list") == []


@for_programs()
def test_a_job_in_a_connected_project_is_captured_once(
    name, model, real_agent, space, cli, project
):
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    space.memory.add("Ferries\n\n" + "They are many. " * 30 + "They leave from berth nineteen.")
    model.turns = [Call("search_memories", {"query": "ferries berth"}), Say("Berth 19.")]
    with ScriptedModel(then={"text": {"memories": [{"text": FACT, "quote": FACT}]}}) as background:
        space.model.set(ModelChoice("openai", background.url, "scripted"))
        cli("connect", name, "--project", project)
        real_agent.trust(project)
        if name == "codex":
            real_agent.approve_hooks(project)

        job = cli(
            "job", "run", f"{FACT} Find the ferries.", "--agent", "scout", "--project", project
        )
        wait_for_worker()

    assert (job["state"], job["answer"]) == ("done", "Berth 19.")
    assert "berth nineteen" in model.asked[1]
    assert [listed["id"] for listed in cli("job", "list")] == [job["id"]]
    assert [proposal["text"] for proposal in cli("inbox", "list")] == [FACT]
    assert len(background.requests) == 1
