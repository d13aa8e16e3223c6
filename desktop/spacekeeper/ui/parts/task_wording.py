"""How a task is described to people."""

from spacekeeper.records.tasks import days
from spacekeeper.records.tasks.task import CAPTURED, OPEN, Task
from spacekeeper.store.core.actors import Actor
from spacekeeper.ui.widgets import wording

ICONS = {
    "captured": "circle-dashed",
    "open": "circle",
    "running": "circle-play",
    "done": "circle-check",
    "cancelled": "circle-slash",
}


def assignee(task: Task) -> str:
    return task.assignee_name or ("Any agent" if task.is_for_agents else "Anyone")


def raised_by(task: Task, me: Actor) -> str:
    name = wording.who(task.source, me).removeprefix("the agent ")
    return name and f"Raised by {name}"


def can_start(task: Task) -> bool:
    return bool(task.agent) and task.state in (CAPTURED, OPEN)


def start_label(task: Task) -> str:
    return "Start again" if task.run else "Confirm and start"


def alarm(task: Task) -> str:
    """What sets it apart from a task that only waits its turn."""
    if task.ended:
        return "Its job failed" if task.ended == "failed" else "Its job was stopped"
    return f"Was due {days.in_words(task.due)}" if task.due and task.is_overdue else ""


def due(task: Task) -> str:
    return f"Due {days.in_words(task.due)}" if task.due and not task.is_finished else ""


def standing(task: Task) -> str:
    if task.agent and task.state == CAPTURED:
        state = f"Confirming starts {task.agent} on this machine"
    elif task.agent and task.state == OPEN and not task.ended:
        state = "Its job did not finish" if task.run else "Confirmed, not started yet"
    else:
        state = f"{task.state.capitalize()} {task.finished}".strip()
    return " · ".join(filter(None, (state, alarm(task) or due(task))))
