import pytest

from spacekeeper.services.learning.sentences import sentences

WRAPPED = "This sentence was wrapped by an editor at some width\nand goes on here."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use v2.4, e.g. in app.py. Ask Dr. Roy!", ["Use v2.4, e.g. in app.py.", "Ask Dr. Roy!"]),
        ("# Notes\r\n\r\n- first one\r\n2. second one", ["Notes", "first one", "second one"]),
        ("周五发货。周一结账。", ["周五发货。", "周一结账。"]),
        (WRAPPED, [WRAPPED]),
        (" \n ", []),
    ],
)
def test_sentences(text, expected):
    assert [span.of(text) for span in sentences(text)] == expected
