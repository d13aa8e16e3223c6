"""The library: its list, several skills at once, updates, and personal copies."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from tests.support.skills import make_source, skill_text, text_of
from tests.ui.driver import wait_for
from tests.ui.pages.skills.using import cards, click_card, from_menu, skills_page


@pytest.fixture
def library(launch, space, tmp_path):
    for name, about in (
        ("ferry", "Books a ferry."),
        ("invoice", "Writes an invoice."),
        ("trip", "Books ferries, or a ferry."),
    ):
        files = {"SKILL.md": skill_text(name, about), "notes.md": f"Ask {name[::-1]}.\n"}
        make_source(tmp_path / "sources", name, files)
    space.skills.install(tmp_path / "sources")
    return skills_page(launch, space)


def pick(app, name, text):
    (choice,) = [box for box in app.shown(QComboBox) if box.accessibleName() == name]
    choice.setCurrentText(text)
    choice.activated.emit(choice.currentIndex())
    app.settle()


def switched_on(space):
    return [skill.name for skill in space.skills.list() if skill.enabled]


def test_the_cards_switch_search_and_select(library, space):
    library.sees("Descriptions cost each job about")
    click_card(library, "invoice", "on")
    assert switched_on(space) == ["ferry", "trip"]
    library.fill("Search skills", "eciovni")
    wait_for(lambda: list(cards(library)) == ["invoice"])
    library.page.gallery.search.clear()
    pick(library, "Filter", "Overlaps with another")
    assert list(cards(library)) == ["ferry", "trip"]

    library.page.gallery.grid.setFocus()
    library.press("Ctrl+A")
    library.sees("2 selected")
    library.click("Review…")
    library.click("Mark as reviewed")
    assert [skill.reviewed for skill in space.skills.list()] == [True, False, True]
    library.click("Switch off")
    assert switched_on(space) == []
    library.press("Ctrl+Z")
    assert switched_on(space) == ["ferry", "trip"]


def test_the_list_is_tagged_grouped_and_thinned(library, space):
    library.click("List")
    library.click_row("Skills", "invoice")
    library.click_row("Skills", "trip", Qt.KeyboardModifier.ControlModifier)
    library.click("Tags and projects…")
    library.fill("Tags", "office, Money")
    library.click("Save")
    library.click("Clear the selection")
    pick(library, "Groups", "Group by tag")
    wait_for(lambda: library.rows("Skills") == ["invoice", "trip", "invoice", "trip", "ferry"])
    library.click_row("Skills", "invoice")
    library.click_row("Skills", "ferry", Qt.KeyboardModifier.ControlModifier)
    library.click("Remove")
    assert switched_on(space) == ["trip"]


def test_each_update_is_shown_before_it_is_taken(library, space, tmp_path):
    for name in ("ferry", "trip"):
        (tmp_path / "sources" / name / "notes.md").write_text("See https://example.org/new\n")
    library.click("Check for updates")
    library.sees("A new address: https://example.org/new")
    assert library.rows("Updates") == ["ferry", "trip"]
    assert "Ask" in text_of(space, "ferry", "notes.md")
    library.press("Space")
    library.click("Take 1 update")
    assert ["new" in text_of(space, name, "notes.md") for name in ("ferry", "trip")] == [
        False,
        True,
    ]

    library.drop(tmp_path / "sources/ferry")
    library.sees("1 line added, 1 removed")
    library.click("Update")
    assert "new" in text_of(space, "ferry", "notes.md")


def test_what_is_dropped_on_an_open_skill_goes_into_it(library, space, tmp_path):
    (tmp_path / "maps").mkdir()
    for path in ("ports.jsonl", "guide.md", "maps/oban.md"):
        (tmp_path / path).write_text("Oban\n")
    click_card(library, "trip")
    library.drop(*(tmp_path / name for name in ("ports.jsonl", "guide.md", "maps")))
    assert {"ports.jsonl", "guide.md", "maps/oban.md"} < {
        f.path for f in space.skills.files("trip")
    }
    library.drop(make_source(tmp_path, "walk"))
    assert space.skills.find("walk") and space.jobs.list() == []


def test_an_import_offers_to_move_the_original_aside(launch, space, home):
    own = make_source(home / ".claude/skills")
    app = skills_page(launch, space)
    app.drop(own)
    app.click("Leave them")
    wait_for(lambda: "Clashes with your own" in cards(app)["trip"])
    click_card(app, "trip")
    app.click("Move it aside…")
    app.click("Move aside")
    app.click("All skills")
    wait_for(lambda: "Clashes" not in cards(app)["trip"])
    assert not own.exists()
    from_menu(app, "trip", "Put your own copy back")
    assert (own / "SKILL.md").read_text() == skill_text("trip")
