"""Scores search on question sets: `python -m tests.benchmarks.recall FOLDER`.

Each JSON file has `memories` (`id`, `text`) and `questions` (`query`, and the `relevant` ids).
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from spacekeeper import Space
from tests.benchmarks.core import milliseconds
from tests.benchmarks.corpus import write_memories


def ranks(cases, root, kind):
    """For each question, the place of its first relevant memory in the top ten, or None."""
    (root / "memory").mkdir(parents=True)
    for number, memory in enumerate(cases["memories"]):
        content = f"---\nid: {memory['id']}\n---\n{memory['text']}\n"
        (root / "memory" / f"{number}.md").write_text(content, encoding="utf-8")
    with Space.create(root) as space:
        space.config.set("search.meaning", kind)
        space.meaning.download()
        space.meaning.fill()
        for case in cases["questions"]:
            found = enumerate(space.memory.search(case["query"], 10), 1)
            yield next((rank for rank, memory in found if memory.id in case["relevant"]), None)


def warm_search(root, questions):
    """Milliseconds for each, at 10,000 memories."""
    write_memories(root / "memory", 10_000, per_folder=1000)
    with Space.create(root) as space:
        space.meaning.fill()
        asked = [f"Who looks after the {row.title}?" for row in space.memory.rows()[::100]]
        space.memory.search("A first search loads the vectors.")
        return [milliseconds(space.memory.search, query) for query in (*asked, *questions[:100])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--untimed", action="store_true")
    arguments = parser.parse_args()
    sets = [json.loads(file.read_bytes()) for file in sorted(arguments.folder.glob("*.json"))]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
        for kind in ("off", "english"):
            places = (Path(scratch, f"{kind}-{number}") for number in range(len(sets)))
            found = [r for pair in zip(sets, places, strict=True) for r in ranks(*pair, kind)]
            hits, total = list(filter(None, found)), len(found)
            tops = (f"hit@{n} {sum(rank <= n for rank in hits) / total:.3f}" for n in (1, 5, 10))
            reciprocal = sum(1 / rank for rank in hits) / total
            print(f"meaning {kind}, {total} questions:", *tops, f"MRR@10 {reciprocal:.3f}")
        if not arguments.untimed:
            questions = [case["query"] for case in sets[0]["questions"]]
            times = sorted(warm_search(Path(scratch, "large"), questions))
            median, slow = times[len(times) // 2], times[len(times) * 95 // 100]
            print(f"warm search at 10,000: median {median:.1f} ms, 95th percentile {slow:.1f} ms")


if __name__ == "__main__":
    main()
