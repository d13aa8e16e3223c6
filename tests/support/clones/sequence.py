"""A seed's steps, and playing them to the end."""

import random
from contextlib import closing

from spacekeeper import SpaceError
from tests.support.clones import deeds, mishaps
from tests.support.clones.machine import NEEDS_REPAIR
from tests.support.clones.world import World

_STEPS = 13
_MOST_ROUNDS = 3
_WRITING = (deeds.add_memory, deeds.edit_memory, deeds.add_line, deeds.edit_outside)
_MISHAPS = (
    *(mishaps.damage_objects, mishaps.restore) * 2,
    mishaps.damage_ref,
    mishaps.lose_sync_state,
    mishaps.lose_folder,
    mishaps.delete_much,
    mishaps.die_in_a_sync,
    mishaps.set_clock,
)
# Steps that need each other would rarely meet in a short sequence, so each has a theme or two.
_THEMES = (
    (deeds.edit_memory, deeds.archive_memory, deeds.delete_memory, deeds.decide),
    (deeds.change_task, deeds.change_context, deeds.delete_outside, deeds.decide, deeds.undo),
    (deeds.add_memory, deeds.move_to_user_root, deeds.delete_memory, deeds.undo),
    (deeds.run_private_job, deeds.decide, deeds.share_job, deeds.exclude_job),
    (deeds.run_private_job, deeds.decide, deeds.move_to_user_root),
    (deeds.propose, deeds.decide, deeds.decide_for_team, deeds.edit_outside),
    (mishaps.set_clock, mishaps.trim, deeds.add_line, deeds.change_context),
    (mishaps.make_copies, mishaps.restore, deeds.undo, deeds.delete_outside),
)
_REMOVING_A_MEMORY = (deeds.archive_memory, deeds.delete_memory, deeds.move_to_user_root)
_CLASHING = (
    *_REMOVING_A_MEMORY,
    *_WRITING,
    deeds.change_task,
    deeds.change_context,
    deeds.decide,
    deeds.decide_for_team,
)
# With any other error the sequence fails.
_REFUSALS = {"not_found", "conflict", "stale", "nothing_to_undo"}
_WHILE_AWAY = {"not_a_file", "vanished"}


def steps_of(seed):
    """Each is what to do, on which machine, and a seed for its details."""
    chance = random.Random(seed)
    themed = [step for theme in chance.sample(_THEMES, 2) for step in theme]
    kinds = chance.choices((themed, _WRITING, _MISHAPS, [mishaps.sync]), (9, 3, 4, 4), k=_STEPS)
    steps = []
    for kind in kinds:
        step, details = chance.choice(kind), chance.getrandbits(32)
        place = chance.choice((0, 0, 0, 0, 0, 1, 1, 2))
        steps.append((step, place, details))
        if step in _CLASHING and chance.random() < 0.3:
            # A teammate changes the same thing, and syncs first.
            other = chance.choice([other for other in range(3) if other != place])
            clash = deeds.edit_memory if step in _REMOVING_A_MEMORY else step
            steps += [(clash, other, details), (mishaps.sync, other, chance.getrandbits(32))]
        elif step is not mishaps.make_copies and chance.random() < 0.08:
            steps.append((mishaps.make_copies, place, details))
    return steps


def play(folder, model, steps, told, *, is_automatic):
    """`told` gets a line for each step."""
    with closing(World(folder, model, is_automatic)) as world:
        for step, place, seed in steps:
            with world.machines[place].in_use() as machine:
                told.append(f"{machine.name}: {step.__name__}")
                said = _attempt(step, world, machine, random.Random(seed))
                told[-1] += f": {said or '-'}"
                if is_automatic and seed % 3 == 0:
                    told[-1] += f", then: {_attempt(_look, world, machine, None)}"
            if step in (mishaps.sync, mishaps.die_in_a_sync, mishaps.delete_much):
                world.assert_nothing_leaked()
        told.append("Everybody syncs")
        _level(world)
        world.assert_nothing_leaked()
        world.assert_nothing_lost()


def _look(world, machine, chance):
    """The window's fetch, which may come between any two steps."""
    return machine.space.sync.before_job()


def _attempt(step, world, machine, chance):
    try:
        return step(world, machine, chance)
    except SpaceError as error:
        if error.code in NEEDS_REPAIR:
            machine.repair()
            return f"repaired, after {error.code}"
        if error.code not in _REFUSALS and not (machine.away and error.code in _WHILE_AWAY):
            raise
        return f"refused: {error.message}"


def _level(world):
    for machine in world.machines:
        with machine.in_use():
            mishaps.put_in_order(world, machine)
    for turn, machine in enumerate(world.machines * _MOST_ROUNDS):
        with machine.in_use():
            mishaps.by_itself(world, machine)
        if turn >= len(world.machines) and not world.differences():
            return
    raise AssertionError(f"The clones still differ in {world.differences()}")
