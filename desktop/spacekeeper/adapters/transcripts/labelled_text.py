"""A chat as it is copied from a page or written down: each message follows its speaker's name."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacekeeper.adapters.transcripts.conversation import Speaker, Transcript
from spacekeeper.adapters.transcripts.files import text_lines
from spacekeeper.adapters.transcripts.markdown_turns import Line, gather
from spacekeeper.base.text.lists import fence_after

_LABEL = re.compile(
    r"""(?P<heading>\#{1,6}\ )?(?P<bold>\*\*|__)?
    (?:(?P<person>you|user|human|me|prompt)
      |assistant|ai|chatgpt|claude|gemini|copilot|grok|response)
    (?P<verb>\ (?:said|responded))?
    (?:(?:[:：](?:\*\*|__)?|(?:\*\*|__)[:：])\s*|(?P<bare>(?:\*\*|__)?\s*$))""",
    re.I | re.X,
)


def recognises_file(beginning: str) -> bool:
    """Both must speak, as notes can begin a line with "User:" too. A page's own labels suffice."""
    if beginning.lstrip().startswith(("{", "[{", "[\n", "[\r", "[ ", "---")):
        return False
    labels = [found for _, found in _labelled(beginning.splitlines()) if found]
    asked = [found for found in labels if found["person"]]
    return bool(asked) and (len(asked) < len(labels) or bool(asked[0]["verb"]))


def read_file(path: Path, session: str) -> Transcript:
    return read_lines(text for _, text in text_lines(path))


def read_lines(texts: Iterable[str]) -> Transcript:
    return Transcript("chat", "", "", "", gather(_lines(texts)))


def _lines(texts: Iterable[str]) -> Iterator[Line]:
    speaker: Speaker | None = None  # What stands before the first name is the page's menus.
    for text, label in _labelled(texts):
        if label:
            speaker, text = "person" if label["person"] else "assistant", text[label.end() :]
            yield None
        if speaker:
            yield speaker, text


def _labelled(texts: Iterable[str]) -> Iterator[tuple[str, re.Match[str] | None]]:
    """A chat keeps to the style of its first label, so a dialogue inside a reply is only text."""
    fence, style = "", None
    for text in texts:
        label = _LABEL.match(text)
        marks = tuple(bool(label[part]) for part in ("verb", "heading", "bold")) if label else ()
        # A page's copy has no fences but those that were typed, which may never close.
        is_label = label and (not fence or marks[0]) and (label["bare"] is None or any(marks))
        if is_label and (style in (None, marks) or marks[0]):
            fence, style = "", marks
            yield text, label
        else:
            fence = fence_after(text, fence)
            yield text, None
