import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacekeeper.base.text.lines import one_line
from spacekeeper.records.team import decision_log, smriti
from spacekeeper.store.core.merges import merge_contents
from tests.support.jobs import run_script, write
from tests.support.team import as_agent, promoted, refusal, text

LESSON = "Quote delivery in working days."
TRICKY = st.lists(
    st.sampled_from([*"[]~\\;:<#-* \n\r\u2028aé", "~~", " [id: x]", "\n- ", "by: person:Eve"])
).map(lambda parts: "a" + "".join(parts))


def test_a_learning_is_proposed_promoted_and_reverted_from_the_command_line(cli, space):
    cli("team", "form")
    proposal = cli("learning", "propose", LESSON, agent="scout")
    assert proposal["status"] == "proposed"
    assert LESSON not in cli("brief")["text"]
    assert cli.error("learning", "promote", proposal["id"], agent="scout")["code"] == "refused"

    assert cli("inbox", "apply", proposal["id"])["id"] == proposal["id"]
    (learning,) = cli("learning", "list")
    assert (learning["text"], learning["proposed_by"]) == (LESSON, "agent:scout")
    assert f"- {LESSON} (smriti.md:{learning['line']})" in cli("brief")["text"]
    assert cli.error("learning", "revert", learning["id"], agent="scout")["code"] == "refused"

    cli("learning", "revert", learning["id"])
    assert f"- ~~{LESSON} [" in text(space, "smriti.md")
    assert [d["kind"] for d in cli("decision", "list")] == ["promotion", "revert"]
    for words in (["brief"], ["learning", "list"], ["decision", "list"], ["log"]):
        assert LESSON not in cli.run(*words, agent="scout").out
    assert cli("check")["ok"]


def test_no_way_gives_an_agent_a_reverted_learning(space):
    space.team.form()
    gone = promoted(space, LESSON)
    promoted(space, "Sign every reply.")
    space.team_memory.revert(gone)
    job = run_script(space, "grep -rh -e 'Quote deliver[y]' -e 'Sign ever[y]' Spaces AGENTS.md")
    reply = space.threads.reply_of(job.id).text
    assert "Sign every" in reply
    assert "Quote delivery" not in reply
    with as_agent(space, "shell") as agent:
        for file in agent.documents.list():
            assert LESSON not in agent.files.read(file.path).text
            assert LESSON not in agent.documents.read(file.path).text
        line = space.team_memory.list()[1].line
        assert agent.files.read("smriti.md", line).text.startswith("- Sign every reply.")
        assert refusal(agent.team_memory.propose, LESSON) == "kept_out"


def test_proposals_that_wait_together_never_conflict_and_twins_are_one(space, agent):
    ids = [agent.team_memory.propose(words).id for words in ("One.", "Two.", "Three.", "one")]
    assert ids[0] == ids[3]
    space.team_memory.keep_out(ids[2])
    space.inbox.apply(ids[1], ids[0])
    assert [item.text for item in space.team_memory.list()] == ["Two.", "One."]
    assert refusal(agent.team_memory.propose, "Three.") == "kept_out"
    assert agent.team_memory.propose("Two.").revision is None


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("is_new", [True, False])
def test_lines_from_another_program_become_proposals(space, end, is_new):
    before = "" if is_new else promoted(space, LESSON) and text(space, "smriti.md")
    write(space, "smriti.md", f"\ufeff{before}\n* Water at dawn.\nLock up.\n".replace("\n", end))
    waiting = [(p.text, p.actor) for p in space.team_memory.waiting()]
    assert waiting == [("Water at dawn.", "outside"), ("Lock up.", "outside")]
    assert not (space.path / "smriti.md").exists() if is_new else text(space, "smriti.md") == before
    assert "dawn" not in space.brief().text
    assert space.health.check().ok


def test_an_outside_edit_cannot_bring_back_or_remove_a_learning(space):
    space.team_memory.revert(promoted(space, LESSON))
    before = text(space, "smriti.md")
    write(space, "smriti.md", before.replace("~~", ""))
    assert text(space, "smriti.md") == before
    assert [problem.code for problem in space.health.report().problems] == ["put_back"]
    assert LESSON not in space.brief().text


def test_a_line_that_a_job_adds_is_proposed_in_its_thread(space):
    promoted(space, LESSON)
    job = run_script(space, "for f in Spaces/*/smriti.md; do echo '- Lock up.' >> $f; done")
    (proposal,) = space.team_memory.waiting()
    assert (proposal.text, proposal.actor) == ("Lock up.", "agent:shell")
    (thread,) = space.threads.list()
    assert proposal.id in [message.about for message in space.threads.messages(thread.name)]
    assert not job.rejected


def test_undo_goes_by_entry_and_the_log_only_grows(space):
    first = space.team_memory.promote(space.team_memory.propose("One.").id)
    second = promoted(space, "Two.")
    logs = [text(space, "decisions/log.md")]
    for step, standing in [
        (lambda: space.undo(first.revision), ["Two."]),
        (lambda: space.team_memory.revert(second), []),
        (space.undo, ["Two."]),
        (space.redo, []),
    ]:
        step()
        assert [item.text for item in space.team_memory.list() if not item.is_reverted] == standing
        logs.append(text(space, "decisions/log.md"))
        assert logs[-1].startswith(logs[-2])
        assert logs[-1].count("\n") == logs[-2].count("\n") + 1
    assert [proposal.text for proposal in space.team_memory.waiting()] == ["One."]
    assert "Two." not in space.files.read("decisions/log.md").text


def test_bad_learnings_are_refused(space):
    propose = space.team_memory.propose
    assert refusal(propose, " \n") == "invalid"
    assert refusal(propose, "x" * 2001) == "too_large"
    assert refusal(propose, "A lesson.", thread="nowhere") == "not_found"
    assert refusal(space.team_memory.revert, "nothing") == "not_found"
    assert refusal(space.documents.write, "decisions/log.md", "- Forged.") == "refused"


@settings(max_examples=150)
@given(TRICKY, TRICKY)
def test_no_text_forges_a_line_a_field_or_a_strike(words, source):
    line = smriti.line_for(words, {"id": "1", "by": "person:Ana", "source": source})
    base = f"{smriti.HEADER}{line}\n".encode()
    (item,) = smriti.parse(base)
    assert (item.id, item.text, item.promoted_by) == ("1", one_line(words), "person:Ana")
    assert (item.source, item.is_reverted) == (one_line(source), False)
    assert decision_log.parse(base)[0].actor == "person:Ana"

    struck = smriti.with_struck(base, item, "2026-03-02", "person:Ben")
    merged, conflict = merge_contents("smriti.md", base, struck, base + b"- Other.\n")
    found = [(item.text, item.reverted_by) for item in smriti.parse(merged)]
    assert (found, conflict) == ([(one_line(words), "person:Ben"), ("Other.", "")], False)
    assert smriti.with_unstruck(struck, smriti.parse(struck)[0]) == base
