"""Schedules in words."""

import pytest

from spacekeeper.records.knowledge import schedule
from tests.support.inspecting import refused

READ = {
    "every Monday at 9": "0 9 * * 1",
    "Mondays, 9am": "0 9 * * 1",
    "every Tues and Thurs at 5:30 p.m.": "30 17 * * 2,4",
    "weekdays at 17.45": "45 17 * * 1-5",
    "Mon-Wed at noon": "0 12 * * 1,2,3",
    "friday to sunday at midnight": "0 0 * * 5,6,0",
    "9:15 every day": "15 9 * * *",
    "daily at 9 and 17": "0 9,17 * * *",
    "every evening at 6": "0 18 * * *",
    "every night at 2": "0 2 * * *",
    "every Friday afternoon": "0 14 * * 5",
    "every weekend at 12am": "0 0 * * 0,6",
    "weekly": "0 9 * * 1",
    "every week on Wednesday at 8 o'clock": "0 8 * * 3",
    "hourly": "0 * * * *",
    "every minute": "* * * * *",
    "every 15 minutes on weekdays": "*/15 * * * 1-5",
    "every 6 hours": "0 */6 * * *",
    "monthly": "0 9 1 * *",
    "on the 1st and 15th of every month at 7": "0 7 1,15 * *",
    "every 15th of the month": "0 9 15 * *",
    "the last day of each month at 18:00": "0 18 L * *",
    "first Monday of the month at 10": "0 10 * * 1#1",
    "last Friday of every month": "0 9 * * 5L",
    "monthly on the 5": "0 9 5 * *",
    "at 8 and 17 on day 1 and 15 of each month": "0 8,17 1,15 * *",
    "every month on 15, 7:30": "30 7 15 * *",
    "at the end of every month": "0 9 L * *",
    "every week day at nine": "0 9 * * 1-5",
    "every day of the week": "0 9 * * *",
    "everyday at 9h30": "30 9 * * *",
    "every morning at 8 and every evening at 6": "0 8,18 * * *",
    "daily at 2 and 4pm": "0 14,16 * * *",
    "daily at 9 and 5pm": "0 9,17 * * *",
    "Mon/Wed & Fri at half past 4 pm": "30 16 * * 1,3,5",
    "Monday at 9 and Friday at 9": "0 9 * * 1,5",
    "Monday and Friday at 9 and 17": "0 9,17 * * 1,5",
    "every half hour": "*/30 * * * *",
    "every two hours": "0 */2 * * *",
    "30 6 * * mon": "30 6 * * mon",
}


def test_words_are_read_as_people_mean_them():
    assert {words: schedule.in_cron(words) for words in READ} == READ
    assert all(schedule.in_words(words) for words in READ)
    assert "the 22nd day" in schedule.in_words("the 22nd of each month")


@pytest.mark.parametrize(
    "words",
    [
        "often",
        "at 9",
        "Monday at 25",
        "every other Monday",
        "every second Monday",
        "every 2 weeks",
        "every 10 days",
        "every 2nd day",
        "every 7 minutes",
        "every 0 hours",
        "every hour at 9",
        "daily at 9 and 17:30",
        "every day except Sunday",
        "weekdays 9-17",
        "every Monday at 9 UTC",
        "Monday at 9 and Friday at 17",
        "Monday morning and Friday afternoon",
        "at 9 on the 1st and at 17 on the 15th",
        "every morning and evening at 6",
        "the last week of the month",
        "the first working day of the month",
        "weekly on the 15th",
        "the 45th of each month",
        "x" * 100_000,
    ],
    ids=lambda words: words[:30],
)
def test_what_cron_cannot_say_is_refused_and_never_guessed(words):
    with refused("invalid"):
        schedule.in_words(words)
