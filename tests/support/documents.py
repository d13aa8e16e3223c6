"""Small PDF and Office files."""

import io
import zipfile
from xml.sax.saxutils import escape

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def pdf(*pages, password=""):
    """Packed, so that its bytes do not show its text."""
    writer = PdfWriter()
    font = _named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        lines = "".join(f"({line}) Tj T* " for line in text.splitlines())
        stream.set_data(f"BT /F1 12 Tf 14 TL 50 750 Td {lines}ET".encode())
        page[NameObject("/Resources")] = _named(Font=_named(F1=font))
        page[NameObject("/Contents")] = writer._add_object(stream.flate_encode())
    if password:
        writer.encrypt(password, algorithm="AES-128")
    writer.write(written := io.BytesIO())
    return written.getvalue()


def docx(heading, *paragraphs):
    style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    parts = [(style, heading), *(("", text) for text in paragraphs)]
    body = "".join(f"<w:p>{s}<w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for s, text in parts)
    with zipfile.ZipFile(written := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        document = f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
        packed.writestr("word/document.xml", document)
    return written.getvalue()


def _named(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v
            for k, v in entries.items()
        }
    )


def xlsx(**sheets):
    """Each sheet is rows. A cell is a value, or a value with its format."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, "")
                written = sheet.cell(number, column, value)
                written.number_format = style or written.number_format
    book.save(written := io.BytesIO())
    return written.getvalue()


def workbook(fill):
    """Of one sheet, which `fill` is given."""
    import xlsxwriter

    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        fill(book.add_worksheet())
    return saved.getvalue()


def pptx(*slides):
    """Each slide is its title, its text and its notes."""
    from pptx import Presentation

    deck = Presentation()
    for title, text, notes in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
        slide.notes_slide.notes_text_frame.text = notes
    deck.save(written := io.BytesIO())
    return written.getvalue()
