"""Scores the built-in reader and the checks: `python -m tests.benchmarks.learning FOLDER`.

The folder holds `jobs.json`, and `score.py` with `score(jobs, proposals_per_job)`.
"""

import argparse
import json
import runpy
import time
from pathlib import Path

from spacekeeper.adapters.models.downloads import download
from spacekeeper.adapters.models.embedder import FILES
from spacekeeper.services.learning.builtin.reader import BuiltinReader
from spacekeeper.services.learning.reader import Known
from tests.support.reading import kept_from, turns_of


def proposals_for(job, reader):
    memories = [Known(str(index), "", text) for index, text in enumerate(job["memories"])]
    return [
        {"text": kept.text, "updates": None if kept.updates is None else int(kept.updates)}
        for kept in kept_from(reader, turns_of(job["messages"]), memories)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder
    jobs = json.loads((folder / "jobs.json").read_text(encoding="utf-8"))
    score = runpy.run_path(str(folder / "score.py"))["score"]
    download(FILES)
    reader = BuiltinReader()
    reader.margin("Loading the model is not timed.")
    started = time.perf_counter()
    proposals = [proposals_for(job, reader) for job in jobs]
    elapsed = time.perf_counter() - started
    reader.close()
    for name, value in score(jobs, proposals)._asdict().items():
        print(f"{name:10} {value:.2f}")
    print(f"{len(jobs)} jobs, {1000 * elapsed / len(jobs):.0f} ms a job")


if __name__ == "__main__":
    main()
