"""`spacekeeper hook EVENT CONNECTION`, which agents run. It always ends soon, with exit code 0."""

import gc
import json
import os
import sys
import threading
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.connect import dialects
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.hooks import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from spacekeeper.services.connect.hook_space import HookSpace

_SECONDS, _SECONDS_AT_THE_END = 6, 2
_ENDS_OF_A_TURN = {"Stop": "block", "AfterAgent": "deny"}  # With the word that holds each back.
_STEPS = {"start": "brief", "subagent": "brief", "turn": "queue", "end": "queue"}
# A job that the app runs has its brief, and is captured, without hooks.
_IN_OWN_JOBS = ("before-tool", "after-tool", "turn")


def main(event: str, folder: str) -> "NoReturn":
    try:
        is_silenced = os.environ.get("SPACEKEEPER_JOB") and event not in _IN_OWN_JOBS
        if not (is_silenced or os.environ.get("SPACEKEEPER_BACKGROUND")):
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
    gc.disable()  # The process ends before garbage could matter.
    if event == "prompt":  # NumPy's idle threads would spin on the core that loads the model.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
    outcome: list[dict[str, Any] | Exception] = []

    def attempt() -> None:
        try:
            outcome.append(_answer(event, connection))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_SECONDS_AT_THE_END if event == "end" else _SECONDS)
    answer = outcome[0] if outcome else SpaceError("too_slow", f"The {event} hook ran out of time.")
    step = _STEPS.get(event, "tool")
    if isinstance(answer, Exception):
        error = _explained(answer, event)
        if event == "start":
            _say({"systemMessage": f"Spacekeeper gave no brief. {error.message}"})
            connection.enqueue("look")
        connection.fail(step, error.code, error.message)
    else:
        _say(dialects.spoken(connection.agent, answer))
        connection.succeed(step)
    if step != "tool" and connection.queued():
        connection.wake_worker()


def _answer(event: str, connection: Connection) -> "dict[str, Any]":
    try:
        payload = dict(json.loads(sys.stdin.buffer.read().strip() or b"{}"))
    except (ValueError, TypeError):
        # The brief needs nothing from it, and the worker finds the job all the same.
        payload = {}
    connection.agent = dialects.sender_of(payload, connection.agent)
    if connection.has_guest and dialects.has_its_own(connection.agent, connection):
        return {}
    payload = dialects.heard(connection.agent, payload)
    name = str(payload.get("hook_event_name") or "")
    hook = Hook(connection, payload, lambda: _space_of(connection))
    if event in ("start", "subagent"):
        from spacekeeper.services.learning import stoppage

        answer = _context("SessionStart" if event == "start" else "SubagentStart", hook.start())
        notice = (stoppage.notice(connection.space) or hook.reminder()) if event == "start" else ""
        return answer | ({"systemMessage": notice} if notice else {})  # For the person alone.
    if event == "before-tool":
        return _before_tool(hook, name)
    if event in ("turn", "end"):
        if not os.environ.get("SPACEKEEPER_JOB"):
            hook.finish(event)
        reason = hook.finish_check() if event == "turn" and name in _ENDS_OF_A_TURN else ""
        return {"decision": _ENDS_OF_A_TURN[name], "reason": reason} if reason else {}
    contexts = {"prompt": hook.prompt, "after-tool": hook.after_tool}
    if event not in contexts:
        raise SpaceError("config_changed", f"There is no hook {event!r}.")
    return _context(name, contexts[event]())


def _before_tool(hook: Hook, name: str) -> "dict[str, Any]":
    """It never allows: that would skip the person's own approval."""
    hook.before_tool()
    reason = hook.guard()
    if name != "PreToolUse":  # The other agents take context only after the tool.
        return {"decision": "deny", "reason": reason} if reason else {}
    denial = {
        "hookEventName": name,
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    }
    return {"hookSpecificOutput": denial} if reason else _context(name, hook.at_tool())


def _context(name: str, text: str) -> "dict[str, Any]":
    return (
        {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}} if text else {}
    )


def _space_of(connection: Connection) -> "HookSpace":
    from spacekeeper.space import Space

    return Space.for_hook(connection.space, connection.agent, connection.project)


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
