from datetime import date, timedelta

import numpy as np
import pytest

from spacekeeper.base.system import clock
from spacekeeper.records.memory.use import note_use
from spacekeeper.services.tidy.expiry import last_day
from spacekeeper.store.search.neighbours import close_pairs
from tests.support.inspecting import assert_sound, texts

DISTINCT = [
    "The staging server listens on port 8080.",
    "The production server listens on port 443.",
    "Ines prefers tea.",
    "Omar prefers tea.",
    "Backups run every night.",
    "Backups are kept for a month.",
]


@pytest.fixture(autouse=True)
def distinct(space):
    for text in DISTINCT:
        space.memory.add(text)


def days_on(monkeypatch, days):
    later = clock.now() + timedelta(days)
    monkeypatch.setattr(clock, "now", lambda: later)


def findings(space):
    return [(found.kind, found.gone.text) for found, _ in space.tidying.run().proposals]


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("Parcels leave the depot at dawn.", "At dawn, the packages depart from the depot."),
        (
            "Refunds over 50 euros need a receipt.",
            "A receipt is required for refunds above 50 euros.",
        ),
    ],
)
def test_a_rewording_is_only_proposed_with_both_texts(space, cli, short, long):
    space.memory.add(short)
    space.memory.add(long)
    (proposal,) = cli("memory", "tidy")["proposals"]
    assert proposal["finding"] == "duplicate"
    assert short in proposal["text"] and long in proposal["text"] and short in texts(space)
    assert cli("memory", "tidy")["proposals"] == []
    cli("inbox", "apply", proposal["id"])
    assert texts(space, archived=True) == [short]
    assert_sound(space)


def test_the_older_of_two_that_disagree_would_be_archived(space, monkeypatch):
    space.memory.add("The yard gate is locked at 18:00.")
    days_on(monkeypatch, 1)
    space.memory.add("The yard gate is locked at 20:00.")
    assert findings(space) == [("contradiction", "The yard gate is locked at 18:00.")]


def test_a_pinned_memory_stays_and_a_rejection_is_not_repeated(space):
    space.memory.add("Keys hang by the door.", pin=True)
    space.memory.add("The keys hang by the door!")
    assert findings(space) == [("duplicate", "The keys hang by the door!")]
    space.inbox.reject(space.inbox.list()[0].id)
    assert findings(space) == []


def test_only_those_that_jobs_have_long_passed_over_are_unused(space, monkeypatch):
    for days in (200, 1, 1):
        days_on(monkeypatch, days)
        assert findings(space) == []
    note_use(space._store, [m.id for m in space.memory.list() if m.text != DISTINCT[2]])
    assert findings(space) == [("unused", DISTINCT[2])]


def test_without_the_model_it_goes_by_words_and_says_so(space, cli):
    space.config.set("search.meaning", "off")
    space.memory.add("The code freeze lasts until 3 March 2020.")
    space.memory.add("Every night, backups run.")
    tidied = cli("memory", "tidy")
    assert [found["finding"] for found in tidied["proposals"]] == ["duplicate", "expired"]
    assert "only words" in tidied["warnings"][0]
    assert cli.error("memory", "tidy", agent="scribe")["code"] == "refused"


def test_it_is_due_weekly_once_switched_on(space, monkeypatch):
    assert not space.tidying.is_due()
    space.config.set("memory.tidy_weekly", True)
    assert space.tidying.is_due()
    space.tidying.run()
    assert not space.tidying.is_due()
    days_on(monkeypatch, 7)
    assert space.tidying.is_due()


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("The offer is valid until 2025-03-04.", date(2025, 3, 4)),
        ("The licence expires on Tuesday, 4th of March 2025.", date(2025, 3, 4)),
        ("The deadline is MARCH 4, 2025.", date(2025, 3, 4)),
        ("Use the old form through Feb 2024.", date(2024, 2, 29)),
        ("The shop was in Leeds until May 2024.", None),
        ("We chose Postgres on 2024-01-05.", None),
        ("Valid until 2025-13-45.", None),
    ],
)
def test_a_memorys_own_last_day(text, day):
    assert last_day(text) == day


def test_pairs_are_found_among_more_than_can_all_be_compared():
    chance = np.random.default_rng(3)
    matrix = chance.standard_normal((5000, 32), np.float32)
    matrix[-20:] = matrix[:20] + 0.05 * chance.standard_normal((20, 32), np.float32)
    found = close_pairs(matrix / np.linalg.norm(matrix, axis=1, keepdims=True), 0.95)
    assert set(found) == {(row, 4980 + row) for row in range(20)}
