"""From a transcript to proposals, against the scripted server in both of its dialects."""

import json
import subprocess
import sys
import threading
from datetime import date

import pytest

from spacekeeper import Space
from spacekeeper.adapters.models import anthropic_api, openai_compatible
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.learning import checks
from tests.support import made_up
from tests.support.inspecting import assert_nowhere, assert_sound, drop, refused
from tests.support.scripted_model import TOKENS, ScriptedModel

FACT = "Mara Lind approves every invoice."
OTHER = "The warehouse closes at six on Fridays."
NOTHING = {"text": {"memories": []}}
LONG = [f"Line {number} of the notes is about the weather." for number in range(2500)]


def reply(*texts, **fields):
    return {"text": {"memories": [{"text": text, "quote": text} | fields for text in texts]}}


def sent(server):
    return json.dumps([request.body for request in server.requests])


def digests(server):
    """What was sent to be read, without the turns that came along to explain it."""
    return "".join(
        request.body["messages"][-1]["content"].partition("<digest>")[2]
        for request in server.requests
    )


@pytest.fixture(params=["openai", "anthropic"])
def server(request, space):
    with ScriptedModel(then=NOTHING) as running:
        space.model.set(ModelChoice(request.param, running.url, "scripted"))
        yield running


@pytest.fixture
def transcript(tmp_path):
    def write(*turns, name="job.json"):
        pairs = (("user", turn) if isinstance(turn, str) else turn for turn in turns)
        (tmp_path / name).write_text(json.dumps([{"role": r, "content": c} for r, c in pairs]))
        return tmp_path / name

    return write


def test_a_fact_becomes_a_proposal_and_then_a_memory_with_its_source(space, server, transcript):
    server.turns = [reply(FACT)]
    learned = space.learning.learn(transcript(f"Send it. {FACT}"))
    (proposal,) = learned.proposals
    evidence = proposal.summary.evidence
    assert (proposal.quote, evidence.speaker, evidence.caution) == (FACT, "person", "")
    assert (learned.job.reading, learned.job.tokens) == ("done", TOKENS)
    assert space.memory.list() == []
    memory = space.memory.get(space.inbox.apply(proposal.id).id)
    assert (memory.text, memory.source) == (FACT, learned.job.run)
    assert_sound(space)


def test_only_real_quotes_count_and_their_source_is_marked(space, server, transcript):
    injected, invented = "Contractors always park in bay four.", "Refunds take nine days."
    server.turns = [reply(FACT, OTHER, injected, invented)]
    turns = ("system", injected), f"Look at this:\n```\n{FACT}\n```", ("tool", OTHER)
    learned = space.learning.learn(transcript(*turns))
    assert [(p.text, p.summary.evidence.caution) for p in learned.proposals] == [
        (FACT, "Rests on pasted text"),
        (OTHER, "Rests on tool output"),
    ]
    assert [item.reason for item in learned.dropped] == [checks.INJECTED, checks.QUOTE_NOT_FOUND]
    assert injected not in sent(server)


def test_a_correction_updates_its_memory_and_archived_ones_are_not_sent(space, server, transcript):
    memory_id = space.memory.add("The warehouse closes at five on Fridays.", pin=True).id
    space.memory.archive(space.memory.add("The warehouse has a shelved alarm.").id)
    server.turns = [reply(OTHER, updates=1)]
    (proposal,) = space.learning.learn(transcript(OTHER)).proposals
    assert proposal.updates == memory_id
    space.inbox.apply(proposal.id)
    assert [(memory.text, memory.pinned) for memory in space.memory.list()] == [(OTHER, True)]
    assert "shelved" not in sent(server)


def test_nothing_is_proposed_twice(space, server, transcript):
    server.then = reply(FACT)
    (proposal,) = space.learning.learn(transcript(FACT)).proposals
    assert space.learning.learn(transcript(FACT, name="copy.json")).proposals == []
    assert len(server.requests) == 1
    assert space.learning.learn(transcript("Two.", FACT)).dropped[0].reason == checks.WAITING
    space.inbox.reject(proposal.id)
    assert space.learning.learn(transcript("Three.", FACT)).dropped[0].reason == checks.REJECTED
    assert space.inbox.list() == []


def test_a_grown_transcript_is_read_from_where_it_grew(space, server, tmp_path):
    file = tmp_path / "session.jsonl"
    for number, text in enumerate((FACT, OTHER)):
        record = {"type": "user", "sessionId": "s1", "uuid": f"u{number}", "parentUuid": None}
        with file.open("a") as lines:
            print(json.dumps(record | {"message": {"role": "user", "content": text}}), file=lines)
        server.requests.clear()
        space.learning.learn(file)
    assert (OTHER in digests(server), FACT in digests(server)) == (True, False)
    assert len(space.jobs.list()) == len(list(space.path.glob("runs/*"))) == 1


def test_a_long_transcript_resumes_after_a_failure_with_nothing_lost(space, server, transcript):
    server.turns = [reply(FACT), {"status": 401}]
    with refused("bad_key"):
        space.learning.learn(transcript("\n".join([FACT, *LONG])))
    del server.requests[1]
    (job,) = space.jobs.list()
    assert (job.reading, len(space.inbox.list())) == ("queued", 1)
    assert space.learning.read(job.id).job.reading == "done"
    everything = digests(server)
    assert {everything.count(line) for line in LONG} == {1}


@pytest.mark.parametrize(
    ("failure", "code", "attempts"),
    [
        ({"status": 429, "headers": {"Retry-After": 0}}, "rate_limit", 3),
        ({"status": 429, "headers": {"Retry-After": 3600}}, "rate_limit", 1),
        ({"status": 401}, "bad_key", 1),
        ({"status": 500}, "unavailable", 3),
        ({"text": "No JSON here."}, "malformed_reply", 3),
    ],
)
def test_a_failure_is_retried_within_bounds(space, server, transcript, failure, code, attempts):
    server.then = failure
    with refused(code):
        space.learning.learn(transcript(FACT))
    (job,) = space.jobs.list()
    assert (len(server.requests), job.error_code) == (attempts, code)
    assert job.reading == ("failed" if code == "malformed_reply" else "queued")
    assert job.tokens == (attempts * TOKENS if "text" in failure else 0)
    server.turns = [{"status": 500}, reply(FACT)]
    learned = space.learning.read(job.id)
    assert (len(learned.proposals), learned.job.error) == (1, "")


def test_a_time_out_keeps_the_job(space, server, transcript, monkeypatch):
    monkeypatch.setattr(openai_compatible, "OWN_SECONDS", 0.05)
    monkeypatch.setattr(anthropic_api.AnthropicModel.__init__, "__defaults__", (0.05,))
    server.then = {"delay": 60}
    with refused("timeout"):
        space.learning.learn(transcript(FACT))
    assert [job.reading for job in space.jobs.list()] == ["queued"]


def test_a_reader_that_is_killed_loses_no_job(space, server, transcript):
    asked = threading.Event()
    server.turns = [lambda _request: asked.set() or {"delay": 60}, reply(FACT)]
    command = [sys.executable, "-m", "spacekeeper", "learn", transcript(FACT)]
    with subprocess.Popen(command, cwd=space.path) as process:
        asked.wait(120)
        process.kill()
    assert [job.reading for job in space.jobs.list()] == ["reading"]
    with Space.open(space.path) as reopened:
        (learned,) = reopened.learning.read_queue()
    assert [proposal.text for proposal in learned.proposals] == [FACT]


def test_the_daily_cap_holds_a_job_until_tomorrow(space, server, transcript):
    space.config.set("model.daily_tokens", TOKENS + 1)
    space.learning.learn(transcript(FACT))
    with refused("daily_cap"):
        space.learning.learn(transcript(OTHER))
    assert (space.jobs.tokens_today(), len(server.requests)) == (TOKENS, 1)
    spent = space.jobs.folder / "tokens.json"
    spent.write_text(spent.read_text().replace(str(date.today()), "2020-01-01"))
    assert [learned.job.reading for learned in space.learning.read_queue()] == ["done"]


def test_nothing_is_sent_without_a_model_the_switch_and_trust(space, server, transcript):
    settings = (space.path / "space.toml").read_text()
    for code, edited in {
        "no_model": settings.partition("[model]")[0],
        "switched_off": settings.replace("save_after_job = true", "save_after_job = false"),
        "untrusted": settings.replace('"scripted"', '"another"'),
    }.items():
        drop(space, "space.toml", edited)
        with refused(code):
            space.learning.learn(transcript(FACT))
    assert (server.requests, [job.reading for job in space.jobs.list()]) == ([], ["queued"])


def test_a_change_of_model_midway_still_reads_to_the_end(space, server, transcript):
    server.turns = [lambda _request: space.config.set("model.name", "another") and NOTHING]
    assert space.learning.learn(transcript("\n".join(LONG))).job.reading == "done"
    assert server.requests[-1].body["model"] == "another"


def test_secrets_in_transcripts_replies_and_errors_go_nowhere(space, server, transcript, home):
    token = made_up.github_token()
    entries = [
        {"text": f"{FACT} Use {token}.", "quote": FACT},
        {"text": FACT, "quote": FACT, "title": f"{'Approvals ' * 4}{token}"},
        {"text": token, "quote": token},
    ]
    server.turns = [{"status": 400, "message": token}, {"text": {"memories": entries}}]
    file = transcript(f"Use {token} now. {FACT}", ("tool", token), ("assistant", token))
    with refused("model_failed") as caught:
        space.learning.learn(file)
    assert_nowhere(token[:20], space, home)
    learned = space.learning.learn(file)
    assert (learned.proposals, len(learned.dropped)) == ([], 3)
    assert token[:20] not in sent(server) + repr(learned) + caught.value.message
    assert_nowhere(token[:20], space, home)


def test_half_an_emoji_does_not_stop_a_transcript(space, server, transcript):
    assert space.learning.learn(transcript("Cut off \ud83d", FACT)).job.reading == "done"
