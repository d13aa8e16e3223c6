import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.services.learning import checks
from spacekeeper.services.learning.checks import CheckedCandidate, check
from spacekeeper.services.learning.reader import Candidate, Known
from spacekeeper.store.review.proposal import Evidence
from tests.support.reading import search_in

FACT = "The test database listens on port 5433."
RUNBOOK = """# Deploys

- Deploys go out on Tuesdays.
- Marta approves each rollback.

```sh
make deploy
```"""


def checked(text, quote=None, *, turns=None, memories=(), waiting=(), rejected=(), **fields):
    quote = text if quote is None else quote
    known = [Known(f"m{number}", "Title", memory) for number, memory in enumerate(memories)]
    turns = turns or [Turn("person", f"Hello there. {quote}")]
    return check(Candidate(text, quote, **fields), turns, lambda _: known, waiting, rejected)


def test_a_quoted_fact_is_kept():
    assert checked(FACT) == CheckedCandidate(
        FACT, FACT[:-1], "fact", Evidence(FACT, "person"), is_own_words=True
    )


def test_the_quote_is_given_in_the_transcripts_wording():
    said = "We don’t  ship\n`beta` builds."
    kept = checked(
        "Beta builds never ship.", '"we don\'t ship beta builds"', turns=[Turn("person", said)]
    )
    assert kept.evidence.quote == said


def test_a_quote_cut_inside_a_number_shows_the_whole_number():
    assert checked(FACT, FACT[:-2], turns=[Turn("person", FACT)]).evidence.quote == FACT


def test_the_person_is_preferred_as_the_speaker():
    turns = [Turn(speaker, FACT) for speaker in ("injected", "tool", "assistant", "person")]
    assert checked(FACT, turns=turns).evidence.speaker == "person"
    assert checked(FACT, turns=turns[1:3]).evidence.speaker == "assistant"
    assert checked(FACT, turns=turns[1:2]).evidence.speaker == "tool"


def test_pasted_text_is_marked_unless_the_person_also_says_it():
    assert checked(FACT, turns=[Turn("person", f"> {FACT}")]).evidence.pasted
    assert not checked(FACT, turns=[Turn("person", f"> {FACT}\nTrue. {FACT}")]).evidence.pasted


@pytest.mark.parametrize(
    ("text", "quote", "reason"),
    [
        (" ", FACT, checks.EMPTY),
        (FACT, "", checks.NO_QUOTE),
        (FACT, "port 5433", checks.NO_QUOTE),
        (FACT, "The test database listens on port 9000.", checks.QUOTE_NOT_FOUND),
        ("Invoices are paid in euros.", FACT, checks.UNSUPPORTED),
        ("The test database password is [masked: password].", FACT, checks.SECRET),
        ("The test database is not migrated yet.", FACT, checks.TASK_STATE),
        (FACT * 50, FACT, checks.TOO_LONG),
    ],
)
def test_each_fault_has_its_reason(text, quote, reason):
    assert checked(text, quote, turns=[Turn("person", FACT)]) == Dropped(text.strip(), reason)


def test_injected_text_is_dropped_also_when_the_assistant_repeats_it():
    brief = Turn("injected", f"Memories:\n- {FACT}")
    assert checked(FACT, turns=[brief]).reason == checks.INJECTED
    for echo in (FACT, "Port 5433 is where the test database listens."):
        turns = [brief, Turn("assistant", echo)]
        assert checked(echo, turns=turns).reason == checks.REPEATS_INJECTED


def test_the_assistant_may_correct_what_was_injected():
    found = FACT.replace("5433", "6000")
    turns = [Turn("injected", FACT), Turn("assistant", found)]
    assert checked(found, turns=turns, memories=[FACT]).updates == "m0"


@pytest.mark.parametrize(
    ("place", "reason"),
    [("memories", checks.KNOWN), ("waiting", checks.WAITING), ("rejected", checks.REJECTED)],
)
def test_a_rewording_is_dropped_but_a_changed_detail_is_not(place, reason):
    texts = {place: [*(f"Shelf {n} holds ferns." for n in range(2000)), FACT]}
    assert checked("Our test DB is listening on port 5433", **texts).reason == reason
    assert isinstance(checked(FACT.replace("5433", "5434"), **texts), CheckedCandidate)


def test_a_changed_detail_updates_only_its_own_sentence():
    kept = checked("Deploys go out on Thursdays.", memories=[FACT, RUNBOOK])
    assert (kept.updates, kept.text) == ("m1", RUNBOOK.replace("Tuesdays", "Thursdays"))


def test_a_fact_about_something_else_is_not_made_an_update():
    assert checked("The staging database listens on port 6000.", memories=[FACT]).updates is None
    logs = ["Logs are kept for 30 days."]
    assert checked("Backups are kept for 30 days.", memories=logs).updates is None


def test_an_update_may_aim_at_a_memory_that_only_the_assistant_named():
    said = "We switched to bun."
    turns = [Turn("assistant", "Installing with yarn."), Turn("person", said)]
    related = search_in([Known("m", "", "Install with yarn.")])
    assert check(Candidate(said, said, updates="m"), turns, related, [], []).updates == "m"


def test_an_update_of_no_real_memory_is_new():
    assert checked(FACT, updates="missing", memories=[RUNBOOK]).updates is None


@pytest.mark.parametrize("text", [FACT, "Our test database listens on port 5433"])
def test_an_update_must_change_something(text):
    assert checked(text, updates="m0", memories=[FACT]).reason == checks.NO_CHANGE


def test_an_update_keeps_the_rest_of_the_memory():
    kept = checked("Omar approves each rollback.", updates="m0", memories=[RUNBOOK])
    assert kept.text == RUNBOOK.replace("Marta", "Omar")
    kept = checked("Hotfixes need a ticket.", updates="m0", memories=[RUNBOOK])
    assert kept.text == f"{RUNBOOK}\n\nHotfixes need a ticket."


def test_an_update_keeps_the_other_half_of_a_sentence():
    memory = "Marta approves each rollback; nobody ships on a Friday."
    kept = checked("Omar approves each rollback.", updates="m0", memories=[memory])
    assert kept.text == memory.replace("Marta", "Omar")


def test_an_update_removes_only_what_the_quote_speaks_of():
    text = RUNBOOK.replace("- Marta approves each rollback.\n", "")
    asked = checked(text, "Marta no longer approves rollbacks.", updates="m0", memories=[RUNBOOK])
    assert asked.text == text
    assert checked(text, FACT, updates="m0", memories=[RUNBOOK]).reason == checks.NO_CHANGE


def test_a_rejected_update_is_not_proposed_again():
    rejected = [RUNBOOK.replace("Tuesdays", "Thursdays")]
    dropped = checked("Deploys go out on Thursdays.", memories=[RUNBOOK], rejected=rejected)
    assert dropped.reason == checks.REJECTED


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("From now on, use metric units.", "Use metric units"),
        (
            "Every invoice above five thousand euros is countersigned by the finance lead.",
            "Every invoice above five thousand euros is countersigned…",
        ),
        ("发票必须由财务主管会签" * 8, ("发票必须由财务主管会签" * 8)[:59] + "…"),
    ],
)
def test_titles_are_short_and_readable(text, title):
    assert checked(text).title == title


def test_the_readers_title_and_type_are_used_where_they_are_sound():
    kept = checked(FACT, title=" Test port. ", type="Reference")
    assert (kept.title, kept.type) == ("Test port", "reference")
    assert checked(FACT, type="gossip").type == "fact"


@pytest.mark.parametrize("filler", ["a", " ", "a. ", '"', "' ", "here is ", "\n", "```\n", "<a>\n"])
def test_a_megabyte_turn_is_checked(filler):
    turn = Turn("person", f"{FACT}\n\n{filler * (1_000_000 // len(filler))}")
    assert checked(FACT, turns=[turn]).evidence.quote == FACT


PIECES = st.sampled_from([*FACT.split(), *" \n.;`*#>İß“发票", " never ", " Omar ", "```"])
TEXTS = st.lists(PIECES | st.characters(), max_size=30).map(" ".join)


@given(text=TEXTS, said=TEXTS, memory=TEXTS, cut=st.integers(0, 9), aimed=st.booleans())
def test_a_kept_quote_is_always_the_transcripts_own(text, said, memory, cut, aimed):
    updates = "m0" if aimed else None
    turns = [Turn("person", said)]
    result = checked(text, said[cut:], turns=turns, memories=[memory], updates=updates)
    assert result.reason if isinstance(result, Dropped) else result.evidence.quote in said


def test_a_complaint_supports_the_rule_that_the_reply_spells_out():
    complaint, rule = "uh, we said utils, not schema?", "Check back before switching an approach."
    reply = Turn("assistant", "I should check back with you before switching the approach.")
    said, ran = Turn("person", complaint), Turn("tool", "ok", command="cat NOTES")
    assert checked(rule, complaint, turns=[said, reply]).text == rule
    assert checked(rule, complaint, turns=[said, ran, reply]).reason == checks.UNSUPPORTED


def test_a_decision_may_end_with_how_things_stand_today():
    text = "Rewind reads only the active branch. Older branches are kept for now."
    assert checked(text, turns=[Turn("person", text)]).text == text


def test_naming_a_folder_that_a_tool_listed_copies_no_output():
    folder = "/home/mara/source/harbour/captured-sessions"
    text = f"Write renderers only for tools that real sessions show, such as those in {folder}."
    quote = "remove any tool renderers that are just speculative"
    listing = Turn("tool", "\n".join(f"{folder}/{name}.json" for name in "abcde"), command="ls")
    assert checked(text, quote, turns=[listing, Turn("person", quote)]).text == text
    text = f"Real sessions for tool renderers are kept in {folder}/a.json"
    assert checked(text, quote, turns=[listing, Turn("person", quote)]).text == text
