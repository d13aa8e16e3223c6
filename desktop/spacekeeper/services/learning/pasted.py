"""The parts of a message that were pasted into it rather than said."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from spacekeeper.base.text.lists import item_on
from spacekeeper.services.learning.sentences import Span

_LOOKED_AT = 400  # Characters of a line; this keeps a huge line cheap.
_LINE = re.compile(r".+\n?")
_FENCE = re.compile(r"`{3,}|~{3,}|\"\"\"")
_OPENING_TAG = re.compile(r"\s*<([a-zA-Z][\w-]*)(?: [^<>]*)?>")
_PASTE_TAG = re.compile(r"<(pasted_content(?: [^<>\n]{0,200})?)>")
_QUOTED = re.compile(
    r'"[^"]{0,2000}"|“[^“”]{0,2000}”|「[^「」]{0,2000}」|(?<!\S)\'[^\n]{0,400}?\'(?!\w)'
)
_QUOTED_WORDS = 6
_MACHINE_LINE = re.compile(
    r"""^\s*(?:>|\$\s|//|/\*|<!--|@@|\+\+\+|diff\ --git|[{}|]|Traceback|File\ "|npm\ (?:ERR|WARN))
    | ^\s*\[?(?:\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:|\d\d:\d\d:\d\d|[A-Z][a-z]{2}\ +\d+\ \d\d:\d\d:)
    | ^\s*\[(?:\d\d?:\d\d|[\w.-]+\])
    | ^\W{0,3}(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|FAILED|FAIL|PASSED|CRITICAL)\b
    | ^\s*(?:error|warning|fatal|hint|panic|remote)(?:\[\w+\])?:
    | ^\s*[\w.]+(?:Error|Exception|Warning):
    | ^\s*at\ \S+\ ?\( | ^\S+\.\w+:\d+: | \blevel=\w+ | [{}]\s*$ | \);\s*$""",
    re.VERBOSE,
)
_MAIL_START = re.compile(
    r"""\s*(?:(?:From|Subject):\ \S | -+\ ?(?:Forwarded|Original)\ message | Begin\ forwarded
    | On\ .{5,80}\ wrote: | Dear\ [\w .]{2,40},\s*$ | (?:Hi|Hello)\ (?:all|team|everyone),\s*$)""",
    re.VERBOSE | re.IGNORECASE,
)
_OUTPUT = r"logs?|output|errors?|trace(?:back)?|stack|diff|results?"
_WRITING = (
    r"e-?mails?|mail|messages?|letter|doc(?:ument|umentation)?s?|readme|article|post|page|text"
    r"|ticket|issue|thread|transcript|minutes|notes|draft|review|comments?|reply|response|memo"
    r"|excerpt|snippet|file|spec|contract|newsletter|announcement|paragraph|feedback|handbook"
    r"|guide|report|changelog|chat|clause|section"
)
_INTRODUCTION = re.compile(
    rf"""(?:\b(?:here(?:['’]?s|\ is|\ are)|below\ (?:is|are)|this\ is|the\ following|got\ this
            |(?:see|read|from|at|found|check)\ (?:this|these))
          \b[^:.!?\n]{{0,50}}?\b(?:(?P<output>{_OUTPUT})|{_WRITING}|sent|wrote|said)
      | \b(?:summari[sz]e|translate|proofread|rewrite|rephrase|reword|shorten|polish|reply\ to
            |tidy(?:\ up)?|edit|review)\ (?:this|these|the\ following)
      | \b(?:pasted|pasting|forwarded|forwarding|copied\ from
            |wrote|writes|says|said|sent\ (?:me|us|this)))
    \b[^:.!?\n]{{0,70}}(?::(?!\S)|[.?]?[ \r]*$)""",
    re.VERBOSE | re.IGNORECASE,
)


def pasted_spans(text: str) -> list[Span]:
    """The pasted parts, in order and without overlap."""
    merged: list[Span] = []
    marked = list(_marked_pastes(text))
    typed = _blanked(text, marked)
    for span in sorted([*marked, *_blocks(typed, marked), *_quotations(typed)]):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def without_pasted(text: str) -> str:
    """The text with its pasted parts blanked out, so that positions stay as they were."""
    return _blanked(text, pasted_spans(text))


def _blanked(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "\n" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _marked_pastes(text: str) -> Iterator[Span]:
    """Claude Code repeats a paste's id in its closing tag, so that no paste can close itself."""
    position = 0
    while tag := _PASTE_TAG.search(text, position):
        closing = f"</{tag[1]}>"
        if text.find(closing, tag.end()) < 0:
            closing = "</pasted_content>"
        position = _after(text, closing, tag.end())
        yield Span(tag.start(), position)


def _quotations(text: str) -> Iterator[Span]:
    for found in _QUOTED.finditer(text):
        if len(found[0].split()) >= _QUOTED_WORDS or (found[0][0] == "「" and len(found[0]) > 15):
            yield Span(*found.span())


def _blocks(text: str, marked: list[Span]) -> Iterator[Span]:
    position = 0
    while line := _LINE.search(text, position):
        position, line_end = line.span()
        block = _block_from(text, position, line_end)
        if block:
            # What "here is the log:" announces is the marked paste, and ends with it.
            inside = bisect_left(marked, block.start, key=lambda paste: paste.start)
            if inside < len(marked) and not text[block.start : marked[inside].start].strip():
                block = marked[inside]
            yield block
        position = max(line_end, block.end if block else 0)


def _block_from(text: str, start: int, line_end: int) -> Span | None:
    line = text[start:line_end].rstrip("\n")
    if fence := _FENCE.search(line):
        return Span(start + fence.start(), _after(text, fence[0], start + fence.end()))
    head = line[:_LOOKED_AT]
    if tag := _OPENING_TAG.match(head):
        return Span(start, _after(text, f"</{tag[1]}>", start))
    is_indented_code = head.startswith(("    ", "\t")) and not item_on(head)
    if is_indented_code or _MACHINE_LINE.search(head):
        return Span(start, line_end)
    if _MAIL_START.match(head):
        return Span(start, len(text))
    if (introduction := _INTRODUCTION.search(line)) and _announces(introduction[0]):
        return _introduced(text, start + introduction.end(), bool(introduction["output"]))
    return None


def _announces(introduction: str) -> bool:
    """Without a colon, "she said" is mere talk."""
    return introduction.endswith(":") or not introduction.lower().startswith(
        ("sa", "wr", "sent", "this is")
    )


def _introduced(text: str, start: int, is_output: bool) -> Span | None:
    following = text[start : start + _LOOKED_AT]
    body = following.lstrip()
    if body.startswith(("```", "~~~", ">", '"', "“")):
        return None  # It marks its own end.
    if is_output:
        return Span(start, _after(text, "\n\n", start + len(following) - len(body)))
    if body.startswith("---"):
        return Span(start, _after(text, "\n---", start + len(following) - len(body) + 3))
    # Nothing tells where a pasted letter ends, so the rest of the message counts.
    return Span(start, len(text))


def _after(text: str, closing: str, start: int) -> int:
    found = text.find(closing, start)
    return len(text) if found < 0 else found + len(closing)
