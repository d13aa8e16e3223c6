"""The text in a Markdown, text, CSV, HTML, PDF or DOCX file."""

import io
import logging
import re
import warnings
import zipfile
from pathlib import PurePosixPath
from typing import NamedTuple

from spacekeeper.errors import SpaceError

# Markup and packed files, whose text has other lines than the file.
CONVERTED = (".pdf", ".docx", ".html", ".htm")
_LARGEST_MARKUP = 50 * 1024 * 1024
_MOST_CHARACTERS = 50 * 1024 * 1024
_MOST_PAGES = 10_000
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_BOMS = {b"\xff\xfe\0\0": "utf-32", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
_READ = "Markdown, text, CSV, HTML, PDF and DOCX can be read."


class Text(NamedTuple):
    text: str
    pages: tuple[int, ...] = ()  # The line on which each page of a PDF begins.
    had_secret: bool = False  # It is masked here, and still in the file.


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def plain_text(path: str, data: bytes) -> str | None:
    """None unless the file is its own text, in UTF-8."""
    if suffix_of(path) in CONVERTED or b"\0" in data or data.startswith(b"%PDF-"):
        return None
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None


def text_in(path: str, data: bytes) -> Text:
    """It raises `no_text`, with the cause, for a file that has none."""
    name, suffix = PurePosixPath(path).name, suffix_of(path)
    try:
        if (plain := plain_text(path, data)) is not None:
            found = Text(plain)
        else:
            found = _READERS.get(".pdf" if data.startswith(b"%PDF-") else suffix, _other)(data)
            found = found._replace(text=_UNPRINTABLE.sub("", found.text))
    except SpaceError as error:
        raise SpaceError(error.code, f"{name} has no readable text: {error.message}") from error
    except Exception as error:  # Each library has its own errors for a damaged file.
        cause = f"it is damaged, or is no {suffix[1:].upper() or 'text'} file."
        raise SpaceError("no_text", f"{name} has no readable text: {cause}") from error
    if not found.text.strip():
        raise SpaceError("no_text", f"{name} has no readable text: it is empty.")
    return found


def _pdf(data: bytes) -> Text:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It reports each flaw that it mends.
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise SpaceError("no_text", "it is locked with a password. Save a copy without one.")
    if len(reader.pages) > _MOST_PAGES:
        raise SpaceError("too_large", f"it has over {_MOST_PAGES:,} pages. Split it.")
    parts, starts, line, size = [], [], 1, 0
    for number, page in enumerate(reader.pages, 1):
        text = _with_line_feeds(page.extract_text()).strip()
        if (size := size + len(text)) > _MOST_CHARACTERS:
            raise SpaceError("too_large", "it unpacks to over 50 MB of text. Split it.")
        parts.append(f"[Page {number}]\n{text}\n\n")
        starts.append(line)
        line += parts[-1].count("\n")
    if not size:
        raise SpaceError("no_text", "its pages are pictures. Run text recognition (OCR) on it.")
    return Text("".join(parts), tuple(starts))


def _docx(data: bytes) -> Text:
    import mammoth

    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        parts = (part for part in packed.infolist() if "/media/" not in part.filename)
        if sum(part.file_size for part in parts) > _LARGEST_MARKUP:
            raise SpaceError("too_large", "it unpacks to over 50 MB. Split it.")
    converted = mammoth.convert_to_html(io.BytesIO(data), convert_image=lambda _image: [])
    return _html(converted.value.encode())


def _html(data: bytes) -> Text:
    from bs4 import BeautifulSoup, UnusualUsageWarning
    from markdownify import MarkdownConverter

    warnings.filterwarnings("ignore", category=UnusualUsageWarning)
    try:
        markup: str | bytes = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        markup = data if b"charset" in data[:2048].lower() else _other(data).text
    page = BeautifulSoup(markup, "html.parser")
    for unseen in page(["script", "style", "template", "svg", "img"]):
        unseen.decompose()
    for title in page("title"):
        title.name = "p"
    converter = MarkdownConverter(
        heading_style="ATX",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return Text(_with_line_feeds(converter.convert_soup(page)).strip() + "\n")


def _other(data: bytes) -> Text:
    """Text in another encoding, as Excel and Notepad save it."""
    encoding = next((name for bom, name in _BOMS.items() if data.startswith(bom)), None)
    if encoding is None and b"\0" in data[:8192]:
        raise SpaceError("no_text", _READ)
    if encoding is None and _looks_western(data):
        encoding = "cp1252"
    if encoding is None:
        from charset_normalizer import from_bytes

        if (guess := from_bytes(data).best()) is None:
            raise SpaceError("no_text", _READ)
        encoding = guess.encoding
    return Text(_with_line_feeds(data.decode(encoding, errors="replace")))


def _looks_western(data: bytes) -> bool:
    """Accented letters stand alone or in pairs. Guessing goes wrong on so few of them."""
    return not re.search(rb"[\x80-\xff]{4}|[\x00-\x08\x81\x8d\x8f\x90\x9d]", data)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


_READERS = {".pdf": _pdf, ".docx": _docx, ".html": _html, ".htm": _html}
