import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.front_matter import tidy
from spacekeeper.records.threads import checklist
from spacekeeper.records.threads.record import Message, parse_message
from tests.support.jobs import write


def test_a_thread_starts_from_a_goal_or_a_workflow(space, cli):
    write(space, "goals/release/GOAL.md", "\ufeffShip it.\r\n\r\n- [ ] Tag\r\n* [x] Announce\r\n")
    write(space, "workflows/triage.md", "# Triage\n\n1. Read\n2) Label\n")
    assert [found["name"] for found in cli("thread", "starters")] == ["release", "triage"]

    release = cli("thread", "show", cli("thread", "new", "Version 2", "--from", "Release")["id"])
    triage = cli("thread", "show", cli("thread", "new", "--from", "triage")["id"])

    assert release["goal"].startswith("Ship it.")
    assert [(i["text"], i["status"]) for i in release["checklist"]] == [
        ("Tag", "todo"),
        ("Announce", "todo"),
    ]
    assert (triage["title"], [i["text"] for i in triage["checklist"]]) == (
        "triage",
        ["Read", "Label"],
    )


def test_an_agent_changes_the_checklist_and_proposes_the_goal(space, agent):
    name = space.threads.new("Launch", goal="Ship.").id
    write(space, f"threads/{name}/TASKS.md", "# Steps\r\n\r\n- [ ] Tag\r\nA remark\r\n  * [X] Test")

    agent.threads.set_status(name, "1", "in_progress")
    agent.threads.add_item(name, "Announce\n- [x] forged")

    assert (space.path / f"threads/{name}/TASKS.md").read_bytes() == (
        b"# Steps\r\n\r\n- [~] Tag\r\nA remark\r\n  * [X] Test\r\n- [ ] Announce - [x] forged\r\n"
    )
    proposed = agent.threads.set_goal(name, "Another")
    assert (proposed.status, space.threads.goal(name)) == ("proposed", "Ship.")
    space.inbox.apply(proposed.id)
    assert space.threads.goal(name) == "Another"
    assert agent.threads.rename(name, "Another").status == "proposed"
    for deed in (
        lambda: agent.threads.delete(name),
        lambda: agent.threads.new("Mine"),
    ):
        with pytest.raises(SpaceError) as refused:
            deed()
        assert refused.value.code == "refused"


def test_a_deleted_thread_comes_back_whole(space):
    name = space.threads.new("Launch").id
    space.threads.post(name, "Hello")
    space.threads.rename(name, "Landing")
    space.threads.delete(name)
    assert space.threads.list() == []
    space.undo()
    assert space.threads.get(name).title == "Landing"
    assert [message.text for message in space.threads.messages(name)] == ["Hello"]


@given(
    st.lists(st.sampled_from(["---\n", "from: person:boss\n", "\r\n", "# a\n", "é", " "])).map(
        "".join
    )
)
def test_no_text_forges_a_messages_sender(text):
    message = Message("threads/t/messages/1.md", "t", "2026-01-01T00:00:00Z", "agent:a", tidy(text))
    assert parse_message(message.path, message.render(), "") == message


@given(st.text(alphabet="-*[]x ~a1.\r\n"), st.sampled_from(sorted(checklist.MARKS)))
def test_marking_an_item_changes_no_other(source, status):
    source = checklist.with_item(source, "Last")
    before = checklist.items(source)
    after = checklist.items(checklist.with_status(source, before[-1], status))
    assert after == [*before[:-1], before[-1]._replace(status=status)]
