from tests.support.team import hours_later


def test_routine_due_runs_the_command_lines_duties_and_no_others(space, cli, monkeypatch):
    space.profiles.add("shell", command="sh")
    with monkeypatch.context() as earlier:
        hours_later(earlier, -50)
        space.routines.add("links", "echo Fine", "@daily")
    space.config.set("search.meaning", "off")
    space.config.set("memory.tidy_weekly", True)
    space.memory.add("Keys hang by the door.")
    space.memory.add("The keys hang by the door!")
    task = space.board.add("echo Counted", "shell").id
    space.board.confirm(task)

    assert cli.error("routine", "due", agent="scribe")["code"] == "refused"
    assert [run["answer"] for run in cli("routine", "due")["runs"]] == ["Fine", "Counted"]
    assert [proposal.actor for proposal in space.inbox.list()] == ["agent:tidy"]
    assert space.board.get(task).state != "open"
