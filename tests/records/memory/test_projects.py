"""A memory's project: how a folder gets its name, and who is given what."""

import pytest

from spacekeeper import Space
from tests.support.remotes import git
from tests.support.repositories import repository


def texts(found):
    return {memory["text"] for memory in found}


def test_a_repository_is_one_project_in_every_worktree_subfolder_and_clone(space, tmp_path):
    kiln = repository(tmp_path / "kiln", {"src/a.py": ""})
    git(kiln, "worktree", "add", "-q", tmp_path / "fix")
    git(tmp_path, "clone", "-q", kiln, "copy")
    folders = (kiln / "src", tmp_path / "fix", tmp_path / "copy")
    assert {space.projects.of(folder) for folder in folders} == {"kiln"}


def test_clones_go_by_their_remote_and_namesakes_stay_apart(space, tmp_path, home):
    addresses = {
        "mine": "git@example.com:acme/api.git",
        "theirs": "https://ana@example.com/acme/api",
        "typed": "ssh://git@example.com:2222/Acme/API.git",
        "api": "https://example.com/pell/api.git",
    }
    for name, address in addresses.items():
        git(repository(tmp_path / name), "remote", "add", "origin", address)
    assert [space.projects.of(tmp_path / name) for name in addresses] == [*["api"] * 3, "pell/api"]
    assert space.projects.of(home) == space.projects.of("") == ""


def test_a_job_has_its_own_projects_memories_and_those_for_everywhere(
    space, cli, tmp_path, monkeypatch
):
    kiln = repository(tmp_path / "kiln")
    cli("memory", "add", "Install with pnpm.", "--project", kiln, "--pin")
    cli("memory", "add", "Install with npm.", "--project", "Loom", "--pin")
    cli("memory", "add", "Install nothing on Fridays.", "--tag", "#habits")
    own = {"Install with pnpm.", "Install nothing on Fridays."}
    assert texts(cli("memory", "list", "--project", "KILN")) == own
    assert texts(cli("memory", "search", "install", "--project", kiln)) == own
    assert len(cli("memory", "search", "install")) == 3
    assert "with npm" not in cli("brief", "--project", kiln)["text"]
    assert "npm" not in cli("brief", agent="scribe")["text"]
    assert "Install with npm. [For the project Loom.]" in cli("brief")["text"]
    assert cli.error("memory", "list", "--project", tmp_path / "nowhere")["code"] == "not_found"

    monkeypatch.chdir(kiln)
    with Space.open(space.path, agent="scout") as scout:
        assert {memory.text for memory in scout.memory.search("install")} == own
        assert len(scout.memory.search("npm", project="loom")) == 1
        scout.memory.add("Tests need Docker.")
        scout.memory.add("Keep answers short.", type="preference")
    assert [p["project"] for p in cli("inbox", "list")] in (["kiln", None], [None, "kiln"])


def test_keys_are_changed_one_at_a_time_and_only_a_person_arms_a_guard(space, cli, agent):
    key = cli("memory", "add", "Use pdm.", "--project", "kiln", "--when", "pip install *")["id"]
    assert agent.memory.set(key, guard=True).status == "proposed"
    assert not space.memory.get(key).guard
    with pytest.MonkeyPatch.context() as as_a_person:
        as_a_person.delenv("SPACEKEEPER_AGENT", raising=False)
        cli("memory", "edit", key, "--guard", "--project", "everywhere")
        shown = cli("memory", "show", key)
        assert (shown["project"], shown["guard"], shown["text"]) == (None, True, "Use pdm.")
        cli("memory", "edit", key, "--when", "")
        assert not cli("memory", "show", key)["guard"]
        assert "needs a command" in cli.error("memory", "edit", key, "--guard")["message"]


def test_tidy_stays_inside_a_project_and_finds_opposite_rules(space, cli):
    for text, project in (
        ("Use npm to install packages.", "kiln"),
        ("Use pnpm, never npm.", "kiln"),
        ("Use pnpm, never npm.", "loom"),
        ("Invoices are due in 30 days.", "Harrow"),
        ("Invoices are due in 14 days.", "Pell"),
    ):
        space.memory.add(text, project=project)
    (found,) = cli("memory", "tidy")["proposals"]
    assert (found["finding"], found["project"]) == ("contradiction", "kiln")
    assert "Use npm to install" in found["text"] and "never npm" in found["text"]


def test_a_name_that_has_gone_is_said_and_tidy_offers_the_new_one(space, cli, tmp_path):
    files = {"scripts/seed.sh": "echo seed\n" * 9, "scripts/old.sh": "true", ".gitignore": "dist/"}
    kiln = repository(tmp_path / "kiln", files | {"package.json": '{"scripts": {"lint": "x"}}'})
    for text in (
        "Seed with `scripts/seed.sh`.",
        "Clean up with scripts/old.sh first.",
        "Check with `npm run lint`.",
        "The bundle is dist/app.js, and/or on example.com; see Node.js and read/write docs.",
    ):
        space.memory.add(text, project=str(kiln), type="lesson")
    assert "out of date" not in space.brief(project="kiln").text
    git(kiln, "mv", "scripts/seed.sh", "scripts/fill.sh")
    (kiln / "scripts/old.sh").unlink()
    repository(kiln, {"package.json": '{"scripts": {"check": "x"}}'})

    assert space.brief(project="kiln").text.count("may be out of date") == 3
    assert [warning["code"] for warning in cli("check")["warnings"]].count("stale") == 3
    found = {p["text"].rpartition(": ")[2]: p["action"] for p in cli("memory", "tidy")["proposals"]}
    assert found == {
        "Seed with `scripts/fill.sh`.": "memory.edit",
        "Check with `npm run check`.": "memory.edit",
        "Clean up with scripts/old.sh first.": "memory.archive",
    }


def test_an_example_an_option_and_a_folder_that_comes_and_goes_are_not_gone(space, cli, tmp_path):
    files = {"src/a.ts": "", "scripts/a.sh": "", "package.json": '{"scripts": {"t.e2e": "x"}}'}
    kiln = repository(tmp_path / "kiln", files)
    for _ in range(2):
        repository(kiln, {"drafts/plan.md": "A plan."})
        git(kiln, "rm", "-rq", "drafts")
        repository(kiln)
    for text in (
        "Plans wait in `drafts/` while the work goes on.",
        "One package is tested with go test ./pkg -v.",
        "The test for `src/oven.ts` lies beside it.",
        "Name them by verb, e.g. `scripts/fire.sh`.",
        "Start with `bun run --watch`, `bun run src/a.ts`, `yarn run tsc` or `npm run t.e2e`.",
        "Seed with `scripts/seed.sh`.",
    ):
        space.memory.add(text, project=str(kiln))
    (stale,) = (warning for warning in cli("check")["warnings"] if warning["code"] == "stale")
    assert "scripts/seed.sh is gone" in stale["message"]


def test_without_history_a_source_file_is_gone_from_a_folder_that_is_there(space, cli, tmp_path):
    (kiln := tmp_path / "kiln").joinpath("src").mkdir(parents=True)
    git(kiln, "init", "-q")
    for text in ("Settings are read in `src/config.py`.", "Their `lib/util.py` is slow."):
        space.memory.add(text, project=str(kiln))
    (stale,) = (warning for warning in cli("check")["warnings"] if warning["code"] == "stale")
    assert "src/config.py is gone" in stale["message"]
