"""Scores search on question sets: `python -m tests.benchmarks.recall FOLDER`.

Each JSON file has `memories` (`id`, `text`) and `questions` (`query`, and the `relevant` ids).
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from spacekeeper import Space


def ranks(cases, root):
    """For each question, the place of its first relevant memory in the top ten, or None."""
    (root / "memory").mkdir(parents=True)
    for number, memory in enumerate(cases["memories"]):
        content = f"---\nid: {memory['id']}\n---\n{memory['text']}\n"
        (root / "memory" / f"{number}.md").write_text(content, encoding="utf-8")
    with Space.create(root) as space:
        for case in cases["questions"]:
            found = enumerate(space.memory.search(case["query"], 10), 1)
            yield next((rank for rank, memory in found if memory.id in case["relevant"]), None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.json"))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
        found = [
            rank
            for file in files
            for rank in ranks(json.loads(file.read_bytes()), Path(scratch, file.stem))
        ]
    hits = list(filter(None, found))
    print(f"{len(found)} questions")
    for top in (1, 5, 10):
        print(f"hit@{top} {sum(rank <= top for rank in hits) / len(found):.3f}")
    print(f"MRR@10 {sum(1 / rank for rank in hits) / len(found):.3f}")


if __name__ == "__main__":
    main()
