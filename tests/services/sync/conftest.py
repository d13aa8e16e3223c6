import pytest

from tests.support.remotes import Team


@pytest.fixture
def team(tmp_path):
    with Team(tmp_path) as made:
        yield made


@pytest.fixture
def started(monkeypatch):
    """Sync is automatic in this process. These are the background commands that it asked for."""
    asked = []
    monkeypatch.delenv("SPACEKEEPER_SYNC")
    monkeypatch.setattr(
        "spacekeeper.services.sync.background.start_detached", lambda w, _: asked.append(w)
    )
    monkeypatch.setattr("spacekeeper.services.sync.background._STARTING", 0)
    return asked


@pytest.fixture
def ana(team):
    return team.found("Ana")


@pytest.fixture
def ben(team, ana):
    return team.join("Ben")
