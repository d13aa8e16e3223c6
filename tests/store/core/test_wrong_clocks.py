"""A wrong clock trims nothing and dates nothing else."""

from datetime import UTC, datetime, timedelta

import pytest

from spacekeeper.base.system import clock
from spacekeeper.records.memory.use import note_use
from tests.support.clocks import clock_off_by
from tests.support.conversations import Conversation
from tests.support.remotes import Team, assert_whole, level


def events(space):
    return sorted(entry.text for entry in space.knowledge.list())


def is_dated_today(revision):
    return abs(datetime.fromisoformat(revision.time) - datetime.now(UTC)) < timedelta(hours=1)


@pytest.mark.parametrize("days", [365, 40, -365])
def test_a_teammates_wrong_clock_costs_nobody_an_event_or_a_date(tmp_path, days):
    with Team(tmp_path) as team:
        ana = team.found("Ana")
        ana.knowledge.event("Fixed two links")
        ana.sync.run()
        ben = team.join("Ben")
        with clock_off_by(days):
            ben.knowledge.event("Under the wrong clock")
            ben.knowledge.trim()
        level(ben, ana)
        for space in (ana, ben):
            space.memory.add(f"Written by {space.actor.name}.")
            assert is_dated_today(space.log()[0])
            space.knowledge.event(f"Later, by {space.actor.name}")
            assert space.knowledge.trim()[0] == []
        level(ana, ben)
        assert len(events(ana)) == 4
        for space in (ana, ben):
            assert_whole(space)


def test_an_old_record_from_plain_git_is_as_old_as_it_says(tmp_path, monkeypatch):
    with Team(tmp_path) as team:
        ana = team.found("Ana")
        monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-03-02T10:00:00Z")
        team.push("knowledge", {"events.md": "- 2020-03-02 links: fixed two\n"})
        ana.sync.run()
        assert len(ana.knowledge.trim()[0]) == 1


def test_time_that_has_really_passed_counts_on_the_third_day_of_use(space):
    space.knowledge.event("Fixed two links")
    trimmed = []
    for days in (90, 91, 92):
        with clock_off_by(days):
            trimmed.append(len(space.knowledge.trim()[0]))
    assert trimmed == [0, 0, 1]


def test_a_fast_clock_once_does_not_stop_later_trimming(space):
    with clock_off_by(365):
        space.memory.add("Dated ahead.")
    space.knowledge.event("Fixed two links")
    for days in (40, 41, 42):
        with clock_off_by(days):
            space.knowledge.trim()
    assert events(space) == []


def test_no_transcript_expires_by_a_fast_or_a_slow_clock(space, tmp_path):
    space.config.set("jobs.keep_transcripts_days", 30)
    (project := tmp_path / "pier").mkdir()
    with clock_off_by(-365):
        job = space.past_jobs.capture(Conversation(project, "s1").person("Paint the pier.").path)
        space.jobs.update(job.id, updated=clock.now().isoformat())
    assert space.past_jobs.expire() == []
    with clock_off_by(365):
        assert space.past_jobs.expire() == []


def test_a_routine_that_ran_under_a_fast_clock_is_not_put_off(space):
    with clock_off_by(365):
        space.routines.edit("check-in", schedule="0 9 * * *")
    assert space.routines.get("check-in").next_run < clock.now() + timedelta(2)
    with clock_off_by(2):
        assert space.routines.get("check-in").is_due


@pytest.mark.parametrize("days", [365, -365])
def test_a_message_from_a_wrong_clock_keeps_its_place_in_the_thread(space, days):
    thread = space.threads.new("Pier").id
    space.threads.post(thread, "First")
    with clock_off_by(days):
        space.threads.post(thread, "Second")
    space.threads.post(thread, "Third")
    assert [m.text for m in space.threads.messages(thread)] == ["First", "Second", "Third"]


def test_a_wrong_day_does_not_wipe_out_what_was_spent_today(space):
    space.jobs.spend(500)
    with clock_off_by(365):
        space.jobs.spend(7)
    assert space.jobs.tokens_today() == 500


def test_tidy_takes_no_date_for_passed_and_is_not_put_off(space):
    space.config.set("memory.tidy_weekly", True)
    space.memory.add(f"The code freeze lasts until {clock.now() + timedelta(20):%Y-%m-%d}.")
    with clock_off_by(365):
        assert space.tidying.run().proposals == []
    assert space.tidying.is_due()
    for days in (30, 31, 32):
        with clock_off_by(days):
            found = space.tidying.run().proposals
    assert [finding.kind for finding, _ in found] == ["expired"]


def test_tidy_takes_nothing_for_unused(space):
    fetched = space.memory.add("Ferries leave at nine.").id
    space.memory.add("Pots are black.")
    with clock_off_by(-365):
        space.memory.add("Labels are made of wood.")
    note_use(space._store, [fetched])
    assert space.tidying.run().proposals == []
    with clock_off_by(365):
        note_use(space._store, [fetched])
        assert space.tidying.run().proposals == []


def test_nothing_is_overdue_by_a_wrong_clock_but_after_a_week_away_it_is(space, agent):
    def overdue():
        space.tend()
        return [(item.is_overdue, item.is_raised) for item in space.pending.list()]

    space.team.form()
    agent.memory.add("Pots are black.")
    with clock_off_by(-365):
        agent.memory.add("Labels are made of wood.")
    assert overdue() == [(False, False)] * 2
    with clock_off_by(365):
        assert overdue() == [(False, False)] * 2
    space.memory.add("Ferries leave at nine.")
    with clock_off_by(7):
        assert overdue() == [(True, True)] * 2
