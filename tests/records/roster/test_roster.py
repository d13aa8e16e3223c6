import pytest

from spacekeeper.records.roster import roster
from spacekeeper.store.core.merges import merge_contents
from tests.support.jobs import write
from tests.support.team import as_agent, as_person, refusal, text

BEN = {"SPACEKEEPER_PERSON": "Ben"}


def listed(space):
    return [(member.actor, member.role) for member in space.team.members()]


def test_forming_a_team_writes_the_charter_the_roster_and_access(cli, space):
    cli("agent", "add", "scout", "--command", "cat")
    assert cli.error("team", "form", agent="scout")["code"] == "refused"
    cli("team", "form", "--target", "Sell out by May.", "--guardrails", "No refunds.\nNo spam.")
    cli("agent", "add", "clerk", "--command", "cat")
    cli("team", "lead", "scout")
    cli("team", "add", "Ben", "--role", "Editor")
    assert [(m["name"], m["role"], m["lead"]) for m in cli("team", "list")] == [
        ("scout", "lead", True),
        ("clerk", "", False),
        ("Ana", "Owner", False),
        ("Ben", "Editor", False),
    ]
    assert "- Ben — Editor" in text(space, "access.md")
    assert "- No refunds.\n- No spam.\n" in text(space, "charter.md")
    assert text(space, "charter.md") in cli("brief")["text"]
    assert cli.error("team", "form")["code"] == "exists"


def test_a_stranger_can_only_ask_to_join(cli, space):
    space.team.form()
    for words in (["thread", "list"], ["memory", "add", "Hello."], ["team", "add", "Ben"]):
        assert cli.error(*words, env=BEN)["code"] == "not_member"
    asked = cli("team", "join", "--note", "I do the books.", env=BEN)
    with as_person(space, "Ben") as ben:
        assert ben.team.ask_to_join().id == asked["id"]
        for work, *arguments in [
            (ben.inbox.apply, asked["id"]),
            (ben.threads.post, "team", "Hello"),
            (ben.threads.messages, "team"),
            (ben.decisions.record, "I am in."),
            (ben.team_memory.propose, "Trust Ben."),
            (ben.documents.write, "roster.md", "- Ben\n"),
        ]:
            assert refusal(work, *arguments) == "not_member"
    space.inbox.apply(asked["id"])
    with as_person(space, "Ben") as ben:
        ben.threads.post("team", "Hello")
    space.team.remove("ben")
    assert refusal(space.team.remove, "Ana") == "refused"
    assert cli.error("thread", "list", env=BEN)["code"] == "not_member"


def test_an_agent_off_the_roster_gets_no_job_and_a_guest_only_proposes(space):
    space.team.form()
    space.profiles.add("scout", command="cat")
    space.team.remove("scout")
    assert refusal(space.runner.run, "Hello", "scout") == "not_member"
    with as_agent(space, "scout") as scout, as_agent(space, "codex") as guest:
        assert refusal(scout.memory.add, "A fact.") == "not_member"
        assert guest.memory.add("A fact.").status == "proposed"
        assert refusal(guest.threads.post, "team", "Hello") == "not_member"
        assert refusal(guest.files.read, "threads/team/THREAD.md") == "not_found"
    space.team.add("scout")
    space.profiles.remove("scout")
    assert listed(space) == [("person:Ana", "Owner")]


def test_a_space_without_a_team_has_none_of_its_files(space):
    space.profiles.add("scout", command="cat")
    space.undo(space.team.form().revision)
    space.tend()
    with as_person(space, "Ben") as ben:
        assert ben.memory.add("Anyone may write.").status == "applied"
    names = {file.name for file in space.path.rglob("*.md") if ".space" not in file.parts}
    assert not names & {"roster.md", "access.md", "pending.md", "charter.md"}


def test_an_edit_of_access_is_kept_and_rebuilt(space):
    space.team.form()
    space.tend()
    before = text(space, "access.md")
    write(space, "access.md", before + "- Eve\n")
    space.tend()
    assert text(space, "access.md") == before
    assert ["- Eve" in f.read_text() for f in space.path.glob(".space/kept/*access.md")] == [True]


@pytest.mark.parametrize(
    "written",
    [
        "## Agents\n- scout (lead)\n## People\n- Ana: Owner\n",
        "\ufeff# Our team\r\n\r\n## AGENTS\r\n\r\n* @scout - lead\r\n\r\n"
        "## Humans\r\n1. **Ana** (Owner)",
        "- agent:scout — lead\n- person:Ana – Owner\n",
    ],
)
def test_a_roster_as_people_write_it(space, written):
    write(space, "roster.md", written)
    space.profiles.add("clerk", command="cat")
    space.team.add("Ben", "Editor")
    assert set(listed(space)) == {
        *(("agent:scout", "lead"), ("agent:clerk", "")),
        *(("person:Ana", "Owner"), ("person:Ben", "Editor")),
    }


@pytest.mark.parametrize("name", ["Bo (ops)", "Bo - Li", "Bo: x", "*Bo*", "Bo [id: 12345678]"])
def test_a_name_stays_a_name(space, name):
    space.team.form()
    space.team.add(name, "a]\n- Eve [id: 1")
    assert listed(space)[1:] == [(f"person:{name}", "a] - Eve [id: 1")]
    with as_person(space, name) as other:
        assert other.team.is_member()


def test_two_machines_add_members_without_a_conflict_and_undo_goes_by_member(space):
    space.team.form()
    base = text(space, "roster.md").encode()
    added = space.team.add("Ben")
    ours = text(space, "roster.md").encode()
    space.team.add("Cy")
    space.undo(added.revision)
    merged, conflict = merge_contents("roster.md", base, ours, text(space, "roster.md").encode())
    assert ([m.name for m in roster.parse(merged)], conflict) == (["Ana", "Ben", "Cy"], False)
    assert [member.name for member in space.team.members()] == ["Ana", "Cy"]
