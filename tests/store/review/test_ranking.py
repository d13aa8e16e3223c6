from tests.support.learned import learned


def test_most_jobs_then_whose_words_then_newest(space, agent, cli):
    learned(agent, "Old words.")
    learned(agent, "Twice.", jobs=2)
    learned(agent, "Thrice.", jobs=3, speaker="assistant")
    learned(agent, "New words.")
    learned(agent, "The agent's.", speaker="assistant")
    learned(agent, "Output.", speaker="tool")
    learned(agent, "Pasted.", pasted=True)
    agent.memory.add("Asked for.")
    listed = [(p["text"], p["jobs"]) for p in cli("inbox", "list")]
    assert listed == [
        ("Thrice.", 3),
        ("Twice.", 2),
        ("Asked for.", 0),
        ("New words.", 1),
        ("Old words.", 1),
        ("The agent's.", 1),
        ("Pasted.", 1),
        ("Output.", 1),
    ]
    space.refresh()
    assert [(p.text, p.jobs) for p in space.inbox.list()] == listed
    assert "Thrice  (Said in 3 jobs)" in cli.run("inbox", "list").out


def test_a_backlog_hides_only_learned_proposals_and_only_in_text(agent, cli):
    for number in range(13):
        learned(agent, f"Learned {number}.")
    for number in range(11):
        agent.memory.add(f"Asked {number}.")
    text = cli.run("inbox", "list").out
    assert (text.count("Learned"), text.count("Asked")) == (10, 11)
    assert text.splitlines()[-1].startswith("3 more.")
    assert cli.run("inbox", "list", "--all").out.count("Learned") == 13
    assert len(cli("inbox", "list")) == 24


def test_a_lesson_shows_both_commands_and_keeps_its_type(agent, cli):
    failed, worked = "pip install x", 'cd "a: b" &&\npdm add x # y'
    lesson = learned(agent, "Use pdm.", jobs=12, speaker="tool", quote=failed, worked=worked)
    shown = cli("inbox", "show", lesson)
    assert [shown[key] for key in ("type", "quote", "worked", "jobs")] == [
        "lesson",
        failed,
        worked,
        12,
    ]
    text = cli.run("inbox", "show", lesson).out
    for words in ("New lesson", "Failed in 12 jobs", f"Failed: {failed}", "Worked: cd", "on tool"):
        assert words in text
    cli("inbox", "apply", lesson)
    cli("memory", "add", "Use make.", "--type", "lesson")
    assert [memory["type"] for memory in cli("memory", "list")] == ["lesson", "lesson"]


def test_counting_is_one_query_however_many_wait(space, agent):
    def queries():
        space.refresh()
        seen = []
        space._store.cache.db.set_trace_callback(seen.append)
        space.inbox.list()
        space._store.cache.db.set_trace_callback(None)
        return len(seen)

    learned(agent, "One.", jobs=2)
    few = queries()
    for number in range(4):
        learned(agent, f"More {number}.", jobs=2)
    assert queries() == few
