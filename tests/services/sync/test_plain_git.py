"""What other programs do to the remote, and what must never come of it."""

import shutil

import pytest

from spacekeeper import Space
from spacekeeper.services.sync.remote import Choices, mirror_folder
from tests.support import made_up
from tests.support.inspecting import assert_nowhere, change, problems, refused, texts
from tests.support.remotes import assert_whole, bare, git, level, text, write

EVENTS = "knowledge/events.md"
OPEN_ROUTINES = {
    "events.md": "# Events\n\n- 2026-03-04 link-check: fixed two dead links\n",
    "tasks.md": "## Agent-owned\n\n- [ ] `task-20260304-1` Fix the footer (added 2026-03-04)\n",
    "ledgers/link-check.md": "- checked up to page 12\n",
    "state/link-check.json": "{}\n",
    "runs.jsonl": '{"recorded_at": "2026-03-04T09:00:00Z"}\n',
}


def refusals(synced):
    return {problem.path: problem.code for problem in synced.refused}


def test_a_line_removed_with_plain_git_is_gone_before_the_next_job(team, ana, started):
    change(ana, {EVENTS: b"- wrong\n- right\n"})
    ana.sync.run()
    team.push("knowledge", {"events.md": "- right\n"}, "Correct the record")
    change(ana, {EVENTS: b"- wrong\n- right\n- newer\n"})
    assert team.open("Ana", agent="scribe").sync.before_job() == ""
    assert text(ana, EVENTS) == "- right\n- newer\n"
    assert (ana.log()[0].actor, ana.log()[0].reason) == ("outside:Pat Plain", "Correct the record")
    ana.undo(ana.log()[0].revision)
    assert "wrong" in text(ana, EVENTS)
    assert_whole(ana)


def test_a_merge_made_with_plain_git_is_taken_in(team, ana, ben):
    early = team.checkout("space")
    ana.memory.add("Ferries leave at nine.")
    ana.sync.run()
    write(early, {"docs/a.md": "A.\n"})
    git(early, "add", "-A"), git(early, "commit", "-m", "Add a page")
    git(early, "pull", "--no-rebase", "--no-commit")
    write(early, {"docs/b.md": "Made in the merge.\n"})
    git(early, "add", "-A"), git(early, "commit", "-m", "Merge"), git(early, "push")
    ana.memory.add("Tugs are blue.")
    level(ana, ben, team.join("Cy"))
    assert len(texts(ben)) == 2 and ben.history("docs/b.md")[0].reason == "Merge"
    assert_whole(ana), assert_whole(ben)


def test_a_branch_of_openroutines_opens_and_keeps_its_own_files(team):
    team.push("knowledge", OPEN_ROUTINES)
    team.push("main", {"README.md": "The agent.\n"})
    team.push("knowledge-base", {"a.md": "Another branch.\n"})
    others = git(team.remote, "rev-parse", "main", "knowledge-base")
    ana, ben = team.join("Ana"), team.join("Ben")
    assert text(ana, "tasks.md") == OPEN_ROUTINES["tasks.md"]
    assert sorted(f.name for f in (ana.path / "knowledge").iterdir()) == ["events.md", "ledgers"]
    change(ana, {EVENTS: (OPEN_ROUTINES["events.md"] + "- 2026-03-05 ana: ours\n").encode()})
    team.push("knowledge", {"runs.jsonl": "{}\n"})
    level(ana, ben)
    assert team.names("knowledge") == sorted(OPEN_ROUTINES)
    assert team.show("knowledge", "runs.jsonl") == "{}\n" and "ours" in text(ben, EVENTS)
    assert git(team.remote, "rev-parse", "main", "knowledge-base") == others
    assert ana.health.check().ok


def test_a_remote_record_is_read_without_changing_the_space(team, space):
    key = made_up.github_token()
    team.push("knowledge", OPEN_ROUTINES, "First")
    team.push("knowledge", {"events.md": f"# Events\n\n- token {key}\n"}, f"Use {key}")
    before = space.log()
    record = space.sync.remote_record(team.url)
    assert sorted(record.files) == [EVENTS, "knowledge/ledgers/link-check.md", "tasks.md"]
    assert record.log[0].removed[EVENTS] == ("- 2026-03-04 link-check: fixed two dead links",)
    assert record.log[1].revision.reason == "First" and key not in repr(record)
    assert space.log() == before and not space.sync.status().url


def test_plain_git_is_no_review_of_team_memory(team, ana, ben):
    change(ana, {"smriti.md": b"- Reviewed.\n"})
    level(ana, ben)
    team.push("space", {"smriti.md": "- Reviewed.\n- Slipped in.\n", "runs/a.md": "Forged.\n"})
    change(ben, {"smriti.md": b"- Reviewed.\n- Promoted.\n"})
    level(ana, ben, team.join("Cy"))
    assert text(ana, "smriti.md") == team.show("space", "smriti.md") == "- Reviewed.\n- Promoted.\n"
    assert not (ana.path / "runs/a.md").exists() and ("sync", "runs/a.md") in problems(ana)
    (proposal,) = ben.inbox.list()
    assert proposal.actor == "outside:Pat Plain"
    ben.inbox.apply(proposal.id, take=["smriti.md"])
    level(ben, ana)
    assert "Slipped in" in text(ana, "smriti.md")


def test_an_amended_commit_does_not_pass_as_its_authors(team, ana, ben):
    change(ana, {"smriti.md": b"- Reviewed.\n"})
    ana.sync.run()
    folder = team.checkout("space")
    write(folder, {"smriti.md": "- Reviewed.\n- Slipped in.\n"})
    git(folder, "commit", "-a", "--reuse-message=HEAD"), git(folder, "push")
    ben.sync.run()
    assert text(ben, "smriti.md") == "- Reviewed.\n"


def test_bad_files_are_refused_and_shown_while_the_rest_goes_on(team, ana, home):
    key = made_up.github_token()
    change(ana, {"docs/Plan.md": b"Ours.\n"})
    ana.sync.run()
    with team.plain("space") as folder:
        bad = {
            "memory/key.md": f"The token is {key}.\n",
            f"docs/{key}.md": "In the name.\n",
            "memory/large.md": "a b " * 300_000,
            "memory/latin.md": b"caf\xe9\n",
            "docs/plan.md": "In another case.\n",
            "docs/back\\slash.md": "Odd.\n",
            ".space/id": "x",
            "README.md": "Hello.\n",
            "space.toml": "not toml",
        }
        write(folder, bad | {"memory/fine.md": "Fine.\n"})
        (folder / "docs/link").symlink_to("Plan.md")
    ana.memory.add("Still travels.")
    synced = ana.sync.run()
    assert sorted(refusals(synced).values()) == [
        *("bad_settings", "invalid_path", "name_clash", "not_a_file", "not_utf8"),
        *("secret", "secret", "too_large", "untracked", "untracked"),
    ]
    assert texts(ana) == ["Fine.", "Still travels."] and key not in repr(synced)
    assert [code for code, _ in problems(ana)] == ["sync_refused"] * 8
    assert_nowhere(key, ana, home)
    assert {"memory/key.md", "README.md", "memory/still-travels.md"} < set(team.names("space"))
    team.push("space", {"memory/key.md": "The token is in the vault.\n"})
    left = refusals(ana.sync.run(choices=Choices(keep_ours=("space.toml", "docs/link"))))
    assert len(left) == 7 and "The token is in the vault." in texts(ana)
    assert team.show("space", "space.toml") == text(ana, "space.toml")
    assert "docs/link" not in team.names("space")
    assert_whole(ana)


def test_a_git_folder_in_a_commit_is_never_written(team, ana):
    git(team.remote, "config", "receive.fsckObjects", "false")
    import pygit2

    repository = pygit2.Repository(team.remote)
    tip = repository.revparse_single("space")

    def tree(*entries):
        listing = b"".join(b"%s %s\0%s" % (mode, name, oid.raw) for mode, name, oid in entries)
        return repository.odb.write(pygit2.enums.ObjectType.TREE, listing)

    inner = tree((b"100644", b"config", repository.create_blob(b"x")))
    docs = tree((b"40000", b"..", inner), (b"40000", b".git", inner))
    top = tree((b"40000", b"docs", docs), (b"100644", b"space.toml", tip.tree["space.toml"].id))
    who = pygit2.Signature("Pat", "pat@example.invalid")
    repository.create_commit("refs/heads/space", who, who, "Odd", top, [tip.id])
    repository.free()
    assert set(refusals(ana.sync.run()).values()) == {"invalid_path"}
    assert list(ana.path.glob("docs/**/config")) == [] and not (ana.path / "config").exists()


def test_our_edit_of_a_refused_file_is_kept_and_merged_once_it_is_a_false_alarm(team, ana):
    key = made_up.github_token()
    change(ana, {"docs/a.md": b"One.\n\nTwo.\n"})
    ana.sync.run()
    team.push("space", {"docs/a.md": f"One {key}\n\nTwo.\n"})
    change(ana, {"docs/a.md": b"One.\n\nDos.\n"})
    for _ in range(2):
        assert refusals(ana.sync.run()) == {"docs/a.md": "secret"}
        assert text(ana, "docs/a.md") == "One.\n\nDos.\n" and key in team.show("space", "docs/a.md")
    assert ana.sync.run(choices=Choices(false_alarms=("docs/a.md",))).refused == ()
    assert text(ana, "docs/a.md") == team.show("space", "docs/a.md") == f"One {key}\n\nDos.\n"


def test_a_secret_in_the_record_is_masked_and_holds_up_no_other_line(team, ana, home, started):
    key = made_up.github_token()
    team.push("knowledge", {"events.md": f"- used {key}\n- fine\n"}, f"Used {key}")
    team.push("knowledge", {"events.md": f"- used {key}\n- fine\n- more\n"})
    assert "masked" in ana.sync.before_job()
    assert text(ana, EVENTS).endswith("]\n- fine\n- more\n")
    assert ana.sync.before_job() == ""
    assert_nowhere(key, ana, home)


def test_a_file_and_a_folder_of_one_name_replace_neither(team, ana, ben):
    change(ana, {"docs/a/b.md": b"Ana's.\n"})
    change(ben, {"docs/a": b"Ben's.\n"})
    ana.sync.run()
    assert set(refusals(ben.sync.run())) == {"docs/a", "docs/a/b.md"}
    ana.sync.run()
    assert (text(ana, "docs/a/b.md"), text(ben, "docs/a")) == ("Ana's.\n", "Ben's.\n")
    change(ana, {"docs/a/b.md": None})
    level(ana, ben)
    assert text(ana, "docs/a") == "Ben's.\n"


def test_an_edit_that_the_gate_holds_back_is_not_written_over(ana, ben):
    change(ana, {"docs/a.md": b"Theirs.\n"})
    ana.sync.run()
    held = f"Mine, with {made_up.github_token()}\n"
    write(ben.path, {"docs/a.md": held})
    assert refusals(ben.sync.run()) == {"docs/a.md": "in_the_way"}
    assert text(ben, "docs/a.md") == held
    (ben.path / "docs/a.md").unlink()
    level(ben, ana)


@pytest.mark.parametrize("loses_cache", [False, True])
@pytest.mark.parametrize("words", [("branch", "-f", "space", "space~1"), ("branch", "-D", "space")])
def test_a_rewritten_remote_is_refused_until_a_person_accepts_it(team, ana, words, loses_cache):
    ana.memory.add("Ferries leave at nine.")
    ana.sync.run()
    git(team.remote, *words)
    if loses_cache:
        shutil.rmtree(mirror_folder(ana.path))
    before = git(team.remote, "for-each-ref")
    ana.memory.add("Tugs are blue.")
    with refused("rewritten"):
        ana.sync.run()
    assert git(team.remote, "for-each-ref") == before and problems(ana) == [("rewritten", "sync")]
    ana.sync.run(choices=Choices(accept_rewrite=True))
    assert len(texts(team.join("Ben"))) == 2 and problems(ana) == []


def test_another_spaces_remote_gets_nothing_not_even_the_record(team, ana, space):
    change(space, {EVENTS: b"- private\n"})
    space.sync.set_remote(team.url)
    for only_record in (True, False):
        with refused("another_space"):
            space.sync.run(only_record=only_record)
    assert git(team.remote, "branch").split() == ["space"]


def test_a_space_moves_to_a_new_remote_with_its_whole_log(team, ana, ben):
    team.push("space", {"docs/a.md": "A.\n"})
    ben.memory.add("Tugs are blue.")
    level(ana, ben)
    team.remote = bare(team.folder / "new.git")
    team.url = str(team.remote)
    for space in (ana, ben):
        space.sync.set_remote(team.url)
    ana.memory.add("Ferries are red.")
    ben.sync.run()
    level(ben, ana, team.join("Cy"))
    assert len(texts(ben)) == 2


def test_a_damaged_mirror_is_fetched_again(ana, ben):
    ana.memory.add("Tugs are blue.")
    ana.sync.run()
    for file in mirror_folder(ben.path).glob("objects/??/*"):
        file.chmod(0o600)
        file.write_bytes(b"")
    level(ben, ana)


def test_a_failed_clone_leaves_nothing(team):
    with refused("no_space"):
        Space.clone(team.url, team.folder / "new")
    with refused("remote"):
        Space.clone(f"{team.url}-missing", team.folder / "new")
    with refused("exists"):
        Space.clone(team.url, team.folder)
    assert not (team.folder / "new").exists()
