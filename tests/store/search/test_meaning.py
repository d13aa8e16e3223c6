"""Searching by meaning, with the real model."""

import pytest

from tests.support import mcp_client
from tests.support.connected import wait_until
from tests.support.conversations import Conversation

CAR, ASKED = "The van goes to the mechanic every March.", "vehicle servicing"
OTHERS = ["Invoices are paid within thirty days.", "The office dog is called Biscuit."]


@pytest.fixture(autouse=True)
def memories(space):
    for text in (*OTHERS, CAR):
        space.memory.add(text)


def test_a_memory_is_found_without_any_of_its_words(space, cli):
    assert [memory["text"] for memory in cli("memory", "search", ASKED)] == [CAR]
    with mcp_client.started("--space", space.path) as server:
        found = server("search_memories", query=ASKED)
    assert (len(found["results"]), found["note"]) == (1, "")
    assert cli("memory", "search", "quantum chromodynamics") == []


def test_documents_decisions_and_past_jobs_are_found_too(space, tmp_path):
    space.documents.write("docs/pets.md", "Puppies and kittens are welcome in the building.")
    space.team.form()
    space.decisions.record("Nobody travels by aeroplane for meetings.")
    talk = Conversation(tmp_path / "shop").person("Repaint the bicycle shed.").agent("It is blue.")
    job = space.learning.queue(talk.path)
    assert space.passages.search("dogs cats allowed", 1)[0].path == "docs/pets.md"
    assert space.passages.search("flights", 1)[0].path == "decisions/log.md"
    assert [hit.job.id for hit in space.past_jobs.search("bike painting", 5)] == [job.id]


def test_an_edited_or_archived_memory_is_not_found_by_its_old_meaning(space):
    (found,) = space.memory.search(ASKED)
    space.memory.edit(found.id, "Soup is served on Fridays.")
    assert space.memory.search(ASKED) == []
    assert space.memory.search("lunch broth")[0].id == found.id
    space.memory.archive(found.id)
    assert found.id not in [memory.id for memory in space.memory.search("lunch broth")]


def test_without_the_model_words_are_searched_and_it_says_so(cli, tmp_path):
    bare = {"SPACEKEEPER_MODELS": str(tmp_path / "none")}
    assert cli("memory", "search", ASKED, env=bare) == []
    ran = cli.run("memory", "search", "mechanic", env=bare)
    assert "mechanic" in ran.out and "Only words were searched" in ran.err
    assert cli("index", env=bare)["meaning"] is False


def test_switched_off_it_searches_words_in_silence(cli):
    cli("config", "set", "search.meaning", "off")
    assert cli("memory", "search", ASKED) == []
    assert cli.run("memory", "search", "mechanic").err == ""


def test_many_new_texts_are_indexed_in_the_background_and_index_waits(space, cli):
    for number in range(40):
        (space.path / f"memory/{number}.md").write_text(f"Shelf {number} holds flower pots.")
    assert "until indexing has caught up" in cli.run("memory", "search", ASKED).err
    wait_until(lambda: cli("memory", "search", ASKED))
    for number in range(40):
        (space.path / f"memory/{number}.md").write_text(f"Drawer {number} holds seeds.")
    assert cli("index")["meaning"] is True
    assert cli.run("memory", "search", ASKED).err == ""


def test_damaged_vectors_are_made_again(space, cli, home):
    cli("index")
    (file,) = home.rglob("vectors-*.sqlite")
    file.write_bytes(b"not a database" * 500)
    assert [memory["text"] for memory in cli("memory", "search", ASKED)] == [CAR]


def test_a_single_word_finds_first_the_text_that_holds_it(space):
    held = space.memory.add("The caterer for the summer party is Wheels and Sons, on Mill Lane.")
    assert space.memory.search("wheels")[0].id == held.id
