"""Installing and updating."""

import shutil
import subprocess

import pytest

from tests.support.made_up import github_token
from tests.support.skills import code_of, make_source, skill_text, swap, text_of


def change_source(source, old, new):
    file = source / "SKILL.md"
    file.write_text(file.read_text().replace(old, new))


def git(folder, *words):
    author = ("-c", "user.name=Ana", "-c", "user.email=ana@example.org")
    subprocess.run(["git", *author, *words], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repository"
    make_source(folder / "skills", files={"run.sh": "#!/bin/sh\n"})
    make_source(folder / "skills", "bag")
    git(folder, "init", "-b", "work/main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "First")
    return folder


def test_one_undo_takes_back_an_install_with_its_mend(space, tmp_path):
    came = skill_text("Trip Planner", "Use when: asked.")
    space.skills.install(make_source(tmp_path, files={"SKILL.md": came}))
    _, first = space.skills.history("trip-planner")
    assert space.skills.read_at("trip-planner", first.revision).text == came
    space.undo()
    assert list((space.path / "skills").iterdir()) == []
    space.redo()
    assert text_of(space, "trip-planner") == skill_text("trip-planner", '"Use when: asked."')


def test_a_false_alarm_is_restored_in_place(space, tmp_path):
    came = skill_text("Trip") + f"Use {github_token()}\n"
    space.skills.install(make_source(tmp_path, files={"SKILL.md": came}))
    space.skills.rename("trip", "tour")
    assert github_token() not in text_of(space, "tour")
    assert space.skills.inspect("tour").secrets
    (held,) = space.secrets.quarantined()
    report = space.health.check()
    assert (report.ok, [warning.id for warning in report.warnings]) == (True, [held.id])
    space.secrets.bring_back(held.id, false_alarm=True)
    assert text_of(space, "tour") == came.replace("name: Trip", "name: tour")


def test_clashes(space, trip):
    change_source(trip, "Step 2.", "Two.")
    assert space.skills.install(trip).skipped == ["trip"]
    assert space.skills.install(trip, on_clash="keep_both").installed == ["trip-2"]
    assert space.skills.install(trip, on_clash={"trip": "update"}).updated == ["trip"]
    assert text_of(space) == text_of(space, "trip-2").replace("trip-2", "trip")


def test_a_bad_skill_stops_no_other_and_a_mirror_counts_once(space, tmp_path):
    make_source(tmp_path / "all", "bad", {"SKILL.md": b"\xff\xfe"})
    make_source(tmp_path / "all")
    make_source(tmp_path / "all/.claude/skills")
    result = space.skills.install(tmp_path / "all")
    assert (result.installed, result.skipped) == (["trip"], [])
    assert [refusal.code for refusal in result.refused] == ["not_utf8"]


def test_cancel_installs_nothing(space, repository):
    seen = []
    result = space.skills.install(
        repository, progress=lambda *step: seen.append(step), cancel=lambda: len(seen) > 1
    )
    assert result.cancelled
    assert list((space.path / "skills").iterdir()) == []


def test_links_in_a_circle_are_left_out(space, tmp_path):
    source = make_source(tmp_path, files={"docs/a.md": "A"})
    for link, target in {"docs/up": "..", "docs/self": ".", "loop": "loop"}.items():
        (source / link).symlink_to(target)
    assert space.skills.install(source).warnings
    assert space.skills.read("trip", "docs/a.md").text == "A"


def test_an_export_installs_the_same(space, trip, tmp_path):
    before, archive = space.skills.files("trip"), space.skills.export("trip", tmp_path)
    space.skills.remove("trip")
    space.skills.install(archive)
    assert space.skills.files("trip") == before


def test_skills_in_agent_folders_are_offered_once(space, home):
    source = make_source(home / ".agents/skills")
    (home / ".claude/skills").mkdir(parents=True)
    (home / ".claude/skills/trip").symlink_to(source)
    with space.skills.skills_in_agent_folders() as survey:
        assert [found.name for found in survey.found] == ["trip"]


def test_update_keeps_local_edits_time_after_time(space, trip):
    swap(space, "Step 1.", "Mine.")
    space.skills.rename("trip", "tour")
    for step in ("Step 9.", "Step 15."):
        space.skills.review("tour")
        assert space.skills.update("tour").revision is None
        change_source(trip, step, "Theirs.")
        assert space.skills.update("tour").status == "applied"
        assert not space.skills.get("tour").reviewed
    assert (text_of(space, "tour").count("Theirs."), "Mine." in text_of(space, "tour")) == (2, True)


def test_a_conflicting_update_waits_in_the_inbox_and_is_undone_whole(space, trip):
    swap(space, "Step 1.", "Mine.")
    mine = text_of(space)
    change_source(trip, "Step 1.", "Theirs.")
    (trip / "run.sh").unlink()
    (change,) = space.inbox.changes(space.skills.update("trip").id)
    assert change.conflict and b"Theirs." in change.after
    assert (text_of(space), len(space.skills.files("trip"))) == (mine, 1)
    space.undo()
    assert (text_of(space), len(space.skills.files("trip")), space.inbox.list()) == (mine, 2, [])


def test_update_names_a_source_that_is_gone(space, trip):
    shutil.rmtree(trip)
    assert code_of(space.skills.update, "trip") == "not_found"


def test_a_repository_is_installed_and_updated(cli, space, repository):
    assert cli("skill", "install", repository.as_uri(), "--only", "trip")["installed"] == ["trip"]
    change_source(repository / "skills/trip", "Step 2.", "Two.")
    git(repository, "commit", "-am", "Second")
    cli("skill", "update", "trip")
    assert "Two." in text_of(space)
    assert space.skills.read("trip", "run.sh").executable


def test_a_page_address_names_a_branch_and_a_folder(space, repository, home, monkeypatch):
    address = "https://ana:hunter@forge.invalid/team/skills"
    git(home, "config", "--global", f"url.{repository.as_uri()}.insteadOf", address)
    monkeypatch.setattr(
        "spacekeeper.base.system.git_program._SETTINGS", {"GIT_ALLOW_PROTOCOL": "file"}
    )
    assert space.skills.install(f"{address}/tree/work/main/skills/bag").installed == ["bag"]
    source = space.skills.get("bag").source
    assert source == "https://forge.invalid/team/skills/tree/work/main/skills/bag"


@pytest.mark.parametrize("address", ["ext::true", "fd::1", "ssh://-V/a"])
def test_other_transports_and_options_never_reach_git(space, address):
    assert code_of(space.skills.install, address) == "bad_source"
