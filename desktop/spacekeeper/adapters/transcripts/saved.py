"""Telling, from the start of a saved transcript, which project and conversation it is of."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.records import Record, as_string, read_records
from spacekeeper.base.errors import SpaceError

_RECORDS_TO_A_HEADER = 50


def header_of(path: Path, is_header: Callable[[Record], bool]) -> Record:
    with suppress(SpaceError), closing(read_records(path)) as records:
        return next(filter(is_header, islice(records, _RECORDS_TO_A_HEADER)), {})
    return {}


def is_within(folder: object, project: Path) -> bool:
    path = Path(as_string(folder).replace("\0", ""))
    return path.is_absolute() and Path(os.path.realpath(path)).is_relative_to(project)


def job_at(path: Path, agent: str, session: object, folder: object = "") -> Iterator[EarlierJob]:
    with suppress(OSError):  # Agents delete their old transcripts at any time.
        status = path.stat()
        yield EarlierJob(
            path, agent, as_string(session), status.st_mtime, status.st_size, as_string(folder)
        )
