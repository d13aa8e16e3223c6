"""What the built-in reader picks from real chats: `python -m tests.benchmarks.real_chats FOLDER`.

The folder holds transcripts in any format that `learn` reads. The picks are printed to be judged.
"""

import argparse
import os
import tempfile
from pathlib import Path

from spacekeeper import Space
from spacekeeper.models.base import ModelChoice


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files, turns, picks = sorted(parser.parse_args().folder.iterdir()), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
        with Space.create(Path(scratch, "space")) as space:
            space.model.set(ModelChoice("builtin"))
            for file in files:
                learned = space.learning.learn(file)
                turns += sum(turn.speaker == "person" for turn in space.jobs.turns(learned.job.id))
                picks += len(learned.proposals)
                for proposal in learned.proposals:
                    print(f"{file.name}: {proposal.text}")
    print(f"{picks} picks in {turns} turns of {len(files)} chats: {100 * picks / turns:.1f} in 100")


if __name__ == "__main__":
    main()
