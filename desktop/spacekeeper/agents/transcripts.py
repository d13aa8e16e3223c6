"""Opens a transcript of any known agent. To add one, write a module and list it in `FORMATS`."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Protocol

from spacekeeper.agents import chat, claude_code, codex
from spacekeeper.agents.conversation import Transcript
from spacekeeper.agents.injected import separate
from spacekeeper.agents.records import Record, read_records
from spacekeeper.errors import SpaceError

# Bookkeeping can come first, but a large file of something else must be refused quickly.
RECORDS_TO_RECOGNISE = 2_000


class Format(Protocol):
    def recognises(self, record: Record) -> bool:
        """Whether this record shows that the file is in this format."""

    def is_headless_output(self, record: Record) -> bool:
        """Whether the agent printed this record, rather than saved it."""

    def read(self, first: Record, records: Iterable[Record]) -> Transcript:
        """`first` is the record that was recognised; `records` is the whole file."""


FORMATS: tuple[Format, ...] = (claude_code, codex, chat)


def open_transcript(path: Path) -> Transcript:
    """Damage further into the file raises `SpaceError` only when `turns` gets there."""
    found, first = _recognise(path)
    transcript = found.read(first, read_records(path))
    pieces = (piece for turn in transcript.turns for piece in separate(turn))
    return replace(transcript, turns=pieces)


def _recognise(path: Path) -> tuple[Format, Record]:
    with closing(read_records(path)) as records:
        for record in islice(records, RECORDS_TO_RECOGNISE):
            for candidate in FORMATS:
                if candidate.is_headless_output(record):
                    raise SpaceError(
                        "headless_log",
                        f"{path.name} is what a headless run printed, which leaves out the "
                        "prompts. Use the transcript in ~/.claude/projects or ~/.codex/sessions.",
                    )
                if candidate.recognises(record):
                    return candidate, record
    raise SpaceError(
        "not_a_transcript",
        f"{path.name} holds no conversation that can be read. Use a Claude Code or Codex "
        'transcript, or a JSON list of messages such as {"role": "user", "content": "…"}.',
    )
