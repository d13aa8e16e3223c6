"""A backup is its owner's alone, says what it holds, and is no rival to its original."""

import os

import pytest

from spacekeeper import Space
from spacekeeper.store.care import known_spaces
from tests.support.conversations import Conversation
from tests.support.inspecting import drop


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_a_backup_and_what_was_private_in_it_are_for_their_owner_alone(space, cli, tmp_path):
    (project := tmp_path / "pier").mkdir()
    space.past_jobs.capture(Conversation(project, "s1").person("Between us, I am leaving.").path)
    drop(space, "docs/pay.md", "Salaries.").chmod(0o600)
    usual = drop(space, "docs/map.md", "The quay.").stat().st_mode
    archive = tmp_path / "space.zip"
    assert "1 whole transcript" in cli.run("backup", archive).out
    cli("restore", archive, copy := tmp_path / "copy")
    (transcript,) = copy.glob(".space/transcripts/*")
    for file in (archive, transcript, copy / "docs/pay.md", *copy.glob(".space/jobs/*.json")):
        assert not file.stat().st_mode & 0o077, file
    assert (copy / "docs/map.md").stat().st_mode == usual


def test_a_restored_copy_does_not_take_the_live_spaces_name(space, tmp_path):
    space.sync.back_up(tmp_path / "space.zip")
    with Space.restore(tmp_path / "space.zip", tmp_path / "A copy") as copy:
        folders = [known.folder for known in known_spaces.by_short_name().values()]
        assert folders == [space.path, copy.path]
        for name in ("harbour", space.config.get("id")):
            assert known_spaces.named(name).folder == space.path
