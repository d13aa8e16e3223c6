"""Syncs, and what goes wrong between them. They are called as the deeds are."""

from contextlib import ExitStack, suppress
from unittest.mock import patch

from spacekeeper import Space, SpaceError
from spacekeeper.services.sync import pace
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.remote import mirror_folder
from spacekeeper.services.sync.state import State
from spacekeeper.store.core.losses import VANISHED
from tests.support.clones.machine import copy_folder, files_in, markers, remove


class DiedError(BaseException):
    """No handler of the product's catches it, as none would a kill."""


def sync(world, machine, chance):
    if not world.is_automatic:
        return machine.space.sync.run(only_record=chance.random() < 0.15).summary
    if chance.random() < 0.3:
        return f"before a job: {machine.space.sync.before_job()}"
    return by_itself(world, machine)


def by_itself(world, machine):
    """As the background process does it once the space is quiet, unless it asks for a person."""
    sync = machine.space.sync
    machine.space.refresh()  # That process opens the space anew.
    if not world.is_automatic or not sync.status().is_automatic:
        return sync.run().summary
    with patch.object(pace, "QUIET", 0), patch.object(pace, "BACK_OFF", (0,)):
        sync.automatic.keep_up()
    if (status := sync.status()).error:
        raise SpaceError(status.error_code, status.error)
    return status.word


def die_in_a_sync(world, machine, chance):
    has_pushed = chance.random() < 0.5

    def die(*arguments, push=Mirror.push):
        if has_pushed:
            push(*arguments)
        death.enter_context(patch.object(State, "save"))
        raise DiedError

    with ExitStack() as death, patch.object(Mirror, "push", die), suppress(DiedError):
        by_itself(world, machine)
    return "after the push" if has_pushed else "before the push"


def set_clock(world, machine, chance):
    machine.days_off = chance.choice([days for days in (365, 0, -365) if days != machine.days_off])
    return f"{machine.days_off} days off"


def trim(world, machine, chance):
    """No line is old enough, whatever a clock says."""
    return f"{len(machine.space.knowledge.trim()[0])} lines"


def damage_objects(world, machine, chance):
    """Unless it is repaired at once, work goes on until Spacekeeper asks for a repair."""
    machine.close()
    is_emptied, is_repaired = chance.random() < 0.5, chance.random() < 0.7
    history = machine.folder / ".space/history"
    tip = history / "refs/heads" / chance.choice(("space", "knowledge"))
    name = tip.read_text().strip() if tip.exists() and chance.random() < 0.5 else ""
    for file in list(history.glob(f"objects/{name[:2]}/{name[2:]}" if name else "objects/*/*")):
        file.chmod(0o600)
        file.unlink()
        if is_emptied:
            file.touch()
    machine.may_be_damaged = True
    if is_repaired:
        machine.repair()
    return f"{f'the tip of {tip.name}' if name else 'all'}, {is_emptied=}, {is_repaired=}"


def damage_ref(world, machine, chance):
    machine.close()
    ref = machine.folder / ".space/history/refs/heads" / chance.choice(("space", "knowledge"))
    ref.write_bytes(b"") if chance.random() < 0.5 else ref.unlink(missing_ok=True)
    return f"{ref.name} {'emptied' if ref.exists() else 'lost'}"


def lose_sync_state(world, machine, chance):
    machine.close()
    lost = chance.choice(("state", "mirror", "state and mirror", "cache"))
    if "state" in lost:
        (machine.folder / ".space/sync/state.json").unlink(missing_ok=True)
    if lost != "state":
        mirror = mirror_folder(machine.folder)
        remove(mirror.parent if lost == "cache" else mirror)
    return lost


def make_copies(world, machine, chance):
    machine.bring_back()
    machine.space.refresh()
    machine.space.sync.back_up(machine.home / "backup.zip")
    remove(machine.home / "copy")
    copy_folder(machine.folder, machine.home / "copy")
    return ""


def restore(world, machine, chance):
    """Only what was on the replaced disk and nowhere else may go."""
    machine.bring_back()
    machine.close()
    copy, kind = machine.home / "copy", chance.choice(("backup", "folder", ".space"))
    if not copy.exists():
        copy = world.start / machine.name / machine.folder.name
    kept = (file.read_bytes() for file in machine.folder.glob(".space/kept/*.*"))
    before, part = machine.on_disk() | markers(*kept), ".space" if kind == ".space" else ""
    remove(machine.folder / part)
    if kind == "backup":
        Space.restore(machine.home / "backup.zip", machine.folder).close()
    else:
        copy_folder(copy / part, machine.folder / part)
    after = machine.on_disk()
    elsewhere = world.on_remote_now() | machine.in_user_root()
    world.owed -= before - after - elsewhere
    # A deed that took a text back may have been on the replaced disk, too.
    world.taken_back -= after
    machine.space.refresh()
    if kind == "backup":
        machine.space.sync.set_remote(str(world.remote))
    return kind


def lose_folder(world, machine, chance):
    if machine.away:
        machine.bring_back()
        return "it is back"
    machine.space.refresh()
    there = [n for n in ("memory", "knowledge", "proposals") if (machine.folder / n).exists()]
    as_link = chance.random() < 0.5
    if there:
        machine.send_away(chance.choice(there), as_link=as_link)
    return f"{machine.away}, {as_link=}"


def delete_much(world, machine, chance):
    """A slip in a file manager, and a sync before anybody notices."""
    put_in_order(world, machine)  # Nothing could survive the loss of both files and history.
    texts = markers(*files_in(machine.folder / "memory").values())
    remove(machine.folder / "memory")
    by_itself(world, machine)
    if chance.random() < 0.7:
        put_in_order(world, machine)
        return "put back"
    for problem in _losses(machine):
        machine.space.health.confirm_loss(problem.id)
        world.owed -= texts
    return "confirmed"


def put_in_order(world, machine):
    """What the Problems page asks of a person."""
    machine.bring_back()
    if machine.may_be_damaged:
        machine.repair()
    machine.space.refresh()
    for problem in _losses(machine):
        machine.space.health.put_back_loss(problem.id)
        world.taken_back -= machine.on_disk()


def _losses(machine):
    return [
        problem for problem in machine.space.health.report().problems if problem.code == VANISHED
    ]
