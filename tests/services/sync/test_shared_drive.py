"""A folder as the remote."""

import os
import subprocess
from pathlib import Path

import pytest

from spacekeeper import Space
from tests.support.doors import CliHere
from tests.support.remotes import git
from tests.support.team import refusal


@pytest.mark.parametrize(
    ("there", "made"), [(None, "."), (".DS_Store", "."), ("Budget.xlsx", "harbour.git")]
)
def test_a_folder_is_made_a_remote(space, tmp_path, there, made):
    drive = tmp_path / "Team’s drive"
    if there:
        drive.mkdir()
        (drive / there).touch()
    space.memory.add("The ferry leaves at nine.")
    cli = CliHere(space.path)
    url = cli("remote", "set", drive)["id"]
    assert Path(url) == drive / made and cli("remote", "set", drive)["id"] == url
    cli("sync")
    with Space.clone(url, tmp_path / "other") as other:
        assert other.memory.search("ferry")


def test_nothing_is_made_where_a_drive_is_not_connected(space, tmp_path):
    assert refusal(space.sync.set_remote, str(tmp_path / "drive/team")) == "bad_remote"
    assert refusal(space.sync.set_remote, str(space.path / "docs")) == "bad_remote"
    url = space.sync.set_remote(str(tmp_path / "mount")).url
    space.sync.run()
    Path(url).rename(tmp_path / "away")
    Path(url).mkdir()
    space.sync.set_remote(url, transcripts=True)
    assert refusal(space.sync.run) == "remote" and space.sync.status().word == "Offline"
    assert space.sync.status().error.endswith("If it is on a shared drive, connect that.")
    assert os.listdir(url) == [] and not (tmp_path / "drive").exists()


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="gives a folder to another user")
def test_another_accounts_folder_works_and_runs_nothing_here(space, tmp_path):
    drive, ran = Path(space.sync.set_remote(str(tmp_path / "drive")).url), tmp_path / "ran"
    (drive / "hooks").mkdir()
    (drive / "hooks/pre-receive").write_text(f"#!/bin/sh\ntouch {ran}\n")
    (drive / "hooks/pre-receive").chmod(0o755)
    subprocess.run(["chown", "-R", "65534", drive], check=True)
    assert space.sync.run().sent and not ran.exists()
    git(tmp_path, "config", "-f", drive / "config", "core.alternateRefsCommand", f"touch {ran}")
    subprocess.run(["chown", "-R", "65534", drive], check=True)
    assert refusal(space.sync.run) == "remote" and not ran.exists()
