"""Opens a transcript of any known agent."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import cast

from spacekeeper.adapters.transcripts import chat, labelled_text, prompts
from spacekeeper.adapters.transcripts.catalog import FORMATS, TITLES
from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.adapters.transcripts.files import beginning
from spacekeeper.adapters.transcripts.injected import separate
from spacekeeper.adapters.transcripts.json_stream import MAX_RECORD_BYTES, values
from spacekeeper.adapters.transcripts.records import Records, as_records, read_records
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import BYTE_ORDER_MARK, well_formed

# Bookkeeping can come first, but a large file of something else must be refused quickly.
RECORDS_TO_RECOGNISE = 2_000


def open_transcript(path: Path, session: str = "") -> Transcript:
    """`session` picks one conversation from a file that holds many; `earlier_jobs` lists them.

    Damage further into the file raises `SpaceError` only when `turns` gets there.
    """
    start, records = beginning(path), Records(path)
    others = (row.reader for row in FORMATS if not row.is_json)
    if other := next((each for each in others if each.recognises_file(start)), None):
        transcript: Transcript = other.read_file(path, session)
    else:
        transcript = _read_json(records, is_list=start.lstrip().startswith("["))
    return finished(replace(transcript, turns=_with_left_out(transcript.turns, records)))


def open_pasted(text: str) -> Transcript | None:
    """A chat that was copied from somewhere. None if the text does not say who speaks."""
    text = well_formed(text).removeprefix(BYTE_ORDER_MARK)
    if labelled_text.recognises_file(text):
        return finished(labelled_text.read_lines(text.splitlines()))
    with suppress(SpaceError):
        messages = as_records([*values(BytesIO(text.encode()), Path())])
        if any(map(chat.recognises, messages)):
            return finished(chat.read({}, messages))
    return None


def finished(transcript: Transcript) -> Transcript:
    """What a format has read, with added context told from typed words, and each turn placed."""
    return replace(transcript, turns=_placed(_pieces(transcript.turns), transcript.rewinds))


def _placed(turns: Iterable[Turn], rewinds: set[int]) -> Iterator[Turn]:
    place = standing = 0
    for turn in turns:
        place += not turn.shares_place
        if turn.is_taken_back:
            rewinds.add(standing)
        else:
            standing = max(place, 1)
            yield replace(turn, place=standing)


def _with_left_out(turns: Iterable[Turn], records: Records) -> Iterator[Turn]:
    told = 0
    for turn in chain(turns, [Turn("injected", "")]):
        for _ in range(records.left_out - told):
            yield Turn("injected", f"[Left out: a record over {MAX_RECORD_BYTES // 10**6} MB]")
        told = records.left_out
        yield turn


def _pieces(turns: Iterable[Turn]) -> Iterator[Turn]:
    for turn in turns:
        for piece in separate(turn):
            for part in prompts.attributed(piece):
                yield replace(part, is_taken_back=True) if turn.is_taken_back else part


def _read_json(records: Records, *, is_list: bool) -> Transcript:
    path, readers = records.path, {row: row.reader for row in FORMATS if row.is_json}
    with closing(read_records(path)) as firsts:
        for record in islice(firsts, RECORDS_TO_RECOGNISE):
            for row, candidate in readers.items():
                if candidate.is_headless_output(record):
                    raise SpaceError(
                        "headless_log",
                        f"{path.name} is what a headless run printed, which leaves out the "
                        "prompts. Use the transcript that the agent saved.",
                    )
                if candidate.recognises(record):
                    if row.is_export and is_list:
                        message = f"{path.name} holds many chats of {row.title}, not one job."
                        raise SpaceError("many_chats", f"{message} `learn` reads them all.")
                    return cast(Transcript, candidate.read(record, records))
    known = ", ".join(title for agent, title in TITLES.items() if agent != "chat")
    raise SpaceError(
        "not_a_transcript",
        f"{path.name} holds no conversation that can be read. Use a transcript of {known}, "
        'or a JSON list of messages such as {"role": "user", "content": "…"}.',
    )
