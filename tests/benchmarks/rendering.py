"""Preparing a job and handing it back: `python -m tests.benchmarks.rendering [MEMORIES SKILLS]`.

The floors are `cp -r` of the rendered folder, and a walk in Python that stats each of its files.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spacekeeper import Space
from spacekeeper.services.runner.progress import Watch
from tests.benchmarks.core import milliseconds
from tests.benchmarks.corpus import write_memories

ROUNDS = 7


def write_skills(folder, count):
    for number in range(count):
        (skill := folder / f"skill-{number}" / "references").mkdir(parents=True)
        head = f"---\nname: skill-{number}\ndescription: Does task {number}.\n---\n"
        (skill.parent / "SKILL.md").write_text(head + "A step of the procedure.\n" * 40)
        (skill / "notes.md").write_text("A detail worth knowing.\n" * 40)


def stat_all(folder):
    for parent, _, names in os.walk(folder):
        for name in names:
            os.lstat(f"{parent}/{name}")


def timed_job(space, thread=""):
    """The job, the time until its agent starts, and the time after its agent has ended."""
    first = {}
    watch = Watch(
        on_progress=lambda progress: first.setdefault(progress.phase, time.perf_counter())
    )
    start = time.perf_counter()
    job = space.runner.run("Do nothing.", "idle", thread, watch=watch)
    end = time.perf_counter()
    assert job.state == "done", job.failure
    return job, (first["working"] - start) * 1000, (end - first["handing_back"]) * 1000


def measure(space, scratch):
    times = {name: [] for name in ("cp -r", "first job", "stat", "follow-up", "write-back")}
    for number in range(ROUNDS):
        os.sync()
        job, preparing, _ = timed_job(space)
        folder = space.runner.folder(job.thread)
        times["first job"].append(preparing)
        os.sync()
        copy = ["cp", "-r", folder, scratch / f"copy-{number}"]
        times["cp -r"].append(milliseconds(subprocess.check_call, copy))
        os.sync()
        _, preparing, ending = timed_job(space, job.thread)
        times["follow-up"].append(preparing)
        times["write-back"].append(ending)
        times["stat"].append(milliseconds(stat_all, folder))
    return {name: statistics.median(values) for name, values in times.items()}


def main(memories=10_000, skills=200):
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        os.environ["SPACEKEEPER_HOME"] = str(scratch / "home")
        write_memories(scratch / "space/memory", memories, per_folder=1000)
        write_skills(scratch / "space/skills", skills)
        with Space.create(scratch / "space") as space:
            space.profiles.add("idle", command="true")
            medians = measure(space, scratch)
    for name, floor, target in (
        ("first job", "cp -r", 1.5),
        ("follow-up", "stat", 2),
        ("write-back", "stat", 2),
    ):
        ratio = medians[name] / medians[floor]
        print(
            f"{name:<11}{medians[name]:7.0f} ms   {floor:<6}{medians[floor]:6.0f} ms   "
            f"{ratio:.2f} times (at most {target})"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
