from tests.support.inspecting import assert_sound, refused, texts


def test_many_are_applied_in_one_change_and_undone_together(space, agent):
    ids = [agent.memory.add(text, "Same title").id for text in ("One.", "Two.")]
    assert [proposal.id for proposal in space.inbox.list()] == ids
    space.inbox.apply(*ids)
    assert (texts(space), space.inbox.list(), len(space.log())) == (["One.", "Two."], [], 4)
    space.undo()
    assert (texts(space), [proposal.id for proposal in space.inbox.list()]) == ([], ids)
    assert_sound(space)


def test_a_rejection_counts_until_it_is_undone(space, agent):
    space.inbox.reject(agent.memory.add("One.").id, note="Not true")
    assert [proposal.text for proposal in space.inbox.rejected()] == ["One."]
    assert space.log(1)[0].reason.endswith("Not true")
    space.undo()
    assert (space.inbox.rejected(), len(space.inbox.list())) == ([], 1)


def test_a_proposal_merges_with_later_edits_and_moves(space, agent):
    memory_id = space.memory.add("a\nb\nc", "Letters").id
    proposal = agent.memory.edit(memory_id, "A\nb\nc").id
    space.memory.edit(memory_id, "a\nb\nC")
    (space.path / "memory/letters.md").rename(space.path / "memory/moved.md")
    space.memory.pin(memory_id)
    space.inbox.apply(proposal)
    (memory,) = space.memory.list()
    assert (memory.text, memory.pinned, memory.path) == ("A\nb\nC", True, "memory/moved.md")


def test_a_conflict_waits_for_the_persons_text(space, agent):
    memory_id = space.memory.add("Eight.").id
    proposal = agent.memory.edit(memory_id, "Nine.").id
    space.memory.edit(memory_id, "Ten.")
    with refused("conflict"):
        space.inbox.apply(proposal)
    space.inbox.apply(proposal, text="Half past nine.")
    assert texts(space) == ["Half past nine."]
    with refused("not_found"):
        space.inbox.apply(proposal)


def test_one_undo_takes_back_a_batch_that_spans_two_roots(space, agent):
    ids = [holder.memory.add("Ferries leave at nine.").id for holder in (agent, agent.root("User"))]
    space.inbox.apply(*ids)
    assert space.memory.list() and space.root("User").memory.list()
    space.undo()
    assert space.memory.list() == space.root("User").memory.list() == []
    assert sorted(proposal.id for proposal in space.inbox.list()) == sorted(ids)
