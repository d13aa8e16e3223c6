"""A job from a person's own terminal stays on this machine until they share it."""

import itertools
import json
import os
import shutil
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import pytest

from spacekeeper import Space
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.records.skills.writer import Why
from tests.support import mcp_client
from tests.support.conversations import Conversation
from tests.support.doors import Cli
from tests.support.inspecting import texts
from tests.support.jobs import run_script
from tests.support.remotes import assert_whole, everything_on, text
from tests.support.scripted_model import ScriptedModel

TITLE, FACT = "Draft my resignation letter", "Mara Lind approves every invoice."
QUOTE = "Between us"
SAMPLE = Path(__file__).parents[2] / "samples/synced-with-titles.zip"


@pytest.fixture
def learn(ana, tmp_path):
    numbers = itertools.count()

    def learn(title=TITLE, fact=FACT, project="shop", quote=None):
        talk, said = Conversation(tmp_path / project, f"s{next(numbers)}"), f"{QUOTE}: {fact}"
        talk.person(title).agent("Done.").person(quote or said).agent("Noted.")
        server.turns = [{"text": {"memories": [{"text": fact, "quote": quote or said}]}}]
        return ana.learning.learn(talk.path)

    with ScriptedModel(then={"text": {"memories": []}}) as server:
        ana.model.set(ModelChoice("openai", server.url, "scripted"))
        ana.sync.run()
        yield learn


def leaked(team, *words):
    there = everything_on(team.remote)
    return [word for word in words if word.casefold() in there]


def test_a_job_and_its_proposals_stay_and_an_applied_memory_goes(team, ana, ben, learn):
    ana.sync.set_remote(team.url, transcripts=True)
    first = learn()
    ana.inbox.reject(learn("Plan my divorce", "Otto keeps the spare keys.").proposals[0].id)
    assert ana.sync.run().summary == "Already up to date."
    learn("Find a new dentist", "Pia waters the plants.")
    assert ana.sync.status().unsent == ()
    assert leaked(team, "resignation", "divorce", "Otto", "Mara", QUOTE) == []

    ana.inbox.apply(first.proposals[0].id)
    ben.memory.add("From Ben.")
    for space in (ben, ana, ben):
        space.sync.run()
    assert texts(ben) == ["From Ben.", FACT] and ben.inbox.list() == []
    assert leaked(team, "resignation", "divorce", "dentist", "Otto", "Pia", QUOTE) == []
    assert [m.source for m in ana.memory.list() if m.text == FACT] == [first.job.run]
    assert TITLE in text(ana, first.job.run) and len(ana.inbox.list()) == 1
    assert_whole(ana), assert_whole(ben)


@pytest.mark.parametrize("loss", ["state", "history"])
def test_they_stay_after_a_loss_too(team, ana, learn, loss):
    ana.inbox.apply(learn().proposals[0].id)
    learn("Plan my divorce", "Otto keeps the spare keys.")
    ana.sync.run()
    ana.close()
    (ana.path / ".space/sync/state.json").unlink()
    if loss == "history":
        for file in (ana.path / ".space/history/objects").glob("??/*"):
            file.unlink()
    ana = team.open("Ana", Space.repair if loss == "history" else Space.open)
    ana.sync.run()
    assert leaked(team, "resignation", "divorce", "Otto", QUOTE) == []
    assert len(ana.inbox.list()) == 1


def test_a_memory_that_needed_no_review_goes_without_the_title(team, ana, learn):
    ana.config.set("memory.apply_own_words", True)
    learned = learn(quote=FACT)
    assert learned.applied
    ana.sync.run()
    ana.past_jobs.exclude(learned.job.id)
    ana.undo(ana.history(learned.applied[0])[0].revision)
    ana.sync.run()
    assert leaked(team, "resignation", "Mara") == ["Mara"]


def test_a_person_shares_one_job_or_a_projects(team, ana, ben, learn, tmp_path):
    cli, one = Cli(ana.path), learn()
    for space in (ana, ben):
        space.sync.set_remote(team.url, transcripts=True)
    learn("Plan my divorce", "Otto keeps the spare keys.", "home")
    ana.sync.run()
    assert cli.error("job", "share", one.job.id, agent="scout")["code"] == "refused"
    cli("job", "share", one.job.id)
    ana.sync.run(), ben.sync.run()
    assert [p.text for p in ben.inbox.list()] == [FACT]
    assert [job.title for job in ben.jobs.list()] == [TITLE]
    assert {job["title"]: job["private"] for job in cli("job", "list")} == {
        TITLE: False,
        "Plan my divorce": True,
    }

    learn("Rename the till module", "Pia waters the plants.", "till/src")
    cli("job", "share", "--project", tmp_path / "till")
    learn("Speed up the till", "Receipts are printed twice.", "till")
    ana.sync.run(), ben.sync.run()
    assert len(ben.inbox.list()) == 3
    stopped = cli("job", "share", "--project", tmp_path / "till", "--off")
    assert "sent already" in stopped["warnings"][0]
    learn("Search for other work", "Ivo drives the van.", "till")
    ana.sync.run(), ben.sync.run()
    assert len(ben.inbox.list()) == len(list(ben.path.glob("runs/*"))) == 3
    assert leaked(team, "divorce", "Otto", "other work", "Ivo") == []


def test_a_private_jobs_evidence_stays_off_a_shared_proposal(team, ana, ben, learn):
    shared = learn("Sort the invoices", quote=FACT)
    ana.sync.sharing.share_job(shared.job.id)
    learn()
    (proposal,) = ana.inbox.list()
    assert len(ana.inbox.later_evidence(proposal)) == 1
    ana.sync.run(), ben.sync.run()
    assert [ben.inbox.later_evidence(p) for p in ben.inbox.list()] == [[]]
    ana.inbox.apply(proposal.id)
    ana.sync.run(), ben.sync.run()
    assert texts(ben) == [FACT] and leaked(team, "resignation", QUOTE) == []


def test_what_an_agent_proposes_follows_its_job(team, ana, ben, tmp_path, monkeypatch):
    with mcp_client.started(f"--space={ana.path}", "--agent=editor") as server:
        said = server("propose_memory", text="Otto keeps the spare keys.")
        server("propose_memory", text="Pia waters the plants.")
    Cli(ana.path)("memory", "add", "Ivo drives the van.", env={"CLAUDECODE": "1"})
    monkeypatch.setenv("SPACEKEEPER_THREAD", "work")
    with mcp_client.started(f"--space={ana.path}", "--agent=claude-code") as server:
        server("propose_memory", text=FACT)
    ana.sync.run(), ben.sync.run()
    assert [p.text for p in ben.inbox.list()] == [FACT]
    assert leaked(team, "Otto", "Pia", "Ivo") == []

    talk = Conversation(tmp_path / "shop").person("Note who has keys").tool("t", json.dumps(said))
    ana.sync.sharing.share_job(ana.past_jobs.capture(talk.path).id)
    ana.sync.run()
    assert leaked(team, "Otto", "Pia", "Ivo") == ["Otto"]


def test_it_stays_under_any_name_and_without_its_receipt(team, ana):
    ana.team.form()
    with mcp_client.started(f"--space={ana.path}", "--agent=editor") as server:
        server("propose_memory", text="Otto keeps the spare keys.")
        server("propose_learning", text="Pia waters the plants.")
        server("record_decision", text="Uma gets the corner desk.")
    Cli(ana.path)("memory", "add", "Ivo drives the van.", agent="mine", env={"CLAUDECODE": "1"})
    shutil.rmtree(ana.path / ".space/jobs/receipts")
    ana.sync.run()
    assert len(ana.inbox.list()) == 4
    assert leaked(team, "Otto", "Pia", "corner desk", "Ivo") == []


def test_a_self_evolving_skill_goes_without_the_agents_reason(team, ana, ben):
    ana.skills.new("report")
    ana.skills.evolve("report", True)
    ana.skills.review("report")
    with mcp_client.started(f"--space={ana.path}", "--agent=editor") as server:
        change = {"name": "report", "file": "a.md", "text": "Tables.\n", "reason": TITLE}
        assert server("propose_skill_change", **change)["status"] == "applied"
    ana.refresh()
    ana.sync.run(), ben.sync.run()
    assert text(ben, "skills/report/a.md") == "Tables.\n"
    for _ in range(2):
        assert TITLE in ana.log(1)[0].reason
        ana.undo(ana.log(1)[0].revision)
        ana.sync.run()
    assert leaked(team, "resignation") == []


def test_a_job_in_a_thread_travels(ana, ben):
    job = run_script(ana, "echo Count the crates")
    ana.sync.run(), ben.sync.run()
    assert "count-the-crates" in job.run and text(ben, job.run) == text(ana, job.run)
    assert sorted(ben.log()) == sorted(ana.log())


def test_what_an_earlier_version_stored_and_had_not_sent_becomes_private(team):
    """Of its four jobs, the one about the login page was sent."""
    with zipfile.ZipFile(SAMPLE) as sample:
        sample.extractall(team.folder)
    state = team.folder / "Ana/.space/sync/state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"url": team.url}))
    ana = team.open("Ana")
    ana.sync.set_remote(team.url)
    ana.sync.run()
    assert leaked(team, "resignation", "divorce", "oncology", "Otto") == []
    ben = team.join("Ben")
    assert texts(ben) == ["Deliveries arrive on Tuesdays.", FACT]
    assert [p.text for p in ben.inbox.list()] == ["The login page lives in web/."]
    assert [run.name for run in ben.path.glob("runs/*")] == ["2026-03-02-fix-the-login-page.md"]
    listed = Cli(ana.path)("job", "list")
    assert sum(job["private"] for job in listed) == 3
    (sent,) = (job for job in listed if job["sent_already"])
    assert "login" in sent["title"] and not sent["private"]
    assert "[sent already" in Cli(ana.path).run("job", "show", sent["id"]).out
    titles = {job.run: job.title for job in ana.jobs.list()}
    assert sorted(titles[m.source] for m in ana.memory.list()) == [
        "Compare oncology clinics",
        TITLE,
    ]

    ana.inbox.apply(*(p.id for p in ana.inbox.list()))
    ana.sync.run()
    assert leaked(team, "resignation", "divorce", "oncology", "Otto") == ["Otto"]
    assert ana.sync.run().summary == "Already up to date."
    assert_whole(ana)


def test_a_skills_reason_goes_without_the_jobs_words(team, ana, ben, learn):
    ana.skills.new("report")
    job = learn().job
    why = Why(f"Corrected in “{job.title}”: {QUOTE}, use a table", job.run)
    proposed = team.open("Ana", agent="reader").skills.write("report", "a.md", "Tables.\n", why=why)
    ana.inbox.apply(proposed.id)
    assert TITLE in ana.log(1)[0].reason
    ana.sync.run(), ben.sync.run()
    assert text(ben, "skills/report/a.md") == "Tables.\n"
    assert leaked(team, "resignation", QUOTE) == []


def test_a_teammates_setting_deletes_no_transcript_of_mine(team, ana, learn, tmp_path):
    with patch.dict(os.environ, SPACEKEEPER_HOME=str(tmp_path / "bens-home")):
        ben = team.join("Ben")
    key, job = "jobs.keep_transcripts_days", learn().job
    ana.jobs.update(job.id, updated=(datetime.now(UTC) - timedelta(days=10)).isoformat())

    def ben_sets(days):
        ana.sync.run(), ben.sync.run(), ben.config.set(key, days), ben.sync.run(), ana.sync.run()
        assert ben.config.get(key) == days

    ben_sets(1)
    assert ana.past_jobs.expire() == [] and ana.config.all()[key] == 0
    assert team.join("Cleo").config.get(key) == 0
    ana.config.set(key, 30)
    ben_sets(7)
    assert ana.past_jobs.expire() == [] and ana.config.get(key) == 30
    ana.config.set(key, 7)
    ben_sets(90)
    assert [expired.id for expired in ana.past_jobs.expire()] == [job.id]


def test_a_job_is_told_that_the_record_of_a_shared_space_is_not_private(space, ana):
    told = "Teammates get the record, tasks and artifacts at once"
    assert told in Cli(ana.path).run("brief").out and told not in Cli(space.path).run("brief").out


def test_a_run_file_does_not_name_the_home_folder(space, home):
    talk = Conversation(home / "code/shop").person(f"Compare {home}/notes.md and {home}2/a.md")
    run = (space.path / space.learning.queue(talk.path).run).read_text()
    assert f"~/notes.md and {home}2/a.md" in run and "~/code/shop" in run
    assert f"{home}/" not in run
