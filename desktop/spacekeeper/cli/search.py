"""The commands that keep the search indexes, and the one through which the window asks them."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial

from spacekeeper.base.text.lines import counted
from spacekeeper.cli.arguments import flag
from spacekeeper.cli.commands import Answer, Arguments, Commands
from spacekeeper.cli.terminal import progress_line
from spacekeeper.space import Space

commands = Commands()
_MOST = 20


@commands.in_space(
    "index",
    flag("--download", "first fetch the model for searching by meaning"),
    flag("--background", "only fill in the missing vectors, at a low priority"),
)
def index(space: Space, arguments: Arguments) -> Answer:
    """Rebuild the search index, wait for its vectors, and pack history if that is due."""
    with progress_line(arguments) as show:
        if arguments.download:
            space.actor.require_person("download a model")
            space.meaning.download(partial(show, "Downloading"))
        if not arguments.background:
            space.reindex()
            space.repack()
        elif hasattr(os, "nice"):
            os.nice(10)
        encoded = space.meaning.fill(partial(show, "Indexing by meaning"))
    memories, by_meaning = space.memory.count(), space.meaning.is_available()
    how = "by words and by meaning" if by_meaning else "by words only"
    data = {"memories": memories, "meaning": by_meaning, "encoded": encoded}
    return Answer(data, f"Indexed {counted(memories, 'memory', 'memories')}, {how}.")


@commands.in_space("serve-search")
def serve_search(space: Space, _arguments: Arguments) -> Answer:
    """For the window's own use: search by meaning, a line of JSON at a time."""
    space.actor.require_person("serve the window's searches")
    searches: dict[str, Callable[[str], object]] = {
        "memories": lambda query: [memory.id for memory in space.memory.search(query, _MOST)],
        "files": lambda query: space.passages.search(query, _MOST),
        "jobs": lambda query: [hit.job.id for hit in space.past_jobs.search(query, _MOST)],
    }
    for line in sys.stdin:
        kinds, query = json.loads(line)
        found = {kind: searches[kind](query) for kind in kinds}
        print(json.dumps({"note": space.meaning.note, **found}), flush=True)
    return Answer({}, "")
