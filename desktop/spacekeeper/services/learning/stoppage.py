"""The note that says why reading has stopped. Hooks import this."""

import json
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from spacekeeper.records.jobs.jobs import Job
    from spacekeeper.store.core.change import Problem
    from spacekeeper.store.core.store import Store

STOPPED = "reading_stopped"
# After this many jobs have failed in a row, the fault is the model's and not a job's.
MOST_FAILED = 3

_TRY = "`spacekeeper model test` shows more."
_LATER = "Reading goes on by itself once it does."
# Our own words only: an agent's program is given these, and a service's text is untrusted.
_REMEDIES = {
    "no_model": "No background model is chosen. Choose one in Settings, or with "
    "`spacekeeper model set`.",
    "untrusted": "The model was set outside the app. If it is yours, run "
    "`spacekeeper model trust`.",
    "not_downloaded": "The model is not downloaded yet. Run `spacekeeper model set local`.",
    "daily_cap": "Today's cap on tokens is reached. Wait until tomorrow, or raise "
    "model.daily_tokens.",
    "logged_out": "The model's program is not logged in. Run `claude auth login` or `codex login`.",
    "not_installed": "The model's program is not installed. Install it, or choose another model.",
    "too_old": "The model's program is too old. Update it.",
    "bad_key": "The model's key is missing or was refused. Save a new one in Settings.",
    "model_not_found": "The model was not found. Check its name in Settings.",
    "no_credit": "The model's account has no credit left. Check its billing.",
    "plan_limit": "A limit of your plan is reached. Wait, or choose another model.",
    "rate_limit": "The model's service is limiting requests. Reading goes on by itself later.",
    **dict.fromkeys(
        ("unreachable", "unavailable", "timeout"), f"The model does not answer. {_LATER} {_TRY}"
    ),
}
_WITHOUT_OWN_REMEDY = ("untrusted", "not_downloaded")


def record(root: Path, job: "Job") -> None:
    """The reading of `job` has just ended with an error."""
    from datetime import date

    from spacekeeper.base.system.disk import write_atomically

    failed = [] if job.is_waiting else [*dict.fromkeys([*_note(root).get("failed", ()), job.id])]
    note = {"job": job.id, "failed": failed[-MOST_FAILED:], "day": str(date.today())}
    note |= {"code": job.error_code, "message": job.error}
    write_atomically(_file(root), json.dumps(note).encode())


def clear(root: Path) -> None:
    _file(root).unlink(missing_ok=True)


def notice(root: Path) -> str:
    """A line for the person whose connected job is starting, or nothing."""
    if not (note := _current(root)):
        return ""
    remedy = _REMEDIES.get(note["code"], f"The background model fails. {_TRY}")
    return f"Spacekeeper is not learning from your jobs. {remedy}"


def problems(store: "Store") -> "list[Problem]":
    from spacekeeper.store.core.change import Problem

    note = _current(store.root)
    if not note or note["code"] == "no_model":  # A space is sound without one.
        return []
    cause = _REMEDIES[note["code"]] if note["code"] in _WITHOUT_OWN_REMEDY else note["message"]
    return [Problem(STOPPED, "Background model", f"Reading has stopped. {cause}")]


def without_a_model(store: "Store") -> "list[Problem]":
    from spacekeeper.base.text.lines import counted
    from spacekeeper.records.jobs.jobs import Jobs
    from spacekeeper.store.core.change import Problem

    settings = store.settings
    if settings.text("model.kind") or not settings.switch("memory.save_after_job"):
        return []
    waiting = len(Jobs(store).waiting())
    message = f"{counted(waiting, 'job')} cannot be read yet. {_REMEDIES['no_model']}"
    return [Problem("no_model", "Background model", message)] if waiting else []


def _current(root: Path) -> "dict[str, Any]":
    """The note, unless what it says has passed."""
    if not (note := _note(root)):
        return {}
    from datetime import date

    from spacekeeper.base.errors import SpaceError
    from spacekeeper.records.jobs.jobs import job_in
    from spacekeeper.store.core.paths import SETTINGS_FILE
    from spacekeeper.store.core.settings import Settings

    try:
        settings = Settings.parse((root / SETTINGS_FILE).read_bytes())
    except (OSError, SpaceError):
        return {}
    if note["code"] == "switched_off" or not settings.switch("memory.save_after_job"):
        return {}
    if note["code"] == "daily_cap" and note["day"] != str(date.today()):
        return {}
    job = job_in(_file(root).parent, note["job"])
    if job is None or job.reading in ("done", "skipped"):
        return {}
    return note if len(note["failed"]) in (0, MOST_FAILED) else {}


def _note(root: Path) -> "dict[str, Any]":
    try:
        note = json.loads(_file(root).read_bytes())
        texts = {key: str(note[key]) for key in ("job", "day", "code", "message")}
        return {**texts, "failed": list(map(str, note["failed"]))}
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return {}  # The next reading that stops writes it anew.


def _file(root: Path) -> Path:
    return root / ".space" / "jobs" / "stopped.json"
