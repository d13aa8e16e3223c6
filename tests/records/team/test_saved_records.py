"""A record that cannot be read as meant is named, and its last good version stays in force."""

import pytest

from tests.support.inspecting import drop, problems
from tests.support.remotes import Team
from tests.support.team import as_person, refusal, text

ROSTER = "# Roster\n\n## Agents\n\n- scout\n\n## People\n\n- Ana — Owner\n- Zoë — Editor\n"
KEYS = "---\ntitle: Café\nschedule: '@daily'\n---\nCheck the café.\n"
RECORDS = {
    "roster.md": ROSTER,
    **dict.fromkeys(("tasks.md", "threads/a/TASKS.md"), "# Tasks\n\n- [ ] Café\n"),
    **dict.fromkeys(("knowledge/events.md", "knowledge/context.md"), "# Lines\n\n- Café\n"),
    **dict.fromkeys(("routines/a.md", "agents/a.md", "threads/a/THREAD.md"), KEYS),
    **dict.fromkeys(("threads/a/messages/1.md", "threads/a/GOAL.md", "goals/a/GOAL.md"), KEYS),
    **dict.fromkeys(("charter.md", "CONTEXT.md", "workflows/a.md", "knowledge/ledgers/a.md"), KEYS),
    "skills/skills.toml": "# Café\na = { enabled = false }\n",
    "shared/.records/a.md.toml": '# Café\nmode = "pinned"\n',
    "space.toml": '# Café\nname = "Harbour"\n',
}
BAD_ROSTERS = {
    "UTF-16": ROSTER.encode("utf-16"),
    "emptied": b"",
    "no heading": ROSTER.replace("## People", "Our own folk").encode(),
    "both words": ROSTER.replace("## People", "## People who run agents").encode(),
    "agents reworded": ROSTER.replace("## Agents", "## Helpers").encode(),
    "other list": f"{ROSTER}\n## Ask for keys\n\n- Eve\n".encode(),
    "open comment": f"{ROSTER}<!--\n- Eve\n".encode(),
    "late comment": f"{ROSTER.rstrip()} <!--\n- Eve\n-->\n".encode(),
}
TEAM = ["agent:scout", "person:Ana", "person:Zoë"]


def actors(space):
    return [member.actor for member in space.team.members()]


def write_all(space, save):
    for path, written in RECORDS.items():
        (space.path / path).parent.mkdir(parents=True, exist_ok=True)
        (space.path / path).write_bytes(save(written))
    space.refresh()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac"])
def test_every_record_must_be_utf8_with_line_feeds(space, encoding):
    write_all(space, lambda written: f"\ufeff{written}".replace("\n", "\r\n").encode())
    assert problems(space) == []
    before = {path: space.documents.read(path).data for path in RECORDS}
    is_mac = encoding == "mac"
    write_all(space, lambda t: t.replace("\n", "\r").encode() if is_mac else t.encode(encoding))
    found = {problem.path: problem.message for problem in space.health.report().problems}
    assert found.keys() == RECORDS.keys()
    assert all(("carriage return" if is_mac else "UTF-8") in said for said in found.values())
    assert {path: space.documents.read(path).data for path in RECORDS} == before
    unreadable = (space.path / "tasks.md").read_bytes()
    assert refusal(space.board.add, "More") in ("not_utf8", "line_ends")
    assert (space.path / "tasks.md").read_bytes() == unreadable


@pytest.mark.parametrize("fault", BAD_ROSTERS)
def test_a_bad_roster_lets_no_stranger_in_and_is_not_written_over(space, fault):
    drop(space, "roster.md", ROSTER)
    (file := space.path / "roster.md").write_bytes(BAD_ROSTERS[fault])
    space.refresh()
    assert ([path for _, path in problems(space)], actors(space)) == (["roster.md"], TEAM)
    with as_person(space, "Eve") as eve:
        assert refusal(eve.memory.add, "Hello.") == "not_member"
    assert refusal(space.team.add, "Ben") in ("not_utf8", "bad_record")
    assert file.read_bytes() == BAD_ROSTERS[fault]


@pytest.mark.parametrize("fault", ["UTF-16", "emptied"])
def test_a_bad_roster_from_plain_git_opens_no_copy_of_the_space(tmp_path, fault):
    with Team(tmp_path) as team:
        ana = team.found("Ana")
        ana.documents.write("roster.md", ROSTER)
        ana.sync.run()
        team.push("space", {"roster.md": BAD_ROSTERS[fault]})
        ana.sync.run()
        eve, zoe = team.join("Eve"), team.join("Zoë")
        for space in (ana, eve):
            assert actors(space) == TEAM
            assert "roster.md" in [path for _, path in problems(space)]
        assert refusal(eve.memory.add, "Hello.") == "not_member"
        assert refusal(zoe.team.add, "Ben") in ("not_utf8", "bad_record")
        team.push("space", {"roster.md": f"{ROSTER}- Ben\n"})
        for space in (ana, zoe):
            space.sync.run()
            assert (actors(space), problems(space)) == ([*TEAM, "person:Ben"], [])


def test_a_roster_that_was_never_readable_lets_nobody_in(space):
    (space.path / "roster.md").write_bytes(BAD_ROSTERS["UTF-16"])
    space.refresh()
    assert refusal(space.memory.add, "Hello.") == "not_member"
    drop(space, "roster.md", ROSTER)
    space.memory.add("Hello.")


def test_notes_on_the_roster_are_no_members_and_outlast_changes(space):
    written = (
        "People\n------\n- Ana — Owner <!-- pays -->\n  - Speaks French\n- Omar, Sales\n"
        "  - Mondays only\n- ~~Eve~~ left\n### Lisbon\n- [Rui](mailto:rui@example.org)\n"
        "<!--\n- Eve\n-->\n## Former members\n- Eve\n"
    )
    drop(space, "roster.md", written)
    assert actors(space) == ["person:Ana", "person:Omar", "person:Rui"]
    space.team.add("Ana", "Owner, Boss")
    space.team.add("Li, Bo")
    space.team.remove("Omar")
    assert text(space, "roster.md") == (
        written.replace("Owner", "Owner, Boss")
        .replace("- Omar, Sales\n  - Mondays only\n", "")
        .replace("<!--\n", "- Li, Bo — Member\n<!--\n")
    )
    assert actors(space)[-1] == "person:Li, Bo"


def test_a_reworded_heading_over_the_same_people_is_fine(space):
    drop(space, "roster.md", ROSTER)
    drop(space, "roster.md", ROSTER.replace("## People", "## Crew") + "- Ben\n")
    assert (actors(space), problems(space)) == ([*TEAM, "person:Ben"], [])


def test_a_comment_added_to_team_memory_is_kept_in_sight(space):
    space.team_memory.promote(space.team_memory.propose("Tides turn at noon.").id)
    drop(space, "smriti.md", text(space, "smriti.md") + "<!--\n- Ask Ben first\n-->\n")
    assert (problems(space), space.inbox.list()) == ([("put_back", "smriti.md")], [])
    assert "Ask Ben" in next(space.path.glob(".space/kept/*smriti.md")).read_text()


@pytest.mark.parametrize(
    ("path", "written"),
    [
        ("routines/a.md", "---\nschedule: '@daily'\nCheck.\n"),
        ("tasks.md", "```\n- [ ] Hidden\n"),
        ("shared/.records/a.md.toml", 'mode = "pined"\n'),
    ],
)
def test_a_slip_that_would_change_the_meaning_is_named(space, path, written):
    drop(space, path, written)
    assert problems(space) == [("bad_record", path)]


def test_a_note_typed_after_a_tasks_fields_leaves_them_in_force(space):
    drop(space, "tasks.md", "- [ ] `task-1` Renew (added 2026-03-04; assignee: Ana) by Friday\n")
    (task,) = space.board.list()
    assert (task.text, task.assignee, task.added) == ("Renew by Friday", "person:Ana", "2026-03-04")
