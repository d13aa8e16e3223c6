"""What the prompt hook gives: `python -m tests.benchmarks.prompts FILE [--cues FILE] [--half odd]`.

The file has `memories` (key, project, text) and `prompts` (project, text, needs, may). The cues are
a JSON object from a memory's key to its list. The weights were set on the even prompts.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from spacekeeper import Space


def scores(space, keys, prompts, scratch):
    given, needed, right, quiet = 0, 0, 0, 0
    for prompt in prompts:
        (folder := scratch / prompt["project"]).mkdir(exist_ok=True)
        hook = Space.for_hook(space.path, "claude-code", folder)
        found = {keys[path] for path in hook.needed_for(prompt["text"])}
        given += len(found)
        needed += len(found & {*prompt["needs"]})
        right += len(found & {*prompt["needs"], *prompt["may"]})
        quiet += not (prompt["needs"] or found)
    return {
        "needed, given": needed / sum(len(prompt["needs"]) for prompt in prompts),
        "given, right": right / max(given, 1),
        "quiet when none is needed": quiet / sum(not prompt["needs"] for prompt in prompts),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--cues", type=Path)
    parser.add_argument("--half", choices=("even", "odd"), default="odd")
    parser.add_argument("--meaning", default="english")
    arguments = parser.parse_args()
    cases = json.loads(arguments.file.read_bytes())
    cues = json.loads(arguments.cues.read_bytes()) if arguments.cues else {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
        with Space.create(Path(scratch, "space")) as space:
            space.config.set("search.meaning", arguments.meaning)
            space.meaning.download()
            keys = {}
            for each in cases["memories"]:
                added = space.memory.add(
                    each["text"], project=each["project"], cues=cues.get(each["key"])
                )
                keys[space.memory.get(added.id).path] = each["key"]
            space.meaning.fill()
            prompts = cases["prompts"][arguments.half == "odd" :: 2]
            found = scores(space, keys, prompts, Path(scratch))
    print(f"{len(prompts)} prompts: " + "; ".join(f"{k} {v:.2f}" for k, v in found.items()))


if __name__ == "__main__":
    main()
