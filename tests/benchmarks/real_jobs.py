"""Reads a real history: `python -m tests.benchmarks.real_jobs FOLDER [--tokens | --replies DIR]`.

The folder holds transcripts in any format that `learn` reads; they are read oldest first, into one
space. The proposals are printed as JSON lines, to be judged. The reader is the built-in one, or:

--tokens       a model that never proposes anything; what was sent to it is counted
--replies DIR  whoever answers each `NAME.request` that appears there with a `NAME.reply`
--local FILE   a GGUF model
"""

import argparse
import hashlib
import json
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from spacekeeper import Space, SpaceError
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.transcripts.formats import open_transcript
from tests.support.scripted_model import ScriptedModel

CHARACTERS_PER_TOKEN = 4


class StandIn(ScriptedModel):
    def __init__(self, replies):
        super().__init__(then=self.reply_to)
        self.replies, self.asked, self.characters = replies, 0, 0

    def reply_to(self, request):
        self.requests.clear()
        text = f"{request.body['system']}\n\n{request.body['messages'][0]['content']}"
        self.asked, self.characters = self.asked + 1, self.characters + len(text)
        if not self.replies:
            return {"text": {"memories": []} if "memories" in request.body["system"] else "{}"}
        name = self.replies / hashlib.sha256(text.encode()).hexdigest()[:10]
        name.with_suffix(".request").write_text(text, encoding="utf-8")
        while not name.with_suffix(".reply").exists() and not self.closing.wait(0.2):
            pass
        return {"text": name.with_suffix(".reply").read_text(encoding="utf-8")}


def oldest_first(folder):
    started = {}
    for file in sorted(folder.iterdir()):
        with suppress(SpaceError):
            started[file] = open_transcript(file).started
    return sorted(started, key=started.get)


def read(space, files):
    """The file of each job's run."""
    sources = {}
    for file in files:
        try:
            learned = space.learning.learn(file)
        except SpaceError as error:
            print(json.dumps({"file": file.name, "error": error.message}))
            continue
        sources[learned.job.run] = file.name
        for item in learned.dropped:
            print(json.dumps({"file": file.name, "dropped": item.text, "why": item.reason}))
    return sources


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", action="store_true")
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--local")
    arguments = parser.parse_args()
    files, start = oldest_first(arguments.folder), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, StandIn(arguments.replies) as model:
        os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
        with Space.create(Path(scratch, "space")) as space:
            if arguments.tokens or arguments.replies:
                space.model.set(ModelChoice("anthropic", model.url, "stand-in"))
            elif arguments.local:
                space.model.set(ModelChoice("local", file=arguments.local))
            else:
                space.model.set(ModelChoice("builtin"))
            sources = read(space, files)
            proposals = space.inbox.list()
            for proposal in proposals:
                file = sources.get(proposal.summary.evidence.job)
                shown = {"text": proposal.text, "quote": proposal.quote, "jobs": proposal.jobs}
                print(json.dumps({"file": file, **shown}))
    tokens, seconds = model.characters // CHARACTERS_PER_TOKEN, round(time.monotonic() - start)
    totals = {"jobs": len(sources), "proposals": len(proposals), "requests": model.asked}
    print(json.dumps(totals | {"tokens": tokens, "seconds": seconds}))


if __name__ == "__main__":
    main()
