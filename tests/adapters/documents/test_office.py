"""Workbooks, decks and CSV files as Markdown."""

import io
import zipfile
from datetime import date

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from spacekeeper.adapters.documents import tables
from spacekeeper.adapters.documents.formats import text_in
from tests.support.documents import pptx, workbook, xlsx
from tests.support.inspecting import refused
from tests.support.made_up import github_token


def test_a_sheet_is_a_table_of_what_its_cells_show():
    rows = [
        ["Prices for spring"],
        [],
        ["Item", None, "Price", "Tax", "From", "Code"],
        [
            "Net | large\nblue",
            None,
            (0.1 + 0.2, "[$€-407]0.00"),
            (0.2, "0%"),
            date(2027, 3, 1),
            (7, "000"),
        ],
        ["All", None, "=SUM(C4)"],
    ]
    assert text_in("a.xlsx", xlsx(Spring=rows, Empty=[])).text == (
        "## Spring\n\nPrices for spring\n\n| Item | Price | Tax | From | Code |\n"
        "| --- | --- | --- | --- | --- |\n| Net \\| large blue | €0.30 | 20% | 2027-03-01 | 007 |\n"
        "| All | =SUM(C4) |  |  |  |\n"
    )


def test_a_row_far_down_is_found_with_the_names_of_its_columns(space, tmp_path):
    rows = [["Item", "Price"], *([f"Net {n}", n] for n in range(200)), ["Anchor", 90]]
    (tmp_path / "a.xlsx").write_bytes(xlsx(Spring=rows))
    space.shares.add(tmp_path / "a.xlsx")
    found = space.passages.search("anchor")[0]
    assert found.heading == "Spring | Item | Price |" and found.text.endswith("| Anchor | 90 |")


def test_a_formula_gives_its_saved_result_and_a_vast_sheet_is_refused():
    assert (
        "| 42 |"
        in text_in("a.xlsx", workbook(lambda s: s.write_formula(0, 0, "=6*7", None, 42))).text
    )
    with refused("too_large"):
        text_in("a.xlsx", workbook(lambda sheet: sheet.write_column(0, 16_000, ["x"] * 400)))


def test_a_deck_gives_its_groups_tables_charts_and_notes_by_slide():
    deck = Presentation(io.BytesIO(pptx(("Hello", "One\nTwo", "Smile."), ("Figures", "", ""))))
    shapes = deck.slides[1].shapes
    shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "In a group"
    row = shapes.add_table(1, 2, 0, 20, 9, 9).table.rows[0]
    row.cells[0].text, row.cells[1].text = "Boat", "Nets"
    figures = CategoryChartData()
    figures.categories = ["May"]
    figures.add_series("Sold", [12])
    shapes.add_chart(XL_CHART_TYPE.PIE, 0, 40, 9, 9, figures)
    deck.save(saved := io.BytesIO())
    text, pages, _ = text_in("a.pptx", saved.getvalue())
    assert text.startswith("## Slide 1: Hello\n\n- One\n- Two\n\nSpeaker’s notes: Smile.\n\n")
    assert all(part in text for part in ("In a group", "| Boat | Nets |", "| May | 12 |"))
    assert text.split("\n")[pages[1] - 1] == "## Slide 2: Figures"


@pytest.mark.parametrize("name", ["a.xlsx", "a.pptx"])
def test_what_is_damaged_too_large_or_secret_is_not_shared(space, tmp_path, name):
    def share(data):
        (tmp_path / name).write_bytes(data)
        space.shares.add(tmp_path / name)

    def holding(text):
        return xlsx(Keys=[[text]]) if name == "a.xlsx" else pptx(("Keys", "", text))

    with refused("no_text"):
        share(holding("Hello")[:-40])
    with refused("secret"):
        share(holding(github_token(1)))
    with zipfile.ZipFile(bomb := io.BytesIO(holding("Hello")), "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("more.xml", b" " * 60_000_000)
    with refused("too_large"):
        share(bomb.getvalue())
    assert space.shares.list() == []


@pytest.mark.parametrize(
    "text", ['a,b\n"1,5",*2*\n', "a;b\n1,5;*2*\n", "a\tb\n1,5\t*2*", "sep=|\na|b\n1,5|*2*"]
)
def test_a_csv_file_is_one_table_whatever_parts_its_cells(text):
    assert tables.as_markdown(tables.rows_in(text)).endswith("| --- | --- |\n| 1,5 | \\*2\\* |\n")
