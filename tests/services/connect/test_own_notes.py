"""A note that Claude Code saves in its own memory is proposed, once."""

import json
import os
from pathlib import Path

import pytest

from spacekeeper.services.connect import registry
from spacekeeper.services.learning import checks
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from tests.support.connected import run_hook, tree, wait_for_worker
from tests.support.conversations import Conversation
from tests.support.inspecting import refused
from tests.support.made_up import github_token
from tests.support.remotes import bare, everything_on, git

RULE = "Invoices go out on the 3rd of each month."
WHY = "\n\n**Why:** the accountant closes the books the day before."


class Claude:
    def __init__(self, space, project, session="s1"):
        self.space, self.project = space, project
        self.talk = Conversation(project, session).person("Tidy the invoices").agent("Done.")
        self.folder = self.talk.path.parent / "memory"

    def write(self, name, text):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")
        return self

    def save(self, text, name="invoices.md", origin=""):
        origin = origin and f"  originSessionId: {origin}\n"
        head = f"name: invoice_day\ndescription: Billing\nmetadata:\n  type: feedback\n{origin}"
        return self.write(name, f"---\n{head}---\n{text}\n")

    def connect(self):
        self.space.connections.connect("claude-code", self.project)
        return self

    def stop(self):
        """A round of the worker after a turn. Answers with the Inbox."""
        (connection,) = registry.of_project(self.project)
        connection.enqueue("turn", transcript=str(self.talk.path))
        self.space.supervisor.work()
        assert not connection.read("error-notes")
        return self.space.inbox.list()

    def dropped(self):
        return [(item.text, item.reason) for job in self.space.jobs.list() for item in job.dropped]


@pytest.fixture
def claude(space, project):
    return Claude(space, project).connect()


def texts(proposals):
    return sorted(proposal.text for proposal in proposals)


def test_after_a_job_its_notes_wait_with_no_model_and_are_only_read(claude, space, cli):
    space.config.set("memory.apply_own_words", True)
    claude.save(RULE + WHY)
    claude.write("MEMORY.md", "# Memory\n- [Day](invoices.md) — billing\n- Otto keeps the keys.\n")
    before = tree(claude.folder)
    run_hook(claude.project, "Stop", transcript_path=claude.talk.path)
    wait_for_worker()

    keys, invoices = listed = cli("inbox", "list")
    assert (keys["text"], invoices["text"]) == ("Otto keeps the keys.", RULE + WHY)
    assert (invoices["type"], invoices["title"]) == ("preference", RULE.rstrip("."))
    assert "Claude Code saved this in its own memory: ~/.claude/projects/" in invoices["reason"]
    assert "memory/invoices.md" in cli.run("inbox", "show", invoices["id"]).out
    (job,) = cli("job", "list")
    assert [each["job"] for each in listed] == [job["run"]] * 2
    assert cli("memory", "list") == [] and tree(claude.folder) == before
    cli("inbox", "apply", invoices["id"])
    assert invoices["title"] in cli("brief")["text"]


@pytest.mark.parametrize("decision", ["apply", "reject", "clear"])
def test_a_note_is_proposed_once(claude, space, decision):
    (proposal,) = claude.save(RULE).stop()
    assert proposal.is_learned and claude.stop() == [proposal]
    getattr(space.inbox, decision)(proposal.id)
    assert claude.save(RULE).stop() == []
    (claude.folder / "invoices.md").rename(claude.folder / "billing.md")
    assert (claude.stop(), claude.dropped()) == ([], [])


@pytest.mark.parametrize("file", ["topic", "index"])
def test_a_changed_note_replaces_its_proposal_or_updates_its_memory(claude, space, file):
    def save(day):
        text = RULE.replace("3rd", day)
        claude.save(text) if file == "topic" else claude.write("MEMORY.md", f"- {text}\n")
        (proposal,) = claude.stop()
        assert proposal.text == text
        return proposal

    save("3rd")
    memory_id = space.inbox.apply(save("4th").id).id
    save("5th")
    update = save("6th")
    assert update.updates == memory_id
    space.inbox.apply(update.id)
    assert texts(space.memory.list()) == [update.text]


def test_only_the_supervisor_withdraws_and_only_a_proposal(claude, space):
    (proposal,) = claude.save(RULE).stop()
    memory = space.memory.get(space.memory.add("Otto keeps the keys.").id)
    for actor, path in ((Actor.agent("claude-code"), proposal.path), (SUPERVISOR, memory.path)):
        (draft := Draft(space._store)).delete(path)
        with refused("refused"):
            space._store.apply(Change(actor, "proposal.clear", "Gone", draft.edits, withdraws=True))


def test_an_update_keeps_what_the_person_added(claude, space):
    (proposal,) = claude.save(RULE).stop()
    space.inbox.apply(proposal.id, text=f"{RULE} Mara signs them.")
    (update,) = claude.save(RULE.replace("3rd", "5th")).stop()
    assert "5th" in update.text and "3rd" not in update.text and "Mara signs" in update.text


def test_notes_from_before_the_connection_are_left_to_import(space, project):
    claude = Claude(space, project).save(RULE).write("MEMORY.md", "- Otto keeps the keys.\n")
    claude.connect().save(RULE).write("MEMORY.md", "- Mara signs orders.\n- Otto keeps the keys.\n")
    assert texts(claude.stop()) == ["Mara signs orders."]


@pytest.mark.parametrize("holder", ["memory", "instructions", "waiting", "rejected"])
def test_what_is_said_already_is_not_proposed(claude, space, holder):
    if holder == "memory":
        space.memory.add(RULE)
    elif holder == "instructions":
        (claude.project / "CLAUDE.md").write_text(f"# Shop\n\n- {RULE}\n", encoding="utf-8")
    else:
        (first,) = claude.save(RULE, "other.md").stop()
        if holder == "rejected":
            space.inbox.reject(first.id)
    assert texts(claude.save(RULE + WHY).stop()) == [RULE] * (holder == "waiting")
    reasons = {"memory": checks.KNOWN, "waiting": checks.WAITING, "rejected": checks.REJECTED}
    [(_, reason)] = claude.dropped()
    assert reason == reasons.get(holder, "CLAUDE.md already says this.")


def test_a_note_with_a_secret_is_refused_and_named_once(claude, space):
    token = github_token()
    claude.save(f"Deploy with {token}.").stop()
    assert claude.stop() == []
    [(name, reason)] = claude.dropped()
    assert name.endswith("memory/invoices.md") and "secret" in reason
    assert not [path for path, kept in tree(space.path).items() if token.encode() in (kept or b"")]
    assert texts(claude.save(RULE).stop()) == [RULE]


def test_nothing_is_proposed_while_saving_is_off(claude, space):
    space.config.set("memory.save_after_job", False)
    assert claude.save(RULE).stop() == []
    space.config.set("memory.save_after_job", True)
    assert texts(claude.stop()) == [RULE]


def test_what_an_excluded_job_saved_is_left_out(claude, space):
    claude.stop()
    secret = Claude(space, claude.project, "s2")
    secret.stop()
    space.past_jobs.exclude(next(job.id for job in space.jobs.list() if job.session == "s2"))
    assert secret.write("MEMORY.md", "- Otto is leaving in May.\n").stop() == []
    claude.write("MEMORY.md", f"- Otto is leaving in May.\n- {RULE}\n")
    assert texts(claude.stop()) == [RULE]


def test_worktrees_share_one_folder_and_one_proposal(claude, space, tmp_path):
    identity = ("-c", "user.name=Ana", "-c", "user.email=ana@example.org")
    git(claude.project, *identity, "commit", "--allow-empty", "-m", "Begin")
    git(claude.project, "worktree", "add", tmp_path / "branch")
    branch = Claude(space, tmp_path / "branch", "s2").connect()
    claude.save(RULE)
    (proposal,) = branch.stop()
    assert (claude.stop(), claude.dropped()) == ([proposal], [])


@pytest.mark.parametrize("scope", ["project", "user"])
def test_a_moved_folder_is_followed(space, project, scope):
    settings = (project if scope == "project" else Path.home()) / ".claude/settings.json"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text(json.dumps({"autoMemoryDirectory": "~/notes"}), encoding="utf-8")
    claude = Claude(space, project).connect()
    claude.folder = Path.home() / "notes"
    claude.save(RULE, origin="s1").save("Otto keeps the keys.", "keys.md", origin="elsewhere")
    assert texts(claude.stop()) == [RULE, *["Otto keeps the keys."] * (scope == "project")]


def test_a_note_stays_on_this_machine_until_it_is_applied(claude, space, tmp_path):
    bare(remote := tmp_path / "remote.git")
    space.sync.set_remote(os.fspath(remote))
    claude.save("Zanzibar orders go by sea.").stop()
    (proposal,) = claude.save("Zanzibar orders go by air.").stop()
    space.sync.run()
    assert "zanzibar" not in everything_on(remote)
    space.inbox.apply(proposal.id)
    space.sync.run()
    assert "go by air" in everything_on(remote) and "by sea" not in everything_on(remote)


def test_a_note_is_not_guessed_onto_a_shared_job(claude, space, cli):
    claude.stop()
    shared = space.jobs.update(space.jobs.list()[0].id, updated="2026-03-02T10:05:00+00:00")
    cli("job", "share", shared.id)
    assert claude.save(RULE, origin="s1").stop() == []
    (proposal,) = Claude(space, claude.project, "s2").stop()
    private = next(job for job in space.jobs.list() if job.session == "s2")
    assert proposal.summary.evidence.job == private.run


def test_with_colleagues_a_note_about_the_person_stays_theirs(claude, space):
    (space.path / "roster.md").write_text("# Team\n\n## People\n\n- Ana\n- Omar\n")
    space.refresh()
    claude.save("Answers should be under 5 lines.").stop()
    (proposal,) = claude.save("Answers should be under 4 lines.").stop()
    space.inbox.apply(proposal.id)
    (update,) = claude.save("Answers should be under 3 lines.").stop()
    space.inbox.apply(update.id)
    assert texts(space.root("User").memory.list()) == ["Answers should be under 3 lines."]
    assert space.memory.list() == []
