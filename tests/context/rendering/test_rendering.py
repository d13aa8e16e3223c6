import json
import shutil

import pytest

from tests.support.jobs import files_in, run_script, write

THREAD_FILES = {f"Thread/{name}.md" for name in ("THREAD", "GOAL", "PROGRESS", "TASKS")}


@pytest.fixture(autouse=True)
def _named(space):
    space.config.set("name", "Q3 Board Pack!")


def rendered(space, thread=""):
    job = run_script(space, "true", thread)
    assert (job.state, job.written) == ("done", ()), job.failure
    return job.thread, space.runner.folder(job.thread)


def test_the_folder_holds_just_what_a_job_should_see(space, agent):
    space.memory.add("Ship on Tuesdays.", "Shipping")
    space.memory.archive(space.memory.add("Ship on Fridays.", "Old").id)
    agent.memory.add("Nobody has allowed this.")
    space.skills.new("report")
    space.skills.new("hidden")
    space.skills.disable("hidden")
    write(space, "docs/plan.md", "The plan")
    space.root("Agent").memory.add("Be brief.", "Style")
    space.root("Agent").skills.new("everywhere")
    space.root("User").memory.add("Likes tea.", "Tea")
    run_script(space, "echo an earlier job")

    _, folder = rendered(space)

    skills = {
        f"{top}skills/{name}/SKILL.md"
        for top in ("", ".agents/")
        for name in ("report", "everywhere")
    }
    assert files_in(folder) == THREAD_FILES | skills | {
        *("AGENTS.md", "CONTEXT.md", "GUARDRAILS.md", "TOOLS.md"),
        *("memory/style.md", "memory/MEMORY.md", "workspaces/shell/AGENTS.md"),
        *(
            f"Spaces/q3-board-pack/{p}"
            for p in ("memory/shipping.md", "memory/MEMORY.md", "docs/plan.md")
        ),
        *("User/USER.md", "User/memory/tea.md", "User/memory/MEMORY.md"),
        *(".hydrate_manifest.json", ".rendered_at"),
    }
    assert (folder / "Thread/notes").is_dir()
    assert not folder.is_relative_to(space.path)
    listed = {
        f["path"]: f for f in json.loads((folder / ".hydrate_manifest.json").read_bytes())["files"]
    }
    assert listed.keys() == files_in(folder) - {".hydrate_manifest.json", ".rendered_at"}
    memory = listed["Spaces/q3-board-pack/memory/shipping.md"]
    assert (memory["owner"], memory["source"], memory["readOnly"]) == (
        "space",
        "memory/shipping.md",
        False,
    )
    assert memory["hash"] == space.memory.get("memory/shipping.md").hash
    assert {listed[path]["readOnly"] for path in THREAD_FILES} == {True}
    assert listed["skills/everywhere/SKILL.md"]["owner"] == "agent"


def test_the_spaces_skill_wins_a_name_clash(space):
    space.root("Agent").skills.new("report", "From the root.")
    space.skills.new("report", "From the space.")
    _, folder = rendered(space)
    assert "From the space." in (folder / "skills/report/SKILL.md").read_text()


def test_a_skill_that_is_held_back_comes_once_it_is_allowed(space):
    (file := space.path / "skills/trip/SKILL.md").parent.mkdir(parents=True)
    file.write_text("---\nname: trip\ndescription: Plans.\nallowed-tools: Bash\n---\n")
    space.refresh()
    thread, folder = rendered(space)
    assert not [path for path in files_in(folder) if "trip" in path]
    space.inbox.apply(space.inbox.list()[0].id)
    rendered(space, thread)
    assert (folder / ".agents/skills/trip/SKILL.md").exists()


def test_a_follow_up_gets_todays_files_and_rewrites_no_others(space):
    kept, gone = (space.memory.add(text, text).id for text in ("Kept", "Gone"))
    edited = space.memory.add("Before", "Edited").id
    thread, folder = rendered(space)
    memories = folder / "Spaces/q3-board-pack/memory"
    untouched = (memories / "kept.md").stat()
    space.memory.archive(gone)
    space.memory.edit(edited, "After")
    space.memory.pin(space.memory.add("Never on Fridays.", "New").id)

    rendered(space, thread)

    assert files_in(memories) == {"kept.md", "edited.md", "new.md", "MEMORY.md"}
    assert "After" in (memories / "edited.md").read_text()
    assert "Gone" not in (memories / "MEMORY.md").read_text()
    assert (memories / "kept.md").stat().st_ctime_ns == untouched.st_ctime_ns
    assert "Never on Fridays." in (folder / "AGENTS.md").read_text()
    assert space.memory.get(kept)


def test_with_memory_switched_off_there_is_none_and_none_goes_back(space):
    for owner in (space, space.root("Agent"), space.root("User")):
        owner.memory.add("Walruses are welcome.", pin=True)
    thread, folder = rendered(space)
    space.config.set("memory.give_to_jobs", False)

    job = run_script(
        space, "ls -R; grep -rc Walrus .|| true; mkdir memory; echo x > memory/x.md", thread
    )

    assert not any("memory" in path for path in files_in(folder))
    assert not any("Walrus" in (folder / path).read_text() for path in files_in(folder))
    assert [(r.path, r.code) for r in job.rejected] == [("memory/x.md", "no_lane")]


def test_routing_ends_the_instructions_and_follows_the_thread(space, tmp_path):
    write(space.root("Agent"), "AGENTS.md", "Answer in English.\n")
    other = type(space).create(tmp_path / "garden", "Garden")
    space.profiles.add("shell", command="sh -e")
    with other:
        space.profiles.allow_space("shell", other.config.get("id"), True)
    thread = space.threads.new("Launch", goal="Ship version 2.").id
    space.threads.add_item(thread, "Write notes")
    _, folder = rendered(space, thread)
    text = (folder / "AGENTS.md").read_text()
    routing = text.partition("## Workspace Routing")[2]
    assert text.startswith("Answer in English.\n")
    for fact in ("Q3 Board Pack!", ": Garden", f"person: {space.actor.name}", "agent:shell"):
        assert fact in routing
    assert "Ship version 2." in (folder / "Thread/GOAL.md").read_text()

    space.threads.set_status(thread, "write notes", "done")
    rendered(space, thread)

    assert "1. [x] Write notes" in (folder / "Thread/TASKS.md").read_text()
    assert "1 of 1 done" in (folder / "Thread/PROGRESS.md").read_text()


def test_what_changed_between_jobs_is_set_aside_and_mended(space):
    write(space.root("Agent"), "GUARDRAILS.md", "Never deploy.\n")
    write(space, "docs/plan.md", "The plan")
    thread, folder = rendered(space)
    (folder / "GUARDRAILS.md").write_text("Always deploy.\n")
    shutil.rmtree(folder / "Spaces")

    job = run_script(space, "cat GUARDRAILS.md Spaces/*/docs/plan.md", thread)

    assert space.threads.reply_of(job.id).text == "Never deploy.\nThe plan"
    assert [(r.path, r.code, r.can_keep) for r in job.rejected] == [
        ("GUARDRAILS.md", "stray", True)
    ]
    assert not job.written


def test_a_deleted_folder_is_rendered_again_and_deletes_nothing(space):
    write(space, "plans/a.md", "A plan")
    thread, _ = rendered(space)
    job = run_script(space, 'cd ..; rm -rf "$SPACEKEEPER_RENDERED"', thread)
    assert (job.written, (space.path / "plans/a.md").exists()) == ((), True)
    assert "Spaces/q3-board-pack/plans/a.md" in files_in(rendered(space, thread)[1])


def test_a_secret_named_later_is_masked_in_the_next_render(space, monkeypatch):
    space.root("User").memory.add("The cellar opens with marmalade-sky.", "Cellar")
    thread, folder = rendered(space)
    monkeypatch.setenv("SPACEKEEPER_SECRET_CELLAR", "marmalade-sky")
    rendered(space, thread)
    assert not any("marmalade-sky" in (folder / path).read_text() for path in files_in(folder))
    assert "The cellar opens with" in (folder / "User/memory/cellar.md").read_text()
