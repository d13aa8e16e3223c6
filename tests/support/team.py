"""Acting as others in a team's space, and moving its clock."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from spacekeeper import Space, SpaceError
from spacekeeper.base.system import clock


@contextmanager
def as_person(space, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPACEKEEPER_PERSON", name)
        opened = Space.open(space.path)
    with opened:
        yield opened
    space.refresh()


def as_agent(space, name):
    return Space.open(space.path, agent=name)


def refusal(work, *arguments, **options):
    with pytest.raises(SpaceError) as raised:
        work(*arguments, **options)
    return raised.value.code


def text(space, path):
    return (space.path / path).read_bytes().decode()


def promoted(space, words):
    return space.team_memory.promote(space.team_memory.propose(words).id).id


def hours_later(monkeypatch, hours):
    monkeypatch.setattr(clock, "now", lambda: datetime.now(UTC) + timedelta(hours=hours))
