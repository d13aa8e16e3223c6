"""Two people change one space at once."""

import shutil

import pytest

from spacekeeper import Space
from tests.support.inspecting import change, drop, texts
from tests.support.jobs import run_script
from tests.support.remotes import assert_whole, git, level, text

LINES = "One.\n\nTwo.\n\nThree.\n"


def shared(ana, ben, files):
    change(ana, {path: content.encode() for path, content in files.items()})
    ana.sync.run()
    ben.sync.run()


def conflicts(space):
    return [p for p in space.inbox.list() if p.action == "sync.conflict"]


def skill(name, body="Step 1.\n"):
    return f"---\nname: {name}\ndescription: Use it to pack.\n---\n{body}"


def test_a_clone_has_the_same_files_log_and_commits(team, ana):
    ana.memory.add("Ferries leave at nine.", pin=True)
    change(ana, {"knowledge/events.md": b"- 2026-03-04 tide: high\n", "docs/a.md": b"A.\n"})
    assert ana.sync.run().sent == 2
    ben = team.join("Ben")
    assert text(ben, "events.log") == text(ana, "events.log")
    assert text(ben, "memory/MEMORY.md") == text(ana, "memory/MEMORY.md")
    assert ben.memory.search("ferries")[0].pinned
    assert git(team.remote, "rev-parse", "space").strip() == ana.log()[0].revision
    assert team.names("knowledge") == ["events.md"]
    assert not any("MEMORY" in name or "events" in name for name in team.names("space"))
    level(ana, ben)
    assert_whole(ben)


def test_edits_in_different_places_both_stay_and_each_can_be_undone(team, ana, ben):
    shared(ana, ben, {"memory/a.md": LINES})
    change(ana, {"memory/a.md": LINES.replace("One", "Uno").encode()}, "First")
    change(ben, {"memory/a.md": LINES.replace("Three", "Tres").encode()}, "Third")
    level(ana, ben)
    assert text(ana, "memory/a.md") == "Uno.\n\nTwo.\n\nTres.\n"
    assert git(team.remote, "log", "--format=%an %s", "-2", "space").splitlines() == [
        "person:Ben Third",
        "person:Ana First",
    ]
    assert [r.reason for r in ben.history("memory/a.md")][:2] == ["First", "Third"]
    ben.undo()
    assert text(ben, "memory/a.md") == LINES.replace("One", "Uno")
    ben.undo(next(r.revision for r in ana.log() if r.reason == "First"))
    level(ben, ana)
    assert text(ana, "memory/a.md") == LINES
    assert_whole(ana), assert_whole(ben)


def test_a_conflict_waits_in_everyones_inbox_with_both_sides(ana, ben):
    shared(ana, ben, {"memory/a.md": LINES})
    change(ana, {"memory/a.md": b"One.\n\nAna's.\n\nThree.\n"})
    change(ben, {"memory/a.md": b"One.\n\nBen's.\n\nTres.\n"})
    ana.sync.run()
    (conflict_id,) = ben.sync.run().conflicts
    level(ana, ben)
    (file,) = ana.inbox.changes(conflict_id)
    assert file.before == b"One.\n\nAna's.\n\nTres.\n" == (ana.path / file.path).read_bytes()
    assert file.after == b"One.\n\nBen's.\n\nTres.\n"
    assert conflicts(ana)[0].headline == "Conflict in memory"
    ana.inbox.apply(conflict_id)
    level(ana, ben)
    assert "Ben's" in text(ben, "memory/a.md") and ben.inbox.list() == []


@pytest.mark.parametrize(
    ("first", "second"), [(None, b"Edited.\n"), (b"Edited.\n", None), (b"\0a", b"\0b")]
)
def test_a_deletion_against_an_edit_and_binary_files_conflict(ana, ben, first, second):
    shared(ana, ben, {"docs/a.md": "Old.\n"})
    change(ana, {"docs/a.md": first})
    change(ben, {"docs/a.md": second})
    level(ana, ben)
    (file,) = ana.inbox.changes(conflicts(ana)[0].id)
    assert (file.before, file.after, file.conflict) == (first, second, False)


@pytest.mark.parametrize("archives_first", [True, False])
def test_an_edit_follows_a_memory_into_the_archive(ana, ben, archives_first):
    memory = ana.memory.add("Ferries leave at nine.").id
    level(ana, ben)
    ana.memory.archive(memory)
    ben.memory.edit(memory, "Ferries leave at ten.")
    level(*((ana, ben) if archives_first else (ben, ana)))
    assert (texts(ana), texts(ana, archived=True)) == ([], ["Ferries leave at ten."])
    assert ana.inbox.list() == []


def test_files_that_were_given_one_name_both_stay(ana, ben):
    for space in (ana, ben):
        space.memory.add(f"{space.actor} knows the tides.", "Tides")
        change(space, {"threads/room/messages/1.md": str(space.actor).encode()})
    level(ana, ben)
    assert texts(ana) == ["person:Ana knows the tides.", "person:Ben knows the tides."]
    assert text(ana, "threads/room/messages/1-2.md") == "person:Ben"
    assert ana.inbox.list() == []


def test_two_who_first_post_in_a_thread_at_once_both_join_it(team, ana, ben):
    for name in ("scout", "clerk"):
        ana.profiles.add(name, command="sh")
    thread = ana.threads.new("Menu", ["scout"]).id
    level(ana, ben)
    cy = team.join("Cy")
    ana.threads.set_agents(thread, [])
    ben.threads.post(thread, "Soup?", to=["clerk"])
    cy.threads.post(thread, "Bread?")
    level(ana, ben, cy)
    joined = sorted(ana.threads.get(thread).participants)
    assert joined == ["agent:clerk", "person:Ana", "person:Ben", "person:Cy"]
    assert ana.inbox.list() == []


def test_two_who_give_a_task_to_the_same_person_agree(ana, ben):
    task = ana.board.add("Wash the van").id
    level(ana, ben)
    for space in (ana, ben):
        space.board.set(task, assignee="Cy")
    level(ana, ben)
    assert (ana.board.get(task).assignee, ana.inbox.list()) == ("person:Cy", [])


def test_two_threads_of_one_title_stay_two(ana, ben):
    for space in (ana, ben):
        space.threads.new("What is new?")
        space.threads.post("what-is-new", f"Asked by {space.actor}")
    level(ana, ben)
    said = [[m.text for m in ana.threads.messages(thread.id)] for thread in ana.threads.list()]
    assert sorted(said) == [["Asked by person:Ana"], ["Asked by person:Ben"]]
    assert ana.inbox.list() == [] and ana.threads.find("what-is-new") is None


def test_a_conflict_between_one_persons_computers_says_so(team, ana, tmp_path):
    with Space.clone(team.url, tmp_path / "laptop") as laptop:
        for space in (ana, laptop):
            change(space, {"charter.md": str(space.path).encode()})
        level(ana, laptop)
    assert "Ana changed it in the same place on two computers" in ana.inbox.list()[0].reason


def test_runs_of_one_name_stay_with_their_jobs(ana, ben):
    ana.profiles.add("shell", command="sh -e")
    level(ana, ben)
    ben.profiles.trust("shell")
    for space in (ana, ben):
        run_script(space, f"echo Check the moorings. For {space.actor}")
    level(ana, ben)
    for space in (ana, ben):
        assert str(space.actor) in text(space, space.jobs.list()[0].run)
    assert len(list(ana.path.glob("runs/*.md"))) == 2


def test_settings_merge_by_key(ana, ben):
    ana.config.set("brief.budget", 5000)
    ben.config.set("model.daily_tokens", 7)
    ben.config.set("memory.give_to_jobs", False)
    level(ana, ben)
    keys = ("brief.budget", "model.daily_tokens", "memory.give_to_jobs")
    assert [ana.config.get(key) for key in keys] == [5000, 7, False]
    assert ana.inbox.list() == []


def test_a_model_that_arrives_is_not_trusted(team, ana, monkeypatch):
    ana.config.set_many({"model.kind": "openai", "model.url": "http://127.0.0.1:9/v1"}, "Model")
    ana.sync.run()
    monkeypatch.setenv("SPACEKEEPER_HOME", str(team.folder / "another machine"))
    assert ana.config.is_model_trusted() and not team.join("Ben").config.is_model_trusted()


@pytest.mark.parametrize("renames_first", [True, False])
def test_a_renamed_skill_gets_the_others_edits_and_new_files(ana, ben, renames_first):
    shared(ana, ben, {"skills/bag/SKILL.md": skill("bag", LINES)})
    ana.skills.rename("bag", "case")
    edited = skill("bag", LINES.replace("Three", "Tres")).encode()
    change(ben, {"skills/bag/SKILL.md": edited, "skills/bag/list.md": b"Socks.\n"})
    level(*((ana, ben) if renames_first else (ben, ana)))
    assert text(ana, "skills/case/SKILL.md") == skill("case", LINES.replace("Three", "Tres"))
    assert text(ana, "skills/case/list.md") == "Socks.\n"
    assert not (ben.path / "skills/bag").exists() and ana.inbox.list() == []


@pytest.mark.parametrize("removes_first", [True, False])
def test_a_skill_is_never_left_half_removed(ana, ben, removes_first):
    ana.skills.new("bag")
    level(ana, ben)
    ana.skills.remove("bag")
    change(ben, {"skills/bag/list.md": b"Socks.\n"})
    level(*((ana, ben) if removes_first else (ben, ana)))
    assert (ana.path / "skills/bag/SKILL.md").exists() != removes_first
    assert ana.health.check().ok
    ana.inbox.apply(conflicts(ana)[0].id)
    assert (ana.path / "skills/bag/list.md").exists() == removes_first
    assert ana.health.check().ok


def test_a_proposal_is_reviewed_by_a_teammate_who_never_had_its_base(team, ana, ben):
    shared(ana, ben, {"memory/a.md": LINES})
    change(ben, {"memory/a.md": LINES.replace("One", "Uno").encode()})
    ben.sync.run()
    change(ana, {"memory/a.md": LINES.replace("Two", "Dos").encode()})
    scribe = team.open("Ana", agent="scribe")
    proposal = scribe.memory.edit("memory/a.md", "One.\n\nDos.\n\nTres.").id
    level(ana, ben)
    ben.inbox.apply(proposal)
    assert texts(ben) == ["Uno.\n\nDos.\n\nTres."]


@pytest.mark.parametrize("first", ["apply", "reject"])
@pytest.mark.parametrize("second", ["apply", "reject", "edit"])
def test_of_two_decisions_the_first_to_arrive_stands(team, ana, ben, first, second):
    proposal = team.open("Ana", agent="scribe").memory.add("Ferries leave at nine.").id
    level(ana, ben)
    getattr(ana.inbox, first)(proposal)
    if second == "edit":
        ben.inbox.apply(proposal, text="Ferries leave at ten.")
    else:
        getattr(ben.inbox, second)(proposal)
    ana.sync.run()
    assert bool(ben.sync.run().notices) == (first != second)
    level(ana, ben)
    assert texts(ben) == (["Ferries leave at nine."] if first == "apply" else [])
    assert ben.inbox.list() == []
    assert bool(ben.inbox.rejected()) == (first == "reject")


def test_only_the_contested_part_of_a_decision_gives_way(team, ana, ben):
    scribe = team.open("Ana", agent="scribe")
    one, two = (scribe.memory.add(fact).id for fact in ("Ferries are red.", "Tugs are blue."))
    level(ana, ben)
    ana.inbox.reject(one)
    ben.inbox.apply(one, two)
    level(ana, ben)
    assert texts(ana) == ["Tugs are blue."]


def test_a_change_on_both_branches_is_one_revision_though_it_comes_in_halves(ana, ben):
    both = change(ana, {"docs/a.md": b"A.\n", "tasks.md": b"- [ ] `task-1` Paint\n"}, "Both")
    ana.sync.run(only_record=True)
    ben.sync.run(only_record=True)
    ben.memory.add("Something between.")
    ana.sync.run()
    told = []
    ben.listen(lambda update: told.extend(update.paths))
    level(ben, ana)
    assert told == ["docs/a.md"] and ben.history("docs/a.md")[0].revision == both.revision
    assert_whole(ben)
    ben.undo(both.revision)
    assert not (ben.path / "docs/a.md").exists() and not (ben.path / "tasks.md").exists()


def test_an_outside_edit_that_was_not_noticed_yet_is_merged(ana, ben):
    shared(ana, ben, {"docs/a.md": LINES})
    drop(ana, "docs/a.md", LINES.replace("One", "Uno"))
    ana.sync.run()
    (ben.path / "docs/a.md").write_text(LINES.replace("Three", "Tres"))
    level(ben, ana)
    assert text(ana, "docs/a.md") == "Uno.\n\nTwo.\n\nTres.\n"


def test_a_copy_of_a_folder_with_unsent_changes_loses_nobodys_edit(team, ana, ben):
    shared(ana, ben, {"docs/a.md": LINES})
    change(ben, {"docs/b.md": b"Unsent.\n"})
    shutil.copytree(ben.path, team.folder / "Cy")
    change(ana, {"docs/a.md": LINES.replace("One", "Uno").encode()})
    ana.sync.run(), ben.sync.run()
    cy = team.open("Cy")
    change(cy, {"docs/a.md": LINES.replace("Three", "Tres").encode()})
    level(cy, ana, ben)
    assert text(ana, "docs/a.md") == "Uno.\n\nTwo.\n\nTres.\n"
