import pytest

from tests.support.remotes import Team


@pytest.fixture
def team(tmp_path, monkeypatch):
    """Its spaces sync only when told to. Commands in processes of their own are not held back."""
    monkeypatch.setattr("spacekeeper.services.sync.background.start_detached", lambda *_: None)
    with Team(tmp_path) as made:
        yield made


@pytest.fixture
def ana(team):
    return team.found("Ana")


@pytest.fixture
def ben(team, ana):
    return team.join("Ben")
