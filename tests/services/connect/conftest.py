import subprocess

import pytest

from tests.support.connected import wait_for_worker


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "the shop's café"
    subprocess.run(["git", "init", "-q", folder], check=True)
    yield folder
    wait_for_worker()


@pytest.fixture
def connected(space, project):
    space.connections.connect("claude-code", project)
    return project
