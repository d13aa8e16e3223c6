"""The one way to ask a model, and what each kind of failure does to the queue."""

import json
import re
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacekeeper
from spacekeeper.services.learning.asker import data_line
from spacekeeper.services.learning.language_reader import SCHEMA
from spacekeeper.services.learning.model_reply import answer_in
from tests.services.learning.test_queue import (
    FACT,
    LONG,
    NOTHING,
    OTHER,
    reply,
    sent,
    server,
    transcript,
)
from tests.support.inspecting import drop
from tests.support.scripted_model import TOKENS

__all__ = ["server", "transcript"]
ANSWER = {"type": "object", "properties": {"answer": {"type": "string"}}}


def readings(space):
    return [job.reading for job in reversed(space.jobs.list())]


def queue(space, transcript, *texts):
    for number, text in enumerate(texts):
        space.learning.queue(transcript(text, name=f"{number}.json"))


def test_nothing_else_gets_hold_of_a_language_model():
    source = Path(spacekeeper.__file__).parent
    ways = re.compile(
        r"LanguageModel|open_language_model|(Local|Anthropic|Compatible|Code|Codex)Model"
    )
    found = {
        (file.name, way[0])
        for file in source.rglob("*.py")
        if file.parent.name != "models"
        for way in ways.finditer(file.read_text(encoding="utf-8"))
    }
    assert found == {("asker.py", "LanguageModel"), ("background_model.py", "open_language_model")}


def test_a_secret_is_masked_although_json_escapes_it(space, server):
    # Escaped, the tab hides the assignment from the rules.
    said = "password:\tfJ8kq2Lm9xTz4Rw"
    space.secrets.add("DEPOT", 'ferry"tide\\lantern')
    with closing(space.model.open_asker()) as asker:
        asker.ask("System", data_line(steps=[{"said": said}]) + '\nferry"tide\\lantern', SCHEMA)
    assert "password" in sent(server)
    assert "fJ8kq2" not in sent(server) and "lantern" not in sent(server)
    assert asker.tokens == space.jobs.tokens_today() == TOKENS


@pytest.mark.parametrize(
    "text",
    [
        *("Nothing worth keeping.", "{}", "[]", "None", "null", '{"memories": null}'),
        *("There are no new memories to save.", "I didn't find anything to keep."),
        *("```json\n{}\n```", '<think>{"text": "Hm"}</think>Nothing.', '{"memories": [{}]}'),
    ],
)
def test_nothing_is_an_answer_in_one_call(space, server, transcript, text):
    server.then = {"text": text}
    learned = space.learning.learn(transcript(FACT))
    assert (learned.job.reading, learned.dropped, len(server.requests)) == ("done", [], 1)


@pytest.mark.parametrize("tag", ["think", "thinking"])
def test_braces_in_thinking_break_no_answer(tag):
    text = f'<{tag}>Say {{"answer": "No"}} {{or}}…</{tag}>\n{{"answer": "Yes"}} {{done}}'
    assert answer_in(text, ANSWER) == {"answer": "Yes"}


@given(st.lists(st.text(min_size=1), min_size=1, max_size=3), st.data())
def test_an_answer_is_found_whole_or_not_at_all(texts, data):
    answer = {"memories": [{"text": text} for text in texts]}
    written = json.dumps(answer)
    assert answer_in(f"Here it is: {written} Anything else?", SCHEMA) == answer
    assert answer_in(written[: data.draw(st.integers(0, len(written) - 1))], SCHEMA) is None


@pytest.mark.parametrize(
    "refusal",
    [{"refused": True}, {"status": 400, "message": "Output blocked by content filtering policy"}],
)
def test_a_refused_part_is_sent_once_skipped_and_named(space, server, transcript, refusal):
    server.turns = [refusal]
    server.then = lambda request: reply(FACT) if FACT in str(request.body) else NOTHING
    learned = space.learning.learn(transcript("\n".join([*LONG, FACT])))
    (skipped,) = learned.job.dropped
    assert (LONG[0] in skipped.text, "refused" in skipped.reason) == (True, True)
    assert (learned.job.reading, learned.job.proposed) == ("done", (learned.proposals[0].title,))
    assert sent(server).count(LONG[0]) == 1


@pytest.mark.parametrize(
    ("failure", "code", "requests"),
    [
        ({"status": 503}, "unavailable", 3),
        ({"status": 529}, "unavailable", 3),
        ({"status": 504}, "timeout", 3),
        ({"status": 429}, "rate_limit", 3),
        ({"status": 400, "message": "Your credit balance is too low."}, "no_credit", 1),
        ({"status": 400, "message": "You reached your specified API usage limits"}, "no_credit", 1),
        ({"status": 402}, "no_credit", 1),
        ({"status": 429, "message": "insufficient_quota"}, "no_credit", 1),
        ({"status": 401}, "bad_key", 1),
        ({"status": 404}, "model_not_found", 1),
    ],
)
def test_what_is_no_fault_of_a_job_holds_the_queue(
    space, server, transcript, failure, code, requests
):
    queue(space, transcript, FACT, OTHER, "Third.")
    server.then = failure
    (held,) = space.learning.read_queue()
    assert (held.job.error_code, len(server.requests)) == (code, requests)
    for _ in range(9):
        space.learning.read_queue()
    assert readings(space) == ["queued"] * 3
    server.then = NOTHING
    space.learning.read_queue()
    assert readings(space) == ["done"] * 3


def test_a_job_that_always_times_out_blocks_no_other(space, server, transcript):
    server.then = lambda request: {"status": 504} if FACT in str(request.body) else NOTHING
    queue(space, transcript, FACT)
    space.learning.read_queue()
    queue(space, transcript, OTHER)
    space.learning.read_queue()
    assert sorted(readings(space)) == ["done", "queued"]
    queue(space, transcript, "Third.")
    space.learning.read_queue()
    assert sorted(readings(space)) == ["done", "done", "failed"]


def test_a_space_that_names_a_method_still_opens(space, cli):
    settings = (space.path / "space.toml").read_text()
    drop(space, "space.toml", f'{settings}\n[model]\nmethod = "questions"\n')
    assert cli("check")["problems"] == []
