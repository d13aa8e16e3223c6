import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.importers.passages import passages
from spacekeeper.base.errors import SpaceError
from tests.support import made_up

INSTRUCTIONS = """\
# CLAUDE.md

This file provides guidance to Claude Code (claude.ai/code) when working with code \
in this repository.

<!-- Keep this
short -->
The ferry timetable is the source of truth.

## Testing

- Use pytest,
  never unittest.
  - Mark slow tests.
- Seed every property test.

Before a commit:

- lint
- type-check

### Commands

```sh
# not a heading

make test
```

## Never

* Push to main

## Release

1. Tag it.
2. Upload it.
"""
SPLIT = [
    "The ferry timetable is the source of truth.",
    "Testing: Use pytest,\nnever unittest.\n- Mark slow tests.",
    "Testing: Seed every property test.",
    "Testing: Before a commit:\n- lint\n- type-check",
    "Testing › Commands:\n\n```sh\n# not a heading\n\nmake test\n```",
    "Never: Push to main",
    "Release:\n\n1. Tag it.\n2. Upload it.",
]
TOPIC = """---
name: Test runner
description: Which one
metadata:
  type: feedback
---
Use pytest.
"""
SOURCES = {
    "claude-code": (
        {
            "MEMORY.md": "# Memory index\n- [Runner](runner.md) — pytest\n"
            "- [B](b.md)\n- Ships weekly\n",
            "runner.md": TOPIC,
            "b.md": "One.\n\n- Two\n",
        },
        ["Ships weekly", "Use pytest.", "One.\n\n- Two"],
    ),
    "codex": (
        {
            "MEMORY.md": "# Task Group: Database\nscope: shop\napplies_to: cwd=/shop\n\n"
            "## Task 1: Seed it\n### keywords\n- seed\n\n## User preferences\n- Be brief [Task 1]\n"
            "## Reusable knowledge\n- Migrate before seeding [Task 1][Task 2]\n",
            "memory_summary.md": "v1\n\nA digest.",
            "raw_memories.md": "Raw.",
            "skills/a/SKILL.md": "A skill.",
        },
        ["Database: Be brief", "Database: Migrate before seeding"],
    ),
    "basic-memory": (
        {
            "notes/release.md": "---\npermalink: a\n---\n\n---\ntitle: Release\ntags: a, b\n---\n"
            "# Release\nIt is weekly.\n## Observations\n- [decision] Ship on Tuesdays #release\n"
            "- [ ] Book the room\n## Relations\n- depends_on [[Checklist]]\n"
        },
        [
            "Release: It is weekly.",
            "Release: Ship on Tuesdays #release",
            "Release depends on Checklist",
        ],
    ),
    "openclaw": (
        {
            "memory.md": "- Dana prefers metric units\n",
            "memory/2026-03-04.md": "# 2026-03-04\n- Moved the server\n",
            "SOUL.md": "Be kind.",
            "AGENTS.md": "Read SOUL.md first.",
        },
        ["Dana prefers metric units", "2026-03-04: Moved the server"],
    ),
    "hermes": (
        {
            "memories/MEMORY.md": "Builds run on Debian\n\nversion 12\n§\nDeploys need the VPN",
            "memories/USER.md": "Likes tea\n\nand cake",
        },
        ["Builds run on Debian\n\nversion 12", "Deploys need the VPN", "Likes tea\n\nand cake"],
    ),
    "mem0": (
        {
            "a.json": '{"count": 1, "results": [{"id": "m1", "memory": "Prefers tea"}]}',
            "b.json": '[{"memory": "Cycles"}, {"memory": "prefers tea."}]',
        },
        ["Prefers tea", "Cycles"],
    ),
    "mcp": (
        {
            "memory.json": '{"type":"entity","name":"Dana","entityType":"person",'
            '"observations":["Sings"]}\n'
            '{"type":"relation","from":"Dana","to":"Garden","relationType":"leads"}'
        },
        ["Dana (person): Sings", "Dana leads Garden"],
    ),
    "project": (
        {"AGENTS.md": INSTRUCTIONS, "CLAUDE.md": "@AGENTS.md\n", "README.md": "Hello."},
        SPLIT,
    ),
}


@pytest.fixture
def source(tmp_path):
    def make(files, resave=lambda text: text):
        for name, text in files.items():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "source" / name).write_bytes(resave(text).encode())
        return tmp_path / "source"

    return make


def bring(space, path):
    return space.importer.apply(space.importer.preview(path).new)


@pytest.mark.parametrize("tool", SOURCES)
@pytest.mark.parametrize("resave", [str, lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n")])
def test_each_format_is_imported_once_and_left_as_it_was(space, source, tool, resave):
    files, texts = SOURCES[tool]
    folder = source(files, resave)
    bring(space, folder)
    memories = space.memory.list()
    assert sorted(memory.text for memory in memories) == sorted(texts)
    assert all(str(folder) in memory.source for memory in memories)
    assert not bring(space, folder).memories
    after = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
    assert after == {name: resave(text).encode() for name, text in files.items()}


def test_the_command_previews_chooses_and_is_undone_at_once(cli, source):
    file = source({"CLAUDE.md": INSTRUCTIONS}) / "CLAUDE.md"
    preview = cli("memory", "import", file, "--preview")["memories"]
    assert [memory["text"] for memory in preview] == SPLIT
    assert preview[2]["source"].endswith("CLAUDE.md, line 14")
    assert cli("memory", "list") == []
    assert cli.error("memory", "import", file, "--only", "8")["code"] == "invalid"
    assert cli("memory", "import", file, "--only", "1,3-4")["imported"] == 3
    rest = cli("memory", "import", file)
    assert (rest["status"], rest["imported"], rest["known"]) == ("applied", 4, 3)
    cli("undo")
    assert len(cli("memory", "list")) == 3


def test_an_edited_archived_or_moved_memory_does_not_come_back(space, source):
    file = source({"CLAUDE.md": INSTRUCTIONS}) / "CLAUDE.md"
    edited, archived, moved, *_ = (space.memory.get(m.id) for m in bring(space, file).memories)
    space.memory.edit(edited.id, "Something else.")
    space.memory.archive(archived.id)
    (space.path / moved.path).rename(space.path / "memory/elsewhere.md")
    space.refresh()
    file.write_text(INSTRUCTIONS.replace("## Testing", "A new fact.\n\n## Testing"))
    assert [memory.text for memory in bring(space, file).memories] == ["A new fact."]


def test_a_note_that_changed_updates_its_memory_unless_that_was_edited(space, source):
    file = source({"runner.md": TOPIC}) / "runner.md"
    bring(space, file)
    file.write_text(TOPIC.replace("pytest", "nox"))
    bring(space, file)
    (memory,) = space.memory.list()
    assert (memory.title, memory.text, memory.type) == ("Test runner", "Use nox.", "preference")
    space.memory.edit(memory.id, "Mine.")
    assert space.importer.preview(file).known == 1
    file.write_text(TOPIC.replace("pytest", "tox"))
    preview = space.importer.preview(file)
    assert not preview.new
    assert "edited" in preview.skipped[0].reason


def test_bad_items_are_named_and_the_rest_arrive(cli, source):
    token = made_up.github_token()
    texts = ["Fine", f"Use {token}", "long " * 300_000, "half \ud800", None]
    folder = source(
        {
            "mem0.json": json.dumps({"count": 9, "results": [{"memory": t} for t in texts]}),
            "MEMORY.md": f"- [Out](../out.md)\n\nAlso fine\n\n{made_up.private_key()}",
            "broken.json": "{",
        }
    )
    (folder.parent / "out.md").write_text("Outside.")
    answer = cli("memory", "import", folder)
    assert sorted(memory["text"] for memory in cli("memory", "list")) == ["Also fine", "Fine"]
    reasons = " ".join(each["reason"] for each in answer["skipped"])
    assert all(word in reasons for word in ("secret", "1 MB", "UTF-8", "no text", "valid JSON"))
    assert [note.partition(": ")[2][:16] for note in answer["warnings"]] == [
        "It points to ../",
        "It holds 5 of 9 ",
    ]
    assert token not in json.dumps(answer)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\0\0\0\xe9", "text"),
        (b'{"name": "x"}', "neither"),
        (b"[" * 9_000, "not valid JSON"),
    ],
    ids=["picture", "other", "deep"],
)
def test_another_kind_of_file_is_refused_with_the_cause(space, tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(SpaceError, match=cause):
        space.importer.preview(tmp_path / "file")


def test_an_agents_import_waits_as_one_proposal(cli, source):
    file = source({"CLAUDE.md": INSTRUCTIONS}) / "CLAUDE.md"
    proposed = cli("memory", "import", file, agent="scribe")
    assert (proposed["status"], cli("memory", "list")) == ("proposed", [])
    assert cli("memory", "import", file, agent="scribe")["known"] == len(SPLIT)
    cli("inbox", "apply", proposed["id"])
    assert len(cli("memory", "list")) == len(SPLIT)


def test_an_agent_cannot_read_the_archive_through_a_preview(space, agent):
    space.memory.archive(space.memory.add("Old.").id)
    with pytest.raises(SpaceError, match="part of this space"):
        agent.importer.preview(space.path / "memory/archive")


def test_many_equal_titles_fill_one_folder_after_another(space, source, monkeypatch):
    monkeypatch.setattr("spacekeeper.records.memory.importer.FULL_FOLDER", 4)
    bring(space, source({"a.json": json.dumps([{"memory": f"Same. N{n}"} for n in range(9)])}))
    folders = [memory.path.rpartition("/")[0] for memory in space.memory.list()]
    assert sorted(map(folders.count, set(folders))) == [1, 4, 4]


def test_without_a_path_it_lists_what_this_machine_has(cli, home):
    (home / ".hermes/memories").mkdir(parents=True)
    (home / ".claude/projects/empty/memory").mkdir(parents=True)
    (home / ".hermes/memories/USER.md").write_text("Likes tea")
    assert cli("memory", "import") == [{"tool": "Hermes", "path": str(home / ".hermes/memories")}]


@given(
    st.lists(st.sampled_from(["", "- W", "  - W", "1. W", "W:", "W", "```", "| W", "    W", "***"]))
)
def test_splitting_loses_no_word_and_repeats_none(lines):
    text = "\n".join(line.replace("W", f"w{number}x") for number, line in enumerate(lines))
    found = " ".join(passage.text for passage in passages(text))
    assert all(found.count(f"w{n}x") == 1 for n, line in enumerate(lines) if "W" in line)


def test_a_file_that_reads_as_a_share_reads_as_an_import(space, cli, tmp_path):
    (file := tmp_path / "notes.md").write_bytes("- The café closes at five.\n".encode("cp1252"))
    cli("share", "add", file)
    cli("memory", "import", file)
    assert "café" in cli.run("search", "closes").out
    assert [memory.text for memory in space.memory.list()] == ["The café closes at five."]
