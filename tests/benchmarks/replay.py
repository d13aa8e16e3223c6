"""Replays a real history: `python -m tests.benchmarks.replay FOLDER`.

Jobs are read oldest first by the built-in reader, and each proposal is applied as it comes. Before
a job is read, its commands meet the guards that are armed by then. A later repeat is a command that
fails in the way that a kept lesson answers; a good command is one that did not fail.
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from spacekeeper import Space, SpaceError
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.records.memory.patterns import matching
from spacekeeper.services.learning.traps import trap_at
from tests.benchmarks.real_jobs import oldest_first


def meet_the_guards(space, file, counts):
    transcript = open_transcript(file)
    memories = space.memory.list(project=space.projects.of(transcript.folder))
    for turn in (turn for turn in transcript.turns if turn.command and turn.speaker == "tool"):
        met = [memory for memory in memories if matching(memory.when, turn.command)]
        is_stopped = any(memory.guard for memory in met)
        if not turn.failed:
            counts.update(good=1, good_stopped=is_stopped)
        elif trap_at(turn).key in {memory.failure for memory in memories}:
            counts.update(repeats=1, repeats_stopped=is_stopped, repeats_told=bool(met))
        if is_stopped and not turn.failed:
            print(f"  stopped, though it worked: {turn.command[:100]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
        with Space.create(Path(scratch, "space")) as space:
            space.model.set(ModelChoice("builtin"))
            for file in oldest_first(parser.parse_args().folder):
                meet_the_guards(space, file, counts)
                try:
                    space.learning.learn(file)
                except SpaceError as error:
                    print(f"{file.name}: {error.message}")
                counts.update(jobs=1)
                for proposal in space.inbox.list():
                    memory = space.memory.proposed(proposal)
                    print(f"{proposal.headline}: {proposal.text} {memory and memory.when}")
                    space.inbox.apply(proposal.id)
            for repeat in space.effects.report().repeats[:12]:
                print(f"{repeat.summary}: {repeat.text}")
    said = (
        "{jobs} jobs. Of {repeats} later repeats, {repeats_stopped} were stopped and "
        "{repeats_told} met their memory. Of {good} good commands, {good_stopped} were stopped."
    )
    print(said.format_map(counts))


if __name__ == "__main__":
    main()
