"""A model of a space, which holds the five promises after any run of deeds."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from spacekeeper import Space, SpaceError
from tests.support.inspecting import assert_nowhere, assert_sound, drop, refused
from tests.support.made_up import github_token

SECRET, SKILL, NOTES = github_token(), "tides", "skills/tides/notes.md"
choices = st.integers(0, 5)


class Promises(RuleBasedStateMachine):
    """Every text is a word of its own, so that the model can tell where each has got to."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        os.environ["SPACEKEEPER_HOME"] = str(self.folder / "home")
        self.space = Space.create(self.folder / "space")
        self.space.skills.new(SKILL, "Reports on the tides.")
        self.space.skills.evolve(SKILL, False)
        self.agent = Space.open(self.space.path, agent="scribe")
        self.count, self.evolves = 0, False
        self.given = {}  # By id, the word of each memory that jobs get.
        self.notes = None
        self.waiting = {}  # By proposal: the memory that it edits, NOTES or None, and its word.
        self.withheld = set()

    def teardown(self):
        try:
            for problem in self.space.health.report().problems:
                assert problem.code == "quarantined"
                self.space.secrets.discard(problem.id)
            assert_sound(self.space)
            assert_nowhere(SECRET, self.space, self.folder / "home")
        finally:
            self.agent.close()
            self.space.close()
            shutil.rmtree(self.folder)

    def word(self):
        self.count += 1
        return f"word{self.count}x"

    def memory(self, choice):
        return [*self.given][choice % len(self.given)]

    def note_proposal(self, outcome, target, word):
        assert outcome.status == "proposed"
        self.waiting[outcome.id] = (target, word)
        self.withheld.add(word)

    @rule()
    def add(self):
        word = self.word()
        self.given[self.space.memory.add(word, "Note").id] = word

    @precondition(lambda self: self.given)
    @rule(choice=choices, is_outside=st.booleans())
    def edit(self, choice, is_outside):
        key, word = self.memory(choice), self.word()
        if is_outside:
            path = self.space.memory.get(key).path
            text = (self.space.path / path).read_text()
            drop(self.space, path, text.replace(self.given[key], word))
            assert self.space.log(1)[0].actor == "outside"
        else:
            self.space.memory.edit(key, word)
        self.given[key] = word

    @precondition(lambda self: self.given)
    @rule(choice=choices, deed=st.sampled_from(["archive", "delete"]), is_undone=st.booleans())
    def take_away(self, choice, deed, is_undone):
        getattr(self.space.memory, deed)(key := self.memory(choice))
        if is_undone:
            self.space.undo()
        else:
            self.withheld.add(self.given.pop(key))

    @precondition(lambda self: self.given)
    @rule(choice=choices)
    def edit_and_undo(self, choice):
        outcome = self.space.memory.edit(self.memory(choice), word := self.word())
        self.space.undo(outcome.revision)
        self.withheld.add(word)

    @rule(choice=choices, is_new=st.booleans())
    def propose(self, choice, is_new):
        key, word = None if is_new or not self.given else self.memory(choice), self.word()
        memory = self.agent.memory
        self.note_proposal(memory.edit(key, word) if key else memory.add(word, "Note"), key, word)

    @rule(is_on=st.booleans())
    def switch_evolving(self, is_on):
        self.space.skills.evolve(SKILL, is_on)
        self.evolves = is_on

    @rule()
    def change_the_skill_as_an_agent(self):
        outcome = self.agent.skills.write(SKILL, "notes.md", (word := self.word()).encode())
        if self.evolves:
            self.notes = word
        else:
            self.note_proposal(outcome, NOTES, word)

    @precondition(lambda self: self.waiting)
    @rule(choice=choices, applies=st.booleans())
    def decide(self, choice, applies):
        proposal = [*self.waiting][choice % len(self.waiting)]
        with refused("refused"):
            self.agent.inbox.apply(proposal)
        subject = self.space.inbox.get(proposal).summary.subject
        try:
            (self.space.inbox.apply if applies else self.space.inbox.reject)(proposal)
        except SpaceError as error:
            assert error.code == "conflict" and self.waiting[proposal][0]
            return
        target, word = self.waiting.pop(proposal)
        if applies and target == NOTES:
            self.notes = word
        elif applies and (target is None or target in self.given):
            self.given[target or subject] = word
        else:
            return
        self.withheld.remove(word)

    @rule(door=st.sampled_from(["person", "agent", "skill", "outside"]))
    def bring_a_secret(self, door):
        text = f"Log in with {SECRET}"
        if door == "outside":
            drop(self.space, path := f"memory/{self.word()}.md", text)
            assert path in [problem.path for problem in self.space.health.report().problems]
            return
        with refused("secret"):
            if door == "skill":
                self.agent.skills.write(SKILL, "notes.md", text.encode())
            else:
                (self.space if door == "person" else self.agent).memory.add(text)

    @rule()
    def lose_the_cache(self):
        log = self.space.log()
        self.agent.close()
        self.space.close()
        shutil.rmtree(self.folder / "home/cache")
        self.space = Space.open(self.space.path)
        self.agent = Space.open(self.space.path, agent="scribe")
        assert self.space.log() == log

    @invariant()
    def the_files_are_the_truth(self):
        self.agent.refresh()
        memories, notes = self.agent.memory.list(), self.space.path / NOTES
        assert {memory.id: memory.text for memory in memories} == self.given
        assert all(m.text in (self.space.path / m.path).read_text() for m in memories)
        assert (notes.read_text() if notes.exists() else None) == self.notes

    @invariant()
    def every_change_has_an_author_and_a_reason(self):
        assert all(revision.actor and revision.reason for revision in self.space.log())

    @invariant()
    def jobs_get_only_what_a_person_allowed(self):
        brief = self.agent.brief().text
        assert all(word in brief for word in self.given.values())
        assert not [word for word in (*self.withheld, SECRET) if word in brief]

    @invariant()
    def nothing_waits_unseen(self):
        assert {proposal.id for proposal in self.space.inbox.list()} == self.waiting.keys()


@pytest.mark.timeout(900)
@pytest.mark.parametrize("runs", [8, pytest.param(150, marks=pytest.mark.slow)])
def test_the_five_promises_hold(runs):
    length = settings(max_examples=runs, stateful_step_count=30)
    run_state_machine_as_test(Promises, settings=length)
