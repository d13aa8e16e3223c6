"""What reviews, repeats and corrections teach, against the scripted server."""

import json

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base import assets
from spacekeeper.services.learning import checks
from tests.support.connected import run_hook, wait_for_worker
from tests.support.conversations import Conversation
from tests.support.inspecting import assert_sound, drop, texts
from tests.support.scripted_model import TOKENS, ScriptedModel

FACT = "Mara Lind approves every invoice."
NOTHING = {"text": {"memories": []}}
STEPS = "Export the table.\n\nSend it as a PDF."
CORRECTION = "No, always send the report as a spreadsheet."


def reply(text, quote=None, **fields):
    return {"text": {"memories": [{"text": text, "quote": quote or text} | fields]}}


@pytest.fixture
def server(space):
    with ScriptedModel(then=NOTHING) as running:
        space.model.set(ModelChoice("openai", running.url, "scripted"))
        yield running


@pytest.fixture
def talk(tmp_path):
    made = []

    def begin(request):
        time = f"2026-03-{len(made) + 1:02}T10:00:00Z"
        made.append(Conversation(tmp_path / "shop", f"s{len(made)}", time).person(request))
        return made[-1]

    return begin


@pytest.fixture
def learn(space, server, talk):
    def learn(said, answer=None):
        server.turns = [answer or reply(said)]
        return space.learning.learn(talk(said).agent("Noted.").path)

    return learn


def test_rejections_and_edits_are_shown_to_the_next_reading(space, cli, server, learn):
    space.inbox.reject(learn("The stapler is red.").proposals[0].id)
    (proposal,) = learn(FACT).proposals
    space.inbox.apply(proposal.id, text="Mara Lind approves invoices above 100 euros.")
    learn("Hello there.", NOTHING)
    prompt = server.requests[-1].body["messages"][-1]["content"]
    reviews = prompt.partition("<reviews>")[2].partition("</reviews>")[0].split("\n")[1:-1]
    assert [*map(json.loads, reviews)] == [
        {"rejected": "The stapler is red."},
        {"proposed": FACT, "kept_as": "Mara Lind approves invoices above 100 euros."},
    ]
    assert cli("model", "show")["records"] == [
        {"author": "agent:scripted", "applied": 1, "rejected": 1}
    ]


def test_the_same_fact_from_a_later_job_is_more_evidence(space, cli, learn):
    learn(FACT)
    later = learn("Every invoice, Mara Lind approves.")
    (waiting,) = cli("inbox", "list")
    said = {"job": later.job.run, "quote": "Every invoice, Mara Lind approves."}
    assert waiting["later_evidence"] == [said]
    space.inbox.apply(waiting["id"])
    assert texts(space) == [FACT] and not [*space.path.glob("proposals/**/*.md")]
    assert_sound(space)


def test_own_words_are_applied_at_once_only_by_the_switch(space, server, talk, learn):
    assert learn("The yard closes at six.").applied == []
    space.config.set("memory.apply_own_words", True)
    assert len(learn(FACT).applied) == 1
    assert texts(space) == [FACT]

    space.memory.add("The van is serviced in March.", pin=True)
    assert learn("The van is serviced in May.").proposals
    assert learn(
        "Ivo keeps the keys.", reply("Ivo keeps the keys and the till.", "Ivo keeps the keys")
    ).proposals
    server.turns = [reply("The safe is in the cellar.")]
    from_agent = talk("Look around.").agent("The safe is in the cellar.")
    assert space.learning.learn(from_agent.path).proposals
    assert texts(space) == [FACT, "The van is serviced in March."]


def test_the_switch_does_not_count_if_another_program_set_it(space, learn):
    settings = (space.path / "space.toml").read_text()
    drop(space, "space.toml", settings.replace("apply_own_words = false", "apply_own_words = true"))
    assert space.config.get("memory.apply_own_words") is True
    assert (len(learn(FACT).proposals), texts(space)) == (1, [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("The audit of the stock is held next week.", checks.RELATIVE_DATE),
        ("She approves every invoice.", checks.NOT_ALONE),
    ],
)
def test_a_sentence_must_stand_alone(learn, text, reason):
    assert [dropped.reason for dropped in learn(text).dropped] == [reason]


def test_the_exam_marks_a_model_by_what_it_finds(space, cli, server):
    jobs = json.loads((assets.RESOURCES / "reader/exam.json").read_bytes())
    silent = cli("model", "exam")
    assert (silent["recall"], silent["tokens"]) == (0, TOKENS * len(jobs))
    cli("model", "set", "builtin")
    marks = cli("model", "exam")
    assert marks["recall"] >= 0.5 and marks["precision"] >= 0.8 and marks["tokens"] == 0
    assert space.inbox.list() == space.jobs.list() == []


@pytest.fixture
def corrected(space, server, talk):
    space.skills.new("report", "Sends the weekly report.")
    skill = space.path / "skills/report/SKILL.md"
    space.skills.write("report", "SKILL.md", f"{skill.read_text()}\n{STEPS}\n")

    def learn(quote=CORRECTION):
        new = "Send it as a spreadsheet."
        change = {"quote": quote, "old": "Send it as a PDF.", "new": new}
        server.turns = [NOTHING, {"text": {"changes": [change]}}]
        job = talk("Send the report.").tool("Skill", skill="report").agent("I sent it as a file.")
        return space.learning.learn(job.person(CORRECTION).path), new in skill.read_text()

    return learn


def test_a_correction_changes_a_skill_under_its_rules(space, corrected):
    space.skills.evolve("report", False)
    learned, is_changed = corrected()
    assert ([p.kind for p in learned.proposals], is_changed) == (["skill"], False)
    space.inbox.reject(learned.proposals[0].id)
    space.skills.evolve("report", True)
    assert corrected("I sent it as a file.")[1] is False
    assert corrected()[1] is True


def test_two_corrections_of_one_job_are_one_proposal(space, server, talk):
    space.skills.write("report", "SKILL.md", f"---\nname: report\ndescription: R.\n---\n{STEPS}\n")
    news = {"Send it as a PDF.": "Send it as a spreadsheet.", "": "Always send a spreadsheet."}
    changes = [{"quote": CORRECTION, "old": old, "new": new} for old, new in news.items()]
    server.turns = [NOTHING, {"text": {"changes": changes}}]
    job = talk("Send the report.").tool("Skill", skill="report").agent("I sent it as a file.")
    (proposal,) = space.learning.learn(job.person(CORRECTION).path).proposals
    assert [waiting.id for waiting in space.inbox.list()] == [proposal.id]
    space.inbox.apply(proposal.id)
    text = space.skills.read("report").text
    assert all(new in text for new in news.values()) and "PDF" not in text


def test_a_procedure_of_three_jobs_is_proposed_as_a_skill(space, server, talk):
    skill = {"name": "stock-count", "description": "Counts stock.", "steps": ["Export.", "Sum."]}
    runs = []
    for week in ("first", "second", "third"):
        server.turns = [NOTHING, {"text": skill}]
        job = talk(f"Count the warehouse stock for the {week} week.")
        job.tool("Bash", command="export-stock").tool("Bash", command="sum-stock").agent("Done.")
        assert space.inbox.list() == []
        runs.append(space.learning.learn(job.path).job.run)
    (proposal,) = space.inbox.list()
    assert all(run in proposal.text for run in runs) and space.skills.list() == []
    space.inbox.apply(proposal.id)
    assert "2. Sum." in (space.path / "skills/stock-count/SKILL.md").read_text()


def test_a_correction_reaches_a_skill_through_the_hooks_turn_by_turn(space, server, talk):
    space.skills.write("report", "SKILL.md", f"---\nname: report\ndescription: R.\n---\n{STEPS}\n")
    change = {"quote": CORRECTION, "old": "Send it as a PDF.", "new": "Send it as a spreadsheet."}
    job = talk("Send the report.").tool("Skill", skill="report").agent("I sent it as a file.")
    space.connections.connect("claude-code", job.project)

    def end_turn():
        run_hook(job.project, "Stop", session_id=job.session, transcript_path=job.path)
        wait_for_worker()
        return [proposal.kind for proposal in space.inbox.list()]

    assert end_turn() == []
    server.turns = [NOTHING, {"text": {"changes": [change]}}]
    job.person(CORRECTION).agent("I will.")
    assert end_turn() == ["skill"]
