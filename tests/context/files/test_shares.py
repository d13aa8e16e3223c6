import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.agents.assignment import Ending
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.errors import SpaceError
from spacekeeper.store.search import passages
from tests.mcp.test_server import started
from tests.support.documents import docx, pdf, pptx, xlsx
from tests.support.jobs import add_scripted_agent, files_in, run_script
from tests.support.made_up import github_token
from tests.support.scripted_model import ScriptedModel

FACT = "Café refunds take nine days."
RULE = "Nobody ever ships on a Friday afternoon."
SAVED_AS = {
    "a.md": f"# Terms\n\nHello.\n\n## Money\n\n{FACT}\n".encode(),
    "A.MD": f"\ufeff# Terms\r\n\r\n{FACT}\r\n".encode(),
    "notepad.txt": f"Terms\r\n{FACT}\r\n".encode("utf-16"),
    "excel.csv": f'topic;rule\r\nfees;"None,\r\never"\r\nmoney;{FACT}\r\n'.encode("cp1252"),
    "page.html": f"<title>Terms</title><script>refunds()</script><p>{FACT}</p>".encode(),
    "Terms 2026.docx": docx("Terms", "Hello.", FACT),
    "Rules.XLSX": xlsx(Money=[["topic", "rule"], ["fees", None], ["money", FACT]]),
    "Kick-off.pptx": pptx(("Terms", "Hello.", ""), ("Money", FACT, "Say it twice.")),
}


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def model(space):
    with ScriptedModel() as server:
        space.model.set(ModelChoice("openai", f"{server.url}/v1", "scripted"))
        yield server


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_passage_names_the_lines_that_reading_gives(space, file, name):
    path = space.shares.add(file(name, SAVED_AS[name])).id
    (found,) = space.passages.search("How long does a refund take?")
    assert (found.path, found.version, FACT in found.text) == (path, 1, True)
    lines = space.files.read(path).text.splitlines()[found.start_line - 1 : found.end_line]
    assert "\n".join(lines) == found.text


@given(st.lists(st.sampled_from(["# H", "", "- item", "```", '"a', "word " * 90, "x" * 1500])))
def test_passages_lose_nothing_and_know_their_lines(lines):
    text = "\n".join(lines)
    for cuts in (list(passages.prose(text)), list(passages.table(text))):
        assert all(cut.text in "\n".join(lines[cut.first - 1 : cut.last]) for cut in cuts)
        assert all(len(cut.text) <= 1000 for cut in cuts)
        assert sum(cut.text.count("x") for cut in cuts) == text.count("x")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(""), "pictures"),
        ("locked.pdf", pdf("Hello", password="open"), "password"),
        ("broken.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("broken.docx", b"no zip", "damaged"),
        ("photo.png", b"\x89PNG\0\0\xff", "no readable text"),
        ("blank.md", b" \n", "empty"),
        ("keys.pdf", pdf(f"Use {github_token()}"), "secret"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_shared_says_why(space, file, name, content, cause):
    with pytest.raises(SpaceError, match=cause):
        space.shares.add(file(name, content))
    assert not (space.path / "shared").exists()


def test_limits(space, file, cli):
    with file("huge.txt", "").open("wb") as huge:
        huge.truncate(50 * 1024 * 1024 + 1)
    assert cli.error("share", "add", huge.name)["code"] == "too_large"
    space.shares.add(file("one.md", "word " * 600), "pinned")
    space.shares.add(file("one.md", "word " * 700))
    with pytest.raises(SpaceError, match=r"may have 5,000 .* 3,500 of which are taken"):
        space.shares.add(file("two.md", "word " * 600), "pinned")
    for address in ("file:///etc/hosts", "https://a b", "https://ana:pw@example.com/"):
        with pytest.raises(SpaceError):
            space.shares.add_link(address)


def test_versions_acknowledgements_and_revoking(space, file, cli):
    terms = file("Terms.pdf", pdf("Welcome aboard.", "Refunds take nine days."))
    assert cli("share", "add", terms, "--mode", "pinned")["id"] == "shared/terms.pdf"
    cli("share", "add", "https://example.com/prices", "--title", "Prices")
    space.refresh()
    job = run_script(space, "cat Spaces/harbour/shared/terms.pdf.txt")
    (thread,) = space.threads.list()
    assert "Refunds take nine days." in space.threads.reply_of(job.id).text
    assert "Refunds take nine days." in space.brief().text
    then = datetime.now(UTC).isoformat()

    space.shares.add(file("Terms.pdf", pdf("Welcome aboard.", "Refunds take two days.")))
    with started("--space", space.path, "--agent", "scribe") as server:
        server("get_brief")
        (found,) = server("search_files", query="refunds")["results"]
        assert found["citation"] == "shared/terms.pdf:5 (page 2, version 2)"
        terms, link = cli("share", "list")
        assert [v["acknowledged"] for v in terms["versions"]] == [["shell"], ["scribe"]]
        assert (terms["mode"], link["acknowledged"]) == ("pinned", ["scribe", "shell"])

        assert cli("share", "revoke", "terms.pdf", agent="scribe")["status"] == "proposed"
        revoked = cli("share", "revoke", "terms.pdf")["revision"]
        assert server("search_files", query="refunds")["results"] == []
        assert "terms" not in server("get_brief")["text"] + str(server("list_shares"))
        server.error("read_file", path="shared/terms.pdf")
    assert cli.error("share", "show", "terms.pdf", agent="scribe")["code"] == "not_found"
    space.refresh()
    run_script(space, "true", thread.name)
    rendered = files_in(space.runner.folder(thread.name) / "Spaces/harbour/shared")
    assert rendered == {"prices.link.md"}

    ((*_, citation),) = space.citations.find("See shared/terms.pdf.txt:5.")
    assert space.citations.read(citation, then).text.split("\n")[4] == "Refunds take nine days."
    space.undo(revoked)
    assert "Refunds take two days." in space.brief().text


def test_revoking_ends_the_conversations_that_held_the_share(space, file, monkeypatch):
    resumed = []

    def program(assignment, reporter):
        resumed.append(assignment.session)
        reporter.resumes_as("first")
        return Ending("done")

    add_scripted_agent(space, monkeypatch, program)
    thread, share = space.threads.new("Talk").id, space.shares.add(file("a.md", FACT), "pinned").id
    for step in (bool, bool, lambda: space.shares.revoke(share)):
        step()
        space.runner.run("Go on.", "scout", thread=thread)
    assert resumed == ["", "first", ""]


def test_a_secret_that_an_earlier_version_recorded_reaches_no_job(space, monkeypatch):
    (space.path / "shared").mkdir()
    (space.path / "shared/keys.pdf").write_bytes(
        pdf(f"The deploy key is {(key := github_token())}")
    )
    with monkeypatch.context() as earlier:
        earlier.setattr("spacekeeper.store.secrets.gate.Gate.findings_in_file", lambda *_: [])
        space.refresh()
    assert "secret" in space.shares.problem(space.shares.get("keys.pdf"))
    job = run_script(space, "ls Spaces/*/shared")
    assert space.threads.reply_of(job.id).text.split() == ["keys.pdf.txt"]
    assert (
        key
        not in space.passages.search("deploy")[0].text + space.files.read("shared/keys.pdf").text
    )


def test_search_covers_the_teams_files_but_no_run_or_reverted_learning(space, cli):
    space.documents.write("docs/tides.md", "Tides turn at noon.\n")
    space.documents.write("charter.md", "Mind the tides.\n")
    memory = space.team_memory
    for text in ("Tides are printed weekly.", "Tides never matter."):
        memory.promote(memory.propose(text).id)
    space.decisions.record("Tides are posted at the gate.")
    run_script(space, "echo Tides are in this run")
    assert any("never" in found.text for found in space.passages.search("tides"))
    memory.revert(memory.list()[1].id)
    found = cli("search", "tides", agent="scribe")
    paths = {"docs/tides.md", "charter.md", "smriti.md", "decisions/log.md"}
    assert {passage["path"] for passage in found} == paths
    assert "never" not in json.dumps(found)


def test_distilling_proposes_only_what_the_document_says(space, file, cli, model):
    real = {"quote": "nobody ships on a Friday", "text": "Nobody ships on a Friday."}
    made_up = {"quote": "we ship whenever we like", "text": "Ship at will."}
    model.turns.append({"text": {"memories": [real, made_up]}})
    rules = file("rules.md", "# Rules\n\nAs a rule, nobody ships on a Friday.\n")
    added = cli("share", "add", rules, "--mode", "distilled")
    space.refresh()
    (waiting,) = space.team_memory.waiting()
    assert (added["proposals"], waiting.summary.source) == ([waiting.id], "shared/rules.md:3")
    assert [item["text"] for item in added["dropped"]] == ["Ship at will."]
    assert "Friday" not in space.brief().text


def test_distilling_without_a_model_shares_it_and_says_so(file, cli):
    added = cli("share", "add", file("a.md", FACT), "--mode", "distilled")
    assert "no background model" in added["warnings"][0]


def test_the_builtin_agent_quotes_without_a_language_model(space, file, cli):
    space.shares.add(file("terms.md", SAVED_AS["a.md"]))
    space.memory.add("Ferries take an hour.")
    cli("agent", "add", "librarian", "--program", "builtin")
    job = cli("job", "run", "How long do café refunds take?", "--agent", "librarian")
    space.refresh()
    reply = space.threads.reply_of(job["id"]).text
    assert f"> {FACT}\n\nshared/terms.md:7 (version 1)" in reply
    assert "Ferries" not in reply
    assert "found nothing" in space.asking.ask("zebras").text
    space.config.set("memory.give_to_jobs", False)
    assert "found nothing" in space.asking.ask("ferries").text


def test_the_builtin_agent_cites_only_what_the_model_was_shown(space, file, model):
    space.shares.add(file("terms.md", SAVED_AS["a.md"]))
    model.turns += [{"text": {"answer": "Nine days.", "sources": [1, 7]}}, {"text": "No JSON."}]
    assert space.asking.ask("refunds?").text == "Nine days.\n\nFrom shared/terms.md:7 (version 1)"
    assert space.jobs.tokens_today() > 0
    assert f"> {FACT}" in space.asking.ask("refunds?").text


def distilled(space, model, document, **options):
    model.turns.append({"text": {"memories": [{"quote": "ships on a Friday", "text": RULE}]}})
    shared = space.shares.add(document, "distilled", **options)
    space.distil(shared.id)
    return shared


def test_undoing_or_revoking_a_share_takes_its_waiting_learnings_along(space, file, model):
    space.shares.add(file("rules.md", "Nothing ships on a holiday."))
    space.team_memory.propose("Typed by a person.", source="shared/rules.md:1")
    version = distilled(space, model, file("other.md", RULE), replaces="rules.md")

    def waiting():
        return [proposal.text for proposal in space.team_memory.waiting()]

    space.undo(version.revision)
    assert waiting() == ["Typed by a person."]
    space.redo()
    assert waiting() == ["Typed by a person.", RULE]
    space.shares.revoke("rules.md")
    assert waiting() == ["Typed by a person."]
    space.undo()
    space.team_memory.promote(space.team_memory.waiting()[1].id)
    assert "still holds 1 learning" in space.shares.revoke("rules.md").warnings[-1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", pdf(f"Shipping days\n{RULE}\nSecond thoughts\nAsk the office about it first.")),
        ("a.txt", f"SHIPPING DAYS:\n{RULE}"),
        ("a.md", f"Shipping days\n=====\n{RULE}"),
        ("a.md", f"**Shipping days**\n{RULE}"),
        ("a.md", f"## Shipping days\n{RULE}"),
    ],
    ids=range(5),
)
def test_a_heading_is_no_part_of_what_is_distilled(space, file, model, name, content):
    distilled(space, model, file(name, content))
    asked = json.dumps(model.requests[-1].body)
    assert RULE in asked and not re.search(r"(?i)days[ *=:]+Nobody|thoughts Ask", asked)


def test_a_revoked_share_comes_back_as_it_was_and_another_document_is_doubted(space, file, cli):
    space.shares.add(file("terms.md", FACT), "pinned")
    space.shares.revoke("terms.md")
    assert space.shares.get("terms.md").mode == "pinned"
    assert cli.error("share", "restore", "terms.md", agent="scout")["code"] == "refused"
    cli("share", "restore", "terms.md")
    space.refresh()
    assert FACT in space.brief().text and space.shares.get("terms.md").current.number == 1
    similar = space.shares.add(file("b.md", FACT.replace("nine", "ten")), replaces="terms.md")
    other = space.shares.add(file("c.md", "Holiday pictures from Lisbon."), replaces="terms.md")
    assert similar.warnings == () and "little in common" in other.warnings[0]
    space.shares.revoke("terms.md")
    space.shares.add(file("long.md", "a" * (space.shares.pin_cap - 5)), "pinned")
    assert "no longer pinned" in space.shares.restore("terms.md").warnings[-1]
