import pytest

from spacekeeper.services.learning.similarity import already_says, is_revision, is_same


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Marta Silva approves every refund.", "All refunds are approved by Marta Silva"),
        ("Never deploy on Fridays.", "Please don’t deploy on a Friday!"),
        ("Keep two backups.", "We keep 2 backups."),
        ("The café closes at 17:00.", "the cafe closes at 17:00"),
        ("发票每周五寄出。", "发票每周五寄出"),
    ],
)
def test_rewordings_are_the_same(one, other):
    assert is_same(one, other)
    assert not is_revision(one, other)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Logs are kept for 30 days.", "Logs are kept for 90 days."),
        ("The weekly call is on Monday.", "The weekly call is on Friday."),
        ("Marta approves every refund.", "Omar approves every refund."),
        ("We squash merge commits.", "We don't squash merge commits."),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Marta reports to Omar.", "Omar reports to Marta."),
        ("The desk is open from 9 to 5.", "The desk is open from 5 to 9."),
        ("The service needs Python 3.11.", "The service needs Python 3.12."),
        ("发票每周五由财务部寄出给客户。", "发票每周五由财务部寄出给客户和银行。"),
    ],
)
def test_a_changed_detail_is_a_revision(old, new):
    assert not is_same(old, new)
    assert not already_says(old, new)
    assert is_revision(old, new)


def test_a_swapped_word_in_a_long_sentence_is_not_the_same():
    text = "The nightly export job writes compressed order files into the {} bucket for finance."
    assert not is_same(text.format("blue"), text.format("green"))


def test_a_long_text_says_each_of_its_sentences_but_no_mix_of_them():
    text = "Marta approves refunds. Omar orders compost. The van is serviced in spring."
    assert already_says(text, "Compost is ordered by Omar.")
    assert not already_says(text, "Omar approves refunds.")
