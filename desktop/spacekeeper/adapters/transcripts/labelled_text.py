"""A chat as it is copied from a page or written down: each message follows its speaker's name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from spacekeeper.adapters.transcripts.conversation import Speaker, Transcript, Turn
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
# ChatGPT's page names a custom GPT as its maker did.
_ANY_NAME = re.compile(r"(?:#{1,6} )?\S.{0,60} said:\s*$")
_UNDER_A_PROMPT = re.compile(r"(?:\nShow more)?\n{1,2}\d\d?:\d\d(?:\s[ap]m)?\Z", re.I)
_QUOTE = ("“", '"', ">")


def recognises_file(beginning: str) -> bool:
    """Both must speak, as notes can begin a line with "User:" too. A page's own labels suffice."""
    if beginning.lstrip().startswith(("{", "[{", "[\n", "[\r", "[ ", "---")):
        return False
    labels = _Labels()
    speakers = {speaker for speaker, _ in labels.split(beginning.splitlines())}
    return "person" in speakers and ("assistant" in speakers or labels.is_of_a_page)


def read_file(path: Path, session: str) -> Transcript:
    return read_lines(text for _, text in text_lines(path))


def read_lines(texts: Iterable[str]) -> Transcript:
    return Transcript("chat", "", "", "", _turns(texts))


class _Labels:
    """A chat keeps to the style of its first label, so a dialogue inside a reply is only text."""

    def __init__(self) -> None:
        self._style: tuple[bool, ...] = ()
        self._heard: set[Speaker] = set()
        self._last: Speaker | None = None
        self.stand_alone = False  # Each on a line of its own.

    @property
    def is_of_a_page(self) -> bool:
        return any(self._style[:1])

    def split(self, texts: Iterable[str]) -> Iterator[tuple[Speaker | None, str]]:
        """Each line without its label, and who begins to speak there, if anyone does."""
        fence = ""
        for text in texts:
            if (label := _LABEL.match(text)) and self._takes(label, fence):
                self._last, fence = "person" if label["person"] else "assistant", ""
                self._heard.add(self._last)
                yield self._last, text[label.end() :]
            elif self._awaits_any_name() and not label and _ANY_NAME.match(text):
                self._last, fence = "assistant", ""
                yield self._last, ""
            else:
                fence = fence_after(text, fence)
                yield None, text

    def _awaits_any_name(self) -> bool:
        return self.is_of_a_page and self._last == "person" and "assistant" not in self._heard

    def _takes(self, label: re.Match[str], fence: str) -> bool:
        style = tuple(bool(label[part]) for part in ("verb", "heading", "bold"))
        is_alone = label.end() == len(label.string)
        # A page's copy has no fences but those that were typed, which may never close.
        if (fence and not label["verb"]) or (label["bare"] is not None and not any(style)):
            return False
        if style == self._style:
            # A reply that quotes the person goes on in the same line, as that page's labels do not.
            return is_alone or not (label["verb"] and label["person"] and self.stand_alone)
        # A page's menus can look like a label. Once both have spoken, the style is sure.
        if self._style and (not label["verb"] or len(self._heard) > 1):
            return False
        self._style, self.stand_alone = style, is_alone
        return True


def _turns(texts: Iterable[str]) -> Iterator[Turn]:
    labels, before = _Labels(), ""
    for turn, after in pairwise(chain(gather(_lines(labels, texts)), [None])):
        assert turn
        is_answered = after is not None and after.speaker == "assistant"
        if not labels.is_of_a_page:
            yield turn
        elif before == "assistant" and turn.text.startswith(_QUOTE) and not is_answered:
            yield replace(turn, speaker="assistant")  # The reply itself wrote "You said:".
            continue
        else:
            yield turn if labels.stand_alone else replace(turn, text=_without_frame(turn.text))
        before = turn.speaker


def _lines(labels: _Labels, texts: Iterable[str]) -> Iterator[Line]:
    speaker: Speaker | None = None  # What stands before the first name is the page's menus.
    for begins, text in labels.split(texts):
        if begins:
            speaker = begins
            yield None
        if speaker:
            yield speaker, text


def _without_frame(text: str) -> str:
    """Claude's page puts a message's first words after its label too, and its time below it."""
    first, _, rest = text.partition("\n")
    is_preview = "".join(first.rstrip(".…").split()) in "".join(rest.split())
    return _UNDER_A_PROMPT.sub("", rest).strip() if rest and is_preview else text
