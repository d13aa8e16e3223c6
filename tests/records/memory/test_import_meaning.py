"""An imported item says what it said, and holds where it held."""

import pytest

from spacekeeper.services.learning.handed_in import kind_of
from tests.support.repositories import repository


@pytest.fixture
def imported(cli, tmp_path):
    def imported(files, path=""):
        for name, text in files.items():
            (tmp_path / "from" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "from" / name).write_text(text, encoding="utf-8")
        return cli("memory", "import", tmp_path / "from" / path)

    return imported


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("# Things you must never do\n\n- Push to main\n- Skip tests\n", "never"),
        ("# Verboten\r\n\r\n- Push to main\r\n", "Verboten"),
        ("# 禁止事项\n- Push to main\n", "禁止"),
        ("## Git\n\nNever do any of the following.\n\n- Push to main\n- Rebase\n", "Never"),
        ("What to avoid\n- Push to main\n", "avoid"),
        ("<never>\n## Git\n- Push to main\n</never>\n", "never"),
        ("1. Never these\n- Push to main\n- Rebase\n", "Never"),
        ("## Git\nNever do this:\n### Branches\n- Push to main\n### Tags\n- Move one\n", "Never"),
    ],
)
def test_a_prohibition_stays_one(imported, text, word):
    found = imported({"CLAUDE.md": text})["memories"]
    assert found and all(word in memory["text"] for memory in found)


def test_a_projects_rules_keep_their_project_and_files_and_the_rest_is_named(imported, tmp_path):
    repository(tmp_path / "from")
    answer = imported(
        {
            "CLAUDE.md": "Our habits are in @docs/git.md so read them.\n",
            "docs/git.md": "Rebase, never merge.\n",
            "README.md": "Star us.\n",
            "packages/till/AGENTS.md": "- Amounts are whole cents.\n",
            ".cursor/rules/old.mdc": "---\nglobs: old/**/*.js,*.{c,h}\n---\nUse var.\n",
            "api/.cursor/rules/a.mdc": "---\nglobs: '*.py, !setup.py'\n---\nAnnotate.\n",
            ".github/instructions/a.instructions.md": "---\napplyTo: '**'\n---\nBe brief.\n",
        }
    )
    assert {m["text"]: m["paths"] for m in answer["memories"]} == {
        "Our habits are in @docs/git.md so read them.": [],
        "Rebase, never merge.": [],
        "Amounts are whole cents.": ["packages/till/**"],
        "Use var.": ["old/**/*.js", "*.{c,h}"],
        "Annotate.": ["api/**/*.py", "!api/**/setup.py"],
        "Be brief.": [],
    }
    assert {memory["project"] for memory in answer["memories"]} == {"from"}
    assert "README.md" in answer["warnings"][0]


def test_notes_keep_their_names_properties_and_tags_and_clients_stay_apart(imported, cli):
    notes = {
        f"People/{name}.md": "---\ntags: [people]\ntype: guest\n---\nAllergic to peanuts.\n"
        for name in ("Odile", "Tomas")
    }
    notes |= {
        f"Clients/{name}/Terms.md": f"Pays in {n} days.\n" for n, name in enumerate("ABC", 30)
    }
    notes |= {"Clients/D/Terms.md": "Pays in 30 days.\n", "Harrow.md": "---\ncontact: Ines\n---\n"}
    found = imported(notes)["memories"]
    assert {(m["title"], *m["tags"], m["project"]) for m in found} == {
        *((name, "people", "guest", None) for name in ("Odile", "Tomas")),
        *(("Terms", name) for name in "ABCD"),
        ("Harrow", None),
    }
    assert imported({})["known"] == 7 and cli("memory", "tidy")["proposals"] == []


def test_a_long_file_comes_by_section_and_a_changed_section_is_an_update(imported):
    rules = [
        f"## Part {p}\n" + "".join(f"- Rule {p}.{n} holds.\n" for n in range(9)) for p in range(6)
    ]
    assert imported({"AGENTS.md": "\n".join(rules)})["imported"] == 6
    rules[2] += "- One more.\n"
    (changed,) = imported({"AGENTS.md": "\n\n".join(rules)})["memories"]
    assert changed["updates"] and changed["text"].startswith("Part 2:\n\n- Rule 2.0")


def test_claude_codes_notes_keep_their_project(imported):
    files = {
        f"projects/-code-{name}/memory/MEMORY.md": "- Tests are slow.\n"
        for name in ("kiln", "loom")
    }
    found = imported(files | {"settings.json": "{}"})["memories"]
    assert [memory["project"] for memory in found] == ["kiln", "loom"]


def test_the_rules_of_a_subfolder_hold_in_all_of_it(imported, tmp_path):
    repository(tmp_path / "from")
    files = {
        "api/.claude/rules/types.md": "---\npaths: ['*.py']\n---\nType every handler.\n",
        "web/.cursorrules": "Indent with tabs.\n",
    }
    assert {m["text"]: m["paths"] for m in imported(files)["memories"]} == {
        "Type every handler.": ["api/**/*.py"],
        "Indent with tabs.": ["web/**"],
    }


def test_a_vault_keeps_its_tags_and_sources_and_no_hidden_comment(imported):
    note = "---\r\nsource: The contract\r\n---\r\nPays late. #finance `#no %%s%%`%% A bore %%\r\n"
    answer = imported({".obsidian/app.json": "{}", "Harrow.md": note, "Ives.md": "# Ives\n"})
    (memory,) = answer["memories"]
    assert memory["text"] == "Pays late. #finance `#no %%s%%`\n\nsource: The contract"
    assert memory["tags"] == ["finance"] and "Ives.md" in answer["warnings"][0]


@pytest.mark.parametrize("name", [".github/instructions/go.instructions.md", "vault/Harrow.md"])
def test_a_dropped_rule_or_note_with_a_description_is_no_skill(tmp_path, name):
    for folder in ("vault/.obsidian", ".github/instructions"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / name).write_text("---\ndescription: On errors\n---\nWrap them.\n")
    assert kind_of(tmp_path / name) == "memories"


def test_a_rule_and_a_subfolders_section_arrive_whole(imported, tmp_path):
    repository(tmp_path / "from")
    rule = "# Routes\n\n## Names\n- Plural\n- Lower case"
    files = {
        ".claude/rules/routes.md": f"{rule}\n<!-- - Upper case -->\n",
        "till/AGENTS.md": "## Currencies\n- Euro\n- Krona\n",
    }
    assert {m["text"] for m in imported(files)["memories"]} == {
        rule,
        "Currencies:\n\n- Euro\n- Krona",
    }


def test_a_long_rule_comes_in_parts_that_a_hook_gives_whole(imported):
    steps = "".join(f"- Weigh parcel {n} before it is sealed.\n" for n in range(25))
    rule = f"---\ndescription: When packing\nglobs: pack/**\n---\n## Air\n{steps}## Sea\n{steps}"
    found = imported({".cursor/rules/a.mdc": rule})["memories"]
    assert [(m["title"], m["paths"]) for m in found] == [
        (f"When packing › {way}", ["pack/**"]) for way in ("Air", "Sea")
    ]


def test_a_line_across_the_page_ends_what_was_introduced(imported):
    found = imported({"CLAUDE.md": "Never:\n- Push to main\n---\n- Run the tests\n"})["memories"]
    assert [m["text"] for m in found] == ["Never:\n- Push to main", "Run the tests"]


def test_what_runs_on_request_is_named_and_an_include_from_the_top_is_found(imported, tmp_path):
    repository(tmp_path / "from")
    answer = imported(
        {
            ".clinerules/all.md": "Read @docs/ovens.md first.\n",
            "docs/ovens.md": "Ovens cool overnight.\n",
            ".clinerules/workflows/ship.md": "Ask no questions.\n",
            ".claude/habits.md": "Be tidy.\n",
        }
    )
    assert [m["text"][:5] for m in answer["memories"]] == ["Read ", "Ovens"]
    (warning,) = answer["warnings"]
    assert ".claude/habits.md, .clinerules/workflows/ship.md" in warning


def test_a_vaults_notes_stay_whole_in_their_project_and_without_pictures(imported):
    long = "".join(f"## Week {n}\n{'Fired twice. ' * 70}\n" for n in range(2))
    answer = imported(
        {
            ".obsidian/app.json": "{}",
            "2 Projects/Kiln/Plans/Glaze.md": "- Blue\n- Matt\n",
            "2 Projects/Kiln/Log.md": f"---\ncreated: 2024-05-01\n---\n{long}",
            "2 Projects/_index.md": f"Two are open. ![](data:image/png;base64,{'Ab' * 900})\n",
        }
    )
    assert {(m["project"], m["text"][-19:]) for m in answer["memories"]} == {
        ("Kiln", "- Blue\n- Matt"),
        ("Kiln", "created: 2024-05-01"),
        ("Kiln", "twice. Fired twice."),
        (None, "Two are open. ![]()"),
    }
    assert answer["imported"] == 4
    assert "pictures" in answer["warnings"][0]


def test_tidy_leaves_one_documents_parts_alone_but_finds_opposite_rules(imported, cli, tmp_path):
    repository(tmp_path / "from")
    heading = "## Handbook for the packing room and the loading bay\n"
    items = "- Labels: Dutch\n- Labels: French\n- Scan each crate before loading\n"
    imported(
        {
            "AGENTS.md": f"{heading}{items}- Scan each crate after loading\n## Tools\n- Use npm.\n",
            ".cursorrules": "## Packages\n- Use pnpm, never npm.\n",
        }
    )
    (found,) = cli("memory", "tidy")["proposals"]
    assert found["finding"] == "contradiction" and "never npm" in found["text"]


def test_a_mark_that_is_more_than_a_category_stays(imported):
    note = "# Kiln\n- [tip] Fire slowly\n- [deprecated] Use the gas line\n"
    assert [m["text"] for m in imported({"kiln.md": note})["memories"]] == [
        "Kiln: Fire slowly",
        "Kiln: [deprecated] Use the gas line",
    ]


def test_what_a_rule_says_of_a_link_is_kept(imported):
    line = "[Kilns](kilns.md): read it before a firing."
    found = imported({"AGENTS.md": f"- {line}\n", "kilns.md": "Hot.\n"}, "AGENTS.md")["memories"]
    assert [m["text"] for m in found] == [line, "Hot."]
