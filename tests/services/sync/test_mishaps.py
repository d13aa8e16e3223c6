"""Whatever happened to history, sync loses nothing and deletes only what somebody deleted."""

import os
import shutil
import stat

import pytest

from spacekeeper import Space, SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.system.folders import remove_folder
from spacekeeper.base.system.git_program import run_git
from spacekeeper.services.sync.merge import BranchMerge
from spacekeeper.services.sync.remote import Choices, mirror_folder, remote_of
from spacekeeper.services.sync.state import State
from tests.support.jobs import eventually
from tests.support.remotes import text, tracked, write

TOKEN = "ghp_" + "x7Qm2Lp9Rt4Vw8Yz1Bc5Df3Gh6Jk0Nn2Ss4T"


def texts(space):
    return sorted(memory.text for memory in space.memory.list())


def settle(*spaces):
    for space in (*spaces, *spaces):
        space.sync.run()
    for space in spaces:
        assert space.sync.run().summary == "Already up to date."
        assert tracked(space) == tracked(spaces[0])
        assert space.sync.status().unsent == ()


def put_back(copy, folder):
    shutil.rmtree(folder)
    shutil.copytree(copy, folder)


def repaired(team, _older):
    for folder in (team.folder / "Ana/.space/history/objects").iterdir():
        shutil.rmtree(folder)
    return team.open("Ana", Space.repair)


def repaired_without_state(team, older):
    (team.folder / "Ana/.space/sync/state.json").unlink()
    return repaired(team, older)


def older_private_folder(team, older):
    put_back(older / ".space", team.folder / "Ana/.space")
    return team.open("Ana")


def older_history(team, older):
    put_back(older / ".space/history", team.folder / "Ana/.space/history")
    return team.open("Ana")


def without_state_or_mirror(team, _older):
    (team.folder / "Ana/.space/sync/state.json").write_text("{")
    remove_folder(mirror_folder(team.folder / "Ana"))
    return team.open("Ana")


@pytest.mark.parametrize(
    "mishap",
    [
        repaired,
        repaired_without_state,
        older_private_folder,
        older_history,
        without_state_or_mirror,
    ],
)
def test_unsent_work_is_sent_and_a_teammates_is_taken(team, ana, ben, tmp_path, mishap):
    mine, theirs, dropped = (ana.memory.add(f"{w} is old.").id for w in ("Mine", "His", "Dropped"))
    ana.knowledge.event("Seen first")
    settle(ana, ben)
    older = shutil.copytree(ana.path, tmp_path / "older")
    ana.memory.add("Sent later.")
    ben.memory.edit(theirs, "His is newer.")
    ben.decisions.record("We sail at dawn.")
    settle(ana, ben)
    ana.memory.add("Unsent before.")
    ana.memory.edit(mine, "Mine is new.")
    ana.knowledge.event("Seen offline")
    ben.memory.edit(theirs, "His is newest.")
    ben.memory.delete(dropped)
    ben.sync.run()
    ana.close()

    ana = mishap(team, older)
    ana.memory.add("Written after.")
    assert "Unsent before." in texts(ana) and ana.sync.status().unsent
    assert ana.sync.run().sent
    ben.memory.add("From Ben.")
    settle(ben, ana)

    waiting = [proposal.text for proposal in ana.inbox.list()]
    # With no record of the last sync, nothing says which of two versions is the later one.
    assert waiting == ["Mine is new."] * (mishap is repaired_without_state)
    assert texts(ben) == [
        "From Ben.",
        "His is newest.",
        "Mine is old." if waiting else "Mine is new.",
        "Sent later.",
        "Unsent before.",
        "Written after.",
    ]
    assert [e.text for e in ben.knowledge.list()].count("Seen offline") == 1
    assert "We sail at dawn." in text(ana, "decisions/log.md")


def test_both_sides_edits_across_a_repair_meet_in_the_inbox(team, ana, ben):
    berth = ana.memory.add("We use berth 1.").id
    settle(ana, ben)
    ana.memory.edit(berth, "We use berth 2.")
    ben.memory.edit(berth, "We use berth 3.")
    ben.sync.run()
    ana.close()
    ana = repaired(team, None)
    assert len(ana.sync.run().conflicts) == 1
    assert (texts(ana), ana.inbox.list()[0].text) == (["We use berth 3."], "We use berth 2.")


def test_a_file_lost_along_with_history_comes_back_and_a_moved_one_does_not(team, ana, ben):
    lost, archived = ana.memory.add("Lost."), ana.memory.add("Archived.")
    settle(ana, ben)
    ana.memory.archive(archived.id)
    file = ana.path / ana.memory.get(lost.id).path
    ana.close()
    file.unlink()
    settle(repaired(team, None), ben)
    assert (texts(ben), ben.memory.count(archived=True)) == (["Lost."], 1)


def test_a_file_that_the_state_wrongly_counts_as_sent_is_sent(team, ana, ben):
    """The state that a sync after `repair` used to leave."""
    ana.memory.add("Never sent.")
    state = State.load(ana._store, team.url)
    state.levels["space"] = state.levels["space"]._replace(
        change=ana.log(1)[0].change, local=ana._store.history.heads()["space"]
    )
    state.save(ana._store)
    assert ana.sync.run().summary == "Sent 1 change."
    settle(ben, ana)
    assert texts(ben) == ["Never sent."]


def test_a_remote_restored_to_an_older_state_gets_everything_again(team, ana, ben, tmp_path):
    gone = ana.memory.add("Deleted later.").id
    settle(ana, ben)
    older = shutil.copytree(team.remote, tmp_path / "older.git")
    ana.memory.add("From Ana.")
    ben.memory.add("From Ben.")
    ben.memory.delete(gone)
    settle(ana, ben)
    put_back(older, team.remote)
    for space in (ana, ben):
        with pytest.raises(SpaceError, match="rewritten"):
            space.sync.run()
    for space in (ana, ben):
        space.sync.run(choices=Choices(accept_rewrite=True))
    settle(ana, ben)
    assert texts(team.join("Cy")) == ["From Ana.", "From Ben."]


def test_losing_the_state_does_not_send_our_old_version_over_a_refused_one(team, ana):
    write(ana.path, {"docs/keys.md": "None yet.\n"})
    ana.sync.run()
    team.push("space", {"docs/keys.md": f"Use {TOKEN}\n", "docs/new.md": f"Or {TOKEN}\n"})
    assert len(ana.sync.run().refused) == 2
    (ana.path / ".space/sync/state.json").unlink()
    again = ana.sync.run()
    assert again.summary == "Nothing was exchanged. 2 files could not be synced."
    assert TOKEN in team.show("space", "docs/keys.md") and TOKEN in team.show(
        "space", "docs/new.md"
    )


def test_a_file_that_cannot_be_recorded_is_not_called_up_to_date(ana):
    write(ana.path, {"docs/keys.md": f"Use {TOKEN}\n"})
    synced = ana.sync.run()
    assert synced.summary == "Nothing was exchanged. 1 file could not be synced."
    assert synced.warnings[0].startswith("docs/keys.md: Not synced.")


@pytest.mark.parametrize("content", ["", "{", "[]", '{"url": "x"}'])
def test_a_damaged_remote_file_is_a_problem_and_not_no_remote(team, ana, content):
    (ana.path / ".space/sync/remote.json").write_text(content)
    assert remote_of(ana._store) is not None
    assert ["remote.json is damaged" in p.message for p in ana.health.report().problems] == [True]
    with pytest.raises(SpaceError, match=r"remote\.json is damaged"):
        ana.sync.run()
    ana.sync.set_remote(team.url)
    assert ana.sync.run().summary == "Already up to date."


def test_our_own_bug_is_not_blamed_on_the_remote(team, ana, ben, monkeypatch):
    ben.memory.add("News.")
    ben.sync.run()
    (mark := mirror_folder(ana.path) / "mark").touch()
    monkeypatch.setattr(BranchMerge, "run", lambda *_: {}["missing"])
    with pytest.raises(KeyError):
        ana.sync.run()
    assert mark.exists()


def test_read_only_objects_are_removed_where_that_stops_deletion(ana, monkeypatch):
    def as_on_windows(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWUSR:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", as_on_windows)
    ana.sync.purge()
    assert not mirror_folder(ana.path).exists()


def test_git_speaks_english_whatever_the_locale(ana, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "tlh")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    alias = "alias.locale=!echo $LC_ALL.$LANGUAGE"
    assert run_git(mirror_folder(ana.path), lambda *_: None, "-c", alias, "locale") == "C.\n"


def test_what_only_we_write_is_kept_when_an_older_private_folder_comes_back(
    team, ana, ben, tmp_path
):
    scout = team.open("Ana", agent="scout")
    decided = scout.memory.add("Applied later.").id
    ana.decisions.record("We sail at dawn.")
    older = shutil.copytree(ana.path, tmp_path / "older")
    ana.inbox.apply(decided)
    scout.memory.add("Still waiting.")
    ana.decisions.record("We sail at noon.")
    ana.team_memory.promote(ana.team_memory.propose("Tides matter.").id)
    ana.close(), scout.close()
    write(ana.path, {"smriti.md": text(ana, "smriti.md") + "- Slipped in by an editor.\n"})

    ana = older_private_folder(team, older)
    ana.sync.run(), ben.sync.run()
    assert "Still waiting." in [proposal.text for proposal in ben.inbox.list()]
    assert "Applied later." not in [proposal.text for proposal in ben.inbox.list()]
    assert texts(ben) == ["Applied later."] and "at noon" in text(ben, "decisions/log.md")
    assert not (ben.path / "smriti.md").exists()


def test_a_folder_that_was_a_link_for_a_while_takes_changes_again(team, ana, ben, tmp_path):
    berth = ana.memory.add("We use berth 1.").id
    settle(ana, ben)
    ben.memory.edit(berth, "We use berth 2.")
    ben.sync.run()
    folder, away = ana.path / "memory", tmp_path / "away"
    eventually(lambda: ana.refresh() or ana._store.cache.clean_folders(["memory"]))
    folder.symlink_to(folder.rename(away), target_is_directory=True)
    ana.refresh()
    folder.unlink()
    away.rename(folder)
    settle(ana, ben)
    assert texts(ana) == ["We use berth 2."] and ana.health.report().problems == ()


def test_two_repairs_within_a_second_keep_both_histories(team, ana, monkeypatch):
    moment = clock.now()
    monkeypatch.setattr(clock, "now", lambda: moment)
    for _ in range(2):
        ana.close()
        ana = repaired(team, None)
    assert len(list(ana.path.glob(".space/damaged-*"))) == 2
