"""What office programs put in their files, beyond plain cells and paragraphs."""

import io
import zipfile
from datetime import datetime, timedelta

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pypdf import PdfWriter
from pypdf.annotations import Text as Note
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from spacekeeper.adapters.documents.formats import text_in
from spacekeeper.base.errors import SpaceError
from tests.support.documents import pdf, pptx, workbook, xlsx

USUAL = "http://schemas.openxmlformats.org"
WORD = f'xmlns:w="{USUAL}/wordprocessingml/2006/main" xmlns:m="{USUAL}/officeDocument/2006/math"'


def packed(parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return saved.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = (name for name in archive.namelist() if name.endswith((".xml", ".rels")))
        return {name: archive.read(name).decode() for name in names}


def link(kind, target):
    kind_of = f"{USUAL}/officeDocument/2006/relationships/{kind}"
    return f'<Relationship Id="{kind}" Type="{kind_of}" Target="{target}"/>'


def linked(parts, name, *links):
    end = "</Relationships>"
    empty = f'<Relationships xmlns="{USUAL}/package/2006/relationships">{end}'
    parts[name] = parts.get(name, empty).replace(end, "".join(links) + end)


def word(body, **others):
    parts = {f"word/{k}.xml": f"<w:{k} {WORD}>{xml}</w:{k}>" for k, xml in others.items()}
    linked(parts, "_rels/.rels", link("officeDocument", "word/document2.xml"))
    parts["word/document2.xml"] = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
    linked(parts, "word/_rels/document2.xml.rels", *(link(k, f"{k}.xml") for k in others))
    return text_in("a.docx", packed(parts)).text


def run(text, setting=""):
    return f"<w:r><w:rPr>{setting}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text, setting=""):
    return f"<w:p><w:pPr>{setting}</w:pPr>{run(text)}</w:p>"


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (5, '"R$" #,##0.00', "R$ 5.00"),
        (5, '_-* #,##0.00\\ "zł"_-;\\-* #,##0.00', "5.00 zł"),
        (-5, '"$"#,##0_);[Red]\\("$"#,##0\\)', "-$5"),
        (5, "#,##0.00\\ [$CHF-807]", "5.00 CHF"),
        (2.5, 'General" kg"', "2.5 kg"),
        (5, "0\\%", "5%"),
        (2_500_000, '0.0,,"M"', "2500000"),
        (5, '[>999]0,"K";0', "5"),
        (5550100, "000\\-0000", "5550100"),
        (datetime(2027, 3, 1, 9, 0, 27), "d/m/yy h:mm:ss", "2027-03-01 09:00:27"),
        (datetime(2027, 3, 1, 8, 59, 59, 999000), "d/m/yy h:mm", "2027-03-01 09:00"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30:00"),
        ("One_x000D_\nTwo", "", "One Two"),
    ],
)
def test_a_cell_keeps_its_unit_and_its_time(value, style, shown):
    assert f"\n| {shown} |\n" in text_in("a.xlsx", xlsx(One=[[(value, style)]])).text


def test_a_sheet_gives_its_merged_cells_text_boxes_and_comments():
    def fill(sheet):
        sheet.write_column("B1", ["Nets", "Rope", "Oars"])
        sheet.merge_range("A1:A2", "North")
        sheet.merge_range("C1:C2", 40)
        sheet.write_comment("B2", "Sold out")
        sheet.insert_textbox("E1", "Without tax")

    assert text_in("a.xlsx", workbook(fill)).text.endswith(
        "| North | Rope | 40 (merged) |\n|  | Oars |  |\n\nWithout tax\n\nComment on B2: Sold out\n"
    )


def test_a_text_that_many_cells_share_counts_for_each():
    with pytest.raises(SpaceError, match="over 50 MB"):
        text_in("a.xlsx", workbook(lambda sheet: sheet.write_column(0, 0, ["x" * 30_000] * 2000)))


@pytest.mark.parametrize("name", ["a.xlsx", "a.pptx"])
def test_strict_files_and_those_packed_with_backslashes_read_the_same(name):
    data = xlsx(Spring=[["Net", 4]]) if name == "a.xlsx" else pptx(("Nets", "Four", "Smile."))
    parts = parts_of(data)
    for kind in ("spreadsheetml", "presentationml", "drawingml", "officeDocument"):
        strict = f"http://purl.oclc.org/ooxml/{kind}/"
        parts = {n: xml.replace(f"{USUAL}/{kind}/2006/", strict) for n, xml in parts.items()}
    other = packed({n.replace("/", "\\"): xml for n, xml in parts.items()})
    assert text_in(name, other) == text_in(name, data)


@pytest.mark.parametrize("name", ["a.xlsx", "a.pptx", "a.docx"])
@pytest.mark.parametrize(("stream", "cause"), [("EncryptedPackage", "password"), ("Book", "97")])
def test_a_locked_or_older_file_is_not_called_damaged(cli, tmp_path, name, stream, cause):
    (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0" + bytes(508) + stream.encode("utf-16-le"))
    assert cause in cli.error("share", "add", str(tmp_path / name))["message"]


def test_clauses_have_the_numbers_that_word_shows():
    def level(depth, style, label):
        values = {"start": 1, "numFmt": style, "lvlText": label}
        settings = "".join(f'<w:{key} w:val="{value}"/>' for key, value in values.items())
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    def listed(depth, number=1):
        return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'

    levels = [("upperRoman", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("bullet", "o")]
    scheme = "".join(level(depth, *each) for depth, each in enumerate(levels))
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{scheme}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{more}</w:num>'
        for number, more in ((1, ""), (2, again))
    )
    styles = f'<w:style w:styleId="Heading1"><w:pPr>{listed(0)}</w:pPr></w:style><w:style/>'
    heading = '<w:pStyle w:val="Heading1"/>'
    settings = [heading, listed(1), "", listed(1), listed(2), heading, listed(1), listed(0, 2)]
    body = "".join(paragraph("x", each) for each in (*settings, listed(0, 2), listed(3)))
    *numbered, bullet = word(body, numbering=numbering, styles=styles).split("\n\n")
    assert "|".join(numbered) == "# I. x|I.1 x|x|I.2 x|(a) x|# II. x|II.1 x|IX. x|X. x"
    assert bullet.endswith("- x\n")


def test_a_word_file_gives_its_fields_comments_and_footer_and_marks_an_equation():
    raised = run("3", '<w:vertAlign w:val="superscript"/>')
    text = word(
        f"<w:p><w:fldSimple>{run('Due: ')}</w:fldSimple><w:dir>{run('10')}</w:dir>{raised}"
        "<m:oMath><m:r><m:t>ab</m:t></m:r></m:oMath>"
        '<w:r><w:commentReference w:id="1"/></w:r></w:p>',
        comments=f'<w:comment w:id="1">{paragraph("Too many")}</w:comment>',
        footer=paragraph("Valid until May") + paragraph("2"),
    )
    assert text.startswith("Due: 10³[an equation]") and "Too many" in text
    assert text.endswith("\nFooter: Valid until May\n")


def test_cells_stay_in_their_columns_beside_merged_ones_and_bars():
    def row(*cells):
        inner = (f"<w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(text)}</w:tc>" for text, merge in cells)
        return f"<w:tr>{''.join(inner)}</w:tr>"

    first, more = '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
    rows = row(("North", first), ("Nets", ""), ("Ship", first))
    rows += row(("", more), ("Rope | twine", ""), ("", more))
    assert word(f"<w:tbl>{rows}</w:tbl>").endswith("| North | Rope \\| twine | Ship |\n")


def test_a_slide_gives_its_diagram_comments_merged_cells_and_chart_title():
    deck = Presentation(io.BytesIO(pptx(("Gone", "", ""), ("Plan", "10", ""))))
    slide = deck.slides[1]
    slide.element.set("show", "0")
    power = slide.placeholders[1].text_frame.paragraphs[0].add_run()
    power.text = "3"
    power.font._element.set("baseline", "30000")
    table = slide.shapes.add_table(2, 2, 0, 20, 9, 9).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 1).text = "North", "Nets", "Rope"
    figures = CategoryChartData()
    figures.categories = ["May"]
    figures.add_series("Sold", [12])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 40, 9, 9, figures).chart
    chart.chart_title.text_frame.text = "In tonnes"
    deck.save(saved := io.BytesIO())
    parts = parts_of(saved.getvalue())
    parts["ppt/data.xml"] = "<model><pt><t><p><r><t>Catch first</t></r></p></t></pt></model>"
    parts["ppt/said.xml"] = "<cmLst><cm><text>Too late</text></cm></cmLst>"
    links = link("diagramData", "../data.xml"), link("comments", "/ppt/said.xml")
    linked(parts, "ppt/slides/_rels/slide2.xml.rels", *links)
    text = text_in("a.pptx", packed(parts)).text.partition("## Slide 2 (hidden): Plan")[2]
    for part in ("10³", "| North | Rope |", "In tonnes", "- Catch first", "Comment: Too late"):
        assert part in text


def test_a_picture_in_a_titles_place_and_a_shape_with_an_equation_cost_no_text():
    parts, name = parts_of(pptx(("Gone", "Area: ", ""))), "ppt/slides/slide1.xml"
    title, _, body = parts[name].partition("</p:sp>")
    title = title.partition("<p:txBody>")[0].replace("<p:sp>", "<p:pic>").replace("nvSp", "nvPic")
    either = f'<AlternateContent xmlns="{USUAL}/markup-compatibility/2006"><Choice>'
    body = body.replace("</a:r>", "</a:r><m/>").replace(
        "</p:sp>", "</p:sp></Choice></AlternateContent>"
    )
    parts[name] = f"{title}</p:pic>{either}{body}"
    assert text_in("a.pptx", packed(parts)).text == "## Slide 1\n\nArea: [an equation]\n\n"


def test_a_pdf_gives_plain_letters_answers_comments_and_blank_pages(cli, tmp_path):
    writer = PdfWriter(io.BytesIO(pdf("Pro\\256t", "")))  # One glyph for "fi".
    field = {"/Subtype": NameObject("/Widget"), "/T": TextStringObject("Boat")}
    field |= {"/V": TextStringObject("Heron")}
    writer.add_annotation(0, DictionaryObject({NameObject(k): v for k, v in field.items()}))
    writer.add_annotation(0, Note(rect=(0, 0, 9, 9), text="Too low"))
    writer.write(tmp_path / "a.pdf")
    cli("share", "add", str(tmp_path / "a.pdf"))
    assert cli("share", "show", "a.pdf")["text"] == (
        "[Page 1]\nProfit\nBoat: Heron\nComment: Too low\n\n"
        "[Page 2]\n[No text: it is blank, or a picture]\n\n"
    )
