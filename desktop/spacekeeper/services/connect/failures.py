"""A failure in the background, kept on its connection with what the person can do about it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from spacekeeper.base.system.log import explained
from spacekeeper.services.connect.connection import Connection

_AGAIN = "It is tried again when an agent next starts."
_IN_SETTINGS = "Jobs are kept until then. Open Settings, or run `spacekeeper model show`."
_FIXES = {
    "no_space": "Put the space back, or open it in its new place and connect again.",
    "bad_settings": "Mend space.toml; `spacekeeper check` says where.",
    "bad_config": "Then connect again.",
    "config_changed": "Connect again.",
    "no_project": "Disconnect it, and connect the project in its new place.",
    "no_program": "Connect again.",
    "cache": "Run `spacekeeper index`.",
    "disk": f"Check the disk's free space and permissions. {_AGAIN}",
    "not_a_transcript": "The agent may have changed its format. Update Spacekeeper.",
    "copy_refused": "Mend or move what is in the way; what is missing is written anew.",
    "edit_overlooked": "To commit it: disconnect, commit, and connect again.",
    "reading_failed": "Retry it on the Jobs page, or with `spacekeeper job retry`.",
    "worker_died": f"{_AGAIN} If it stops again, try another background model.",
    **dict.fromkeys(("no_model", "untrusted", "not_downloaded"), _IN_SETTINGS),
    "no_keyring": "Jobs are kept until then.",
    "daily_cap": "The setting is model.daily_tokens.",
}


def fix_for(code: str) -> str:
    return _FIXES.get(code, _AGAIN)


@contextmanager
def recorded(step: str, connections: Sequence[Connection]) -> Iterator[None]:
    """One step's failure stops no other."""
    try:
        yield
    except Exception as error:
        failure = explained(error, f"worker, {step}")
        for connection in connections:
            connection.fail(step, failure.code, failure.message)
    else:
        for connection in connections:
            connection.succeed(step)
