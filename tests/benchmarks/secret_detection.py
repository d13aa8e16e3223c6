"""How much secret detection catches, how often it is wrong, and how long it takes.

Takes the path of a script with `positives(seed)` and `negatives(seed)`, which each return
(kind, text, secret) cases.
"""

import argparse
import runpy
import time
from collections import Counter

from spacekeeper.store.secrets import scanner
from spacekeeper.store.secrets.detection import find_secrets, mask

CLEAN_MEMORY = (
    "---\nid: 0b6f0c1e-7a52-4c1d-9e33-5d2f8a41b7c0\nname: Release sign-off\ntype: fact\n"
    "source: runs/2026-03-02-prepare-release-1a2b3c4d.md\n---\n"
    "The release manager signs off every release, and nobody ships on a Friday. The checklist "
    "is in docs/releases/checklist.md; go through it the day before.\n"
)
AWKWARD_UNITS = ["plain words ", "a", "aB3-", "password ", "password=", "key: 1 ", "://a:", "eyJ"]


def report_accuracy(script, seeds):
    cases = runpy.run_path(script)
    positives = [case for seed in range(seeds) for case in cases["positives"](seed)]
    negatives = [case for seed in range(seeds) for case in cases["negatives"](seed)]
    missed = Counter(kind for kind, text, _ in positives if not find_secrets(text))
    alarms = Counter(kind for kind, text, _ in negatives if find_secrets(text))
    unclean = sum(bool(find_secrets(mask(text, find_secrets(text)))) for _, text, _ in positives)
    print(f"caught {len(positives) - missed.total()}/{len(positives)}; missed {dict(missed)}")
    print(f"false alarms {alarms.total()}/{len(negatives)} {dict(alarms)}")
    print(f"still flagged after masking {unclean}")


def cpu_seconds(text, repeats=1):
    start = time.process_time()
    for _ in range(repeats):
        find_secrets(text)
    return (time.process_time() - start) / repeats


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    scanner.warm_up()
    report_accuracy(arguments.script, arguments.seeds)
    print(f"a clean memory: {cpu_seconds(CLEAN_MEMORY, 2000) * 1000:.3f} ms")
    for unit in AWKWARD_UNITS:
        print(f"1 MB of {unit!r}: {cpu_seconds(unit * (1_000_000 // len(unit))):.2f} s")


if __name__ == "__main__":
    main()
