"""Peak memory while reading each format: `python -m tests.benchmarks.transcripts [--mb N]`.

It needs `resource`, so not Windows.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

MOST_MB = 150
# The emoji makes Python hold each character in four bytes.
PROMPT, OUTPUT = "Check the ferry times 🚢", "Route 12 leaves at noon 🚢\n" * 100
READ = """
import resource, sys, time
from pathlib import Path
from spacekeeper.adapters.transcripts.formats import open_transcript
start = time.perf_counter()
turns = open_transcript(Path(sys.argv[1]), "ses_1" if sys.argv[1].endswith("db") else "").turns
prompts = sum(turn.speaker == "person" for turn in turns)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(prompts, peak / 1e6, time.perf_counter() - start)
"""


def lines(*records, end="\n"):
    return "".join(json.dumps(record, ensure_ascii=False) + end for record in records)


def claude_code(_number, output=OUTPUT):
    contents = (PROMPT, [{"type": "tool_result", "content": output}])
    return lines(*({"type": "user", "message": {"content": content}} for content in contents))


def codex(_number):
    return lines(
        {"type": "event_msg", "payload": {"type": "user_message", "message": PROMPT}},
        {"type": "response_item", "payload": {"type": "function_call_output", "output": OUTPUT}},
    )


def gemini_cli(number):
    return lines(
        {"id": f"u{number}", "type": "user", "content": PROMPT},
        {"id": f"g{number}", "type": "gemini", "content": OUTPUT},
    )


OPENCODE_PARTS = [{"type": "text", "text": PROMPT}, {"type": "tool", "state": {"output": OUTPUT}}]
# What comes first, each exchange, and what comes last.
FORMATS = {
    "Claude Code": ("", claude_code, ""),
    "Claude Code, 7 MB records": ("", lambda n: claude_code(n, OUTPUT * 2_400), ""),
    "Codex": ("", codex, ""),
    "Gemini CLI": (lines({"sessionId": "s", "projectHash": "p"}), gemini_cli, ""),
    "opencode export": (
        '{"info": {"id": "ses_1"}, "messages": [',
        lambda _: lines({"info": {"role": "user"}, "parts": OPENCODE_PARTS}, end=","),
        "{}]}",
    ),
    "Aider": (
        "# aider chat started at 2026-03-02 09:00:00\n",
        lambda _: f"\n#### {PROMPT}  \n\n{OUTPUT}",
        "",
    ),
    "SpecStory": ("", lambda _: f"_**User**_\n\n{PROMPT}\n\n---\n\n_**Agent**_\n\n{OUTPUT}\n", ""),
}


def write_text(path, size, name):
    first, exchange, last = FORMATS[name]
    with path.open("wb") as file:
        file.write(first.encode())
        for number in count(1):
            file.write(exchange(number).encode())
            if file.tell() >= size:
                break
        file.write(last.encode())
    return number


def write_database(path, size):
    parts = [json.dumps(part) for part in OPENCODE_PARTS]
    exchanges = size // len("".join(parts))
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE session (id, parent_id, directory, time_created);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
            CREATE INDEX by_session ON message (session_id, time_created, id);
            CREATE INDEX by_message ON part (message_id, id);
            INSERT INTO session VALUES ('ses_1', NULL, '', 0);
        """)
        for n in range(exchanges):
            database.execute(
                "INSERT INTO message VALUES (?, 'ses_1', ?, ?)", (n, n, '{"role": "user"}')
            )
            database.executemany(f"INSERT INTO part VALUES (?, {n}, ?)", enumerate(parts))
    return exchanges


def measure(name, path, exchanges):
    said = subprocess.run([sys.executable, "-c", READ, path], check=True, stdout=subprocess.PIPE)
    prompts, peak, seconds = map(float, said.stdout.split())
    assert prompts == exchanges, f"{name}: {prompts:,.0f} of {exchanges:,} prompts were read"
    print(f"{name:28}{path.stat().st_size / 1e6:5.0f} MB read in {peak:4.0f} MB, {seconds:.1f} s")
    path.unlink()
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=200)
    size = parser.parse_args().mb * 10**6
    # A child starts with its parent's peak, so this process must stay small.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
        text, database = Path(folder, "transcript"), Path(folder, "opencode.db")
        peaks = [
            measure(name, text, writer.submit(write_text, text, size, name).result())
            for name in FORMATS
        ]
        peaks.append(measure("opencode database", database, write_database(database, size)))
    sys.exit(max(peaks) >= MOST_MB)


if __name__ == "__main__":
    main()
