"""`spacekeeper hook EVENT CONNECTION`, which agents run. It always ends soon, with exit code 0."""

import json
import os
import sys
import threading
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.connect import hooks
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.learning import stoppage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_SECONDS_FOR_BRIEF, _SECONDS = 6, 2
# The app's own background calls are no jobs, and it captures the jobs that it runs itself.
_SILENCED_BY = ("SPACEKEEPER_BACKGROUND", "SPACEKEEPER_JOB")


def main(event: str, folder: str) -> "NoReturn":
    try:
        if not any(map(os.environ.get, _SILENCED_BY)):
            connection = Connection(Path(folder))
            os.environ.update(connection.record["environment"])
            if event == "work":
                _work(connection)
            else:
                _run(event, connection)
    except Exception as error:
        print(f"spacekeeper: {_explained(error, event).message}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)  # Even if a thread is stuck on a disk that does not answer.


def _run(event: str, connection: Connection) -> None:
    outcome: list[dict[str, Any] | Exception] = []

    def attempt() -> None:
        try:
            outcome.append(_answer(event, connection))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_SECONDS_FOR_BRIEF if event in ("start", "prompt") else _SECONDS)
    answer = outcome[0] if outcome else SpaceError("too_slow", f"The {event} hook ran out of time.")
    step = {"start": "brief", "turn": "queue", "end": "queue"}.get(event, "tool")
    if isinstance(answer, Exception):
        error = _explained(answer, event)
        if event == "start":
            _say({"systemMessage": f"Spacekeeper gave no brief. {error.message}"})
            connection.enqueue("look")
        connection.fail(step, error.code, error.message)
    else:
        _say(answer)
        connection.succeed(step)
    if step != "tool":
        connection.wake_worker()


def _answer(event: str, connection: Connection) -> "dict[str, Any]":
    try:
        payload = dict(json.loads(sys.stdin.buffer.read().strip() or b"{}"))
    except (ValueError, TypeError):
        # The brief needs nothing from it, and the worker finds the job all the same.
        payload = {}
    context, name = "", payload.get("hook_event_name")
    if event == "start":
        context = hooks.start(connection, payload, lambda most: _brief(connection, most))
        name = "SessionStart"
    elif event == "prompt":
        context = hooks.prompt(connection, payload, lambda *asked: _matches(connection, *asked))
    elif event == "before-tool":
        hooks.before_tool(connection, payload)
    elif event == "after-tool":
        context = hooks.after_tool(connection, payload)
    elif event in ("turn", "end"):
        hooks.finish(connection, payload, event)
    else:
        raise SpaceError("config_changed", f"There is no hook {event!r}.")
    output = {"hookEventName": name, "additionalContext": context}
    answer: dict[str, Any] = {"hookSpecificOutput": output} if context else {}
    if event == "start" and (notice := stoppage.notice(connection.space)):
        answer["systemMessage"] = notice  # Shown to the person, and not to the agent.
    return answer


def _brief(connection: Connection, longest: int) -> "dict[str, Any]":
    from spacekeeper.space import Space

    return Space.brief_for_hook(connection.space, connection.agent, longest)


def _matches(
    connection: Connection, session: str, prompt: str, told: list[str]
) -> tuple[str, list[str]]:
    from spacekeeper.space import Space

    return Space.matches_for_hook(connection.space, connection.agent, session, prompt, told)


def _work(connection: Connection) -> None:
    from spacekeeper.services.connect.worker import WORKER, work_until_idle

    def one_round() -> None:
        from spacekeeper.space import Space

        with Space.open(connection.space, agent=WORKER) as space:
            space.supervisor.work()

    work_until_idle(connection.space, one_round)


def _say(answer: "dict[str, Any]") -> None:
    if answer:
        print(json.dumps(answer), flush=True)


def _explained(error: Exception, event: str) -> SpaceError:
    from spacekeeper.base.system.log import explained

    return explained(error, f"hook {event}")
