"""Finding planted rewordings: `python -m tests.benchmarks.tidying FOLDER [--scale N]`.

The 50 pairs are model-written. The other 900 memories are from the `memories` of the JSON files in
FOLDER, and any pair among those counts as false, even one that does say the same thing twice.
"""

import argparse
import json
import os
import random
import tempfile
import time
from pathlib import Path

from spacekeeper import Space


def find_pairs(folder, scratch, kind):
    lines = Path(__file__).with_name("rewordings.txt").read_text(encoding="utf-8").splitlines()
    planted = {frozenset(line.split(" | ")) for line in lines}
    files = sorted(folder.glob("*.json"))
    others = [m["text"] for file in files for m in json.loads(file.read_bytes())["memories"]]
    texts = [
        *sorted(text for pair in planted for text in pair),
        *random.Random(1).sample(others, 900),
    ]
    (scratch / kind / "memory").mkdir(parents=True)
    for number, text in enumerate(texts):
        (scratch / kind / "memory" / f"{number}.md").write_text(text, encoding="utf-8")
    with Space.create(scratch / kind) as space:
        space.config.set("search.meaning", kind)
        space.meaning.download()
        found = [finding for finding, _ in space.tidying.run().proposals if finding.kept]
    pairs = {frozenset((finding.gone.text, finding.kept.text)) for finding in found}
    print(f"meaning {kind}: {len(pairs & planted)} of 50 found, {len(pairs - planted)} false pairs")


def time_pairing(count):
    """On random vectors, as encoding as many texts would take far longer than pairing them."""
    import numpy as np

    from spacekeeper.store.search.neighbours import close_pairs

    chance = np.random.default_rng(1)
    for size in (count // 10, count):
        topics = chance.standard_normal((200, 384), np.float32)
        matrix = topics[chance.integers(200, size=size)] + chance.standard_normal(
            (size, 384), np.float32
        )
        matrix[-50:] = matrix[:50] + 0.8 * chance.standard_normal((50, 384), np.float32)
        start = time.perf_counter()
        pairs = close_pairs(matrix / np.linalg.norm(matrix, axis=1, keepdims=True), 0.8)
        print(f"{size:,} vectors: {len(pairs)} of 50 pairs in {time.perf_counter() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
        for kind in ("english", "off"):
            find_pairs(arguments.folder, Path(scratch), kind)
    time_pairing(arguments.scale)


if __name__ == "__main__":
    main()
