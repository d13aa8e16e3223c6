"""A conversation that comes again: grown, rewound, forked, or first read by an earlier version."""

import json
import os
import stat
from dataclasses import replace

import pytest

from spacekeeper import Space
from spacekeeper.adapters.agents.history import earlier_jobs
from spacekeeper.adapters.models import embedder
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.records.jobs.jobs import line_of
from tests.support.agent_actions import for_programs, shell
from tests.support.agent_model import Call, Say
from tests.support.conversations import Conversation
from tests.support.made_up import github_token
from tests.support.scripted_model import ScriptedModel

REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\nUse make."
)


@pytest.fixture
def talk(tmp_path):
    return Conversation(tmp_path / "shop").person("Set up the import").agent("Ready.")


def unread(space, job):
    position, texts = 0, []
    for turn in space.jobs.turns(job.id):
        position += turn.size
        texts += [turn.text] if position > job.read else []
    return texts


def as_read(space, path):
    job = space.past_jobs.capture(path)
    return space.jobs.update(job.id, read=job.size, reading="done")


def as_version_1_read(space, path, turns):
    """Its turns had no tool, command or place, and were told apart less well."""
    job, size = space.past_jobs.capture(path), sum(len(text) for _, text in turns)
    lines = (line_of(Turn(*turn)) + b"\n" for turn in turns)
    space.jobs.transcript_file(job.id).write_bytes(b"".join(lines))
    space.jobs.marks_file(job.id).unlink()
    return space.jobs.save(replace(job, size=size, read=size, reading="done"))


@pytest.fixture
def old_job(space, talk):
    kept = talk.last
    talk.person("Heron").agent("Noted.").rewind(kept).person("Egret")
    talk.tool("Bash", "", command="cd shop").tool("Bash", REFUSED, is_error=True, command="./go")
    talk.tool("Bash", "Built.", command="make").person("Thanks")
    told = [("person", "Set up the import"), ("assistant", "Ready."), ("person", "Heron")]
    told += [("assistant", "Noted."), ("person", "Egret"), ("tool", REFUSED), ("tool", "Built.")]
    return as_version_1_read(space, talk.path, [*told, ("person", "Thanks")])


def test_a_job_that_version_1_read_gains_its_commands_and_is_not_read_again(space, talk, old_job):
    assert not space.past_jobs.earlier.plan(talk.project).unread
    job = space.past_jobs.capture(talk.path)
    assert (job.reading, job.read, job.updated) == ("done", job.size, old_job.updated)
    assert [hit.excerpt for hit in space.past_jobs.search("cd")] == ["cd shop"]


def test_only_what_is_new_since_version_1_is_queued(space, talk, old_job):
    talk.agent("Welcome.")
    assert space.past_jobs.earlier.plan(talk.project).ids == [old_job.id]
    assert unread(space, space.past_jobs.capture(talk.path)) == ["Welcome."]


def test_turns_that_version_1_deleted_stay_out(space, talk, old_job):
    assert space.past_jobs.delete_transcript(old_job.id).deleted_turns == 8
    job = space.past_jobs.capture(talk.agent("Welcome.").path)
    assert [turn.text for turn in space.jobs.turns(job.id)] == ["Welcome."]


def test_a_chat_without_an_id_keeps_the_one_that_version_1_gave_it(space, tmp_path):
    function = {"name": "bash", "arguments": '{"command": "make"}'}
    messages = [
        {"role": "user", "content": "Build it"},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "c", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": "Built."},
    ]
    (path := tmp_path / "chat.json").write_text(json.dumps(messages))
    assert space.past_jobs.capture(path).id == "add0e4657234"


@pytest.mark.parametrize("was_read", [False, True])
def test_a_rewind_after_the_job_was_taken_in(space, talk, was_read):
    kept = talk.last
    talk.person("The host is heron, as I have said at some length.").agent("Noted.")
    (as_read if was_read else lambda _, path: space.past_jobs.capture(path))(space, talk.path)
    job = space.past_jobs.capture(talk.rewind(kept).person("Egret").path)
    assert unread(space, job) == (
        ["Egret"] if was_read else ["Set up the import", "Ready.", "Egret"]
    )
    assert not space.past_jobs.search("heron", as_typed=True)


def test_deleted_turns_stay_out_after_a_rewind_and_new_ones_come_in(space, talk):
    kept = talk.last
    job = space.past_jobs.capture(talk.person("Heron").agent("Noted.").path)
    space.past_jobs.delete_transcript(job.id)
    assert unread(space, space.past_jobs.capture(talk.rewind(kept).person("Egret").path)) == [
        "Egret"
    ]


def rollout(path, session, *events, parent=None):
    header = {"type": "session_meta", "payload": {"id": session, "forked_from_id": parent}}
    events = [{"type": "user_message", "message": e} if isinstance(e, str) else e for e in events]
    records = [header, *({"type": "event_msg", "payload": event} for event in events)]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_a_codex_rollback_with_nothing_after_it(space, tmp_path):
    path, rollback = tmp_path / "r.jsonl", {"type": "thread_rolled_back", "num_turns": 2}
    space.past_jobs.capture(rollout(path, "one", "Go", "Heron", "Crane"))
    assert len(unread(space, space.past_jobs.capture(rollout(path, "one", "Go")))) == 3
    job = space.past_jobs.capture(rollout(path, "one", "Go", "Heron", "Crane", rollback))
    assert unread(space, job) == ["Go"]


def test_an_opencode_revert(space, tmp_path):
    def export(**info):
        messages = [
            {"info": {"id": text, "role": "user"}, "parts": [{"type": "text", "text": text}]}
            for text in ("Go", "Heron", "Crane")
        ]
        content = {"info": {"id": "ses_1"} | info, "messages": messages}
        (path := tmp_path / "export.json").write_text(json.dumps(content))
        return space.past_jobs.capture(path)

    export()
    assert unread(space, export(revert={"messageID": "Heron"})) == ["Go"]


@pytest.mark.parametrize("renames", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_a_forks_history_is_read_once(space, talk, renames, order):
    fork = talk.fork("s2", renames=renames).person("Try it in Go")
    talk.person("Try it in Rust")
    assert len(set(space.past_jobs.earlier.plan(talk.project).ids)) == 2
    first, second = (space.past_jobs.capture(each.path) for each in [talk, fork][::order])
    assert (first.copied, second.copied) == (0, len("Set up the importReady."))
    assert sorted(unread(space, first) + unread(space, second)) == [
        "Ready.",
        "Set up the import",
        "Try it in Go",
        "Try it in Rust",
    ]
    grown = [space.past_jobs.capture(each.agent("Done.").path) for each in [talk, fork][::order]]
    assert [(job.copied, job.read) for job in grown] == [(0, 0), (second.copied,) * 2]


def test_a_fork_of_a_job_whose_transcript_is_gone_or_that_version_1_read(space, talk, tmp_path):
    space.past_jobs.delete_transcript(as_read(space, talk.path).id)
    assert unread(space, space.past_jobs.capture(talk.fork("s2").person("On").path)) == ["On"]
    old = Conversation(tmp_path / "shop", "s3", "2026-03-03T10:00:00.123Z").person("Hi")
    as_version_1_read(space, old.path, [("person", "Hi")])
    assert unread(space, space.past_jobs.capture(old.fork("s4").person("On").path)) == ["On"]


def test_a_codex_fork(space, tmp_path):
    space.past_jobs.capture(rollout(tmp_path / "a.jsonl", "one", "Go", "yes"))
    fork = rollout(tmp_path / "b.jsonl", "two", "Go", "yes", "yes", parent="one")
    assert unread(space, space.past_jobs.capture(fork)) == ["yes"]
    assert not space.past_jobs.capture(rollout(tmp_path / "c.jsonl", "three", "Go", "yes")).copied


@for_programs("claude-code", "codex")
def test_a_real_programs_commands_and_fork(name, real_agent, space, tmp_path):
    (project := tmp_path / "shop").mkdir()
    command = "no-such-tool 2>&1 | tail -1"
    if name == "codex":
        call, options = Call("exec_command", {"cmd": command}), ["--sandbox", "danger-full-access"]
    else:
        call, options = shell(name, command), ["--allowedTools", "Bash"]
    real_agent.model.turns = [call, Say("It is missing."), Say("Forked.")]
    real_agent.trust(project)
    real_agent.run("Try the tool.", project, *options)
    (parent,) = earlier_jobs(project)
    forking = ["--resume", parent.session, "--fork-session"]
    real_agent.run(
        "Go on.", project, *(["fork", parent.session, "-"] if name == "codex" else forking)
    )

    jobs = [space.past_jobs.capture(found.path) for found in earlier_jobs(project)]
    ran = [(turn.command, turn.failed) for turn in space.jobs.turns(jobs[0].id) if turn.command]
    assert ran == [(command, True)]
    assert "Go on." in unread(space, jobs[1]) and "Try the tool." not in unread(space, jobs[1])


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("<command-name>/review</command-name>\n<command-args>151</command-args>", "/review 151"),
        (
            "Implement the following plan:\n\n# Plan: Split the importer\n\nOne.",
            "Split the importer",
        ),
    ],
)
def test_a_job_that_begins_with_a_command_or_a_plan_is_named_by_it(space, tmp_path, opening, title):
    talk = Conversation(tmp_path / "shop").person(opening).agent("Done.").person("Commit it")
    assert space.past_jobs.capture(talk.path).title == title


def test_jobs_that_only_begin_alike_are_no_forks(space, talk):
    space.past_jobs.capture(talk.path)
    twin = Conversation(talk.project, "s2").person("Set up the import").agent("Ready.")
    assert space.past_jobs.capture(twin.path).read == 0


def test_a_backlog_loads_the_built_in_model_once(space, tmp_path, monkeypatch):
    loads, load = [], embedder._load
    monkeypatch.setattr(embedder, "_load", lambda *files: loads.append(files) or load(*files))
    embedder.shared.cache_clear()
    space.model.set(ModelChoice("builtin"))
    for number, rule in enumerate(["squash commits before merging", "bill clients in euros"]):
        Conversation(tmp_path / "shop", f"s{number}").person(f"From now on, always {rule}.")
    earlier = space.past_jobs.earlier
    assert len(earlier.learn(earlier.plan(tmp_path / "shop")).learned) == 2
    assert len(loads) == 1


def test_retry_reads_a_finished_job_again(space, cli, talk):
    with ScriptedModel(then={"text": {"memories": []}}) as model:
        space.model.set(ModelChoice("openai", model.url, "scripted"))
        job = cli("learn", talk.path)["job"]
        cli("learn", talk.path)
        assert len(model.requests) == 1
        cli("job", "retry", job)
        assert len(model.requests) == 2


def test_commands_are_masked_shown_and_found(space, cli, talk):
    talk.tool("Bash", "Exit code 1", is_error=True, command=f"gh-upload {github_token()} ferry")
    job = as_read(space, talk.tool("Bash", "", command="echo tide-table-7").person("Bye").path)
    space.secrets.add("TIDE", "tide-table-7")
    shown = cli.run("job", "transcript", job.id).out
    assert "## Tool: Bash (failed)\n    $ gh-upload [masked: GitHub token] ferry\n    Exit" in shown
    assert "$ echo [masked: the space's secret TIDE]" in shown
    assert [hit["job"] for hit in cli("job", "search", "ferry")] == [job.id]
    assert not unread(space, space.jobs.get(job.id))
    seen = cli("job", "transcript", job.id, agent="scout")["turns"][2]
    assert (seen["text"], seen["failed"]) == ("", True) and "ferry" in seen["command"]


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_what_is_stored_of_a_job_is_its_owners_alone(space, talk):
    def modes():
        return {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in paths}

    space.past_jobs.capture(talk.path)
    folders = [space.jobs.folder, space.jobs.transcripts]
    paths = [*folders, *(path for folder in folders for path in folder.rglob("*"))]
    assert stat.S_IMODE(space.jobs.index_file.stat().st_mode) == 0o600
    assert modes() == {(True, 0o700), (False, 0o600)}
    for path in paths:
        path.chmod(0o755 if path.is_dir() else 0o644)
    Space.open(space.path).close()
    assert modes() == {(True, 0o700), (False, 0o600)}
