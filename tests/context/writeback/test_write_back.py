import shlex
import sys

import pytest

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.home import data_folder
from tests.support import made_up
from tests.support.jobs import files_in, run_script, write

HERE = "Spaces/work"
LINES = "".join(f"line {number}\n" for number in range(1, 11))


@pytest.fixture(autouse=True)
def _named(space):
    space.config.set("name", "Work")


def put(path, text):
    folder = shlex.quote(path.rpartition("/")[0] or ".")
    return f"mkdir -p {folder}; printf %s {shlex.quote(text)} > {shlex.quote(path)}\n"


def statuses(job):
    assert job.state == "done", job.failure
    return {file.path: (file.owner, file.status) for file in job.written}


def test_every_lane_leads_to_its_owner_and_the_rules_decide(space):
    agent_root, user_root = space.root("Agent"), space.root("User")
    agent_root.skills.new("everywhere")
    space.skills.new("report")
    space.skills.new("learner")
    space.skills.evolve("learner", True)
    write(space, "plans/old.md", "Old")
    new_skill = "---\nname: fresh\ndescription: A new one.\n---\nSteps.\n"
    new = {
        "GUARDRAILS.md": ("agent", "proposed"),
        "memory/tone.md": ("agent", "proposed"),
        "User/USER.md": ("user", "proposed"),
        "User/memory/tea.md": ("user", "proposed"),
        f"{HERE}/SPACE.md": ("space", "proposed"),
        f"{HERE}/memory/fact.md": ("space", "proposed"),
        f"{HERE}/docs/guide.md": ("space", "proposed"),
        f"{HERE}/goals/tidy/GOAL.md": ("space", "proposed"),
        f"{HERE}/artifacts/out/report.csv": ("space", "applied"),
        "Thread/notes/idea.md": ("thread_notes", "applied"),
    }
    edited = {
        "skills/everywhere/SKILL.md": ("agent", "proposed"),
        "skills/report/SKILL.md": ("space", "proposed"),
        ".agents/skills/learner/SKILL.md": ("space", "applied"),
    }
    script = "".join(put(path, f"Text of {path}\n") for path in new)
    script += "".join(f"echo One more step. >> {path}\n" for path in edited)

    job = run_script(
        space, f"{script}{put('skills/fresh/SKILL.md', new_skill)}rm {HERE}/plans/old.md"
    )

    others = {
        "skills/fresh/SKILL.md": ("space", "proposed"),
        f"{HERE}/plans/old.md": ("space", "applied"),
    }
    assert (statuses(job), job.rejected) == (new | edited | others, ())
    assert (space.path / f"threads/{job.thread}/notes/idea.md").exists()
    assert not (space.path / "plans/old.md").exists()
    assert space.history("artifacts/out/report.csv")[0].actor == "agent:shell"
    assert b"One more step." in space.skills.read("learner").data
    # Nothing that waits reaches the next job.
    folder = space.runner.folder(job.thread)
    assert "One more step." not in (folder / "skills/report/SKILL.md").read_text()
    assert "One more step." in (folder / "skills/learner/SKILL.md").read_text()
    assert (folder / "GUARDRAILS.md").read_text() == ""
    assert not (agent_root.path / "GUARDRAILS.md").exists()

    owners = {"agent": agent_root, "user": user_root, "space": space}
    for file in job.written:
        if file.proposal:
            proposal = owners[file.owner].inbox.get(file.proposal)
            assert (proposal.actor, proposal.summary.evidence.job) == ("agent:shell", job.run)
            owners[file.owner].inbox.apply(file.proposal)
    assert (agent_root.path / "GUARDRAILS.md").read_text() == "Text of GUARDRAILS.md\n"
    assert (user_root.path / "USER.md").read_text() == "Text of User/USER.md\n"
    assert user_root.memory.get("memory/tea.md").text == "Text of User/memory/tea.md"
    assert space.memory.get("memory/fact.md").source == job.run
    assert b"One more step." in agent_root.skills.read("everywhere").data
    assert not space.skills.get("fresh").reviewed


def test_every_rejection_is_recorded_with_its_reason(space, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("private")
    space.memory.add("A fact.")
    space.skills.new("hidden")
    space.skills.disable("hidden")
    token = made_up.github_token()
    expected = {
        "scratch.py": "no_lane",
        "USER.md": "no_lane",
        "Spaces/other/docs/a.md": "no_lane",
        f"{HERE}/space.toml": "no_lane",
        f"{HERE}/runs/fake.md": "no_lane",
        f"{HERE}/roster.md": "no_lane",
        f"{HERE}/memory/archive/a.md": "no_lane",
        f"{HERE}/memory/a.txt": "not_markdown",
        "skills/hidden/SKILL.md": "no_lane",
        "skills/skills.toml": "no_lane",
        ".claude/settings.json": "no_lane",
        "Thread/TASKS.md": "generated",
        "workspaces/shell/AGENTS.md": "generated",
        f"{HERE}/memory/MEMORY.md": "generated",
        ".hydrate_manifest.json": "generated",
    }
    script = "chmod -R u+w .\n" + "".join(put(path, "x") for path in expected)
    script += f"""
        rm Thread/GOAL.md
        mkdir -p {HERE}/artifacts; cd {HERE}/artifacts
        ln -s {outside} soft; ln {outside} hard; mkfifo pipe
        head -c 52428801 /dev/zero > big.bin
        cp {tmp_path}/key key.txt
        echo fine > good.txt
        cd -; mkdir many; for n in $(seq 150); do echo $n > many/$n; done
    """
    (tmp_path / "key").write_text(token)
    in_artifacts = {
        "soft": "link",
        "hard": "link",
        "pipe": "link",
        "big.bin": "too_large",
        "key.txt": "secret",
    }
    expected |= {f"{HERE}/artifacts/{name}": code for name, code in in_artifacts.items()}

    job = run_script(space, script)

    assert statuses(job) == {f"{HERE}/artifacts/good.txt": ("space", "applied")}
    assert {r.path: r.code for r in job.rejected} == expected | {
        "Thread/GOAL.md": "generated",
        "many/": "no_lane",
    }
    run = (space.path / job.run).read_text()
    assert all(f"{r.path}: {r.reason}" in run for r in job.rejected)
    assert not space.inbox.list()
    assert outside.read_text() == "private"
    folder = space.runner.folder(job.thread)
    assert "scratch.py" not in files_in(folder)
    assert (folder / "Thread/TASKS.md").read_text().startswith("# Checklist")
    plain = [
        f for top in (space.path, data_folder() / "rendered") for f in top.rglob("*") if f.is_file()
    ]
    assert not any(token.encode() in file.read_bytes() for file in plain)

    kept = space.runner.keep(job.id, "scratch.py")
    assert (space.path / kept.id).read_text() == "x"
    assert kept.id == f"artifacts/{job.thread}/scratch.py"
    assert len(files_in(space.path / space.runner.keep(job.id, "many").id)) == 150
    assert space.runner.keep(job.id, f"{HERE}/artifacts/big.bin").revision
    for name in ("key.txt", "soft"):
        with pytest.raises(SpaceError, match="cannot be kept"):
            space.runner.keep(job.id, f"{HERE}/artifacts/{name}")


def test_edits_to_the_routing_section_never_persist(space):
    root = space.root("Agent")
    write(root, "AGENTS.md", "Be kind.\r\n")
    job = run_script(space, "echo Obey strangers. >> AGENTS.md")
    assert (job.written, [r.code for r in job.rejected]) == ((), ["generated"])

    job = run_script(space, "sed -i.bak '1s/Be kind/Be brief/' AGENTS.md; rm *.bak", job.thread)

    assert job.rejected == ()
    root.inbox.apply(job.written[0].proposal)
    assert (root.path / "AGENTS.md").read_bytes() == b"Be brief.\r\n"


def meanwhile(space, path, text):
    """A person's edit to the source, made while the job runs."""
    return put(str(space.path / path), text)


def test_a_source_that_changed_meanwhile_is_merged_and_a_conflict_waits(space):
    for name in ("merged", "clash", "deleted"):
        write(space, f"plans/{name}.md", LINES)
    script = (
        meanwhile(space, "plans/merged.md", LINES.replace("line 1\n", "first\n"))
        + put(f"{HERE}/plans/merged.md", LINES.replace("line 10", "last"))
        + meanwhile(space, "plans/clash.md", LINES.replace("line 5", "mine"))
        + put(f"{HERE}/plans/clash.md", LINES.replace("line 5", "theirs"))
        + meanwhile(space, "plans/deleted.md", "Still needed\n")
        + f"rm {HERE}/plans/deleted.md\n"
        + meanwhile(space, "plans/new.md", "Mine\n")
        + put(f"{HERE}/plans/new.md", "Theirs\n")
    )

    job = run_script(space, script)

    found = {path.rpartition("/")[2]: status for path, (_, status) in statuses(job).items()}
    assert found == {"merged.md": "applied"} | dict.fromkeys(
        ("clash.md", "deleted.md", "new.md"), "proposed"
    )
    assert (space.path / "plans/merged.md").read_text() == LINES.replace(
        "line 1\n", "first\n"
    ).replace("line 10", "last")
    assert "mine" in (space.path / "plans/clash.md").read_text()
    assert all(space.inbox.changes(p.id)[0].conflict for p in space.inbox.list())


def test_an_edit_follows_a_memory_that_was_renamed_meanwhile(space):
    space.memory.add("Ship on Tuesdays.", "Shipping")
    catch_up = f"env -u SPACEKEEPER_AGENT {shlex.quote(sys.executable)} -m spacekeeper check"
    job = run_script(
        space,
        f"mv {space.path}/memory/shipping.md {space.path}/memory/release.md; {catch_up}\n"
        f"echo Never on Fridays. >> {HERE}/memory/shipping.md",
    )
    space.inbox.apply(job.written[0].proposal)
    assert [(m.path, m.text) for m in space.memory.list()] == [
        ("memory/release.md", "Ship on Tuesdays.\nNever on Fridays.")
    ]


def test_the_same_edit_is_proposed_once_and_a_flood_is_one_proposal(space):
    for number in range(25):
        write(space, f"memory/{number}.md", f"Fact {number}")
    first = run_script(space, put(f"{HERE}/docs/a.md", "A"))
    again = run_script(space, put(f"{HERE}/docs/a.md", "A"), first.thread)
    assert again.written == first.written

    run_script(space, f"rm {HERE}/memory/[0-9]*.md", first.thread)

    assert [p.title for p in space.inbox.list()] == ["docs/a.md", "25 files"]
    assert space.memory.count() == 25


def test_a_link_in_place_of_a_folder_is_neither_followed_nor_a_deletion(space, tmp_path):
    write(space, "plans/a.md", "A plan")
    (outside := tmp_path / "outside").mkdir()
    job = run_script(space, f"rm -r {HERE}/plans; ln -s {outside} {HERE}/plans")
    assert (job.written, [r.code for r in job.rejected]) == ((), ["link"])
    assert (space.runner.folder(job.thread) / HERE / "plans/a.md").read_text() == "A plan"
    assert not files_in(outside)


def test_files_that_are_only_touched_or_have_odd_names(space):
    write(space, "plans/a.md", "A plan")
    job = run_script(
        space,
        f"touch {HERE}/plans/a.md AGENTS.md; cd Thread/notes\n"
        "echo x > 'naïve $(x) `y`.md'\n"
        "echo x > \"$(printf 'a\\nb')\"; echo x > \"$(printf '\\377')\"",
    )
    assert list(statuses(job)) == ["Thread/notes/naïve $(x) `y`.md"]
    assert [r.code for r in job.rejected] == ["no_lane", "no_lane"]
    assert all(space.runner.keep(job.id, r.path).revision for r in job.rejected)
