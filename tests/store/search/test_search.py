import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacekeeper import Space
from tests.support.inspecting import drop

MEMORIES = {
    "deploy": "We are deploying releases on Tuesdays.",
    "cafe": "Zoë runs the Café Øresund on Hauptstraße.",
    "chinese": "数据库每天晚上备份。",
    "japanese": "リリースは金曜日に行いません。",
    "cpp": "The engine is in C++.",
    "sharp": "The tools are in C#.",
    "flag": "Never pass --force-with-lease to git; see docs/git_rules.md.",
    "emoji": "⚠️Fragile boxes go by van 🚚",
    "budget-plan": "Nothing over forty pounds.",
}


@pytest.fixture
def memory(tmp_path):
    (tmp_path / "memory").mkdir()
    for name, text in MEMORIES.items():
        (tmp_path / f"memory/{name}.md").write_text(text, encoding="utf-8")
    with Space.create(tmp_path) as space:
        yield space.memory


def names(found):
    return [item.path.removeprefix("memory/").removesuffix(".md") for item in found]


def test_each_query_finds_its_memory_first(memory):
    expected = {
        "deploy": ["deployed", "When do we release?", "TUESDAY"],
        "cafe": ["zoe", "Zoe\u0308", "oresund", "hauptstrasse"],
        "chinese": ["数据库", "备份", "什么时候备份数据库？"],
        "japanese": ["金曜日", "リリース", "ﾘﾘｰｽ"],
        "cpp": ["c++"],
        "sharp": ["C#"],
        "flag": ["--force-with-lease", '"git_rules.md', "lease AND (git", "git:*"],
        "emoji": ["fragile", "🚚"],
        "budget-plan": ["budget"],
    }
    for name, queries in expected.items():
        for search in (memory.search, lambda query: memory.rows_as_typed(query, 9)[0]):
            assert {q: names(search(q))[:1] for q in queries} == {q: [name] for q in queries}
    assert memory.search("submarine") == memory.search("") == []


def test_a_memory_stays_found_at_every_keystroke(memory):
    for name, text in MEMORIES.items():
        for end in range(2, len(text) + 1):
            assert name in names(memory.rows_as_typed(text[:end], 500)[0]), text[:end]


def test_more_words_narrow_the_list(memory):
    assert {"cpp", "sharp"} <= set(names(memory.rows_as_typed("the", 500)[0]))
    assert names(memory.rows_as_typed("the eng", 500)[0]) == ["cpp"]


@settings(max_examples=300)
@given(st.text(st.characters()) | st.text("\"'*^:(){}+-, \0ANDORNEAT界\ud800"))
def test_no_query_fails(memory, query):
    assert len(memory.search(query, 3)) <= 3
    assert set(names(memory.rows_as_typed(query, 500)[0])) <= MEMORIES.keys()


def test_the_index_follows_every_change(space):
    space.config.set("search.meaning", "off")
    drop(space, "memory/harbour.md", "Ferries.")
    space.memory.edit("memory/harbour.md", "Barges.")
    assert space.memory.search("ferries") == space.memory.rows_as_typed("ferr", 500)[0] == []
    assert names(space.memory.search("harbour")) == ["harbour"]
    space.memory.archive("memory/harbour.md")
    assert space.memory.search("barge") == []
    assert names(space.memory.search("barge", archived=True)) == ["archive/harbour"]


def test_a_title_outranks_a_mention(space):
    space.memory.add("Ask about the invoice first.", "Calls")
    space.memory.add("Ask about the total first.", "Invoice")
    assert names(space.memory.search("invoice")) == ["invoice", "calls"]
