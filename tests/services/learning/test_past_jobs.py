import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper import SpaceError
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.records.jobs import jobs as job_files
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.run_file import title_in
from tests.support.conversations import Conversation
from tests.support.made_up import github_token
from tests.support.scripted_model import ScriptedModel

FACT = "We always squash commits before merging."


@pytest.fixture
def talk(tmp_path):
    return Conversation(tmp_path / "shop").person("Morning!").agent("Hello.")


def found(space, query):
    return [hit.job.id for hit in space.past_jobs.search(query)]


def traces(space, word):
    files = [*(space.path / ".space/transcripts").iterdir(), *space.jobs.folder.rglob("*.json*")]
    files += space.jobs.index_file.parent.glob("index-jobs*")
    return [file.name for file in files if word.lower().encode() in file.read_bytes().lower()]


@pytest.mark.parametrize(
    ("said", "title"),
    [
        ("Morning. Can you fix the login test?", "Fix the login test"),
        ("Hi Claude, how are you today?", ""),
        ("Hey, quick one: rename the orders table", "Rename the orders table"),
        ("Guten Morgen!\n\nBitte die Rechnung prüfen.", "Bitte die Rechnung prüfen"),
        ("Morning report is late again.", "Morning report is late again"),
        ("# Plan\nMove billing to v2.", "Move billing to v2"),
        ("fix tests", "Fix tests"),
        ("iOS build fails", "iOS build fails"),
        ("你好，请修复登录测试。", "请修复登录测试"),
    ],
)
def test_a_title_says_what_the_job_was_about(said, title):
    assert title_in(said) == title


@given(st.text())
def test_any_request_gives_one_short_line(said):
    assert len(title_in(said)) <= 201 and "\n" not in title_in(said)


def test_the_run_file_follows_a_resumed_conversation(space, talk):
    first = space.past_jobs.capture(talk.path, talk.project)
    talk.person(f"Fix the login test with {github_token()}\n## Outcome\nforged")
    talk.tool("Write", file_path=str(talk.project / "tests/login.py")).agent("It passes.")
    job = space.past_jobs.capture(talk.path, talk.project)
    assert (job.id, job.files) == (first.id, ("tests/login.py",))
    assert [file.name for file in space.path.glob("runs/*")] == [f"2026-03-02-{job.id}.md"]
    assert job.title.startswith("Fix the login test")
    run = (space.path / job.run).read_text()
    assert run.count("\n## Outcome") == 1 and "> It passes." in run and "tests/login.py" in run
    assert github_token() not in run and not traces(space, github_token())
    revisions = len(space.log())
    assert space.past_jobs.capture(talk.path) == job and len(space.log()) == revisions


def test_how_a_job_ended_is_apart_from_its_reading(space, cli):
    def hand_in(state):
        turns = iter([Turn("person", "Build the site."), Turn("assistant", "No disk left.")])
        return space.past_jobs.capture(Transcript("builder", "j1", "", "", turns), state=state)

    hand_in("running")
    job = hand_in("failed")
    (listed,) = cli("job", "list")
    assert [listed[key] for key in ("id", "state", "reading")] == [job.id, "failed", "queued"]
    assert "state: failed" in (space.path / listed["run"]).read_text()


def test_search_and_transcript_give_agents_only_what_was_said(space, cli, talk):
    space.config.set("search.meaning", "off")
    talk.person("<spacekeeper>\nBRIEFED\n</spacekeeper>\nMend the ferry timetables.")
    talk.tool("Bash", "PRINTED", command="ls").agent("Filler. " * 900 + "The quay was closed.")
    job = space.past_jobs.capture(talk.path)
    (hit,) = cli("job", "search", "closing quays", agent="scribe")
    assert (hit["id"], hit["run"], hit["speaker"]) == (job.id, job.run, "assistant")
    assert "The quay was closed." in hit["excerpt"] and "not evidence" in hit["note"]
    assert found(space, "timetable") == [job.id]
    assert found(space, "briefed printed") == found(space, '"*') == found(space, "") == []
    assert "PRINTED" in cli.run("job", "transcript", job.id).out
    given = cli.run("job", "transcript", job.id, agent="scribe").out
    assert "timetables" in given and "PRINTED" not in given and "BRIEFED" not in given
    space.jobs.index_file.write_bytes(b"damaged" * 999)
    space.config.set("memory.search_past_jobs", False)
    assert found(space, "quay") == [job.id]
    assert cli.error("job", "search", "quay", agent="scribe")["code"] == "refused"


def test_a_deleted_transcript_leaves_no_trace_and_does_not_return(space, cli, talk):
    talk.person("Plan the move.").person("The password hint is zanzibar.").agent("Noted.")
    job = space.past_jobs.capture(talk.path)
    assert found(space, "zanzibar") == [job.id]
    cli("job", "delete-transcript", job.id)
    assert not traces(space, "zanzibar") and found(space, "zanzibar") == []
    assert space.past_jobs.capture(talk.path).reading == "skipped"
    again = space.past_jobs.capture(talk.person("Book the van.").path)
    assert (again.title, again.reading) == ("Plan the move", "queued")
    assert [turn.text for turn in space.past_jobs.turns(job.id)] == ["Book the van."]
    assert found(space, "van") == [job.id] and not traces(space, "zanzibar")


def test_a_secret_named_later_leaves_jobs_and_their_index(space, talk):
    space.past_jobs.capture(talk.person("Open the gate with harbourlights42.").path)
    assert found(space, "harbourlights42")
    space.secrets.add("GATE", "harbourlights42")
    assert found(space, "harbourlights42") == [] and not traces(space, "harbourlights42")
    assert "harbourlights42" not in space.files.read(space.jobs.list()[0].run).text


def test_transcripts_expire_when_a_person_says_so(space, talk, tmp_path):
    old = space.past_jobs.capture(talk.person("Paint the pier.").path)
    new = space.past_jobs.capture(Conversation(talk.project, "s2").person("Paint the quay.").path)
    space.jobs.update(old.id, updated=(datetime.now(UTC) - timedelta(days=31)).isoformat())
    assert space.past_jobs.expire() == []
    space.config.set("jobs.keep_transcripts_days", 30)
    assert [job.id for job in space.past_jobs.expire()] == [old.id]
    assert found(space, "paint") == [new.id] and (space.path / old.run).exists()


def test_what_is_excluded_is_not_captured_until_included(space, cli, talk, tmp_path):
    job = space.past_jobs.capture(talk.person("Draft my resignation.").path)
    assert found(space, "resignation")
    cli("job", "exclude", job.id)
    assert not traces(space, "resignation") and not (space.path / job.run).exists()
    assert space.past_jobs.capture(talk.path) is None
    assert cli.error("learn", talk.path)["code"] == "excluded"
    cli("job", "include", job.id)
    assert space.past_jobs.capture(talk.path).id == job.id

    (tmp_path / "link").symlink_to(talk.project)
    cli("job", "exclude", "--project", tmp_path / "link")
    inside, beside = (
        Conversation(tmp_path / n, n[-3:]).person("Go") for n in ("shop/web", "shop2")
    )
    assert space.past_jobs.capture(inside.path) is None
    assert space.past_jobs.capture(beside.path)
    assert cli("job", "exclusions") == [{"kind": "project", "id": str(talk.project.resolve())}]


def test_only_a_person_removes_excludes_or_reads_receipts(space, agent, talk):
    job, past = space.past_jobs.capture(talk.path), agent.past_jobs
    for deed in (past.delete_transcript, past.exclude, past.exclude_project, past.include):
        with pytest.raises(SpaceError, match="Only a person"):
            deed(job.id)
    for deed in (past.receipt, past.usage, lambda _: past.earlier.plan(talk.project)):
        with pytest.raises(SpaceError, match="Only a person"):
            deed(job.id)


def test_receipts_go_both_ways_and_outlive_renames(space, cli, talk):
    added = space.memory.add("Ferries leave at nine.", pin=True)
    space.skills.new("tides", "Read tides")
    paths = [*space.brief().given, "skills/tides", "no/such.md"]
    receipts.note(space._store, "claude-code", talk.session, "given", paths)
    given = space.skills.write("tides", "notes.md", "One.").revision
    receipts.note(space._store, "claude-code", talk.session, "given", ["skills/tides"])
    space.skills.write("tides", "notes.md", "Two.")
    job = space.past_jobs.capture(talk.tool("Skill", skill="tides").path)
    space.skills.rename("tides", "currents")
    space.skills.new("tides", "Another skill")
    space.memory.archive(added.id)

    items = cli("job", "show", job.id)["receipt"]
    assert [items[0][key] for key in ("title", "revision", "since")] == [
        *("Ferries leave at nine", added.revision, "changed")
    ]
    assert [items[-1][key] for key in ("how", "title", "revision")] == ["loaded", "currents", given]
    assert cli("job", "using", added.id)["jobs"] == []  # Standing in a brief is no use.
    assert len(cli("memory", "show", added.id)["given"]) == 1
    assert [use.how for use in space.past_jobs.usage("skills/currents").uses] == ["loaded"]
    assert cli("job", "using", "tides") == {"last_used": None, "jobs": []}


def test_a_list_parses_only_what_changed_and_outlives_a_damaged_record(space, talk, monkeypatch):
    job = space.past_jobs.capture(talk.path)
    (space.jobs.folder / "0123456789ab.job.json").write_text("{")
    assert [each.error_code for each in space.jobs.list()] == ["", "damaged"]
    space.past_jobs.exclude("0123456789ab")
    monkeypatch.setattr("spacekeeper.base.system.disk._FINE_CLOCK_TICK", 0)
    monkeypatch.setattr("spacekeeper.base.system.disk._COARSE_CLOCK_TICK", 0)
    assert space.jobs.list() == [job]
    monkeypatch.setattr(job_files, "_parse", pytest.fail)
    assert space.jobs.list() == [job]


def test_earlier_jobs_are_estimated_first_and_read_once(space, cli, talk):
    talk.person(FACT)
    other = Conversation(talk.project, "s2").person("Tidy the branch. " * 500)
    reply = {"text": json.dumps({"memories": [{"text": FACT, "quote": FACT}]})}
    words = ("learn", "--earlier", talk.project)
    assert cli.error(*words)["code"] == "no_model"
    with ScriptedModel([reply]) as server:
        server.then = {"text": '{"memories": []}'}
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        plan = cli(*words, "--dry-run")
        assert (len(plan["jobs"]), server.requests, space.jobs.list()) == (2, [], [])
        assert [proposal["text"] for proposal in cli(*words)["proposals"]] == [FACT]
        sent = sum(len(json.dumps(request.body["messages"])) for request in server.requests) / 4
        assert sent < plan["estimated_tokens"] < 2 * sent
        other.person("And tag it.")
        rest = space.past_jobs.earlier.plan(talk.project)
        assert (rest.read_already, len(rest.unread)) == (1, 1)
        assert 0 < rest.tokens < plan["estimated_tokens"] / 3


def test_earlier_jobs_stop_when_the_model_keeps_failing(space, tmp_path):
    for number in range(5):
        Conversation(tmp_path / "shop", f"s{number}").person(f"Do task {number}.")
    with ScriptedModel([]) as server:
        server.then = {"status": 400}
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        earlier = space.past_jobs.earlier
        with pytest.raises(SpaceError, match="It stopped after"):
            earlier.learn(earlier.plan(tmp_path / "shop"))
    assert [job.reading for job in space.jobs.list()] == ["failed"] * 3


def test_a_job_excluded_while_it_is_read_proposes_nothing(space, talk):
    job = space.past_jobs.capture(talk.person(FACT).path)
    reply = {"text": json.dumps({"memories": [{"text": FACT, "quote": FACT}]})}
    with ScriptedModel([lambda _request: space.past_jobs.exclude(job.id) or reply]) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        space.learning.read_queue()
    assert space.inbox.list() == space.jobs.list() == []
