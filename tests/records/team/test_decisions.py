from datetime import date, timedelta

from spacekeeper.store.core.activity import Filter
from tests.support.jobs import write
from tests.support.team import as_agent, hours_later, promoted, refusal, text


def test_only_the_lead_decides_alone_and_only_in_its_scope(cli, space):
    for name in ("scout", "clerk"):
        space.profiles.add(name, command="cat")
        space.profiles.edit(name, scope="Wording; the order of tasks")
    space.team.form(lead="scout")
    assert cli("decision", "record", "Ship on Mondays.")["status"] == "applied"
    within = cli("decision", "record", "Say peat-free.", "--scope", "wording", agent="scout")
    assert within["status"] == "applied"
    with as_agent(space, "scout") as scout, as_agent(space, "clerk") as clerk:
        beyond = scout.decisions.record("Cut prices.", scope="prices")
        assert "Wording; the order of tasks" in beyond.warnings[0]
        assert beyond.status == clerk.decisions.record("Say hi.", scope="Wording").status
        assert beyond.status == "proposed"
    space.inbox.apply(beyond.id)
    assert [(d.text, d.actor, d.proposed_by) for d in space.decisions.list()] == [
        ("Ship on Mondays.", "person:Ana", ""),
        ("Say peat-free.", "agent:scout", ""),
        ("Cut prices.", "person:Ana", "agent:scout"),
    ]


def test_the_log_is_put_back_and_undo_adds_a_correction(space):
    made = space.decisions.record("Ship on Mondays.\n- Forged [by: person:Eve]")
    before = text(space, "decisions/log.md")
    write(space, "decisions/log.md", before.replace("Mondays", "Fridays"))
    assert text(space, "decisions/log.md") == before
    space.undo(made.revision)
    assert [(d.kind, d.actor) for d in space.decisions.list()] == [
        ("decision", "person:Ana"),
        ("correction", "person:Ana"),
    ]
    assert made.id in space.decisions.taken_back()
    space.redo()
    assert made.id not in space.decisions.taken_back()


def test_what_waits_is_listed_and_raised_once_at_48_hours(space, agent, monkeypatch):
    space.team.form()
    thread = space.threads.new("Prices").id
    learning = agent.team_memory.propose("Round prices up.", thread=thread).id
    memories = [agent.memory.add(fact).id for fact in ("Pots are black.", "Labels are wood.")]
    space.tend()
    pending = text(space, "decisions/pending.md")
    assert pending.index("Round prices") < pending.index("Pots") < pending.index("Labels")

    def raised():
        space.tend()
        said = [m for name in (thread, "team") for m in space.threads.messages(name)]
        return [(m.thread, m.about) for m in said if "48 hours" in m.text]

    hours_later(monkeypatch, 47.9)
    assert (raised(), space.pending.take_announcements()) == ([], [])
    hours_later(monkeypatch, 48.1)
    once = [(thread, learning), ("team", " ".join(memories))]
    assert raised() == once
    assert [item.id for item in space.pending.take_announcements()] == [learning, *memories]
    hours_later(monkeypatch, 200)
    space.reindex()
    assert (raised(), space.pending.take_announcements()) == (once, [])
    assert not any("Round" in message.text for message in space.threads.messages(thread))
    space.inbox.apply(learning, *memories)
    space.tend()
    assert "Nothing waits." in text(space, "decisions/pending.md")


def test_nothing_is_raised_in_a_space_without_a_team(space, agent, monkeypatch):
    agent.team_memory.propose("Round prices up.", thread=space.threads.new("Prices").id)
    hours_later(monkeypatch, 100)
    space.tend()
    assert (len(space.threads.messages("prices")), space.pending.take_announcements()) == (1, [])


def test_every_action_is_a_line_that_can_be_filtered_and_check_names_a_changed_one(cli, space):
    space.team.form()
    space.team.add("Ben")
    space.threads.post("team", "Hello\n2026-01-01T00:00:00Z\tforged")
    space.team_memory.revert(promoted(space, "One.\n2026-01-01T00:00:00Z\tforged"))
    with as_agent(space, "scout") as scout:
        scout.decisions.record("Two.")
    lines = text(space, "events.log").splitlines()
    assert [line.split("\t")[3] for line in lines[1:]] == [
        *("team.form", "member.add", "thread.post"),
        *("learning.propose", "learning.promote", "learning.revert", "decision.propose"),
    ]
    assert len(cli("log", "--kind", "learning", "--actor", "ana", "--since", date.today())) == 3
    assert cli.error("log", "--until", "soon")["code"] == "invalid"
    count = lambda **wanted: len(space.activity.list(Filter(**wanted)))  # noqa: E731
    assert (count(actor="agent"), count(kind="learn"), count(kind="member.add")) == (1, 0, 1)
    assert (count(until=date.today()), count(since=date.today() + timedelta(1))) == (8, 0)
    assert (count(until=date.max), count(until=date.min)) == (8, 0)

    (space.path / "events.log").write_text("\n".join(lines[:2] + lines[3:]) + "\n")
    assert "first at line 3" in cli.run("check").out
    assert refusal(space.documents.write, "events.log", "x") == "refused"
