"""A connected project, driven as an agent drives it: by the commands in its config."""

import json
import subprocess
import time
from pathlib import Path

from spacekeeper.services.connect import registry

HOOK_FILES = {
    "claude-code": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini-cli": ".gemini/settings.json",
}


def hook_command(project, agent, event, tool=""):
    """Of our hooks for the event, the one that takes this tool, or else the first."""
    groups = json.loads((project / HOOK_FILES[agent]).read_bytes())["hooks"][event]
    ours = [group for group in groups if " hook " in group["hooks"][0]["command"]]
    taking = (group for group in ours if tool in group.get("matcher", "").split("|"))
    return next(taking, ours[0])["hooks"][0]["command"]


def run_hook(project, event, agent="claude-code", *, stdin=None, **fields):
    """Its answer. A hook must never fail."""
    payload = {"session_id": "s-1", "cwd": str(project), "hook_event_name": event} | fields
    done = subprocess.run(
        hook_command(project, agent, event, fields.get("tool_name", "")),
        shell=True,
        input=json.dumps(payload, default=str).encode() if stdin is None else stdin,
        capture_output=True,
        cwd=project,
        timeout=30,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or b"{}")


def brief_from(project, agent="claude-code"):
    return run_hook(project, "SessionStart", agent)["hookSpecificOutput"]["additionalContext"]


def workers():
    """The ids of this user's workers, where the system lists processes as files."""
    ours = f"hook\0work\0{registry.folder()}".encode()
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [int(file.parent.name)] if ours in file.read_bytes() else []
        except OSError:
            continue
    return found


def wait_until(condition, patience=120):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def wait_for_worker():
    def is_busy(connection):
        is_due = connection.queued() and not connection.read("error-worker")
        return is_due or registry.is_working(connection.space)

    wait_until(lambda: not workers() and not any(map(is_busy, registry.every())))


def tree(folder):
    """Every file's bytes, and every folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
