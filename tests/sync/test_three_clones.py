"""Three machines make mixed changes and sync in random order, with some syncs cut short."""

import itertools
import random
from contextlib import suppress

import pytest

from spacekeeper import Space, SpaceError
from spacekeeper.sync.mirror import Mirror
from spacekeeper.sync.progress import Progress
from spacekeeper.sync.state import State
from tests.support.remotes import assert_whole, level, text, tracked, write


class DiedError(BaseException):
    """No handler of the product's catches it, as none would a kill."""


class Work:
    """Each change carries a word of its own, which must be found at the end."""

    def __init__(self, chance):
        self.chance, self.numbers = chance, itertools.count()
        self.wanted, self.pruned, self.changes = set(), set(), set()

    def change(self, space, agent):
        word = f"word{next(self.numbers)}x"
        deeds = (self.add, self.edit, self.record, self.prune, self.task, self.team, self.skill)
        deed = self.chance.choice((*deeds, self.outside, self.proposal))
        deed(agent if deed == self.proposal else space, word)
        space.refresh()
        self.changes.add(space.log(1)[0].change)

    def add(self, space, word):
        # Few titles, so that two machines pick one file name.
        space.memory.add(f"It is {word}.", f"Berth {self.chance.randrange(12)}")
        self.wanted.add(word)

    def edit(self, space, word):
        if not (memories := space.memory.list()):
            return self.add(space, word)
        memory = self.chance.choice(sorted(memories, key=lambda memory: memory.path)[:4])
        space.memory.edit(memory.id, f"{memory.text}\n\nAlso {word}.")
        return self.wanted.add(word)

    def record(self, space, word):
        self.chance.choice((space.knowledge.event, space.knowledge.context))(f"Saw {word}")
        self.wanted.add(word)

    def prune(self, space, word):
        if not (entries := space.knowledge.list()):
            return self.record(space, word)
        entry = self.chance.choice(entries)
        space.knowledge.prune(entry.id)
        return self.pruned.add(entry.text.split()[-1])

    def task(self, space, word):
        if (waiting := space.board.list("open")) and self.chance.random() < 0.4:
            space.board.set(self.chance.choice(waiting).id, "done")
        else:
            space.board.add(f"Do {word}")
            self.wanted.add(word)

    def team(self, space, word):
        if self.chance.random() < 0.5:
            space.decisions.record(f"We chose {word}.")
        else:
            space.team_memory.promote(space.team_memory.propose(f"We learned {word}.").id)
        self.wanted.add(word)

    def skill(self, space, word):
        space.skills.write("mooring", f"notes/{word}.md", f"About {word}.\n")
        self.wanted.add(word)

    def outside(self, space, word):
        write(space.path, {f"docs/{word}.md": f"On {word}.\n"})
        self.wanted.add(word)

    def proposal(self, agent, word):
        agent.refresh()
        agent.memory.add(f"Perhaps {word}.")
        self.wanted.add(word)


def interrupted(space, chance, monkeypatch):
    steps, last = itertools.count(), chance.randrange(8)

    def die(*_):
        raise DiedError

    def push_and_die(*arguments, push=Mirror.push):
        push(*arguments)
        die()

    with monkeypatch.context() as patch, suppress(DiedError):
        patch.setattr(State, "save", lambda *_: None)
        patch.setattr(Mirror, "push", chance.choice((die, push_and_die)))
        try:
            space.sync.run(Progress(is_cancelled=lambda: last < 4 and next(steps) > last))
        except SpaceError as error:
            assert error.code == "cancelled"


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 8))]
)
def test_all_three_end_alike_and_no_change_is_missing(team, monkeypatch, seed):
    chance, first = random.Random(seed), team.open("Ana", Space.create)
    first.skills.new("mooring")
    first.sync.set_remote(team.url)
    first.sync.run()
    spaces = [first, team.join("Ben"), team.join("Cy")]
    agents = [team.open(space.path.name, agent="scout") for space in spaces]
    work = Work(chance)
    for _ in range(300):
        work.change(*chance.choice([*zip(spaces, agents, strict=True)]))
        if (luck := chance.random()) < 0.07:
            interrupted(chance.choice(spaces), chance, monkeypatch)
        elif luck < 0.25:
            chance.choice(spaces).sync.run(only_record=luck < 0.1)
    level(*spaces)

    everything = b"\n".join(tracked(first).values()).decode()
    record = text(first, "knowledge/events.md") + text(first, "knowledge/context.md")
    assert [word for word in work.wanted - work.pruned if word not in everything] == []
    assert [word for word in work.pruned if word in record] == []
    assert "<<<<<<<" not in everything and len(work.changes) > 280
    assert work.changes <= {revision.change for revision in first.log()}
    for space in spaces:
        assert_whole(space)
