import pytest

from spacekeeper import SpaceError

SKILL = "---\nname: tides\ndescription: Read the tide table.\n---\nLook it up.\n"


def code_of(work, *arguments, **options):
    with pytest.raises(SpaceError) as raised:
        work(*arguments, **options)
    return raised.value.code


def test_a_file_is_written_moved_read_as_it_was_and_deleted(cli):
    first = cli("file", "write", "docs/plan.md", "One.")
    base = cli("file", "show", "docs/plan.md")["hash"]
    cli("file", "write", "docs/plan.md", "-", "--base", base, stdin="Two.")
    assert cli.error("file", "write", "docs/plan.md", "3", "--base", base)["code"] == "conflict"
    cli("file", "move", "docs", "plans")
    assert [file["path"] for file in cli("file", "list", "plans")] == ["plans/plan.md"]
    assert cli("file", "show", "plans/plan.md", "--revision", first["revision"])["text"] == "One."
    cli("file", "delete", "plans/plan.md")
    assert cli.error("file", "show", "plans/plan.md")["code"] == "not_found"


def test_a_file_is_read_as_it_was_at_a_time(space):
    space.documents.write("docs/plan.md", "One.")
    then = space.log(1)[0].time
    space.documents.delete("docs/plan.md")
    assert space.documents.read("docs/plan.md", at=then).text == "One."
    assert code_of(space.documents.read, "docs/plan.md", at="2001-01-01") == "not_found"
    assert code_of(space.documents.read, "docs/plan.md", at="soon") == "invalid"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("../out.md", "invalid_path"),
        ("docs/a:b.md", "invalid_path"),
        ("docs/PLAN.md", "exists"),
        ("docs/plan.md/under.md", "exists"),
        ("events.log", "refused"),
        ("runs/one.md", "refused"),
        ("smriti.md", "refused"),
        ("proposals/x/PROPOSAL.md", "refused"),
        ("memory/note.txt", "not_markdown"),
        ("skills/none/notes.md", "not_found"),
    ],
)
def test_what_cannot_be_written(space, path, code):
    space.documents.write("docs/plan.md", "One.")
    assert code_of(space.documents.write, path, "Text.") == code
    assert len(space.log()) == 2


def test_skills_and_memories_keep_their_checks(space):
    documents = space.documents
    documents.write("skills/tides/SKILL.md", SKILL)
    assert space.skills.get("tides").origin == "written"
    assert code_of(documents.delete, "skills/tides/SKILL.md") == "refused"
    assert code_of(documents.move, "skills/tides/SKILL.md", "docs/tides.md") == "refused"
    assert code_of(documents.write, "memory/empty.md", " \n") == "invalid"
    assert code_of(documents.delete, "space.toml") == "refused"
    assert documents.write("memory/big.md", "---\npinned: true\n---\n" + "word " * 3000).warnings


def test_an_agent_proposes_and_reads_only_what_a_job_may(space, agent):
    space.memory.archive(space.memory.add("Old news.").id)
    agent.refresh()
    assert agent.documents.list("memory") == []
    assert code_of(agent.documents.move, "memory/archive/old-news.md", "plans/x.md") == "refused"
    assert agent.documents.write("plans/today.md", "Sail.").status == "applied"
    assert code_of(agent.documents.read, "plans/today.md", at="2999-01-01") == "refused"
    proposed = agent.documents.write("docs/guide.md", "Sail.")
    assert proposed.status == "proposed"
    space.inbox.apply(proposed.id)
    assert space.documents.read("docs/guide.md").text == "Sail."
