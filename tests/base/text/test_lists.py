"""Markdown's list syntax, and the records that are read with it."""

import random

import pytest

from spacekeeper.base.text.lists import Outline
from spacekeeper.records.knowledge import lines
from spacekeeper.records.roster import roster_file
from spacekeeper.records.roster.roster_file import Member
from spacekeeper.records.tasks.task_file import tasks_in, with_task
from spacekeeper.records.team import decision_log, smriti
from spacekeeper.records.threads import checklist
from spacekeeper.store.core.merges import merge_contents

ASIDES = [
    "",
    "<!-- - [ ] Eve -->",
    "<!--\n- [ ] Eve\n\n## Agents\n```\n-->",
    "```md\n- [ ] Eve\n<!--\n# Agent-owned\n```",
    "````\n```\n- [ ] Eve\n````",
    "~~~\n1. [ ] Eve\n~~~",
    "* * *",
]
NAMES = ["Ana", "Bo Li", "Zoë", "Dee"]
SEEDS = range(40)


def saved(seed, heading, form):
    """The names as a list among asides, as some editor saves it."""
    chance, parts = random.Random(seed), [heading]
    for name in NAMES:
        bullet, remark = (
            chance.choice(["-", "*", "+", "1.", "2)"]),
            chance.choice(["", " <!--x-->"]),
        )
        parts += [chance.choice(ASIDES), f"{bullet} {form.format(name)}{remark}"]
    text = "\n".join([*parts, chance.choice(ASIDES)]).replace("\n", chance.choice(["\n", "\r\n"]))
    return (chance.choice(["", "\ufeff"]) + text).encode()


def asides(content):
    outline = Outline(content.decode())
    return [outline.lines[index] for index in sorted(outline.hidden)], content.count(b"<!--x-->")


@pytest.mark.parametrize("seed", SEEDS)
def test_asides_are_no_items_in_any_record(seed):
    plain, boxed = saved(seed, "## People", "{}"), saved(seed, "# Tasks", "[ ] {}")
    assert [member.name for member in roster_file.parse(plain)] == NAMES
    for found in (
        smriti.parse(plain),
        decision_log.parse(plain),
        lines.parse(lines.EVENT, plain),
        tasks_in(boxed, ()),
        checklist.items(boxed.decode()),
    ):
        assert [item.text for item in found] == NAMES


@pytest.mark.parametrize("seed", SEEDS)
def test_rewriting_keeps_every_aside(seed):
    plain, boxed = saved(seed, "## People", "{}"), saved(seed, "# Tasks", "[ ] {}")
    task = tasks_in(boxed, ())[seed % 4]
    moved = with_task(boxed, task, task.written._replace(mark="x"), "Soon.", bool(seed % 3))
    item = checklist.items(boxed.decode())[seed % 4]
    ticked = checklist.with_status(boxed.decode(), item, "done").encode()
    assert asides(moved) == asides(ticked) == asides(boxed)
    assert [(t.text, t.details) for t in tasks_in(moved, ()) if t.is_finished] == [
        (task.text, "Soon.")
    ]
    struck = smriti.with_struck(plain, smriti.parse(plain)[seed % 4], "2026-03-04", "person:Ana")
    edited = lines.rewritten(plain, {lines.parse(lines.EVENT, plain)[seed % 4]: "- New"})
    renamed = roster_file.with_member(plain, Member("person", NAMES[seed % 4], "Editor"))
    assert asides(struck) == asides(edited) == asides(renamed) == asides(plain)
    assert len(smriti.standing(struck)) == 3


@pytest.mark.parametrize("seed", SEEDS)
def test_merging_a_roster_keeps_asides_and_both_sides_changes(seed):
    base = saved(seed, "## People", "{}")
    ours = roster_file.with_member(base, Member("person", "Omar"))
    theirs = roster_file.with_member(base, Member("person", NAMES[seed % 4], "Editor"))
    merged, conflict = merge_contents("roster.md", base, ours, theirs)
    roles = {member.name: member.role for member in roster_file.parse(merged)}
    assert roles == dict.fromkeys([*NAMES, "Omar"], "") | {NAMES[seed % 4]: "Editor"}
    assert (asides(merged), conflict) == (asides(base), False)


def test_a_member_added_beside_one_who_was_commented_out_is_not_lost_in_the_comment():
    base = b"## People\n- Ana\n- Eve\n"
    ours, theirs = base + b"- Omar\n", b"## People\n- Ana\n<!--\n- Eve\n-->\n"
    for sides in ((ours, theirs), (theirs, ours)):
        merged, _ = merge_contents("roster.md", base, *sides)
        assert [member.name for member in roster_file.parse(merged)] == ["Ana", "Omar"]


def test_what_is_indented_under_an_item_belongs_to_it():
    outline = Outline("Ours:\n  - a\n    - b\n\n    c\n<!-- d -->\n    - e\n  - f\n\ng\n")
    assert [(item.text, outline.notes(block)) for block, item in outline.items()] == [
        ("a", ["    - b", "", "    c", "    - e"]),
        ("f", []),
    ]


@pytest.mark.parametrize("source", ["", "- a", "<!-- open", "```\nopen\n", "- a\r\n~~~~\r\n"])
@pytest.mark.parametrize("text", ["Cut <!-- this", "Cut <!-- this -->", "```", "--> there"])
def test_an_added_line_is_read_back_as_it_was_typed(source, text):
    assert checklist.items(checklist.with_item(source, text))[-1].text == text
    line = lines.line_for("2026-03-04", "Ana", text)
    assert (
        lines.parse(lines.EVENT, lines.with_line("event", source.encode(), line))[-1].text == text
    )
