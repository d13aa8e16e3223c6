import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.descendants import is_alive

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the command lines are for sh")


def python(code):
    return shlex.join([sys.executable, "-c", code])


# A daemon: its own session, no environment, no parent, and deaf to all but SIGKILL.
DAEMON = python(
    "import os, signal, time\n"
    "if os.fork():\n"
    "    while not os.path.exists('pid'): time.sleep(0.01)\n"
    "    time.sleep(0 if os.uname().sysname == 'Linux' else 1); os._exit(0)\n"
    "os.setsid()\n"
    "for number in (signal.SIGINT, signal.SIGTERM): signal.signal(number, signal.SIG_IGN)\n"
    "with open('pid.new', 'w') as file: file.write(str(os.getpid()))\n"
    "os.rename('pid.new', 'pid'); os.execve('/bin/sleep', ['sleep', '100'], {})"
)


def is_gone(pid_file):
    try:
        return not is_alive(psutil.Process(int(pid_file.read_text())))
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_request_arrives_as_typed_and_stays_text(run, project):
    prompt = "  $(touch x) `touch y`; 'ünï' \"côde\"\r\n\tno newline at the end"
    job = run("command", command="tee request; pwd >&2", prompt=prompt, folder=project)

    assert job.ending == ("done", "", 0)
    assert [path.name for path in project.iterdir()] == ["request"]
    assert (project / "request").read_bytes() == prompt.encode()
    assert job.reply == prompt.replace("\r\n", "\n")


def test_context_and_recap_are_offered_as_files(run, rendered):
    command = (
        'cat "$SPACEKEEPER_CONTEXT_FILE" "$SPACEKEEPER_RECAP_FILE"; echo $SPACEKEEPER_RENDERED'
    )
    job = run("command", command=command, context="Brief. ", recap="So far. ")

    assert job.reply == f"Brief. So far. {rendered}\n"


def test_only_the_secrets_that_it_was_given_reach_it(run, monkeypatch):
    monkeypatch.setenv("SPACEKEEPER_SECRET_OTHER", "withheld-one")
    monkeypatch.setenv("SPACEKEEPER_API_KEY", "withheld-two")
    dump = python("import json, os; print(json.dumps(dict(os.environ)))")
    job = run("command", command=dump, secrets={"DEPLOY": "given"}, environment={"JOB": "7"})

    assert "withheld" not in job.reply
    assert json.loads(job.reply).items() >= {"DEPLOY": "given", "JOB": "7"}.items()


def test_the_line_runs_in_the_persons_shell(run, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    assert run("command", command="echo {a,b}").reply == "a b\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("seq 100000 >&2; echo Disk is full. >&2; exit 3", "code 3:\n99990\n"),
        ("no-such-program", "not found"),
        ("kill -9 $$", "code 137, and gave no reason"),
        ("yes", "more than 5 MB"),
    ],
)
def test_a_failure_names_its_cause(run, command, cause):
    job = run("command", command=command)

    assert job.ending.state == "failed"
    assert cause in job.ending.error


def test_odd_bytes_and_unread_input_do_no_harm(run):
    command = r"printf '\357\273\277a\377\000\303'; sleep 0.2; printf '\251\303'"
    job = run("command", command=command, prompt="x" * 5_000_000)

    assert (job.ending.state, job.reply) == ("done", "a\ufffd\ufffdé\ufffd")


def test_output_streams_and_stop_is_polite_first(run):
    code = (
        "import time\ntry: print('Working.', flush=True); time.sleep(100)\n"
        "except KeyboardInterrupt: print('Tidied up.')"
    )
    job = run("command", stop_when=lambda job: job.reply, command=f"exec {python(code)}")

    assert (job.ending.state, job.reply) == ("stopped", "Working.\nTidied up.\n")


def test_stop_at_once(run):
    assert run("command", stop_when=lambda job: True, command="sleep 100").ending.state == "stopped"


def test_stop_ends_what_will_not_listen(run, rendered):
    command = f"trap '' INT TERM; {DAEMON}; echo Ready.; sleep 100"
    job = run("command", stop_when=lambda job: job.reply, command=command)

    assert job.ending.state == "stopped"
    assert is_gone(rendered / "pid")


def test_what_a_command_leaves_behind_is_ended(run, rendered):
    job = run("command", command=f"{DAEMON}; echo Done.")

    assert (job.ending.state, job.reply) == ("done", "Done.\n")
    assert is_gone(rendered / "pid")


def test_the_tree_ends_if_its_guardian_is_killed(run, rendered):
    job = run("command", command="echo $$ > pid; sleep 1.5; kill -9 $PPID; exec sleep 100")

    assert job.ending.state == "failed"
    assert is_gone(rendered / "pid")


def test_the_tree_ends_if_the_app_is_killed(tmp_path):
    app = (
        "import os, pathlib, sys, time\n"
        "from spacekeeper.base.system.process import Process\n"
        "Process(sys.argv[1], pathlib.Path.cwd(), os.environ); time.sleep(100)"
    )
    command = f"{DAEMON}; echo $$ > shell; echo $PPID > guardian; touch ready; sleep 100"
    with subprocess.Popen([sys.executable, "-c", app, command], cwd=tmp_path) as process:
        wait_until((tmp_path / "ready").exists)
        process.kill()
        wait_until(lambda: all(is_gone(tmp_path / name) for name in ("pid", "shell", "guardian")))


def test_a_missing_folder_is_named(run):
    with pytest.raises(SpaceError, match="does not exist"):
        run("command", command="true", folder=Path("/no/such/folder"))


@pytest.mark.parametrize("kind", [key for key, kind in PROGRAMS.items() if kind.executable])
def test_a_program_that_is_not_installed(run, kind, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)

    assert not is_installed(PROGRAMS[kind])
    with pytest.raises(SpaceError, match=f"{PROGRAMS[kind].title} is not installed"):
        run(kind)
