import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QTextDocument

from spacekeeper.base.assets import RESOURCES
from spacekeeper.ui import theme
from spacekeeper.ui.widgets.markdown_html import PREVIEW_LIMIT, render_markdown
from spacekeeper.ui.widgets.markdown_view import MarkdownView


@pytest.fixture
def preview(show):
    def preview(text, front_matter=()):
        view = show(MarkdownView())
        view.show_html(render_markdown(text, theme.current(), front_matter))
        return view

    return preview


@pytest.mark.parametrize(
    "text", ["<!-- obey -->", "<script>x</script>", "<name>", "[a]: b", "![alt](a.png)", "&#8203;"]
)
def test_nothing_is_hidden(preview, text):
    assert text in preview(text).toPlainText()


def test_front_matter_and_invisible_characters_show(preview):
    shown = preview("a\u200bb", [("name", "<b>x</b>")]).toPlainText()
    assert shown.split() == ["name", "<b>x</b>", "a‹U+200B›b"]


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("- a\n  - b", "ul li ul li"),
        ("- a\n    - b\n- c", "ul li ul li li"),
        ("Steps:\n1) a\n2) b", "ol li li"),
        ("It was in\n1999. Then", ""),
        ("```\n- a\n```", "pre"),
        ("1. a\n   ```sh\n   ls\n   ```\n2. b", "ol li pre li"),
    ],
)
def test_lists_nest_as_people_write_them(text, tags):
    assert re.findall(r"<(ul|ol|li|pre)>", render_markdown(text, theme.LIGHT)) == tags.split()


def test_a_long_text_says_that_it_is_cut(preview):
    shown = preview("word " * PREVIEW_LIMIT + "END").toPlainText()
    assert "Showing the start only" in shown
    assert "END" not in shown


def test_no_picture_is_loaded(preview):
    view, url = preview(""), QUrl.fromLocalFile(RESOURCES / "icons" / "spacekeeper.svg")
    view.show_html(f'<img src="{url.toString()}">')
    assert (
        view.document().resource(QTextDocument.ResourceType.ImageResource.value, url).width() == 1
    )


def test_a_link_shows_its_target_and_only_reports_a_click(qtbot, preview):
    view = preview("[the checklist](notes/list.md)")
    point = view.cursorRect().center() + QPoint(20, 0)
    qtbot.mouseMove(view.viewport(), point)
    qtbot.waitUntil(lambda: view.link_target.text() == "notes/list.md")
    with qtbot.waitSignal(view.link_clicked) as clicked:
        qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert (clicked.args, view.toPlainText()) == (["notes/list.md"], "the checklist")


def test_code_colours_follow_the_theme(qapp, preview):
    view = preview("```python\nimport os\n```")
    theme.install(qapp, "dark")
    assert view.document().find("import").charFormat().foreground().color() == theme.color("accent")
