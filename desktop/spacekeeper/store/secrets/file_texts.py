"""Finding and masking secrets in a file's text, however the file holds that text."""

import html
import io
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from spacekeeper.adapters.documents import formats
from spacekeeper.base.text.codec import decode_exactly, encode, encode_exactly
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.store.secrets.detection import Finding, mask

Find = Callable[[str], list[Finding]]

# Patterns are compiled when they are first needed, which most commands never do.
_MARKUP_START = r"(?is)\ufeff?\s*<(?:[a-z?]|!doctype|!--.{0,4000}?<html)"
_BETWEEN_TAGS = r"(?<=>)[^<>][^<]*"
# Word cuts a word into runs wherever it likes, and a web page into spans.
_INSIDE_A_LINE = (
    "t|r|rPr|rPrChange|delText|instrText|ins|del|hyperlink|smartTag|sdt[A-Za-z]*|fldSimple"
    "|span|a|b|i|u|em|strong|code|kbd|samp|tt|font|mark|small|sub|sup"
)
_LINE_BREAK = (
    rf"(?i)</(?!(?:\w+:)?(?:{_INSIDE_A_LINE})\s*>)"
    r"|<(?:\w+:)?(?:br|cr|tab|s|line-break|hr|p|div|li|tr|td|th|pre|h[1-6])[\s/>]"
)
# What people type is in these parts. The others are full of ids that look random.
_TYPED_PART = r"(?!customXml/|docProps/custom|META-INF/|settings\.xml).*\.xml"
_ASCII85_STREAM = r"stream\r?\n[!-uz\s]*+(~>)?"
_CONTROL_BYTE = rb"[\x01-\x08\x0e-\x1a]"


class Screened(NamedTuple):
    """What was found in a file, and the file with that masked."""

    findings: list[Finding]
    masked: bytes


def screen(content: bytes, find: Find, find_exact: Find | None = None) -> Screened:
    """Binary data is full of runs that look random, so it only meets `find_exact`."""
    find_exact = find_exact or find
    if formats.is_office(content):
        return _in_office(content, find, find_exact)
    if formats.is_pdf(content):
        text = formats.all_text_of_pdf(content)
        if found := find(text):  # It cannot be masked in place, so only its text is left.
            return Screened(found, encode(mask(text, found)))
        return _in_bytes(content, partial(_outside_streams, find, find_exact), find_exact)
    findings: list[Finding] = []
    for step in (_in_other_encoding, _in_bytes, _in_mixed_encodings):
        found, content = step(content, find, find_exact)
        findings += found
    return Screened(findings, content)


def _in_bytes(content: bytes, find: Find, find_exact: Find) -> Screened:
    text = decode_exactly(content)
    found, masked = _in_text(text, find_exact if "\0" in text and not is_utf8(text) else find)
    return Screened(found, encode_exactly(masked) if found else content)


def _outside_streams(find: Find, find_exact: Find, text: str) -> list[Finding]:
    """A PDF may spell a picture's bytes in letters, which are binary data all the same."""
    rest = re.sub(_ASCII85_STREAM, lambda run: " " * len(run[0]) if run[1] else run[0], text)
    return list({found.start: found for found in (*find_exact(text), *find(rest))}.values())


def _in_other_encoding(content: bytes, find: Find, _find_exact: Find) -> Screened:
    if (encoding := formats.other_encoding(content)) is None:
        return Screened([], content)
    found, masked = _in_text(content.decode(encoding, errors="replace"), find)
    return Screened(found, masked.encode(encoding, errors="replace") if found else content)


def _in_mixed_encodings(content: bytes, find: Find, _find_exact: Find) -> Screened:
    """PowerShell's `>>` adds UTF-16 to a file in any encoding."""
    if b"\0" not in content or re.search(_CONTROL_BYTE, content):
        return Screened([], content)
    text = content.replace(b"\0", b"").decode(errors="ignore")
    found = find(text)
    return Screened(found, mask(text, found).encode() if found else content)


def _in_text(text: str, find: Find) -> tuple[list[Finding], str]:
    shown: list[Finding] = []
    if re.match(_MARKUP_START, text):
        shown, text = _in_markup(text, find)
    written = find(text)
    return shown + written, mask(text, written)


def _in_markup(markup: str, find: Find) -> tuple[list[Finding], str]:
    """In the text as it is shown. A mask stands where its secret began, and every tag stays."""
    pieces: list[str] = []
    places: list[tuple[int, int]] = []
    starts, length, line_break = [], 0, re.compile(_LINE_BREAK)
    for match in re.finditer(_BETWEEN_TAGS, markup):
        after_last = places[-1][1] if places else match.start()
        gap = "\n" if line_break.search(markup, after_last, match.start()) else ""
        pieces.append(gap + html.unescape(match[0]))
        places.append(match.span())
        starts.append(length + len(gap))
        length += len(pieces[-1])
    text = "".join(pieces)
    findings = find(text)
    cuts: dict[int, list[tuple[int, int, str]]] = {}
    for finding in findings:
        first = max(0, bisect_right(starts, finding.start) - 1)
        for index in range(first, bisect_right(starts, finding.end - 1)):
            said = f"[masked: {finding.kind}]" if index == first else ""
            span = (max(0, finding.start - starts[index]), finding.end - starts[index])
            cuts.setdefault(index, []).append((*span, said))
    written, position = [], 0
    for index, spans in cuts.items():
        start, end = places[index]
        piece, kept, cursor = html.unescape(markup[start:end]), [], 0
        for cut_from, cut_to, said in spans:
            kept += [piece[cursor:cut_from], said]
            cursor = cut_to
        written += [markup[position:start], html.escape("".join(kept) + piece[cursor:], False)]
        position = end
    return findings, "".join(written) + markup[position:]


def _in_office(content: bytes, find: Find, find_exact: Find) -> Screened:
    findings: list[Finding] = []
    changed: dict[str, bytes] = {}
    for name, data in formats.office_parts(content):
        encoding = formats.wide_encoding(data) or "utf-8"
        markup = data.decode(encoding, errors="replace")
        shown, markup = _in_markup(markup, find if re.fullmatch(_TYPED_PART, name) else find_exact)
        # A link's address is an attribute.
        written = find(markup) if name.endswith(".rels") else find_exact(markup)
        if shown or written:
            findings += shown + [replace(finding, line=1) for finding in written]
            changed[name] = mask(markup, written).encode(encoding)
    return Screened(findings, _repacked(content, changed) if changed else content)


def _repacked(content: bytes, changed: dict[str, bytes]) -> bytes:
    import zipfile

    with zipfile.ZipFile(repacked := io.BytesIO(), "w") as packed:
        for name, data in formats.office_parts(content, with_media=True):
            # OpenDocument is known by its `mimetype`, which is never compressed.
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            packed.writestr(zipfile.ZipInfo(name), changed.get(name, data), method)
    return repacked.getvalue()
