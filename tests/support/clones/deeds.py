"""What people do. Each deed enters in the world's account what it wrote or knowingly removed.

A deed takes the world, a machine and a source of chance, and answers with words for the report.
"""

from spacekeeper import Space
from tests.support.clones.machine import files_in, markers
from tests.support.clones.world import Job
from tests.support.conversations import Conversation
from tests.support.remotes import write


def _wrote(world, machine, marker, outcome=None):
    world.owed.add(marker)
    if outcome and outcome.revision:
        machine.undoable.append((outcome.revision, {marker}))
    return marker


def _removed(world, machine, texts, outcome=None):
    world.owed -= texts
    if outcome and outcome.revision:
        machine.undoable.append((outcome.revision, set()))
    return " ".join(sorted(texts))


def _pick(machine, chance, area):
    """One of few, so that machines meet; by its markers, as ids differ from run to run."""

    def age(record):
        return sorted(int(marker[4:-1]) for marker in markers(record.text))

    machine.space.refresh()
    ordered = sorted(area.list(), key=age)
    return chance.choice(ordered[:1] * 2 + ordered[-2:] + ordered[-1:]) if ordered else None


def add_memory(world, machine, chance):
    # With few titles two machines pick one file name. Without one, the name has the marker.
    marker, title = world.new_marker(), chance.choice(("", "Quay", "Dock"))
    return _wrote(world, machine, marker, machine.space.memory.add(f"{marker} holds.", title))


def edit_memory(world, machine, chance):
    if memory := _pick(machine, chance, machine.space.memory):
        marker, kept = world.new_marker(), chance.choice(("", f"{memory.text}\n\n"))
        outcome = machine.space.memory.edit(memory.id, f"{kept}Also {marker}.")
        world.owed -= markers(memory.text) - markers(kept)
        return f"{_wrote(world, machine, marker, outcome)} in {memory.path}"
    return ""


def archive_memory(world, machine, chance):
    if memory := _pick(machine, chance, machine.space.memory):
        _removed(world, machine, set(), machine.space.memory.archive(memory.id))
    return memory and memory.path


def delete_memory(world, machine, chance):
    if memory := _pick(machine, chance, machine.space.memory):
        texts = markers(memory.text, memory.title)
        _removed(world, machine, texts, machine.space.memory.delete(memory.id))
        world.take_back(machine, texts)
    return memory and memory.path


def move_to_user_root(world, machine, chance):
    if memory := _pick(machine, chance, machine.space.memory):
        machine.space.workspace.move_memories(memory.id, to="User")
        world.take_back(machine, markers(memory.text, memory.title))
    return memory and memory.path


def add_line(world, machine, chance):
    space, marker = machine.space, world.new_marker()
    add = chance.choice((space.board.add, space.knowledge.context, space.knowledge.event))
    return f"{_wrote(world, machine, marker, add(f'See to {marker}'))} by {add.__name__}"


def change_task(world, machine, chance):
    board, marker = machine.space.board, world.new_marker()
    if not (task := _pick(machine, chance, board)):
        return ""
    if chance.random() < 0.3:
        board.set(task.id, chance.choice(("done", "cancelled")))
        return f"finished {task.text}"
    _wrote(world, machine, marker, board.set(task.id, text=f"Do {marker}"))
    return f"{marker} for {_removed(world, machine, markers(task.text))}"


def change_context(world, machine, chance):
    record, marker = machine.space.knowledge, world.new_marker()
    if not (entry := _pick(machine, chance, record)):
        return ""
    if chance.random() < 0.4:
        return _removed(world, machine, markers(entry.text), record.prune(entry.id))
    _wrote(world, machine, marker, record.correct(entry.id, f"Saw {marker}"))
    return f"{marker} for {_removed(world, machine, markers(entry.text))}"


def decide_for_team(world, machine, chance):
    space, marker = machine.space, world.new_marker()
    if chance.random() < 0.5:
        space.decisions.record(f"We chose {marker}.")
    else:
        space.team_memory.promote(space.team_memory.propose(f"We learned {marker}.").id)
    return _wrote(world, machine, marker)


def edit_outside(world, machine, chance):
    """In an editor. Spacekeeper finds out when it next looks."""
    machine.bring_back()
    files, marker = files_in(machine.folder), world.new_marker()
    memories = sorted(path for path in files if path.startswith("memory/"))
    path, line = chance.choice(
        (
            (f"memory/note-{chance.randrange(2)}.md", f"Noted {marker}.\n"),
            (chance.choice(memories[:3] or ["memory/first.md"]), f"\nAnd {marker}.\n"),
            ("tasks.md", f"- [ ] Mend {marker}\n"),
            ("knowledge/context.md", f"- 2026-03-02 editor: heard {marker}\n"),
            ("docs/notes.md", f"On {marker}.\n"),
        )
    )
    write(machine.folder, {path: files.get(path, b"") + line.encode()})
    return f"{_wrote(world, machine, marker)} in {path}"


def delete_outside(world, machine, chance):
    """A memory's file, or one line of a list."""
    machine.bring_back()
    files = files_in(machine.folder)
    memories = sorted(path for path in files if path.startswith("memory/"))
    path = chance.choice(("tasks.md", "knowledge/context.md", *memories[:2]))
    lines = files.get(path, b"").splitlines(keepends=True)
    if path in memories:
        gone, rest = files[path], None
    elif marked := [line for line in lines if markers(line)]:
        gone = chance.choice(marked)
        rest = b"".join(line for line in lines if line != gone)
    else:
        return ""
    write(machine.folder, {path: rest})
    return f"{_removed(world, machine, markers(gone))} in {path}"


def undo(world, machine, chance):
    if not machine.undoable:
        return (
            f"first, {chance.choice((add_memory, edit_memory, add_line))(world, machine, chance)}"
        )
    revision, texts = machine.undoable.pop(chance.choice((-1, -1, 0)))
    machine.space.undo(revision)
    world.taken_back -= machine.on_disk()
    world.take_back(machine, texts)
    return _removed(world, machine, texts)


def run_private_job(world, machine, chance):
    """A fact that an earlier job has proposed gets more evidence."""
    title, quote, fact = (world.new_marker() for _ in range(3))
    again = [job.fact for job in world.jobs if job.machine is machine and chance.random() < 0.3]
    fact = again[-1] if again else fact
    text = f"{fact.title()} approves {fact}."
    talk, said = Conversation(machine.home / "shop", f"s{title[4:-1]}"), f"Between {quote}: {text}"
    talk.person(f"Plan {title}").agent("Done.").person(said).agent("Noted.")
    world.model.turns = [{"text": {"memories": [{"text": text, "quote": said}]}}]
    private = {title, quote} if again else {title, quote, fact}
    world.personal |= private
    world.local |= private
    learned = machine.space.learning.learn(talk.path)
    world.jobs.append(Job(machine, learned.job.id, title, quote, fact))
    world.owed |= {title, fact} if learned.proposals else {title}
    return f"{title} {quote} {fact}, with {len(learned.proposals)} proposed"


def _job_of(world, machine, chance):
    if not any(job.machine is machine for job in world.jobs):
        run_private_job(world, machine, chance)
    return chance.choice([job for job in world.jobs if job.machine is machine])


def share_job(world, machine, chance):
    job = _job_of(world, machine, chance)
    machine.space.sync.sharing.share_job(job.id)
    world.personal -= {job.title, job.quote, job.fact}
    return job.title


def exclude_job(world, machine, chance):
    job = _job_of(world, machine, chance)
    machine.space.past_jobs.exclude(job.id)
    world.owed.discard(job.title)
    world.taken_back |= {job.title, job.quote} - world.ever_sent()
    return job.title


def propose(world, machine, chance):
    """As an agent of the team, whose proposals travel."""
    marker = world.new_marker()
    with Space.open(machine.folder, agent="scout") as agent:
        agent.memory.add(f"Perhaps {marker}.")
    return _wrote(world, machine, marker)


def decide(world, machine, chance):
    """A job's proposal, or a conflict. The person gives up only what the review shows to go."""
    inbox = machine.space.inbox
    if not (proposal := _pick(machine, chance, inbox)):
        return f"first, {chance.choice((propose, run_private_job))(world, machine, chance)}"
    changes = inbox.changes(proposal.id)
    now, then = markers(*(c.before for c in changes)), markers(*(c.after for c in changes))
    files = files_in(machine.folder)
    offered = markers(*(files.get(proposal.file_for(planned)) for planned in proposal.planned))
    if chance.random() < 0.35:
        inbox.reject(proposal.id)
        return f"rejected {_removed(world, machine, offered - now)}"
    inbox.apply(proposal.id)
    world.owed -= now - then
    world.personal -= offered & {job.fact for job in world.jobs}
    world.local -= offered & {job.fact for job in world.jobs}
    world.taken_back -= then
    return f"applied {' '.join(sorted(offered))}"
