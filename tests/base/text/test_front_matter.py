import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.base.text.front_matter import Document, tidy

PIECES = ["---", "\n", "\r\n", "id: a", "name:", " x", "# c", "\ufeff", "- y", '"', "[", "..."]
SOURCES = st.lists(st.sampled_from([*PIECES, "---\n", "type: fact\n"]), max_size=14).map("".join)
VALUES = st.text() | SOURCES | st.sampled_from(["no", "1e3", "2026-03-02", "a: b", "a #b", "~"])


@given(SOURCES | st.text())
def test_parsing_loses_no_byte(source):
    assert str(Document.parse(source)) == source


@given(VALUES)
def test_what_is_written_is_read_back_here_and_by_yaml(value):
    document = Document.parse(str(Document.parse("Body").with_value("name", value)))
    assert document.get("name") == value.strip()
    assert yaml.safe_load(document.entries[0].source) == {"name": value}


@given(SOURCES, VALUES)
def test_an_edit_changes_only_what_it_names(source, text):
    before = Document.parse(source)
    after = Document.parse(str(before.with_value("pinned", True)))
    assert (after.get("pinned"), after.body) == ("true", before.body)
    assert after.without("pinned").entries == before.entries
    assert Document.parse(str(after.with_text(text))).text == tidy(tidy(text))


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("name: Plain # note", "Plain"),
        ("Name: 'It''s'", "It's"),
        ("name: >\n  Two\n  lines", "Two lines"),
        ("name: Deploy: how", "Deploy: how"),
        ("broken: [\nname: Fine", "Fine"),
        ("name: " + "[" * 3, "[[["),
    ],
)
def test_values_as_people_write_them(line, value):
    assert Document.parse(f"---\n{line}\n---\n").get("name") == value


def test_prose_between_rules_is_no_front_matter():
    assert not Document.parse("---\nJust words.\n---\nMore.").has_front_matter


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        ("\n  - **/*.ts\n\n  - 'a b'  \r\n  - *.sql", ["**/*.ts", "a b", "*.sql"]),
        ("\n- pip *\n- !pip list *", ["pip *", "!pip list *"]),
        (" [db/**, !db/seeds]", ["db/**", "!db/seeds"]),
        (" !important thing", ["!important thing"]),
        (" !!str 5", ["5"]),
    ],
)
def test_a_bare_star_or_bang_is_text(lines, values):
    assert Document.parse(f"---\npaths:{lines}\n---\n").values("paths") == values
