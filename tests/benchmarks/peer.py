"""The same notes in Spacekeeper and in basic-memory, each searching by words alone."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.benchmarks.core import seconds
from tests.benchmarks.corpus import write_memories

NOTES = 1000
QUERIES = [f"{a} {b}" for a in ("release", "invoice", "backup") for b in ("Friday", "slow", "docs")]
# Linux: a network of its own, with nothing in it but the loopback.
OFFLINE = ("unshare", "-rn", "sh", "-c", 'ip link set lo up; exec "$@"', "sh")
AIMS = {
    "first index, until search answers": 50,
    "cold command-line search": 15,
    "MCP: start to first answer": 8,
    "MCP: warm search": 10,
    "MCP: one write": 20,
    "MCP: memory": 2,
}


@dataclass
class Contestant:
    program: Path
    environment: dict
    indexing: list  # Commands.
    search: tuple
    search_tool: tuple  # Its name, and its arguments beside the query.
    write_tool: tuple

    def run(self, *words):
        done = subprocess.run(
            [*OFFLINE, self.program, *words], env=self.environment, check=True, capture_output=True
        )
        return done.stdout.decode()

    def find(self, query=QUERIES[0]):
        assert "signs off" in self.run(*self.search, query)

    def index(self):
        for words in self.indexing:
            self.run(*words)
        self.find()

    @contextmanager
    def served(self):
        words = [*OFFLINE[1:], str(self.program), "mcp"]
        command = StdioServerParameters(command=OFFLINE[0], args=words, env=self.environment)
        with start_blocking_portal() as portal:  # noqa: SIM117
            with portal.wrap_async_context_manager(Client(command)) as client:

                def call(tool, arguments):
                    result = portal.call(client.call_tool, tool, arguments)
                    assert not result.is_error, result.content
                    return str(result)

                yield call


def ours(scratch):
    write_memories(scratch / "space/memory", NOTES)
    place = {"SPACEKEEPER_HOME": f"{scratch}/home", "SPACEKEEPER_SPACE": f"{scratch}/space"}
    return Contestant(
        Path(sys.executable).with_name("spacekeeper"),
        # With no model in its home, it searches by words.
        place | {"HOME": str(scratch), "PATH": os.defpath + ":/usr/sbin", "LANG": "C.UTF-8"},
        [("init", f"{scratch}/space")],
        ("memory", "search", "--json"),
        ("search_memories", {"limit": 10}),
        ("propose_memory", lambda title, text: {"text": f"{title}. {text}"}),
    )


def theirs(scratch, program):
    write_memories(scratch / "notes", NOTES)
    settings = {"projects": {"main": {"path": f"{scratch}/notes"}}, "default_project": "main"}
    settings |= {"auto_update": False, "cloud_promo_opt_out": True, "logfire_enabled": False}
    (scratch / ".basic-memory").mkdir()
    (scratch / ".basic-memory/config.json").write_text(json.dumps(settings))
    quiet = {"BASIC_MEMORY_NO_PROMOS": "1", "BASIC_MEMORY_FORCE_LOCAL": "true"}
    quiet |= {"HF_HUB_OFFLINE": "1", "FASTMCP_CHECK_FOR_UPDATES": "off"}
    quiet |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LANG": "C.UTF-8"}
    return Contestant(
        program,
        quiet | {"HOME": str(scratch), "PATH": os.defpath + ":/usr/sbin"},
        [("reindex", "--search")],
        ("tool", "search-notes"),
        ("search_notes", {"search_type": "text", "output_format": "json", "page_size": 10}),
        ("write_note", lambda title, text: {"title": title, "content": text, "directory": "new"}),
    )


def megabytes_of(program):
    wanted = f"{program}\0mcp".encode()
    children = Path(f"/proc/{os.getpid()}/task").glob("*/children")
    ids = [number for file in children for number in file.read_text().split()]
    (server,) = (n for n in ids if wanted in Path(f"/proc/{n}/cmdline").read_bytes())
    return int(Path(f"/proc/{server}/statm").read_text().split()[1]) * 4096 / 1e6


def measure(who):
    figures = [seconds(who.index), statistics.median(seconds(who.find) for _ in range(3))]
    (search, options), (write, arguments) = who.search_tool, who.write_tool
    starts = []
    for _ in range(3):
        start = time.perf_counter()
        with who.served() as call:
            assert "signs off" in call(search, options | {"query": QUERIES[0]})
            starts.append(time.perf_counter() - start)
    with who.served() as call:
        searches = [seconds(call, search, options | {"query": query}) for query in QUERIES * 4]
        notes = (arguments(f"Berth {n}", f"It takes ferry {n}.") for n in range(20))
        writes = [seconds(call, write, note) for note in notes]
        memory = megabytes_of(who.program)
    return [*figures, *map(statistics.median, (starts, searches, writes)), memory]


def compare(scratch, program):
    """`program` is the peer's, in an environment of its own."""
    assert shutil.which("unshare"), "The peer is only run without a network."
    both = measure(ours(scratch / "ours")), measure(theirs(scratch / "theirs", program))
    print(f"{NOTES:,} notes: ours, the peer's (seconds or MB), and their ratio")
    for (name, aim), our, their in zip(AIMS.items(), *both, strict=True):
        print(f"  {name:36}{our:9.3f}{their:9.3f}{their / our:7.1f}  (aim {aim})", flush=True)
