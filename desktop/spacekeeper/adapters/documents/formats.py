"""The text in a Markdown, text, CSV, HTML, PDF, DOCX, XLSX or PPTX file."""

import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import BYTE_ORDER_MARK, decode_exactly, text_or_none
from spacekeeper.base.text.lines import is_utf8

if TYPE_CHECKING:
    from zipfile import ZipInfo

    from pypdf import PageObject, PdfReader

    from spacekeeper.adapters.documents.package import Package

# Markup and packed files, whose text has other lines than the file.
CONVERTED = (".pdf", ".docx", ".xlsx", ".pptx", ".html", ".htm")
TABLES = (".csv", ".tsv")
NAMES = "Markdown, text, CSV, HTML, PDF, DOCX, XLSX or PPTX"
_LARGEST_MARKUP = 50 * 1024 * 1024
_LARGEST_WITH_MEDIA = 250 * 1024 * 1024
_MOST_CHARACTERS = 50 * 1024 * 1024
_MOST_PAGES = 10_000
_UNPRINTABLE = "[\x00-\x08\x0e-\x1f\ud800-\udfff]"
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_WORD_PART = "word/document.xml"
_OFFICE_PARTS = {_WORD_PART, "[Content_Types].xml", "content.xml"}
_MARKUP_PARTS = (".xml", ".rels")
_READ = f"save it as {NAMES}."
_LOCKED = "it is locked with a password. Save a copy without one."
# Office 97's container, which today's Office uses for encrypted files.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# Ligatures such as "ﬁ", and Arabic letters in their joined shapes. Nobody types those.
_TYPESET = "[\ufb00-\ufdff\ufe70-\ufefc]+"


class Text(NamedTuple):
    text: str
    pages: tuple[int, ...] = ()  # The line on which each page or slide begins.
    had_secret: bool = False  # It is masked here, and still in the file.


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def plain_text(path: str, data: bytes) -> str | None:
    """None unless the file is its own text, in UTF-8."""
    if suffix_of(path) in CONVERTED or is_pdf(data) or (text := text_or_none(data)) is None:
        return None
    return text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")


def foreign_text(data: bytes) -> str | None:
    """Text in whatever encoding another program saved it, with line feeds. None if it is none."""
    if encoding := other_encoding(data):
        text: str | None = data.decode(encoding, errors="replace")
    else:
        text = text_or_none(data)
    return text and _with_line_feeds(text.removeprefix(BYTE_ORDER_MARK))


def text_in(path: str, data: bytes) -> Text:
    """It raises `no_text`, with the cause, for a file that has none."""
    name, suffix = PurePosixPath(path).name, suffix_of(path)
    try:
        if (plain := plain_text(path, data)) is not None:
            found = Text(plain)
        else:
            found = _READERS.get(".pdf" if is_pdf(data) else suffix, _other)(data)
            found = found._replace(text=re.sub(_UNPRINTABLE, "", found.text))
    except SpaceError as error:
        raise SpaceError(error.code, f"{name} has no readable text: {error.message}") from error
    except Exception as error:  # Each library has its own errors for a damaged file.
        cause = f"it is damaged, or is no {suffix[1:].upper() or 'text'} file."
        cause += " If it opens elsewhere, save a new copy there."
        raise SpaceError("no_text", f"{name} has no readable text: {cause}") from error
    if not found.text.strip():
        cause = "it is empty" + ", or holds only pictures or charts" * (suffix in CONVERTED)
        raise SpaceError("no_text", f"{name} has no readable text: {cause}.")
    return found


def is_pdf(data: bytes) -> bool:
    """Readers allow a few bytes before its header; a text that only mentions one has no end."""
    return data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"%%EOF" in data[-1024:])


@lru_cache(maxsize=1)  # A file meets the gate several times on its way in.
def all_text_of_pdf(data: bytes) -> str:
    """Whatever can be read: pages, comments, links, form fields and the file's properties."""
    texts: list[str] = []
    with suppress(Exception):  # What was read before the damage or the limit still counts.
        reader = _open_pdf(data)
        with suppress(Exception):
            texts += _typed_in_pdf(reader)
        size = 0
        for page in reader.pages[:_MOST_PAGES]:
            with suppress(Exception):
                texts.append(_printed(page))
                if (size := size + len(texts[-1])) > _MOST_CHARACTERS:
                    break
    return re.sub(_UNPRINTABLE, "", _with_line_feeds("\n".join(texts)))


def is_office(data: bytes) -> bool:
    """Word's, Excel's and PowerPoint's files, and OpenDocument's."""
    return any(part.filename in _OFFICE_PARTS for part in _packed_parts(data))


def office_parts(data: bytes, *, with_media: bool = False) -> Iterator[tuple[str, bytes]]:
    """Each sound part by name, as far as the limit on unpacking leaves room for it."""
    import zipfile

    markup_room, media_room = _LARGEST_MARKUP, _LARGEST_WITH_MEDIA if with_media else 0
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        for part in packed.infolist():
            is_markup = part.filename.endswith(_MARKUP_PARTS)
            # Only these two methods unpack no more than is asked for.
            is_bounded = part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if not is_bounded or part.file_size > (markup_room if is_markup else media_room):
                continue
            markup_room -= part.file_size * is_markup
            media_room -= part.file_size * (not is_markup)
            try:
                with packed.open(part) as opened:
                    content = opened.read(part.file_size)
            except Exception:  # zipfile and zlib have many errors for a damaged part.
                continue
            yield part.filename, content


def check_unpacked_size(data: bytes) -> None:
    """A Word file that is too large to read could not be checked for secrets either."""
    parts = _markup_parts(data)
    if any(part.filename == _WORD_PART for part in parts):
        _require_room(parts)


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, known by its mark or by the zero bytes beside plain letters."""
    for encoding in _WIDE:
        if data.startswith(BYTE_ORDER_MARK.encode(encoding)):
            return encoding
    if b"\0" not in data:
        return None
    sample, plain = data[:65536], {}
    for encoding in _WIDE:
        text = sample.decode(encoding, errors="replace")[:-1]  # The last may be cut in two.
        if not re.search("[\x00-\x08\ufffd]", text):
            plain[encoding] = len(text.encode("ascii", errors="ignore"))
    best = max(plain, key=plain.__getitem__, default=None)
    return best if best and plain[best] >= 6 else None


def other_encoding(data: bytes) -> str | None:
    """Of text as Excel and Notepad save it. None for UTF-8, and for what is no text."""
    if wide := wide_encoding(data):
        return wide
    if b"\0" in data[:8192] or is_utf8(decode_exactly(data)):
        return None
    if _looks_western(data):
        return "cp1252"
    from charset_normalizer import from_bytes

    guess = from_bytes(data).best()
    return guess.encoding if guess else None


def _packed_parts(data: bytes) -> list["ZipInfo"]:
    if not data.startswith(b"PK"):
        return []
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            return packed.infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return []


def _open_pdf(data: bytes) -> "PdfReader":
    import logging

    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It reports each flaw that it mends.
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise SpaceError("no_text", _LOCKED)
    return reader


def _typed_in_pdf(reader: "PdfReader") -> Iterator[str]:
    properties = reader.metadata
    for key in ("/Title", "/Subject", "/Keywords"):
        if properties and key in properties:
            yield str(properties[key])
    for page in reader.pages[:_MOST_PAGES]:
        for annotation in page.annotations or ():
            entries = annotation.get_object()
            yield from (str(entries[key]) for key in ("/Contents", "/V") if key in entries)
            if "/A" in entries and "/URI" in entries["/A"]:
                yield str(entries["/A"]["/URI"])
    yield from filter(None, (reader.get_form_text_fields() or {}).values())


def _printed(page: "PageObject") -> str:
    return re.sub(_TYPESET, lambda run: unicodedata.normalize("NFKC", run[0]), page.extract_text())


def _filled_in(page: "PageObject") -> Iterator[str]:
    """A form's answers and people's comments lie over the page, and are not in its text."""
    with suppress(Exception):  # A flaw in these must not cost the page.
        for annotation in page.annotations or ():
            own = annotation.get_object()
            if own.get("/Subtype") == "/Widget":
                field = own if "/T" in own or "/Parent" not in own else own["/Parent"]
                value = field["/V"] if "/V" in field else ""  # noqa: SIM401 (`get` does not resolve)
                if isinstance(value, str) and value not in ("", "/Off"):
                    yield f"{field['/TU' if '/TU' in field else '/T']}: {value.removeprefix('/')}"
            elif own.get("/Subtype") not in ("/Link", "/Popup") and "/Contents" in own:
                said = own["/Contents"]
                if isinstance(said, str) and said.strip():
                    yield f"Comment: {said}"


def _pdf(data: bytes) -> Text:
    reader = _open_pdf(data)
    if len(reader.pages) > _MOST_PAGES:
        raise SpaceError("too_large", f"it has over {_MOST_PAGES:,} pages. Split it.")
    parts, starts, line, size = [], [], 1, 0
    for number, page in enumerate(reader.pages, 1):
        lines = [_printed(page).strip(), *dict.fromkeys(_filled_in(page))]
        text = _with_line_feeds("\n".join(lines)).strip()
        if (size := size + len(text)) > _MOST_CHARACTERS:
            raise SpaceError("too_large", "it unpacks to over 50 MB of text. Split it.")
        parts.append(f"[Page {number}]\n{text or '[No text: it is blank, or a picture]'}\n\n")
        starts.append(line)
        line += parts[-1].count("\n")
    if not size:
        raise SpaceError("no_text", "its pages are pictures. Run text recognition (OCR) on it.")
    return Text("".join(parts), tuple(starts))


def _package(data: bytes) -> "Package":
    """The libraries unpack without a limit, so they only get parts whose size has been seen."""
    from spacekeeper.adapters.documents.package import Package

    if data.startswith(_OLD_OFFICE):
        is_locked = "EncryptedPackage".encode("utf-16-le") in data
        older = f"it is in the format of Office 97 to 2003, whatever its name says; {_READ}"
        raise SpaceError("no_text", _LOCKED if is_locked else older)
    _require_room(_markup_parts(data))
    return Package(office_parts(data))


def _markup_parts(data: bytes) -> list["ZipInfo"]:
    return [part for part in _packed_parts(data) if part.filename.endswith(_MARKUP_PARTS)]


def _require_room(parts: list["ZipInfo"]) -> None:
    if sum(part.file_size for part in parts) > _LARGEST_MARKUP:
        raise SpaceError("too_large", "Its text unpacks to over 50 MB. Split it.")


def _docx(data: bytes) -> Text:
    from spacekeeper.adapters.documents.word import html_of

    return _html(html_of(_package(data)).encode())


def _xlsx(data: bytes) -> Text:
    from spacekeeper.adapters.documents.workbooks import sheets_in

    return Text("\n".join(sheets_in(_package(data))))


def _pptx(data: bytes) -> Text:
    from spacekeeper.adapters.documents.slides import slides_in

    slides = [f"{_with_line_feeds(slide)}\n\n" for slide in slides_in(_package(data))]
    starts = accumulate((slide.count("\n") for slide in slides[:-1]), initial=1)
    return Text("".join(slides), tuple(starts))


def _html(data: bytes) -> Text:
    from spacekeeper.adapters.documents.web_pages import markdown_of

    names_its_encoding = other_encoding(data) and b"charset" in data[:2048].lower()
    text = markdown_of(data if names_its_encoding else _other(data).text)
    return Text(f"{_with_line_feeds(text)}\n")


def _other(data: bytes) -> Text:
    if (text := foreign_text(data)) is None:
        raise SpaceError("no_text", _READ)
    return Text(text)


def _looks_western(data: bytes) -> bool:
    """Accented letters stand alone or in pairs. Guessing goes wrong on so few of them."""
    return not re.search(rb"[\x80-\xff]{4}|[\x00-\x08\x81\x8d\x8f\x90\x9d]", data)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


_READERS = {
    ".pdf": _pdf,
    ".docx": _docx,
    ".xlsx": _xlsx,
    ".pptx": _pptx,
    ".html": _html,
    ".htm": _html,
}
