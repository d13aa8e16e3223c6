"""Opens a transcript of any known agent. To add one, write a module and list it in `FORMATS`."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

from spacekeeper.adapters.transcripts import (
    aider,
    chat,
    claude_code,
    codex,
    gemini_cli,
    opencode,
    opencode_database,
    prompts,
    specstory,
)
from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.adapters.transcripts.files import beginning
from spacekeeper.adapters.transcripts.injected import separate
from spacekeeper.adapters.transcripts.json_stream import MAX_RECORD_BYTES
from spacekeeper.adapters.transcripts.records import Record, Records, read_records
from spacekeeper.base.errors import SpaceError

# Bookkeeping can come first, but a large file of something else must be refused quickly.
RECORDS_TO_RECOGNISE = 2_000


class Format(Protocol):
    def recognises(self, record: Record) -> bool:
        """Whether this record shows that the file is in this format."""

    def is_headless_output(self, record: Record) -> bool:
        """Whether the agent printed this record, rather than saved it."""

    def read(self, first: Record, records: Records) -> Transcript:
        """`first` is the record that was recognised; `records` is the whole file, each time."""


class FileFormat(Protocol):
    """One that is not JSON."""

    def recognises_file(self, beginning: str) -> bool: ...

    def read_file(self, path: Path, session: str) -> Transcript: ...


FORMATS: tuple[Format, ...] = (claude_code, codex, gemini_cli, opencode, chat)
FILE_FORMATS: tuple[FileFormat, ...] = (opencode_database, specstory, aider)


def open_transcript(path: Path, session: str = "") -> Transcript:
    """`session` picks one conversation from a file that holds many; `earlier_jobs` lists them.

    Damage further into the file raises `SpaceError` only when `turns` gets there.
    """
    start, records = beginning(path), Records(path)
    if other := next((each for each in FILE_FORMATS if each.recognises_file(start)), None):
        transcript = other.read_file(path, session)
    else:
        found, first = _recognise(path)
        transcript = found.read(first, records)
    turns = _placed(_pieces(transcript.turns, records), transcript.rewinds)
    return replace(transcript, turns=turns)


def _placed(turns: Iterable[Turn], rewinds: set[int]) -> Iterator[Turn]:
    place = standing = 0
    for turn in turns:
        place += not turn.shares_place
        if turn.is_taken_back:
            rewinds.add(standing)
        else:
            standing = max(place, 1)
            yield replace(turn, place=standing)


def _pieces(turns: Iterable[Turn], records: Records) -> Iterator[Turn]:
    told = 0
    for turn in chain(turns, [Turn("injected", "")]):
        for _ in range(records.left_out - told):
            yield Turn("injected", f"[Left out: a record over {MAX_RECORD_BYTES // 10**6} MB]")
        told = records.left_out
        for piece in separate(turn):
            for part in prompts.attributed(piece):
                yield replace(part, is_taken_back=True) if turn.is_taken_back else part


def _recognise(path: Path) -> tuple[Format, Record]:
    with closing(read_records(path)) as records:
        for record in islice(records, RECORDS_TO_RECOGNISE):
            for candidate in FORMATS:
                if candidate.is_headless_output(record):
                    raise SpaceError(
                        "headless_log",
                        f"{path.name} is what a headless run printed, which leaves out the "
                        "prompts. Use the transcript that the agent saved.",
                    )
                if candidate.recognises(record):
                    return candidate, record
    raise SpaceError(
        "not_a_transcript",
        f"{path.name} holds no conversation that can be read. Use a transcript of Claude "
        "Code, Codex, Gemini CLI, opencode, Aider or SpecStory, or a JSON list of messages "
        'such as {"role": "user", "content": "…"}.',
    )
