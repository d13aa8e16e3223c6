"""What a file's content must be for its kind: within the limits, and readable as it was meant."""

import re

from spacekeeper.adapters.documents.formats import check_unpacked_size
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly, text_or_none
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.base.text.lists import Outline
from spacekeeper.store.core import skill_switches
from spacekeeper.store.core.kinds import MEGABYTE, Form, kind_of

NOT_UTF8, LINE_ENDS, BAD_RECORD = FAULTS = ("not_utf8", "line_ends", "bad_record")
MOST_MEMORIES = 100_000
_OPENS_KEYS = r"\ufeff?\s*---[ \t]*\r?\n\w+:"


def check_content(path: str, content: bytes) -> None:
    check_size(path, len(content))
    check_unpacked_size(content)
    check_record(path, content)
    if not kind_of(path).is_memory:
        return
    if not path.lower().endswith((".md", ".markdown")):
        raise SpaceError("not_markdown", "Only Markdown (.md) files are memories.")
    if text_or_none(content) is None:
        raise SpaceError(NOT_UTF8, "It is not UTF-8 text. Save it again as UTF-8.")


def check_size(path: str, size: int) -> None:
    kind = kind_of(path)
    if size > kind.largest:
        thing = "A memory" if kind.is_memory else "A file"
        raise SpaceError(
            "too_large",
            f"{thing} can hold {kind.largest // MEGABYTE} MB ({kind.largest:,} bytes), "
            f"and this one has {size:,} bytes. Split it into smaller ones.",
        )


def too_many_memories() -> SpaceError:
    return SpaceError(
        "too_many",
        f"A space holds at most {MOST_MEMORIES:,} memories, archived ones included. "
        "Delete some, or start another space.",
    )


def check_record(path: str, content: bytes) -> None:
    """It raises, with the cause, for a record that would be misread. Any other file passes."""
    form, name = kind_of(path).form, path.rpartition("/")[2]
    if form in (Form.ANY, Form.MEMORY):
        return
    text = check_text(path, content)
    if form is Form.LIST and (lost := Outline(text).lost_item()):
        cause = f"opens a {lost.kind} that is never closed, and hides the list below it"
        raise SpaceError(BAD_RECORD, f"Line {lost.start + 1} of {name} {cause}. Close it.")
    has_keys = form is Form.KEYS and re.match(_OPENS_KEYS, text)
    if has_keys and not Document.parse(text).has_front_matter:
        raise SpaceError(
            BAD_RECORD, f"The keys at the top of {name} need a line of --- below them."
        )
    if form is Form.SWITCHES:
        skill_switches.parse(content)


def check_text(path: str, content: bytes) -> str:
    """It must be UTF-8, with line feeds or CRLF."""
    form, name, text = kind_of(path).form, path.rpartition("/")[2], decode_exactly(content)
    # What an agent replies may hold any character, so only how a message begins tells UTF-16.
    if not is_utf8(text) or "\0" in (text[:4] if form is Form.MESSAGE else text):
        raise SpaceError(NOT_UTF8, f"{name} is not UTF-8 text. Save it again as UTF-8.")
    hides_an_item = form is Form.LIST and re.search(r"\r[-*+#]", text)
    if hides_an_item or re.match(r"[^\n]*\r[^\r\n]", text):
        message = f"The lines of {name} end in a carriage return alone. Save it with line feeds."
        raise SpaceError(LINE_ENDS, message)
    return text
