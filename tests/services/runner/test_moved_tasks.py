"""Moving a running task stops its job, whichever process moves it and whichever runs the job."""

import json
import shlex

import pytest

from spacekeeper.base.program import PROGRAM
from tests.support.jobs import eventually, start
from tests.support.mcp_client import started


@pytest.fixture(autouse=True)
def shell(space):
    space.profiles.add("shell", command="sh -e")


@pytest.mark.parametrize("door", ["task set", "update_task"])
def test_moving_a_running_task_stops_its_job(space, cli, tmp_path, door):
    task = space.board.add(f"touch {tmp_path}/begun; sleep 50", "shell").id
    with start(space, "task", "confirm", task) as running:
        eventually((tmp_path / "begun").exists)
        if door == "task set":
            cli("task", "set", task, "cancelled")
        else:
            with started("--space", space.path, "--agent", "scribe") as server:
                server("update_task", id=task, state="cancelled")
        answer = json.loads(running.communicate()[0])
    assert (answer["job"]["state"], answer["state"]) == ("cancelled", "cancelled")


def test_an_agent_that_ticks_its_own_task_may_finish(space):
    task = space.board.add("true", "shell").id
    tick = shlex.join([*PROGRAM, "task", "set", task, "done"])
    space.board.set(task, text=f"{tick}; sleep 0.5; echo Finished")
    space.board.confirm(task)
    job = space.runner.tasks.start(task)
    assert job.state == "done" and space.threads.reply_of(job.id).text.endswith("Finished")
