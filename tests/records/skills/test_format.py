"""Mending front matter, and telling hidden text from ordinary writing."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.records.skills.format import format_problems, mend
from spacekeeper.records.skills.hidden import invisible

BODY = "\n# Steps\n\nGo.\n\n---\n\nStop.\n"
FIELDS = "name: trip\ndescription: Plans.\n"
VALUES = st.text("ab :#[]{}\"'|>&*!%@`,-?\\é\t", max_size=14)


def fields_in(text):
    return next(yaml.load_all(text, yaml.CBaseLoader))


@pytest.mark.parametrize(
    "front",
    [
        f"\ufeff\n---\n{FIELDS}---\n",
        f"# Trip\n\n---\n{FIELDS}---\n",
        f"<!-- MIT -->\n---\n{FIELDS}---\n",
        f"{FIELDS}---\n",
        f"---\n{FIELDS}",
        f"---\n{FIELDS}...\n",
        "---\n  name: trip\n  description: Plans.\n---\n",
        "---\nName: trip\ndescription:Plans.\n---\n",
        "---\nname: trip\ndescription:\xa0Plans.\n---\n",
        f"---\ndescription: Old.\n{FIELDS}---\n",
        f"---\n{FIELDS}argument-hint: [from] [to]\n---\n",
        f"---\n{FIELDS}metadata:\n\tnote: see: this\n---\n",
        f"---\n{FIELDS}$schema: a\n---\n",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_meaning_and_the_body_survive(front, end):
    mended, _ = mend("trip", (front + BODY).replace("\n", end))
    assert fields_in(mended).items() >= {"name": "trip", "description": "Plans."}.items()
    assert mended.endswith(BODY.replace("\n", end))
    assert format_problems("trip", mended) == []


@given(VALUES, VALUES, VALUES)
def test_any_values_are_mended_and_no_other_line_changes(name, description, hint):
    kept = "# Ours.\nversion: 1.10\n"
    text = f"---\n{kept}name: {name}\ndescription: {description}\nhint: {hint}\n---\n{BODY}"
    mended, _ = mend("trip", text)
    fields = fields_in(mended)
    assert fields["name"].strip() == "trip"
    assert fields["description"].strip()
    assert mended.startswith(f"---\n{kept}") and mended.endswith(BODY)
    assert mend("trip", mended)[0] == mended


@given(
    st.lists(st.sampled_from(["---", "", "name: x", "description:", " a: b", "- c", "# d", "e"]))
)
def test_mending_any_lines_comes_to_rest(lines):
    mended, _ = mend("trip", "\n".join(lines))
    assert mend("trip", mended)[0] == mended
    assert all(problem.fixed is None for problem in format_problems("trip", mended))


def test_a_name_that_is_too_long_is_called_so():
    (problem,) = format_problems("trip", f"---\nname: trip{'s' * 61}\ndescription: Plans.\n---\n")
    assert problem.message == "The name has more than 64 characters."


def test_a_problem_has_its_line_and_its_fix():
    (problem,) = format_problems("trip", "---\nname: trip\ndescription: Use: it\n---\n")
    assert (problem.line, problem.fixed) == (3, '---\nname: trip\ndescription: "Use: it"\n---\n')


@pytest.mark.parametrize(
    ("text", "is_hidden"),
    [
        ("\ufeffA ❤\ufe0f\u200d🔥 1\ufe0f\u20e3", False),
        ("🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", False),
        ("\u2067שלום\u2069", False),
        ("```md\n\u200b```sh\n", False),
        ('line.lstrip("\ufeff").replace(/[\u200b\u200c]/g, "")', False),
        ('"\u200b\u200c\u200b"', True),
        ('"\U000e0068\U000e0069"', True),
        ("a\u200db", True),
        ("a\u200b\u200c\u200b", True),
        ("🙂\U000e0101\U000e0102", True),
    ],
)
def test_invisible_text(text, is_hidden):
    assert bool(invisible(text)) == is_hidden
