"""A key that history holds, as an earlier version could not read its file, is not sent."""

import pytest

from spacekeeper.store.secrets.gate import Gate
from tests.support.documents import docx, pdf
from tests.support.doors import Cli
from tests.support.remotes import git, write

TOKEN = "ghp_" + "x7Qm2Lp9Rt4Vw8Yz1Bc5Df3Gh6Jk0Nn2Ss4T"
KINDS = {
    "artifacts/keys.txt": lambda text: text.encode("utf-16"),
    "artifacts/keys.docx": lambda text: docx("Keys", text),
    "artifacts/keys.pdf": pdf,
}


@pytest.fixture
def record_unseen(ana, monkeypatch):
    def record(path):
        write(ana.path, {path: KINDS[path](f"Use {TOKEN}")})
        with monkeypatch.context() as patch:
            patch.setattr(Gate, "findings_in_file", lambda *_: [])
            ana.refresh()
        return ana._store.cache.file(path).hash

    return record


def objects_on(remote):
    return git(remote, "cat-file", "--batch-all-objects", "--batch-check")


@pytest.mark.parametrize("was_sent_before", [False, True])
@pytest.mark.parametrize("path", KINDS)
def test_the_file_waits_until_the_key_is_out(team, ana, ben, record_unseen, path, was_sent_before):
    if was_sent_before:
        write(ana.path, {path: KINDS[path]("None yet")})
        ana.sync.run()
    with_key = record_unseen(path)
    assert ana.sync.preview().files == ()
    for number in range(2):
        ana.memory.add(f"Berth {number} is free.")
        synced = ana.sync.run()
        assert synced.sent and [problem.path for problem in synced.refused] == [path]
    assert [problem.path for problem in ana.health.report().problems] == [path]

    write(ana.path, {path: (clean := KINDS[path]("It is in the vault"))})
    assert ana.sync.run().refused == ()
    ben.sync.run()
    assert (ben.path / path).read_bytes() == clean and with_key not in objects_on(team.remote)


def test_an_earlier_version_with_a_key_is_left_out(team, ana, record_unseen):
    with_key = record_unseen(path := "artifacts/keys.docx")
    write(ana.path, {path: KINDS[path]("It is in the vault")})
    assert ana.sync.run().refused == ()
    assert path in team.names("space") and with_key not in objects_on(team.remote)


def test_a_false_alarm_lets_it_go(team, ana, record_unseen):
    harmless = record_unseen(path := "artifacts/keys.txt")
    ana.sync.run()
    Cli(ana.path)("sync", "--false-alarm", path)
    assert harmless in objects_on(team.remote) and ana.sync.status().refused == ()
