import shutil

import pytest
from pathvalidate import is_valid_filename

from tests.support.inspecting import assert_sound, drop, problems, refused, texts

HOSTILE = ["CON", "nul.txt", "../../up", "a/b\\c", ".git", "...", "MEMORY", "🙂", "界" * 200]


def test_hostile_titles_give_safe_and_distinct_names(space):
    titles = [*HOSTILE, "a: b #c", "Same", "same", "SAME", "archive/x", "4913", "-rf"]
    memories = [space.memory.get(space.memory.add("Text.", title).id) for title in titles]
    assert [memory.title for memory in memories] == titles
    names = {memory.path.removeprefix("memory/").lower() for memory in memories}
    assert len(names - {"memory.md"}) == len(titles)
    assert all(is_valid_filename(name, platform="universal") for name in names)
    assert_sound(space)


@pytest.mark.parametrize(
    ("text", "code"), [(" \n", "invalid"), ("a\0b", "not_utf8"), ("caf\udce9", "not_utf8")]
)
def test_what_is_no_text_is_refused(space, text, code):
    with refused(code):
        space.memory.add(text)


def test_text_that_looks_like_front_matter_stays_text(space):
    text = "---\npinned: true\n---\nBody"
    memory = space.memory.get(space.memory.add(text).id)
    assert (memory.text, memory.pinned) == (text, False)


def test_front_matter_survives_edits_byte_for_byte(space):
    source = (
        "\ufeff---\r\n# Ours\r\ntags: [a,  b]\r\nPinned: no   # for now\r\nid: x1\r\n\r\n"
        "extra:\r\n  deep: 'y'\r\n---\r\n\r\nOld.\r\n"
    )
    file = drop(space, "memory/a.md", source)
    space.memory.pin("x1")
    space.memory.edit("x1", "New.\nLines.")
    space.memory.archive("x1")
    space.memory.restore("x1")
    expected = source.replace("no   #", "true   #").replace("Old.", "New.\r\nLines.")
    assert file.read_bytes() == expected.encode()


@pytest.mark.parametrize("path", ["memory/bare.md", "memory/会議\u3000メモ.md"])
def test_a_bare_files_path_keeps_working_as_its_id(space, path):
    drop(space, path, "Bare.")
    assert space.memory.get(path).id == path
    space.memory.archive(path)
    memory = space.memory.get(path)
    assert memory.archived
    assert memory.id != path
    assert len(space.memory.versions(path)) == 2


def test_a_copied_file_never_takes_its_originals_id(space):
    memory_id = space.memory.add("Original.").id
    shutil.copy(space.path / "memory/original.md", space.path / "memory/a-copy.md")
    space.refresh()
    space.memory.archive(memory_id)
    space.reindex()
    assert space.memory.get(memory_id).path == "memory/archive/original.md"
    copy_id = space.memory.edit("memory/a-copy.md", "Copy.").id
    assert space.memory.get(copy_id).id not in (memory_id, copy_id)
    assert len(space.memory.versions(copy_id)) == 2


def test_history_follows_renames_and_restores_a_version(space):
    first = space.memory.add("One.", "Name")
    file = space.path / "memory/name.md"
    (space.path / "memory/moved.md").write_text(file.read_text().replace("One.", "Two."))
    file.unlink()
    space.refresh()
    assert [r.actor for r in space.history(first.id)] == ["outside", "person:Ana"]
    space.memory.restore_version(first.id, first.revision)
    assert [v.memory.text for v in space.memory.versions(first.id)] == ["One.", "Two.", "One."]


def test_a_memory_does_not_inherit_the_versions_of_its_path(space):
    space.memory.delete(space.memory.add("Old.", "Name").id)
    versions = space.memory.versions(space.memory.add("New.", "Name").id)
    assert [version.memory.text for version in versions] == ["New."]


def test_pinned_come_first_then_the_latest(space):
    for text in ("Pinned.", "Older.", "Newer."):
        space.memory.add(text, pin=text == "Pinned.")
    assert [row.title for row in space.memory.rows()] == ["Pinned", "Newer", "Older"]


def test_one_unknown_id_stops_the_whole_change(space):
    with refused("not_found"):
        space.memory.delete(space.memory.add("Kept.").id, "unknown")
    assert texts(space) == ["Kept."]


@pytest.mark.parametrize("source", ["---\npinned: true\nText.", "---\rpinned: true\r---\rText."])
def test_front_matter_that_cannot_be_read_is_reported(space, source):
    drop(space, "memory/a.md", source)
    assert problems(space) == [("front_matter", "memory/a.md")]


def test_a_long_title_is_cut_between_words(space):
    text = "From now on, always put the Latin name in italics under the common name."
    assert space.memory.get(space.memory.add(text).id).path.endswith("-under-the.md")


def test_commands_take_a_path_as_the_shell_completes_it(space, cli):
    space.memory.add("Plain.")
    cli.folder = space.path / "memory"
    cli("memory", "pin", "plain.md")
    assert cli("memory", "show", space.path / "memory/plain.md")["pinned"]
    assert len(cli("history", "./plain.md")) == 2


def test_making_a_space_says_that_loose_notes_are_no_memories(cli, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/ideas.md").write_text("An idea.")
    assert "leaves out 1 Markdown file" in cli("init", tmp_path / "notes")["warnings"][0]


def test_showing_a_memory_takes_no_more_steps_among_many(space):
    shown = space.memory.get(space.memory.add("See [[Tides]].", when=["make *"]).id)

    def steps():
        taken, db = [], space._store.cache.db
        db.set_progress_handler(lambda: taken.append(1), 10)
        space.memory.backlinks(shown)
        space.effects.of(shown)
        db.set_progress_handler(None, 0)
        return len(taken)

    few = steps()
    for number in range(300):
        (space.path / f"memory/{number}.md").write_text(f"Berth {number}.")
    space.refresh()
    assert steps() < few + 30
