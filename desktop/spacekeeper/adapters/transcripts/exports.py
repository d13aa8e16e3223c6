"""The chats in a data export, one at a time, however large it is."""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spacekeeper.adapters.transcripts.catalog import FORMATS, Format
from spacekeeper.adapters.transcripts.conversation import Transcript
from spacekeeper.adapters.transcripts.export_files import DAMAGE, damaged, files_of
from spacekeeper.adapters.transcripts.formats import finished
from spacekeeper.adapters.transcripts.json_stream import LEFT_OUT, MAX_ITEM_BYTES, list_items
from spacekeeper.adapters.transcripts.records import Record, as_record
from spacekeeper.base.errors import SpaceError

_WORD = "conversations"
_ITEMS_TO_RECOGNISE = 3


class Chat(NamedTuple):
    format: Format
    record: Record
    number: int  # Its place in the export.

    @property
    def changed(self) -> float:
        return float(self.format.reader.changed(self.record))

    @property
    def is_off_the_record(self) -> bool:
        return bool(self.format.reader.is_off_the_record(self.record))

    def transcript(self) -> Transcript:
        """Of the branch that was kept."""
        found = finished(self.format.reader.read(self.record, ()))
        return replace(found, session=found.session or f"{found.started} {self.number}")


def is_export(path: Path) -> bool:
    """Only its start is read. It raises for what cannot be opened."""
    with closing(files_of(path, _WORD)) as files:
        for name, file in files:
            try:
                with suppress(SpaceError), closing(list_items(file, name)) as items:
                    if any(map(_format_of, islice(items, _ITEMS_TO_RECOGNISE))):
                        return True
            except DAMAGE as error:
                raise damaged(name, error) from error
    return False


def chats(path: Path, tell: Callable[[str], object]) -> Generator[Chat, None, None]:
    """`tell` is given the cause of each part that cannot be read. The rest is read."""
    number = 0
    with closing(files_of(path, _WORD)) as files:
        for name, file in files:
            try:
                for place, item in enumerate(list_items(file, name), 1):
                    number += 1
                    if row := _format_of(item):
                        yield Chat(row, as_record(item), number)
                    elif item is LEFT_OUT:
                        tell(f"Chat {place:,} of {name} is over {MAX_ITEM_BYTES // 10**6} MB.")
                    else:
                        tell(f"Item {place:,} of {name} is not a chat.")
            except SpaceError as error:
                tell(error.message)
            except DAMAGE as error:
                tell(damaged(name, error).message)


def _format_of(item: object) -> Format | None:
    rows = (row for row in FORMATS if row.is_export)
    return next((row for row in rows if row.reader.recognises(as_record(item))), None)
