"""Peak memory of `learn` on a large export: `python -m tests.benchmarks.exports [--mb N]`.

Each export is priced whole. Then every chat is taken out as for reading, with no model. It needs
`resource`, so not Windows.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from itertools import count
from pathlib import Path

from tests.support.exports import chatgpt, claude

MOST_MB = 300
# The emoji makes Python hold each character in four bytes.
EXCHANGE = ("Check the ferry times 🚢", "Route 12 leaves at noon, and takes an hour. " * 100 + "🚢")
READ = """
import resource, sys, time
from pathlib import Path
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.learning.earlier import transcripts_of
from spacekeeper.space import Space
with Space.create(Path(sys.argv[2])) as space:
    space.model.set(ModelChoice("openai", "http://127.0.0.1:9", "never-asked"))
    start = time.perf_counter()
    plan = space.past_jobs.earlier.plan_chats([Path(sys.argv[1])])
    priced = time.perf_counter() - start
    open_one = transcripts_of(plan)
    prompts = sum(t.speaker == "person" for n in range(len(plan.unread)) for t in open_one(n).turns)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(prompts, peak / 1e6, priced, time.perf_counter() - start - priced)
"""
EXCHANGES_A_CHAT = 20


def write(path, make, size):
    written = 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        for number in count(1):
            chat = json.dumps(make(f"chat-{number}", *EXCHANGE * EXCHANGES_A_CHAT))
            written += file.write(f"{',' if written else '['}{chat}".encode())
            if written >= size:
                file.write(b"]")
                break
    return number


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=1000)
    parser.add_argument("--only", choices=("chatgpt", "claude"))
    options, peaks = parser.parse_args(), []
    for make in (each for each in (chatgpt, claude) if options.only in (None, each.__name__)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "export.zip")
            chats = write(path, make, options.mb * 10**6)
            said = subprocess.check_output(
                [sys.executable, "-c", READ, path, Path(folder, "space")],
                env=os.environ | {"SPACEKEEPER_HOME": folder, "SPACEKEEPER_PERSON": "Benchmark"},
            )
        prompts, peak, priced, opened = map(float, said.split())
        assert prompts == chats * EXCHANGES_A_CHAT
        print(
            f"{make.__name__}: {options.mb:,} MB, {chats:,} chats, in {peak:.0f} MB; "
            f"priced in {priced:.0f} s, all taken out in {opened:.0f} s"
        )
        peaks.append(peak)
    sys.exit(max(peaks) >= MOST_MB)


if __name__ == "__main__":
    main()
