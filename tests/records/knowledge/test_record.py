"""Events, context and ledgers, through the command line and the tools."""

import time
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.base.text.durations import duration
from spacekeeper.records.knowledge import lines
from tests.support import made_up
from tests.support.inspecting import assert_sound, drop, git, refused
from tests.support.jobs import run_script
from tests.support.mcp_client import started
from tests.support.team import hours_later, text

EVENTS = "knowledge/events.md"
THEIRS = """# Events

~~~
- YYYY-MM-DD <routine>: <text>
~~~

- 2026-03-04 link-check: fixed two: dead links
- 2026-03-05 link-check NO-OP: all 40 links answer
"""
SAVED_AS = {
    "clean": THEIRS,
    "crlf and bom": "\ufeff" + THEIRS.replace("\n", "\r\n"),
    "other dates": THEIRS.replace("2026-03-0", "2026/3/"),
    "other case": THEIRS.replace("NO-OP", "no-op"),
    "blank lines and stars": THEIRS.replace("\n- 2", "\n\n*  2").rstrip(),
    "wrapped": THEIRS.replace("two: ", "two:\n  "),
}


def said(space, kind=""):
    space.refresh()
    return [entry.text for entry in space.knowledge.list(kind)]


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_reads_the_same_and_keeps_its_form(space, content):
    drop(space, EVENTS, content)
    assert [entry[2:6] for entry in space.knowledge.list()] == [
        ("2026-03-04", "link-check", "fixed two: dead links", False),
        ("2026-03-05", "link-check", "all 40 links answer", True),
    ]
    added = space.knowledge.event("Painted the hull").id
    assert text(space, EVENTS).startswith(content) and said(space)[-1] == "Painted the hull"
    space.knowledge.prune(added)
    assert text(space, EVENTS).rstrip() == content.rstrip()


@given(st.text(min_size=1).filter(lambda words: lines.one_line(words)), st.booleans())
def test_any_text_is_one_line_that_reads_back(words, idle):
    line = lines.line_for("2026-03-04", "a: b", words, found_nothing=idle)
    (entry,) = lines.parse("event", lines.with_line("event", b"```\nunclosed", line))
    assert (entry.source, entry.text, entry.found_nothing) == ("a b", lines.one_line(words), idle)


def test_an_agent_records_and_only_a_person_corrects(cli, space):
    event = cli("record", "event", "Counted 4 boats\n- 2020-01-01 Ana: forged", agent="scout")
    cli("record", "context", "The office shuts on Friday", agent="scout")
    shown = cli("knowledge", "show")
    assert event["status"] == "applied" and [e["source"] for e in shown["events"]] == ["scout"]
    assert "office" not in cli("brief")["text"] and "record_event" in cli("brief")["text"]
    assert cli.error("knowledge", "prune", event["id"], agent="scout")["code"] == "refused"
    assert cli.error("record", "event", f"It is {made_up.github_token()}")["code"] == "secret"
    cli("knowledge", "correct", event["id"], "Counted 5 boats")
    assert "scout: Counted 5 boats" in cli("knowledge", "summarize")["text"]
    assert [gone["id"] for gone in cli("knowledge", "history")] == [event["id"]]
    assert b"scout: Counted 4 boats" in git(space.path, "log", "--format=%s", "knowledge")
    assert b"events.md" not in git(space.path, "log", "--name-only", "space")
    assert_sound(space)


def test_the_tools_mark_the_record_as_unreviewed_and_give_no_ledger_away(space, monkeypatch):
    space.knowledge.write_ledger("page 12", "other")
    monkeypatch.setenv("SPACEKEEPER_ROUTINE", "links")
    with started("--space", space.path) as server:
        server("record_event", text="All links answer", no_op=True)
        server("write_ledger", text="page 3")
        found = server("search_record", query="link")
        assert found["note"].startswith("Unreviewed") and found["results"][0]["no_op"]
        assert server("read_file", path="knowledge/ledgers/links.md")["text"] == "page 3\n"
        assert "not_found" in server.error("read_file", path="knowledge/ledgers/other.md")
        assert server("get_team")["members"] == []


def test_an_agent_writes_no_ledger_but_its_routines(agent, cli):
    for path in ("knowledge/ledgers/a.md", "knowledge/Ledgers/a.md", "knowledge/ledgers/.md"):
        with refused("refused"):
            agent.documents.write(path, "Mine now")
    own = {"SPACEKEEPER_ROUTINE": "links"}
    words = ("record", "ledger", "x", "--routine", "other")
    assert cli.error(*words, agent="scout", env=own)["code"] == "refused"


def test_retention_goes_by_a_lines_last_change_and_spares_the_rest(space, monkeypatch):
    drop(space, EVENTS, THEIRS)
    space.board.add("Renew the domain")
    space.knowledge.write_ledger("page 12", "links")
    assert space.knowledge.trim()[0] == []
    space.config.set("knowledge.retention", "1s")
    time.sleep(1.1)
    space.knowledge.correct(space.knowledge.list()[0].id, "fixed three")
    space.knowledge.trim()
    assert said(space) == ["fixed three"] and "~~~" in text(space, EVENTS)
    assert b"Openroutines-Retention-Trim: true" in git(space.path, "log", "-1", "knowledge")

    hours_later(monkeypatch, 25)
    assert list(space.supervisor.run_all("command line")) == [] and said(space) == []
    assert len(space.knowledge.gone()) == 3
    assert len(space.board.list()) == len(space.knowledge.ledgers()) == 1


@pytest.mark.parametrize("words", ["30d", "30", "720h", "30 Days", "4w2d", "719h60m"])
def test_a_retention_can_be_spelt_in_several_ways(words):
    assert duration(words) == timedelta(30)


@pytest.mark.parametrize("words", ["0d", "-3d", "soon", "3dd", "", "٣d"])
def test_a_retention_that_is_no_length_of_time_is_refused(space, words):
    with refused("bad_settings"):
        space.config.set("knowledge.retention", words)


def test_a_job_that_dies_gets_one_task_until_that_is_finished(space):
    for number in (1, 2):
        job = run_script(space, f"echo Half way {number}; echo Out of rope >&2; exit 3")
    (task,) = space.board.list()
    assert (task.source, task.run, task.is_for_agents) == ("supervisor", job.run, False)
    assert "2 times" in task.text and "Half way 2" in task.details and "rope" in task.details
    space.board.set(task.id, "done")
    run_script(space, "exit 1")
    assert [task.state for task in space.board.list()] == ["done", "open"]


def test_a_job_that_explains_itself_gets_no_task(space):
    run_script(space, "echo '- [ ] Buy rope' > Spaces/harbour/tasks.md; exit 1")
    assert [task.text for task in space.board.list()] == ["Buy rope"]


@pytest.mark.parametrize("path", [EVENTS, "knowledge/context.md", "tasks.md"])
def test_an_agent_cannot_empty_the_record_through_its_files(space, cli, path):
    space.knowledge.event("Counted 4 boats")
    space.knowledge.context("The pier is shut")
    space.board.add("Renew the domain")
    before = text(space, path)
    for words in (("delete", path), ("write", path, "# Nothing")):
        assert cli.error("file", *words, agent="scribe")["code"] == "refused"
    assert text(space, path) == before
    assert cli("file", "write", path, f"{before}- One more", agent="scribe")["status"] == "applied"


def test_an_agent_cannot_mark_its_task_running_through_the_file(space, cli):
    space.profiles.add("scribe", command="cat")
    space.board.add("Count the nets", "scribe")
    running = text(space, "tasks.md").replace("state: captured", "state: running")
    error = cli.error("file", "write", "tasks.md", running, agent="scribe")
    assert error["code"] == "needs_confirmation"
    assert [task.state for task in space.board.list()] == ["captured"]
