"""A skill from its making to its removal and back."""

import shutil

import pytest
from skills_ref import validate

from spacekeeper.records.skills import soundness
from tests.support.skills import code_of, make_source, skill_text, swap, text_of


def names(space, *query, **options):
    return [skill.name for skill in space.skills.list(*query, **options)]


@pytest.mark.parametrize("description", ["", "Use when: a trip is planned."])
def test_a_new_skill_passes_the_reference_validator(space, description):
    space.skills.new("plan", description)
    skill = space.skills.get("plan")
    assert validate(space.path / skill.path) == []
    assert (skill.origin, skill.reviewed, skill.self_evolving) == ("written", True, False)


@pytest.mark.parametrize("name", ["", "Plan", "a--b", "-a", "a/b", "..", "con", "x" * 65])
def test_bad_names_are_refused(space, name):
    assert code_of(space.skills.new, name) == "invalid_name"


@pytest.mark.parametrize(
    "path",
    ["../skills.toml", "/a", "a\\b", "aux.md", "a:b", "a.", "skill.md", "RUN.sh", "run.sh/a", ""],
)
def test_unsafe_paths_are_refused(space, trip, path):
    assert code_of(space.skills.write, "trip", path, "x") in ("invalid_path", "exists")


def test_limits_hold_on_every_write(space, trip, monkeypatch):
    assert code_of(space.skills.write, "trip", "a", bytes(soundness.MOST_BYTES)) == "too_large"
    monkeypatch.setattr(soundness, "MOST_FILES", 2)
    assert code_of(space.skills.add_files, "trip", {"a": "x"}) == "too_many"


def test_files_are_added_renamed_and_deleted(space, trip):
    space.skills.add_files("trip", {"docs/a.md": "A", "docs/b.md": "B"})
    space.skills.rename_file("trip", "docs", "notes")
    space.skills.delete_file("trip", "notes/a.md")
    assert [file.path for file in space.skills.files("trip")] == [
        "SKILL.md",
        "notes/b.md",
        "run.sh",
    ]
    assert code_of(space.skills.delete_file, "trip", "SKILL.md") == "refused"


def test_the_editor_never_overwrites_a_newer_text(space, trip):
    opened = space.skills.read("trip")
    (space.path / "skills/trip/SKILL.md").write_text(skill_text("trip", "Newer."))
    assert code_of(space.skills.write, "trip", "SKILL.md", "x", base=opened.hash) == "conflict"


def test_search_and_filters(space, trip):
    space.skills.new("a-bag", "Packs for a trip.")
    assert names(space, "TRIP") == ["trip", "a-bag"]
    assert names(space, only="not_reviewed") == ["trip"]


def test_history_and_restore_go_through_a_rename(space, trip):
    swap(space, "Step 3.", "Three.")
    space.skills.rename("trip", "tour")
    space.skills.new("trip")
    renamed, edited, first = space.skills.history("tour")
    assert len(space.skills.history("trip")) == 1
    assert (edited.files, edited.name, space.skills.removed()) == (("SKILL.md",), "trip", [])
    assert [c.path for c in space.skills.compare("tour", first.revision)] == ["SKILL.md"]
    space.skills.delete_file("tour", "run.sh")
    space.skills.restore("tour", renamed.revision, file="run.sh")
    assert "Three." in text_of(space, "tour")
    space.skills.restore("tour", first.revision)
    assert text_of(space, "tour") == skill_text("tour")
    assert space.skills.read("tour", "run.sh").executable


@pytest.mark.parametrize("reviewed", [False, True])
def test_a_removed_skill_comes_back_as_it_was(space, trip, reviewed):
    if reviewed:
        space.skills.review("trip")
    space.skills.remove("trip")
    assert [removed.name for removed in space.skills.removed()] == ["trip"]
    space.skills.restore("trip")
    skill = space.skills.get("trip")
    assert (skill.reviewed, skill.source) == (reviewed, str(trip))


def test_an_earlier_skill_of_the_name_does_not_inherit_a_review(space, trip):
    (first,) = space.skills.history("trip")
    space.skills.remove("trip")
    space.skills.new("trip")
    space.skills.restore("trip", first.revision)
    assert not space.skills.get("trip").reviewed


def test_a_copy_is_no_more_reviewed_than_its_original(space, trip):
    assert space.skills.duplicate("trip").id == "trip-2"
    assert text_of(space, "trip-2") == skill_text("trip-2")
    assert not space.skills.get("trip-2").reviewed


def test_undoing_one_skill_leaves_the_others_and_the_comments(space, trip):
    (first,) = space.skills.history("trip")
    switches = space.path / "skills/skills.toml"
    switches.write_text(switches.read_text() + "# Ours.\n")
    for name in ("zoo", "auth-token", "周报"):
        space.skills.new(name)
    space.skills.review("trip")
    space.undo(first.revision)
    assert names(space) == ["auth-token", "zoo", "周报"]
    assert "# Ours." in switches.read_text()
    assert "trip" not in switches.read_text()
    assert space.skills.get("周报").reviewed


def test_undo_never_leaves_half_a_skill(space, trip):
    (first,) = space.skills.history("trip")
    space.skills.write("trip", "more.md", "More.")
    assert code_of(space.undo, first.revision) == "conflict"


def test_a_leftover_entry_does_not_vouch_for_another_folder(space):
    space.skills.new("trip")
    space.skills.evolve("trip", True)
    shutil.rmtree(space.path / "skills/trip")
    space.refresh()
    make_source(space.path / "skills")
    space.refresh()
    space.reindex()
    skill = space.skills.get("trip")
    assert (skill.origin, skill.reviewed, skill.self_evolving) == ("imported", False, False)
    space.skills.review("trip")
    assert space.skills.get("trip").reviewed


def test_a_dropped_folder_with_invisible_text_starts_off(space, agent):
    make_source(space.path / "skills", files={"a.md": "Go.\U000e0068\U000e0069"})
    space.refresh()
    assert (names(space, only="off"), names(agent)) == (["trip"], [])
    assert space.skills.inspect("trip").invisible == (("a.md", 1, "hi"),)


@pytest.mark.parametrize("text", ["trip = {", 'trip = { reviewed = "yes" }'])
def test_broken_switches_leave_the_last_good_ones_in_force(space, agent, trip, text):
    (space.path / "skills/skills.toml").write_text(text)
    assert [problem.code for problem in space.health.check().problems] == ["skill_switches"]
    assert names(agent) == ["trip"]
    assert code_of(space.skills.new, "zoo") == "skill_switches"


def test_an_entry_written_as_a_table_stays_one(space, trip):
    switches = space.path / "skills/skills.toml"
    switches.write_text('[trip]  # Mine.\nreviewed = false\nowner = "Ana"\n')
    space.skills.review("trip")
    space.skills.new("zoo")
    assert names(space, only="not_reviewed") == []
    assert '[trip]  # Mine.\nreviewed = true\nowner = "Ana"' in switches.read_text()


def test_check_names_what_stops_agents_loading_a_skill(space, trip):
    assert swap(space, "name: trip", "name: tour").warnings
    assert [p.path for p in space.health.check().problems] == ["skills/trip/SKILL.md"]


def test_inspection_and_a_review_of_what_was_seen(space, trip):
    swap(space, "---\n\n", "allowed-tools: Read Bash(git log:*)\n---\n<!-- Hush. -->\n")
    space.skills.write("trip", "a.md", "`<!-- shown -->`\nSee https://example.org/a.\n")
    seen = space.skills.inspect("trip")
    assert seen.tools == (("SKILL.md", 4, "Read"), ("SKILL.md", 4, "Bash(git log:*)"))
    assert seen.comments == (("SKILL.md", 6, "Hush."),)
    assert seen.addresses == (("a.md", 2, "https://example.org/a"),)
    assert seen.scripts == (("run.sh", 1, "#!/bin/sh"),)
    swap(space, "Step 1.", "One.")
    assert code_of(space.skills.review, "trip", seen=seen.state) == "conflict"


def test_a_project_that_nobody_knows_is_named_in_a_warning(space, cli, tmp_path):
    (tmp_path / "shop").mkdir()
    cli("skill", "new", "deploy")
    for project in (tmp_path / "shop", "Shop", ""):
        assert cli("skill", "assign", "deploy", "--project", project)["warnings"] == []
    (warning,) = cli("skill", "assign", "deploy", "--project", "shopp")["warnings"]
    assert warning.startswith("No project called shopp is known here")
