"""Making links of some of the words in rendered Markdown. Safe on any thread."""

import html
import re
from collections import deque
from collections.abc import Callable, Iterable

# From plain text to the start, end and target of each link in it, in order.
FindLinks = Callable[[str], Iterable[tuple[int, int, str]]]
_TAG = re.compile(r"(<[^>]*>)")
_INLINE = re.compile(r"</?(?:span|strong|em|s)\b")


def with_links(body: str, find: FindLinks) -> str:
    """A link may run over several elements, as with a path in backticks and its line after it."""
    pieces, plain, is_linked = _TAG.split(body), [], False
    for number, piece in enumerate(pieces):
        if number % 2:
            is_linked = piece.startswith("<a ") or (is_linked and piece != "</a>")
            is_code = piece.startswith(("<code", "</code"))
            plain.append("`" if is_code else "" if _INLINE.match(piece) else "\n")
        else:
            plain.append("" if is_linked else html.unescape(piece))
    links, offset = deque(find("".join(plain))), 0
    for number, text in enumerate(plain):
        if text and not number % 2 and links and links[0][0] < offset + len(text):
            pieces[number] = _linked(text, offset, links)
        offset += len(text)
    return "".join(pieces)


def _linked(text: str, offset: int, links: deque[tuple[int, int, str]]) -> str:
    """Takes from `links` those that end in `text`."""
    parts, done = [], 0
    while links and links[0][0] < offset + len(text):
        start, end = max(links[0][0] - offset, 0), max(links[0][1] - offset, 0)
        words, target = html.escape(text[start:end], quote=False), html.escape(links[0][2])
        parts += [html.escape(text[done:start], quote=False), f'<a href="{target}">{words}</a>']
        done = end
        if end > len(text):
            break
        links.popleft()
    return "".join(parts) + html.escape(text[done:], quote=False)
