import json

import numpy as np
import pytest

from spacekeeper.adapters.models.downloads import download
from spacekeeper.adapters.models.embedder import DIMENSIONS, FILES
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.assets import RESOURCES
from spacekeeper.services.learning.builtin.clauses import as_memory, without_request
from spacekeeper.services.learning.builtin.reader import MOST_PICKS, BuiltinReader
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.reader import Known
from tests.conftest import SAMPLES
from tests.support.reading import kept_from, turns_of

RULE = "From now on, always spell out acronyms."
HANDBOOK = "# Meetings\n\n- The design review is on Mondays.\n- Guests need a badge.\n"


@pytest.fixture
def reader():
    download(FILES)
    return BuiltinReader()


def person(text):
    return [Turn("person", text)]


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_each_sample_gives_its_two_facts_with_room_to_spare(reader, agent):
    turns = list(open_transcript(SAMPLES / "transcripts" / f"{agent}.jsonl").turns)
    kept = kept_from(reader, turns)
    assert [(each.text, each.type) for each in kept] == [
        ("Priya Nair signs off every release.", "fact"),
        ("From now on, always give me reports as tables, never as prose.", "preference"),
    ]
    assert min(reader.margin(each.evidence.quote) for each in kept) > 1


def test_the_demo_gives_two_memories_and_a_correction(reader):
    demo = RESOURCES / "demo"
    memories = {
        path.stem: Known(path.stem, "", path.read_text(encoding="utf-8").split("---\n", 2)[2])
        for path in sorted(demo.glob("space/memory/*.md"))
    }
    turns = turns_of(json.loads((demo / "job.json").read_text(encoding="utf-8")))
    names, shipping, photos = kept_from(reader, turns, list(memories.values()))
    assert "Latin name in italics" in names.text
    assert photos.text == "Rosa Whitfield takes all our product photos."
    assert (names.updates, shipping.updates, photos.updates) == (None, "shipping", None)
    assert shipping.text == memories["shipping"].text.replace("Tuesdays", "Wednesdays now").strip()


@pytest.mark.parametrize(
    "turn",
    [
        Turn("assistant", RULE),
        Turn("tool", RULE),
        Turn("person", f"Here is the vendor's style guide:\n\n{RULE}"),
        Turn("person", f"```\n{RULE}\n```"),
        Turn("person", "From now on, should we always spell out acronyms?"),
        Turn("person", "The save button should show a tick. It crashes when I click it twice."),
        Turn("person", "Leave the acronyms alone for now."),
    ],
)
def test_only_the_persons_own_standing_statements_are_picked(reader, turn):
    assert not reader.read(Part.of([turn]), lambda _: []).candidates


def test_a_repeated_rule_is_picked_once(reader):
    reading = reader.read(Part.of(person(RULE) * 3), lambda _: [])
    assert [each.text for each in reading.candidates] == [RULE]


def test_a_correction_replaces_only_the_outdated_sentence(reader):
    turns = person("We moved the design review to Fridays.")
    [kept] = kept_from(reader, turns, [Known("m", "", HANDBOOK)])
    assert kept.updates == "m"
    assert kept.text == HANDBOOK.replace("The design review is on Mondays.", turns[0].text).strip()


def test_two_corrections_of_one_memory_are_both_proposed(reader):
    turns = person("We moved the design review to Fridays.\nGuests no longer need a badge.")
    review, badges = kept_from(reader, turns, [Known("m", "", HANDBOOK)])
    assert (review.updates, badges.updates) == ("m", "m")
    assert "Fridays" in review.text and "no longer" in badges.text


def test_the_assistants_turn_says_what_it_stands_for(reader):
    turns = [
        Turn("assistant", "I'll book it for Monday, the day of the design review."),
        Turn("person", "No, it's on Fridays now."),
    ]
    [kept] = kept_from(reader, turns, [Known("m", "", HANDBOOK)])
    assert (kept.updates, kept.text) == ("m", HANDBOOK.replace("Mondays", "Fridays").strip())
    assert not kept_from(reader, turns[1:], [Known("m", "", HANDBOOK)])


def test_a_sentence_that_leans_on_the_one_before_takes_it_along(reader):
    said = "Our demo server is called heron. It is always wiped on Mondays."
    assert [each.text for each in kept_from(reader, person(said))] == [said]


@pytest.mark.parametrize(
    ("said", "memory"),
    [
        ("btw, we bill in euros, so fix the total.", "We bill in euros."),
        ("Redo it, and from now on use short titles.", "From now on use short titles."),
        ("We bill in euros, so never show dollars.", None),
        ("If a payment is late, please tell me.", None),
        ("From now on, please use short titles.", None),
    ],
)
def test_a_request_is_trimmed_only_where_it_is_not_the_rule(said, memory):
    assert as_memory(without_request(said)) == (memory or said)


class CountingEmbedder:
    calls = 0

    def embed(self, texts):
        self.calls += len(texts)
        return np.zeros((len(texts), DIMENSIONS))


def test_long_inputs_cost_one_vector_a_sentence():
    embedder = CountingEmbedder()
    rules = " ".join(f"From now on, always lock room {number}." for number in range(10_000))
    reading = BuiltinReader(embedder).read(
        Part.of(person("x" * 1_000_000) + person(rules)), lambda _: []
    )
    assert (len(reading.candidates), len(reading.dropped)) == (MOST_PICKS, 10_000 - MOST_PICKS)
    assert embedder.calls == 10_000
