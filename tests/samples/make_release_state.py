"""How `release-state.zip` was made: run this with the Python of an install of commit 1a282f9.

It holds a space, a second space, a remote, a connected project and the user's home. Paths, and
the hashes of paths that name files, are placeholders, which `test_release_state.py` fills in.
The remote's trust is a hash of its address, so that is a neutral one, which git maps to a folder.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from spacekeeper.connect import registry

from spacekeeper import Space
from spacekeeper.store import clock

REMOTE = "file:///srv/harbour.git"
HASHED = ("Harbour", "Pottery", "shop", "shop/.claude/skills", "shop/.agents/skills")
MADE_AGAIN = ("home/spacekeeper/cache", "home/spacekeeper/rendered")
SKILL = "---\nname: trip\ndescription: Plans trips.\nallowed-tools: Bash\n---\nPack light.\n"
TRANSCRIPT = Path(__file__).with_name("transcripts") / "claude-code.jsonl"


def git(*words):
    return subprocess.run(["git", *words], check=True, capture_output=True).stdout


def fill(space, other):
    space.config.set_many({"search.meaning": "off", "memory.save_after_job": False}, "Set up")
    space.config.set_many(
        {"model.kind": "openai", "model.url": "http://127.0.0.1:8080/v1"}, "Set a model"
    )
    space.config.set("memory.apply_own_words", True)
    space.memory.add("Ferries leave at nine.", pin=True)
    other.memory.add("The kiln is fired on Mondays.")

    space.profiles.add("shell", command="sh -e")
    space.profiles.allow_secrets("shell", True)
    space.profiles.allow_space("shell", other.config.get("id"), True)

    (space.path / "skills/trip").mkdir(parents=True)
    (space.path / "skills/trip/SKILL.md").write_text(SKILL)
    space.refresh()
    space.skills.review("trip")

    for name in ("links", "paused", "quick"):
        space.routines.add(name, "echo Fine", "@daily")
    space.routines.pause("paused")
    space.routines.edit("quick", timeout="5m")
    space.runner.routines.run("links")
    space.runner.routines.run("check-in")

    space.team.form()
    space.threads.post(space.threads.new("Prices", ["shell"]).id, "Round them up?")
    with patch("platform.node", lambda: "laptop"):
        space.board.confirm(space.board.add("Count the pots", "shell").id)


def raise_an_item(space):
    with Space.open(space.path, agent="shell") as agent:
        agent.team_memory.propose("Round prices up.", thread="prices")
    later = clock.now() + timedelta(hours=49)
    with patch.object(clock, "now", lambda: later):
        space.tend()


def queue_a_job(space, project, home):
    """The worker's lock is held, so the event stays in the queue."""
    transcript = shutil.copy(TRANSCRIPT, home / "queued.jsonl")
    hooks = json.loads((project / ".claude/settings.local.json").read_bytes())["hooks"]
    payload = json.dumps({"session_id": "queued", "transcript_path": str(transcript)})
    with registry.lock(registry.name_for("worker", space.path)):
        command = hooks["SessionEnd"][0]["hooks"][0]["command"]
        subprocess.run(command, shell=True, input=payload.encode(), check=True)
        freeze(space.path.parent)


def freeze(root):
    places = {str(root): "@ROOT@", sys.executable: "@PYTHON@"}
    for name in HASHED:
        digest = hashlib.sha256(os.fsencode(root / name)).hexdigest()
        places |= {
            digest[:length]: f"@SHA{length}={name.replace('/', '+')}@" for length in (16, 12)
        }

    def neutral(content):
        for place, placeholder in places.items():
            content = content.replace(place.encode(), placeholder.encode())
        return content

    for history in root.glob("**/.space/history"):
        objects = git(f"--git-dir={history}", "cat-file", "--batch-all-objects", "--batch")
        assert neutral(objects) == objects, "History cannot hold a placeholder."
    target = Path(__file__).with_name("release-state.zip")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(root.rglob("*")):
            name = neutral(path.relative_to(root).as_posix().encode()).decode()
            if name.startswith(MADE_AGAIN) or path.suffix in (".lock", ".sample"):
                continue
            if path.is_file():
                archive.writestr(name, neutral(path.read_bytes()))
            elif not any(path.iterdir()):
                archive.mkdir(name)


def make(root):
    home, project = root / "home", root / "shop"
    home.mkdir()
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, HOME=str(home), SPACEKEEPER_HOME=str(home / "spacekeeper"))
    os.environ.update(
        SPACEKEEPER_PERSON="Ana", PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring"
    )
    git("init", project)
    git("init", "--template=", "--bare", root / "remote.git")
    git("config", "--global", f"url.{root}/remote.git.insteadOf", REMOTE)
    with Space.create(root / "Harbour") as space, Space.create(root / "Pottery") as other:
        fill(space, other)
        raise_an_item(space)
        space.sync.set_remote(REMOTE)
        space.sync.run()
        for agent in ("claude-code", "codex", "gemini-cli", "opencode"):
            space.connections.connect(agent, project)
    queue_a_job(space, project, home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        make(Path(folder).resolve())
