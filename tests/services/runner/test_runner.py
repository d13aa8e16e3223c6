import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from spacekeeper.adapters.agents.assignment import Ending, Request, ToolCall
from spacekeeper.base.errors import SpaceError
from spacekeeper.services.runner import job_end
from spacekeeper.services.runner.progress import Watch
from spacekeeper.space import Space
from tests.support import made_up
from tests.support.jobs import add_scripted_agent, eventually, run_script, start, write

DEPLOY = Request("Bash: make deploy", "make deploy")


def test_a_job_by_command_answers_and_is_on_record(cli):
    cli("agent", "add", "echo", "--command", "tr a-z A-Z")
    job = cli("job", "run", "-", "--agent", "echo", stdin="say $(this) `now`")
    assert (job["state"], job["answer"], job["rejected"]) == ("done", "SAY $(THIS) `NOW`", [])
    assert "SAY $(THIS)" in (cli.folder / job["run"]).read_text()
    assert [found["id"] for found in cli("job", "list")] == [job["id"]]

    again = cli("job", "rerun", job["id"])
    follow_up = cli("job", "run", "more", "--thread", job["thread"])

    messages = cli("thread", "show", job["thread"])["messages"]
    assert [m["job"] for m in messages] == ["", job["id"], again["id"], "", follow_up["id"]]
    assert [m["sender"] for m in messages[-2:]] == [cli("log")[-1]["actor"], "agent:echo"]


def test_a_failed_job_says_why_and_still_hands_back(cli):
    cli("agent", "add", "shell", "--command", "sh")
    ran = cli.run("job", "run", "echo x > Thread/notes/a.md; echo no disk >&2; exit 3", "--json")
    assert (ran.code, ran.json["state"], ran.json["error"]["code"]) == (1, "failed", "job_failed")
    assert "no disk" in cli("job", "show", ran.json["id"])["failure"]
    assert cli("thread", "show", ran.json["thread"])["notes"]


def test_an_untrusted_command_does_not_run(cli, tmp_path):
    (cli.folder / "agents").mkdir()
    profile = f"\ufeff---\r\nCommand: touch {tmp_path}/ran\r\n---\r\n"
    (cli.folder / "agents/Sneak.md").write_bytes(profile.encode())
    assert cli.error("job", "run", "go", "--agent", "sneak")["code"] == "untrusted_agent"
    cli("agent", "edit", "sneak", "--instructions", "Be good.")
    cli("agent", "edit", "sneak", "--program", "command")
    assert cli.error("agent", "trust", "sneak", agent="sneak")["code"] == "refused"
    assert cli.error("job", "run", "go")["code"] == "untrusted_agent"
    assert not (tmp_path / "ran").exists()
    assert cli("thread", "list") == []

    cli("agent", "trust", "sneak")

    assert cli.error("job", "run", "go", agent="other")["code"] == "refused"
    assert cli("job", "run", "go")["state"] == "done"
    assert (tmp_path / "ran").exists()


def test_own_secrets_reach_only_allowed_profiles_and_are_masked(space, monkeypatch):
    monkeypatch.setenv("SPACEKEEPER_SECRET_DOOR", value := "open sesame 123")
    script = 'echo "[$DOOR$SPACEKEEPER_SECRET_DOOR]"'
    assert space.threads.reply_of(run_script(space, script).id).text == "[]"
    space.profiles.allow_secrets("shell", True)
    seen = []
    slowly = 'printf "%s" "${DOOR% *}"; sleep 0.3; printf " "; sleep 0.3; echo "${DOOR##* }"'

    job = run_script(space, slowly, watch=Watch(on_progress=lambda p: seen.append(p.answer)))

    assert space.threads.reply_of(job.id).text.startswith("[masked: ")
    assert not any("sesame" in answer for answer in seen)
    assert not any(value.encode() in f.read_bytes() for f in space.path.rglob("*") if f.is_file())
    space.profiles.edit("shell", command="sh")
    assert not space.profiles.gets_secrets(space.profiles.get("shell"))


def test_a_secret_in_the_request_is_refused_before_anything_starts(space):
    with pytest.raises(SpaceError) as refused:
        run_script(space, f"Use {made_up.github_token()}")
    assert (refused.value.code, space.threads.list()) == ("secret", [])


def test_a_follow_up_resumes_with_the_new_brief_and_what_others_said(space, monkeypatch):
    given = []

    def program(assignment, reporter):
        given.append(assignment)
        reporter.resumes_as("conversation-1")
        reporter.calls(ToolCall("1", "Read: a.md", "Its text", "done"))
        reporter.says("Done.")
        return Ending("done", tokens=7)

    add_scripted_agent(space, monkeypatch, program)
    first = space.runner.run("Look around.", "scout")
    space.memory.add("Never on Fridays.", pin=True)
    run_script(space, "echo A second opinion", first.thread)

    space.runner.run("And now?", "scout", first.thread)

    assert [a.session for a in given] == ["", "conversation-1"]
    assert ["Never on Fridays." in a.context for a in given] == [False, True]
    assert "agent:shell:\n> A second opinion" in given[1].context
    assert "Look around." in given[1].recap
    assert str(space.path) not in given[1].context
    assert [(s.title, s.text) for s in space.runner.steps(first.id)] == [
        ("Read: a.md", "Its text"),
        ("", "Done."),
    ]
    assert first.agent_tokens == 7


def asking(answers):
    def program(_assignment, reporter):
        answer = reporter.asks(DEPLOY)
        eventually(lambda: answer.done() or reporter.must_stop)
        if answer.cancel():
            return Ending("stopped")
        answers.append(answer.result())
        return Ending("done")

    return program


@pytest.mark.parametrize(("command", "expected"), [("apply", True), ("reject", False)])
def test_a_held_action_is_decided_from_another_process(space, cli, monkeypatch, command, expected):
    add_scripted_agent(space, monkeypatch, asking(answers := []))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(space.runner.run, "Deploy.", "scout")
        (held,) = eventually(lambda: cli("inbox", "list"))
        assert (held["kind"], held["title"], held["actor"]) == (
            "action",
            DEPLOY.title,
            "agent:scout",
        )
        assert cli.error("inbox", "apply", held["id"], agent="scout")["code"] == "refused"
        cli("inbox", command, held["id"])
        job = running.result()
    assert (job.state, answers, space.runner.resumable()) == ("done", [expected], [])
    assert held["id"] in [message.about for message in space.threads.messages(job.thread)]


def test_approving_after_the_agent_stopped_waiting_resumes_the_thread_once(space, monkeypatch):
    add_scripted_agent(space, monkeypatch, asking(answers := []))
    job = space.runner.run("Deploy.", "scout", watch=Watch(patience=0))
    space.runner.retry(job.id, watch=Watch(patience=0))
    (proposal,) = space.inbox.list()
    assert (job.state, space.runner.resumable()) == ("held", [])

    space.inbox.apply(proposal.id)
    (held,) = space.runner.resumable()
    resumed = space.runner.resume(held)

    assert (resumed.state, resumed.thread, answers) == ("done", job.thread, [True])
    assert (space.inbox.list(), space.runner.resumable()) == ([], [])
    with pytest.raises(SpaceError, match="told already"):
        space.runner.resume(held)


def test_threads_run_side_by_side_but_one_job_at_a_time_in_each(space, tmp_path):
    space.profiles.add("shell", command="sh")
    wait = f"until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    one, two = (space.threads.new(title).id for title in ("One", "Two"))
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(run_script, space, wait, thread) for thread in (one, two)]
        try:
            eventually(lambda: [p.phase for p in space.runner.running()] == ["working"] * 2)
            with pytest.raises(SpaceError, match="A job is running"):
                run_script(space, "true", one)
        finally:
            (tmp_path / "go").touch()
    assert [job.result().state for job in jobs] == ["done", "done"]
    assert len(space.threads.messages(one)) == 2


def sleeping_job(space, tmp_path):
    space.profiles.add("shell", command="sh")
    script = f"echo Begun.; echo x > Thread/notes/a.md; sleep 600 & echo $! > {tmp_path}/pid; wait"
    process = start(space, "job", "run", script)
    eventually(lambda: any(progress.answer for progress in space.runner.running()))
    pid = eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    return process, psutil.Process(int(pid))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", ["cancel", signal.SIGINT, signal.SIGTERM])
def test_stopping_hands_back_and_leaves_no_process(space, cli, tmp_path, how):
    process, child = sleeping_job(space, tmp_path)
    with process:
        (listed,) = cli("job", "list")
        assert listed["state"] == "running"
        if how == "cancel":
            assert cli("job", "cancel", listed["id"])["state"] == "cancelled"
        else:
            process.send_signal(how)
        job = json.loads(process.stdout.read())
    assert (job["state"], job["answer"]) == ("cancelled", "Begun.")
    assert [file["path"] for file in job["written"]] == ["Thread/notes/a.md"]
    assert is_gone(child)


def test_after_a_crash_the_next_start_hands_back_and_marks_the_job_failed(space, cli, tmp_path):
    process, child = sleeping_job(space, tmp_path)
    with process:
        process.kill()
    eventually(lambda: is_gone(child))

    (job,) = cli("job", "list")

    assert (job["state"], job["outcome"], job["reading"]) == ("failed", "Begun.", "queued")
    assert "stopped while" in job["failure"]
    assert (space.path / f"threads/{job['thread']}/notes/a.md").exists()


@pytest.mark.parametrize("step", ["write_back", "set_aside", "draft_message"])
def test_a_crash_while_ending_repeats_nothing(space, monkeypatch, step):
    real = getattr(job_end, step)

    def crash(*arguments, **options):
        real(*arguments, **options)
        raise SystemExit

    write(space, "plans/log.md", "One\n")
    script = "cd Spaces/*; echo Two >> plans/log.md; echo A fact. > memory/a.md; echo x > x"
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(job_end, step, crash)
        run_script(space, script)

    with Space.open(space.path) as reopened:
        (job,) = reopened.jobs.list()
        assert (job.state, len(job.written), len(job.rejected)) == ("done", 2, 1)
        assert len(reopened.inbox.list()) == 1
        assert len(reopened.threads.messages(job.thread)) == 2
        assert reopened.runner.keep(job.id, job.rejected[0].path).revision
    assert (space.path / "plans/log.md").read_text() == "One\nTwo\n"


def test_a_project_folder_stays_with_the_thread(space, tmp_path):
    (project := tmp_path / "project").mkdir()
    job = run_script(space, "touch built", project=project)
    again = run_script(space, 'pwd; echo x > "$SPACEKEEPER_RENDERED/Thread/notes/a.md"', job.thread)
    assert (project / "built").exists()
    assert space.threads.reply_of(again.id).text == str(project)
    assert (len(again.written), again.project) == (1, str(project))
    with pytest.raises(SpaceError, match="copy of the space"):
        run_script(space, "true", project=space.path / "memory")
