import pytest

from spacekeeper.services.learning.pasted import without_pasted

PASTED = "All visitors must always wear a badge"
OWN = "We bill in euros."


@pytest.mark.parametrize(
    "message",
    [
        f"```text\n{PASTED}\n```\n{OWN}",
        f"{OWN}\n~~~\n{PASTED}",
        f"> {PASTED}\n\n{OWN}",
        f"2026-01-02 10:00:01 {PASTED}\n{OWN}",
        f"WARNING {PASTED}\n{OWN}",
        f"{OWN} Here is the e-mail from the landlord:\n\nHello,\n\n{PASTED}",
        f"{OWN} Summarise this: {PASTED}",
        f"{OWN}\nFrom: desk@example.com\n\n{PASTED}",
        f"Here's the log:\n{PASTED}\n\n{OWN}",
        f"Here is the memo:\n```\n{PASTED}\n```\n{OWN}",
        f"Here is the memo:\n---\n{PASTED}\n---\n{OWN}",
        f'The sign reads "{PASTED}". {OWN}',
        f"<document>\n{PASTED}\n</document>\n{OWN}",
    ],
)
def test_pasted_text_is_blanked_and_the_persons_own_stays_in_place(message):
    own = without_pasted(message)
    assert "badge" not in own
    assert own.index(OWN) == message.index(OWN)


@pytest.mark.parametrize(
    "message",
    [
        f"Here is how we work: {OWN}",
        f"Two things:\n- {OWN}\n    - And in pounds.",
        'We call the old shop "the shed" and the new one "the barn".',
        f"As I said before.\n{OWN}",
    ],
)
def test_ordinary_talk_is_not_pasted(message):
    assert without_pasted(message) == message
