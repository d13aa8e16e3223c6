"""Whether one of the space's own records can be read as it was meant."""

import re

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lists import Outline

NOT_UTF8, LINE_ENDS, BAD_RECORD = FAULTS = ("not_utf8", "line_ends", "bad_record")
ROSTER = "roster.md"

_LIST = (
    r"(?:roster|tasks|smriti|knowledge/(?:events|context)|decisions/log|threads/[^/]+/TASKS)\.md"
)
_WITH_KEYS = r"(?:(?:routines|agents)/[^/.][^/]*|threads/[^/]+/THREAD)\.(?i:md)"
_PROSE = (
    r"(?:charter|SPACE|CONTEXT|AGENTS|GUARDRAILS|TOOLS|USER|(?:goals|threads)/[^/]+/(?i:GOAL)"
    r"|(?:workflows|decisions|knowledge/(?i:ledgers))/.+|knowledge/\w+)\.(?i:md)"
)
_MESSAGE = r"threads/[^/]+/messages/.+\.md"
_SWITCHES, _SHARE = r"skills/skills\.toml", r"shared/\.records/.+\.toml"
_RECORD = re.compile("|".join((_LIST, _WITH_KEYS, _PROSE, _MESSAGE, _SWITCHES, _SHARE)))
_OPENS_KEYS = r"\ufeff?\s*---[ \t]*\r?\n\w+:"


def check_record(path: str, content: bytes) -> None:
    """It raises, with the cause, for a record that would be misread. Any other file passes."""
    if not _RECORD.fullmatch(path):
        return
    name = path.rpartition("/")[2]
    text = check_text(path, content)
    if re.fullmatch(_LIST, path) and (lost := Outline(text).lost_item()):
        cause = f"opens a {lost.kind} that is never closed, and hides the list below it"
        raise SpaceError(BAD_RECORD, f"Line {lost.start + 1} of {name} {cause}. Close it.")
    has_keys = re.fullmatch(_WITH_KEYS, path) and re.match(_OPENS_KEYS, text)
    if has_keys and not Document.parse(text).has_front_matter:
        raise SpaceError(
            BAD_RECORD, f"The keys at the top of {name} need a line of --- below them."
        )
    if re.fullmatch(_SWITCHES, path):
        from spacekeeper.store.core import skill_switches

        skill_switches.parse(content)


def check_text(path: str, content: bytes) -> str:
    """It must be UTF-8, with line feeds or CRLF."""
    name = path.rpartition("/")[2]
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = "\0"
    # What an agent replies may hold any character, so only how a message begins tells UTF-16.
    if "\0" in (text[:4] if re.fullmatch(_MESSAGE, path) else text):
        raise SpaceError(NOT_UTF8, f"{name} is not UTF-8 text. Save it again as UTF-8.")
    hides_an_item = re.fullmatch(_LIST, path) and re.search(r"\r[-*+#]", text)
    if hides_an_item or re.match(r"[^\n]*\r[^\r\n]", text):
        message = f"The lines of {name} end in a carriage return alone. Save it with line feeds."
        raise SpaceError(LINE_ENDS, message)
    return text
