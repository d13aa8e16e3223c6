"""The files that everyone adds lines to."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.store.core.merges import merge_contents as merge

EVENTS = "knowledge/events.md"
HEAD = "# Events\n\n```\n- YYYY-MM-DD <routine>: <text>\n```\n\n"
BOARD = "# Tasks\n\n## Agent-owned\n\n{}\n## Human-owned\n\n{}"
PAINT = "- [ ] `task-1` Paint the hull (twice) (source: inbox; added 2026-03-04)\n"


def merged(path, *sides):
    content, conflict = merge(path, *(None if side is None else side.encode() for side in sides))
    return content.decode(), conflict


@pytest.mark.parametrize("path", [EVENTS, "knowledge/context.md", "decisions/log.md", "smriti.md"])
@pytest.mark.parametrize("base", [None, HEAD])
def test_lines_added_on_both_sides_stay_under_one_heading(path, base):
    assert merged(path, base, f"{HEAD}- a\n", f"{HEAD}- b\n") == (f"{HEAD}- a\n- b\n", False)


@given(*[st.sets(st.integers(0, 6))] * 2, *[st.integers(0, 3)] * 2, st.booleans(), st.booleans())
def test_deletions_win_and_additions_stay(gone_here, gone_there, here, there, crlf, bom):
    def file(gone, name, added):
        lines = [f"old {n}" for n in range(7) if n not in gone]
        return HEAD + "".join(
            f"- {line}\n" for line in lines + [f"{name} {n}" for n in range(added)]
        )

    wanted = file(gone_there, "there", there).replace("\n", "\r\n" if crlf else "\n")
    wanted = wanted.rstrip("\r\n") if wanted.splitlines()[-1] else wanted
    sides = (file((), "", 0), file(gone_here, "here", here), "\ufeff" * bom + wanted)
    text, conflict = merged(EVENTS, *sides)
    expected = (
        file(gone_here | gone_there, "here", here) + file(range(7), "there", there)[len(HEAD) :]
    )
    assert not conflict
    assert text.lstrip("\ufeff").replace("\r\n", "\n").rstrip() == expected.rstrip()


def test_a_struck_entry_wins():
    struck = "- ~~Ship on Fridays.~~ (reverted by Ana)\n"
    for sides in (
        (struck, "- Ship on Fridays.\n- New.\n"),
        ("- Ship on Fridays.\n- New.\n", struck),
    ):
        for base in ("- Ship on Fridays.\n", ""):
            assert merged("smriti.md", base, *sides) == (f"{struck}- New.\n", False)


def test_a_task_is_merged_field_by_field_and_keeps_its_new_section():
    done = PAINT.replace("[ ]", "[x]").replace("04)", "04; done 2026-03-06)")
    moved = PAINT.replace("hull", "deck").replace("04)", "04; assignee: Ben)")
    both = done.replace("hull", "deck").replace("; done", "; assignee: Ben; done")
    one, other = BOARD.format(done, ""), BOARD.format("", moved)
    for sides in ((one, other), (other, one)):
        assert merged("tasks.md", BOARD.format(PAINT, ""), *sides) == (
            BOARD.format("", both),
            False,
        )


def test_new_tasks_stay_in_their_sections():
    a, b, c = (f"- [ ] `task-{n}` Job {n}\n" for n in (2, 3, 4))
    sides = (BOARD.format(PAINT, ""), BOARD.format(PAINT + a, ""), BOARD.format(PAINT + b, c))
    assert merged("tasks.md", *sides) == (BOARD.format(PAINT + a + b, c), False)


def test_two_tasks_that_were_given_one_id_both_stay():
    other = PAINT.replace("Paint", "Scrub")
    text, conflict = merged(
        "tasks.md", BOARD.format("", ""), *(BOARD.format(t, "") for t in (PAINT, other))
    )
    ids = [line.split("`")[1] for line in text.splitlines() if "`" in line]
    assert not conflict and ids[0] == "task-1" != ids[1] and "Scrub" in text and "Paint" in text


@pytest.mark.parametrize(
    ("current", "conflict"),
    [(PAINT.replace("hull", "mast"), True), ("", True), (PAINT.replace("inbox", "Ana"), False)],
)
def test_a_task_conflicts_only_in_the_same_field(current, conflict):
    sides = (BOARD.format(line, "") for line in (PAINT, current, PAINT.replace("hull", "deck")))
    text, found = merged("tasks.md", *sides)
    assert found == conflict and "deck" in text and text.count("task-1") == 1
