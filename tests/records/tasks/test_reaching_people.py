"""Tasks and mentions reach the person whom they are for, once."""

from datetime import date, timedelta

import pytest

from spacekeeper.base.system import clock
from spacekeeper.services.runner.progress import Watch
from tests.support.doors import CliHere
from tests.support.inspecting import refused
from tests.support.jobs import run_script
from tests.support.mcp_client import served_here
from tests.support.team import as_person, hours_later


@pytest.fixture
def omar(space):
    space.profiles.add("scout", command="sh -e")
    space.team.form()
    space.team.add("Omar Haddad")
    with as_person(space, "Omar Haddad") as opened:
        yield opened


def inbox(space):
    space.refresh()
    return [(proposal.kind, proposal.title) for proposal in space.inbox.list()]


def test_a_task_is_in_its_persons_inbox_alone_until_seen_and_again_when_due(
    space, omar, monkeypatch
):
    cli, waiting = CliHere(space.path), [("assigned", "Send the invoice")]
    task = cli("task", "add", "Send the invoice", "--assignee", "omar", "--due", "in 2 days")
    assert (task["assignee"], task["due"]) == ("Omar Haddad", str(clock.today() + timedelta(2)))
    assert (inbox(space), inbox(omar)) == ([], waiting)
    assert [omar.inbox.take_news() for _ in "ab"] == [["A task is waiting for you"], []]
    omar.inbox.apply(omar.inbox.list()[0].id)
    assert inbox(omar) == [] and omar.board.get(task["id"]).state == "open"
    hours_later(monkeypatch, 96)
    assert inbox(omar) == waiting and "overdue" in cli.run("task", "list", "--assignee", "omar").out
    omar.board.set(task["id"], assignee="Ana", due="")
    assert (inbox(space), inbox(omar)) == (waiting, [])
    space.board.set(task["id"], "done")
    assert inbox(space) == []
    assert cli.error("task", "set", task["id"], "--due", "2027-02-30")["code"] == "invalid"


def test_only_a_member_is_given_a_task(space, omar):
    task = space.board.add("Send the invoice", "Omar").id
    space.team.add("Omar Sy")
    space.team.remove("scout")
    for name, code in (("Eve", "not_found"), ("Omar", "ambiguous"), ("scout", "not_member")):
        with refused(code):
            space.board.add("Call the bank", name)
        with refused(code):
            space.board.set(task, assignee=name)
    space.team.remove("Omar Haddad")
    space.board.set(task, text="Send both invoices")
    assert [found.id for found in space.board.list(assignee="Omar Haddad")] == [task]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("zoe", "Zoë Ødegård"),
        ("Zoe\u0308", "Zoë Ødegård"),
        ("Zoe Odegard", "Zoë Ødegård"),
        ("Jose María", "José María O'Neil"),
        ("José María O’Neil", "José María O'Neil"),
        ("Hà", "Hà Lê"),
        ("Hạ", "Hạ Vũ"),
    ],
)
def test_a_name_is_known_however_a_keyboard_gives_it(space, omar, typed, meant):
    for name in ("Zoë Ødegård", "José María O'Neil", "José Sy", "Hà Lê", "Hạ Vũ"):
        space.team.add(name)
    space.board.add("Call the bank", typed)
    post = f"@{typed} send the invoice"
    space.runner.ask("team", post, space.board.answerers(post, ["scout"]))
    space.threads.post("team", f"I think @{typed} knows.")
    with as_person(space, meant) as person:
        titles = sorted(title for _, title in inbox(person))
    assert titles == ["Call the bank", f"I think @{typed} knows.", "Send the invoice"]
    assert space.team.remove(typed).id == f"person:{meant}"


def test_work_for_a_name_that_two_share_does_not_go_to_the_agent(space, omar):
    space.team.add("Omar Sy")
    with refused("ambiguous"):
        space.board.answerers("@Omar send the invoice", ["scout"])
    with refused("ambiguous"):
        space.team.remove("Omar")


def test_a_due_date_is_read_as_people_write_it(space, monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: date(2026, 12, 31))  # A Thursday.
    days = {
        "by Fri.": "2027-01-01",
        "Thursday": "2027-01-07",
        "this Thursday": "2026-12-31",
        "in a week": "2027-01-07",
        "in two weeks": "2027-01-14",
        "31 December": "2026-12-31",
        "the 15th of January": "2027-01-15",
        "Sept 3rd, 2028": "2028-09-03",
        "Friday 8 January": "2027-01-08",
        "1.2.2027": "2027-02-01",
        "15/01/2027": "2027-01-15",
        "1/15/2027": "2027-01-15",
    }
    read = {said: space.board.get(space.board.add(said, due=said).id).due for said in days}
    assert {said: str(day) for said, day in read.items()} == days
    for said in ("1/2/2027", "Monday 8 January", "30 February", "15 apples", "0027-01-01", "by"):
        with refused("invalid"):
            space.board.add("Call the bank", due=said)


def test_a_mention_waits_until_its_person_writes_in_that_thread(space, omar):
    for text in ("Mail ana@omar.org", "Run `@omar` or @omar/tools", "Ask @Omari", "Hello @Ana"):
        space.threads.post("team", text)
    assert (inbox(space), inbox(omar)) == ([], [])
    space.threads.post("team", "I think @omar knows.")
    assert inbox(omar) == [("mention", "I think @omar knows.")]
    omar.threads.post("team", "I do.")
    assert inbox(omar) == []


@pytest.mark.parametrize(
    ("post", "answerers", "tasks", "told"),
    [
        ("Thanks", ["scout"], [], []),
        ("Shorter, please. Drop the table.", ["scout"], [], []),
        ("Add a section on prices", ["scout"], [], []),
        ("Count the boats", ["scout"], [("scout", "Count the boats")], []),
        ("@scout draft the notes", ["scout"], [("scout", "@scout draft the notes")], []),
        ("@Omar send the invoice", [], [("Omar Haddad", "Send the invoice")], ["assigned"]),
        ("Can you sign it, @Omar Haddad?", [], [("Omar Haddad", "Can you sign it?")], ["assigned"]),
        ("Hi @omar, what do you think?", [], [], ["mention"]),
        ("@scout ask @Omar", ["scout"], [("scout", "@scout ask @Omar")], ["mention"]),
        ("@Omar the client rang.", [], [], ["mention"]),
    ],
)
def test_what_follows_an_answer_is_a_reply_unless_it_calls_on_someone(
    space, omar, post, answerers, tasks, told
):
    space.runner.run("true", "scout", "team")
    assert space.board.answerers(post, ["scout"]) == answerers
    assert bool(space.runner.ask("team", post, ["scout"]).about) == bool(tasks)
    assert [(task.assignee_name, task.text) for task in space.board.list()] == tasks
    omar.refresh()
    assert [p.kind for p in omar.inbox.list() if p.kind != "task"] == told


def test_any_answer_to_a_question_and_all_in_a_thread_of_its_own_is_a_reply(space, omar):
    space.runner.run("echo Which boats?", "scout", "team")
    for thread in ("team", space.runner.run("true", "scout").thread):
        assert not space.runner.ask(thread, "Count the red boats", ["scout"]).about
    assert space.board.list() == []


def test_a_failed_task_comes_to_who_raised_it_and_who_started_it(space, omar, tmp_path):
    task = omar.board.add(script := f"test -e {tmp_path}/go", "scout").id
    space.board.confirm(task)
    space.runner.tasks.start(task)
    assert space.board.get(task).ended == "failed"
    assert [kind for kind, _ in (*inbox(space), *inbox(omar))] == ["unfinished"] * 2
    assert space.inbox.list()[0].text == script
    (tmp_path / "go").touch()
    again = CliHere(space.path)("inbox", "apply", space.inbox.list()[0].id)
    assert (again["state"], again["ended"], inbox(space), inbox(omar)) == ("done", None, [], [])


def test_a_stopped_task_says_so_until_it_is_left(space, omar):
    space.board.confirm(task := space.board.add("sleep 600", "scout").id)
    space.runner.tasks.start(task, Watch(is_closing=lambda: True))
    (notice,) = space.inbox.list()
    assert (notice.reason, inbox(omar)) == ("The job of scout was stopped.", [])
    space.inbox.reject(notice.id)
    assert (inbox(space), space.board.get(task).ended) == ([], "stopped")


def test_a_routines_failure_goes_to_its_author(space, omar):
    omar.routines.add("Link check", "exit 3")
    space.runner.routines.run("link-check")
    assert (inbox(space), [kind for kind, _ in inbox(omar)]) == ([], ["assigned"])


def test_the_same_open_task_or_context_is_filed_once_by_any_door(space, omar):
    with served_here(space.path) as server:
        tasks = {
            server("add_task", text=t)["id"] for t in ("Renew the domain", "renew the domain.")
        }
        lines = {server("record_context", text="The office shuts at five")["id"] for _ in "ab"}
    assert len(tasks) == len(lines) == 1
    script = (
        "cd Spaces/harbour; printf -- '- [ ] Renew the domain\\n- [ ] Buy rope\\n' >> tasks.md;"
        "echo '- 2027-01-01 x: The office shuts at five.' >> knowledge/context.md"
    )
    assert [run_script(space, script).rejected for _ in "ab"] == [(), ()]
    assert [task.text for task in space.board.list()] == ["Renew the domain", "Buy rope"]
    assert len(space.knowledge.list("context")) == 1
    assert space.board.add("Renew the domain", "Omar").revision
    assert not space.board.add("Renew the domain", "Omar").revision
    for task in space.board.list():
        space.board.set(task.id, "done")
    assert space.board.add("Renew the domain").revision
