"""Listing and searching thousands of jobs: `python -m tests.benchmarks.past_jobs [JOBS]`.

Each time is also given as a ratio to reading every stored transcript once.
"""

import json
import os
import random
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from spacekeeper import Space
from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.jobs import line_of
from tests.benchmarks.core import seconds

TURNS, WORDS_IN_A_TURN, MEMORIES = 12, 60, 40


def fill(space, count):
    """Copies of one captured job, each with words of its own and a receipt for a brief."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioubcdfgklmnprst", k=6)) for _ in range(20_000)]
    for number in range(MEMORIES):
        space.memory.add(f"Pier {number} closes in winter.")
    first = space.past_jobs.capture(Transcript("codex", "s", "", "", iter([Turn("person", "Go")])))
    receipts.note(space._store, "codex", "s", "given", space.brief().given)
    receipt = receipts.folder_of(space._store) / f"{first.id}.jsonl"
    for number in range(count):
        texts = [" ".join(chance.choices(words, k=WORDS_IN_A_TURN)) for _ in range(TURNS)]
        turns = (Turn(("person", "assistant")[n % 2], text) for n, text in enumerate(texts))
        job = replace(first, id=f"{number:012x}", title=texts[0][:27], reading="done")
        (space.jobs.folder / f"{job.id}.job.json").write_text(json.dumps(asdict(job)))
        space.jobs.transcript_file(job.id).write_bytes(b"\n".join(map(line_of, turns)))
        receipt.with_stem(job.id).write_bytes(receipt.read_bytes())
    return words


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPACEKEEPER_HOME"] = folder
        with Space.create(Path(folder) / "space") as space:
            query = " ".join(fill(space, count)[:2])
            past, memory = space.past_jobs, space.memory.list()[0].path
            floor = seconds(lambda: [f.read_bytes() for f in space.jobs.transcripts.iterdir()])
            print(f"{count:,} jobs; reading their transcripts takes {floor * 1000:,.0f} ms")
            for name, work in {
                "list": space.jobs.list,
                "search": lambda: past.search(query),
                "usage": lambda: past.usage(memory),
            }.items():
                cold, warm = seconds(work), min(seconds(work) for _ in range(5))
                print(
                    f"{name}: first {cold:.2f} s, then {warm * 1000:.0f} ms ({warm / floor:.1f}x)"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
