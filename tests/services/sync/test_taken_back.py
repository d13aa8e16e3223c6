"""What was moved away, excluded or undone before it was sent is never sent."""

import shutil

import pytest

from tests.support.conversations import Conversation
from tests.support.doors import Cli
from tests.support.inspecting import texts
from tests.support.remotes import assert_whole, everything_on, tracked

SECRET = "My salary is 81k."


def moved(team, ana):
    memory = ana.memory.add(SECRET).id
    ana.memory.pin(memory)
    ana.memory.archive(memory)
    return ana.workspace.move_memories(memory, to="User")


def moved_proposal(team, ana):
    proposal = team.open("Ana", agent="scout").memory.add(SECRET).id
    return ana.workspace.move_proposal(ana.inbox.get(proposal), "User")


def applied_and_moved(team, ana):
    memory = ana.inbox.apply(team.open("Ana", agent="scout").memory.add(SECRET).id).id
    return ana.workspace.move_memories(memory, to="User")


def redone_and_moved(team, ana):
    memory = ana.memory.add(SECRET).id
    ana.undo(), ana.redo()
    return ana.workspace.move_memories(memory, to="User")


def moved_with_a_proposal_to_change_it(team, ana):
    memory = ana.memory.add(SECRET).id
    proposal = team.open("Ana", agent="scout").memory.edit(memory, "My salary is 82k.").id
    ana.inbox.reject(proposal)
    return ana.workspace.move_memories(memory, to="User")


def undone(team, ana):
    ana.memory.add(SECRET)
    return ana.undo()


def undone_edit_under_a_later_one(team, ana):
    (memory,) = ana.memory.list()
    edit = ana.memory.edit(memory.id, memory.text, SECRET)
    ana.memory.edit(memory.id, f"{memory.text}\n\nAsk first.")
    return ana.undo(edit.revision)


def undone_in_the_record(team, ana):
    event, task = ana.knowledge.event(SECRET), ana.board.add(SECRET)
    ana.knowledge.event("The van is back")
    ana.board.add("Wash the van")
    ana.undo(event.revision)
    return ana.undo(task.revision)


def undone_post_that_gave_a_task(team, ana):
    ana.team.form(), ana.team.add("Ben")
    ana.board.post("team", f"@Ben raise it. {SECRET}", [])
    assert ana.board.list()
    return ana.undo()


@pytest.mark.parametrize(
    "deed",
    [
        moved,
        moved_proposal,
        applied_and_moved,
        redone_and_moved,
        moved_with_a_proposal_to_change_it,
        undone,
        undone_edit_under_a_later_one,
        undone_in_the_record,
        undone_post_that_gave_a_task,
    ],
)
def test_it_is_in_no_object_and_the_rest_arrives(team, ana, ben, deed):
    ana.memory.add("We use berth 4.", "Berth")
    ana.sync.run()
    assert deed(team, ana).warnings == ()
    ana.memory.add("Written afterwards.")
    ben.memory.add("From Ben.")
    for space in (ben, ana, ben):
        space.sync.run()
    assert "salary" not in everything_on(team.remote)
    assert tracked(ben) == tracked(ana) and ana.sync.status().unsent == ()

    (ana.path / ".space/sync/state.json").unlink()
    assert ana.sync.run().summary == "Already up to date."
    assert "salary" not in everything_on(team.remote)
    assert_whole(ana), assert_whole(ben)


def test_an_unsent_edit_of_a_sent_memory_leaves_with_it(team, ana, ben):
    memory = ana.memory.add("We use berth 4.").id
    ana.sync.run(), ben.sync.run()
    ana.memory.edit(memory, SECRET, SECRET)
    ran = Cli(ana.path).run("memory", "move", memory, "User")
    assert "It had been sent already." in ran.err
    ana.sync.run(), ben.sync.run()
    assert texts(ben) == [] and "salary" not in everything_on(team.remote)


def test_an_undo_or_an_exclusion_says_whether_it_had_gone(team, ana, tmp_path):
    cli, jobs = Cli(ana.path), []
    for session, request in (("s1", "Count the crates"), ("s2", "Ask for a higher salary")):
        jobs.append(ana.past_jobs.capture(Conversation(tmp_path, session).person(request).path))
    ana.sync.sharing.share_job(jobs[0].id)
    ana.memory.add("We use berth 4.")
    ana.sync.run()
    ana.sync.sharing.share_job(jobs[1].id)
    assert "It had been sent already." in cli.run("undo").err
    assert "It had been sent already." in cli.run("job", "exclude", jobs[0].id).err
    assert cli.run("job", "exclude", jobs[1].id).err == ""
    ana.sync.run()
    assert team.names("space") == ["space.toml"] and "salary" not in everything_on(team.remote)


def test_undoing_a_decision_says_that_its_entry_still_goes(team, ana):
    ana.decisions.record(SECRET)
    assert "the team still gets its entry" in Cli(ana.path).run("undo").err
    ana.sync.run()
    assert "salary" in everything_on(team.remote)


def test_what_a_copy_of_the_folder_sends_later_is_taken_back_again(team, ana, ben):
    memory = ana.memory.add(SECRET).id
    shutil.copytree(ana.path, team.folder / "Copy")
    ana.workspace.move_memories(memory, to="User")
    ana.sync.run()
    team.open("Copy").sync.run()
    ana.sync.run(), ben.sync.run()
    assert texts(ana) == texts(ben) == []
    assert_whole(ana)
