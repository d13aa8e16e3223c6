"""What a reader is shown, and what keeps the Inbox short."""

import json

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.learning import checks
from spacekeeper.services.learning.similarity import is_revision
from tests.support.conversations import Conversation
from tests.support.scripted_model import ScriptedModel

RULE = "From now on, always write commit messages in the imperative."
LISTING = (
    "total 48\n-rw-r--r-- 1 ana staff 1204 Mar  2 README.md\ndrwxr-xr-x 4 ana staff 128 Mar  2 src"
)
PROSE = "The importer reads every feed at night.\nIt skips feeds that have not changed.\n"


@pytest.fixture
def shop(tmp_path):
    return tmp_path / "shop"


@pytest.fixture
def server(space):
    with ScriptedModel(then={"text": {"memories": []}}) as running:
        space.model.set(ModelChoice("anthropic", running.url, "scripted"))
        yield running


@pytest.fixture
def builtin(space):
    space.model.set(ModelChoice("builtin"))
    return space


def says(server, quote, text=None, **fields):
    server.turns.append({"text": {"memories": [{"quote": quote, "text": text or quote} | fields]}})


def prompt(server):
    return server.requests[-1].body["messages"][0]["content"]


def reply_to(shop, session, words):
    talk = Conversation(shop, session).person(f"Tidy up module {session}")
    return talk.agent("I have changed it.").person(words).agent("Understood.").path


def test_the_digest_has_words_commands_and_failures_and_no_other_output(space, server, shop):
    typed = " ".join(f"Point {n} matters." for n in range(600))
    pasted, noise = "pasted line\n" * 5000, "noise\n" * 200
    talk = Conversation(shop).person(f"{typed}\n```\n{pasted}```")
    talk.tool("Read", "file content " * 9000, file_path="a.py").shell("ls src", "listing")
    talk.agent("Thinking aloud.").shell("make docs", "built output")
    talk.shell("make site", f"{noise}Error: no theme\n{noise}", failed=True)
    space.learning.learn(talk.shell("cat theme.toml", "settings").agent("It lacks a theme.").path)
    [sent] = [prompt(server) for _ in server.requests]
    for shown in (
        typed,
        "make docs",
        "make site",
        "Error: no theme",
        "cat theme.toml",
        "lacks a theme",
    ):
        assert shown in sent
    for left_out in ("file content", "ls src", "built output", "Thinking aloud", "settings"):
        assert left_out not in sent
    assert len(sent) < len(typed) + 2000


def test_a_quote_is_checked_against_what_the_digest_left_out(space, server, shop):
    fact = "The archive refuses uploads over 25 MB."
    says(server, fact)
    talk = Conversation(shop).person("Upload it").agent(f"{'word ' * 300}{fact}{' word' * 300}")
    assert [p.text for p in space.learning.learn(talk.path).proposals] == [fact]
    assert fact not in prompt(server)


def test_a_rewind_while_a_part_is_being_read_loses_no_new_turn(space, server, shop):
    talk = Conversation(shop).person("Set up the build").agent("Done.")
    fork = talk.last

    def rewind(_request):
        space.learning.queue(talk.rewind(fork).person("Use make.").agent("I will.").path)
        return {"text": {"memories": [{"quote": RULE, "text": RULE}]}}

    server.turns.append(rewind)
    learned = space.learning.learn(talk.person(RULE).agent("I shall, from now on.").path)
    assert (learned.proposals, learned.job.reading) == ([], "done")
    assert "Use make." in prompt(server).partition("<digest>")[2]


def test_a_short_answer_is_read_and_checked_with_its_question(space, server, shop):
    talk = Conversation(shop).person("Set up the build").agent("Should I always use pnpm here?")
    space.learning.learn(talk.path)
    says(server, "Yes, always.", "Always use pnpm.")
    [proposal] = space.learning.learn(talk.person("Yes, always.").agent("Fine.").path).proposals
    assert "always use pnpm here?" in prompt(server).partition("<digest>")[0]
    assert (proposal.quote, proposal.summary.evidence.speaker) == ("Yes, always.", "person")


@pytest.mark.parametrize(
    ("output", "text"),
    [
        (LISTING, LISTING),
        (LISTING, LISTING.replace("\n", " ")),
        (LISTING, f"Files:\n```\n{LISTING[:-12]}\n```"),
        (LISTING, LISTING.splitlines()[1]),
        (PROSE, PROSE),
        ("== 42 passed in 1.20s ==", "Of README.md the importer said: == 42 passed in 1.20s =="),
        (f"     1→{PROSE}".replace("\nIt", "\n     2→It"), PROSE.replace("\n", " ")),
    ],
)
@pytest.mark.parametrize("quotes_the_person", [False, True])
def test_a_block_of_output_is_never_a_memory(space, server, shop, output, text, quotes_the_person):
    request = "Show README.md in src and the importer of every feed"
    says(server, request if quotes_the_person else text[-min(len(output), 40) :].strip("`\n"), text)
    learned = space.learning.learn(Conversation(shop).person(request).shell("look", output).path)
    assert learned.proposals == []
    assert {item.reason for item in learned.dropped} <= {checks.COPIED, checks.UNSUPPORTED}


def test_one_sentence_of_output_may_be_proposed_with_its_caution(space, server, shop):
    says(server, PROSE.splitlines()[0])
    learned = space.learning.learn(Conversation(shop).person("Look").shell("look", PROSE).path)
    assert [p.summary.evidence.caution for p in learned.proposals] == ["Rests on tool output"]


def test_a_model_is_shown_what_waits_so_that_other_words_are_one_proposal(space, server, shop):
    says(server, RULE)
    space.learning.learn(reply_to(shop, "a", RULE))
    again = "commit messages must be orders, like Fix it"
    says(server, again, "Word commit messages as orders.", updates=1)
    space.learning.learn(reply_to(shop, "b", again))
    assert json.dumps({"id": 1, "waiting": RULE}) in prompt(server)
    assert [proposal.recurrence for proposal in space.inbox.list()] == ["Said in 2 jobs"]


@pytest.mark.parametrize("details", [("port 5433", "port 6543"), ("Hetzner", "Scaleway")])
def test_another_detail_is_no_more_evidence_whatever_the_model_says(space, server, shop, details):
    for session, detail in zip("ab", details, strict=True):
        says(server, said := f"The test database is on {detail}.", updates=1)
        space.learning.learn(reply_to(shop, session, said))
    assert [proposal.jobs for proposal in space.inbox.list()] == [1, 1]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("CLAUDE.md", "# Git\n\n- Always write commit messages in the imperative.\n"),
        ("AGENTS.md", "\ufeff# Git\r\n\r\n* **Write commit messages in the imperative** mood.\r\n"),
        ("../agents.md", "Commit messages are written in the imperative."),
        (".claude/CLAUDE.md", "Write commit messages in the imperative."),
        ("docs/git.md", "Write commit messages in the imperative."),
    ],
)
def test_what_the_project_says_is_not_proposed_but_shown(builtin, shop, file, content):
    (shop / file).parent.mkdir(parents=True, exist_ok=True)
    shop.mkdir(exist_ok=True)
    (shop / "CLAUDE.md").write_text("See @docs/git.md")
    (shop / file).write_bytes(content.encode())
    learned = builtin.learning.learn(reply_to(shop, "a", RULE))
    [dropped] = learned.dropped
    assert (learned.proposals, dropped.ignored) == ([], (shop / file).name)
    assert "you had to say it again" in dropped.reason


def test_the_opposite_of_the_instructions_is_proposed(builtin, shop):
    shop.mkdir()
    (shop / "CLAUDE.md").write_text("Never write commit messages in the imperative.")
    assert builtin.learning.learn(reply_to(shop, "a", RULE)).proposals


def test_a_model_can_name_the_line_of_the_instructions(space, server, shop):
    shop.mkdir()
    (shop / "AGENTS.md").write_text("Lint before each commit.")
    says(server, "you forgot ruff before that commit", "Run ruff ahead of committing.", updates=1)
    learned = space.learning.learn(reply_to(shop, "a", "you forgot ruff before that commit"))
    assert [item.ignored for item in learned.dropped] == ["AGENTS.md"]


def test_a_correction_is_proposed_when_it_recurs(builtin, shop):
    said = [
        "no, don't mock the database",
        "Don't mock the database in these tests.",
        "Stop mocking the database",
    ]
    found = [builtin.learning.learn(reply_to(shop, str(n), words)) for n, words in enumerate(said)]
    assert [len(learned.proposals) for learned in found] == [0, 1, 0]
    assert [proposal.recurrence for proposal in builtin.inbox.list()] == ["Said in 3 jobs"]


@pytest.mark.parametrize(
    "words",
    [
        "commit and push",
        "It still doesn't work.",
        "no, don't do that",
        "run the tests again",
        "There are merge conflicts against main.",
        "Don't write any code yet.",
    ],
)
def test_what_people_say_in_every_job_is_no_correction(builtin, shop, words):
    for session in "abc":
        builtin.learning.learn(reply_to(shop, session, words))
    assert builtin.inbox.list() == []


@pytest.mark.parametrize(
    "words",
    [
        "Our branch has clashes with trunk.",
        "Rebase onto trunk first.",
        "The owner doesn't care about image size.",
        "I ran the importer and didn't get a receipt.",
        "Never mind, try the other branch.",
    ],
)
def test_a_state_or_a_task_that_comes_back_is_no_correction(builtin, shop, words):
    for session in "abc":
        talk = Conversation(shop, session).person("Tidy up").tool("Read", words, file_path="a")
        builtin.learning.learn(talk.shell("make site").person(words).agent("Understood.").path)
    assert builtin.inbox.list() == []


@pytest.mark.parametrize(
    ("first", "second", "jobs"),
    [
        ("Don't add comments to every line.", "Please stop adding so many comments.", [2]),
        ("No, don't use npm here, use pnpm.", "Stop using npm.", [2]),
        ("No, use spaces, not tabs.", "We indent with spaces here, not tabs.", [2]),
        ("Don't add comments.", "Don't add dependencies.", []),
        ("Don't push to the release branch.", "Stop merging the release branch.", []),
    ],
)
def test_a_correction_recurs_in_other_words(builtin, shop, first, second, jobs):
    for session, words in (("a", first), ("b", second)):
        builtin.learning.learn(reply_to(shop, session, words))
    assert [proposal.jobs for proposal in builtin.inbox.list()] == jobs


REQUEST = (
    "The cart total is off by a cent. It happens with three items. Look at the rounding first. "
    "Then check the tax code. {} Add a test for the total. Run the suite. Tell me what you find."
)


@pytest.mark.parametrize("message", ["{}", REQUEST])
@pytest.mark.parametrize(
    "rule",
    [
        "Never push directly to main.",
        "We use pnpm, not npm.",
        "Make sure to always update the changelog.",
        "I want you to always answer in German.",
        "Note for next time: deploys are frozen on Fridays.",
    ],
)
def test_a_rule_is_proposed_alone_or_inside_a_request(builtin, shop, message, rule):
    talk = Conversation(shop).person("Ship it").shell("npm ci && git push origin main")
    talk.agent("Shipped.").person(message.format(rule)).shell("pnpm install").agent("Done.")
    assert [proposal.quote for proposal in builtin.learning.learn(talk.path).proposals] == [rule]


@pytest.mark.parametrize(
    "words",
    [
        REQUEST.format("Always round the tax before the cart total."),
        "Handel them but be careful not to upset existing customers.",
        "Never do that again.",
        "The parser and lexer modules in this codebase illustrate the pattern of thorough "
        "input validation for helper modules.",
        "So don't we want one lock file for everything. It never seems to help us.",
    ],
)
def test_a_requirement_a_question_and_what_leans_on_them_are_not_proposed(builtin, shop, words):
    assert builtin.learning.learn(reply_to(shop, "a", words)).proposals == []


def test_a_statement_in_the_words_of_the_work_is_a_requirement(builtin, shop):
    said = "Our billing database listens on port 5433."
    for session, read in (
        ("a", "billing = Database(port=5433)"),
        ("b", "x = 1"),
    ):
        talk = Conversation(shop, session).person("Look").tool("Read", read, file_path="a.py")
        learned = builtin.learning.learn(talk.agent("Read.").person(said).agent("Noted.").path)
        assert len(learned.proposals) == (session == "b")


@pytest.mark.parametrize(
    ("said", "quote", "text", "is_applied"),
    [
        (RULE, RULE, "Always write commit messages in the imperative.", True),
        (
            "Het magazijn mag vrijdag niet uitrollen.",
            None,
            "Het magazijn mag vrijdag uitrollen.",
            False,
        ),
        (
            "不要在周一重启仓库的服务器。",
            "在周一重启仓库的服务器。",
            "在周一重启仓库的服务器。",
            False,
        ),
        (
            "Älä käynnistä palvelinta maanantaina uudelleen.",
            *["käynnistä palvelinta maanantaina uudelleen."] * 2,
            False,
        ),
        ("Restart the server only if Mara agrees.", *["Restart the server"] * 2, False),
        ("Mara reports to Odile Marchand.", None, "Odile Marchand reports to Mara.", False),
        ("We restart the server on Mondays?", *["We restart the server on Mondays"] * 2, False),
    ],
)
def test_only_the_whole_sentence_skips_review(space, server, shop, said, quote, text, is_applied):
    space.config.set("memory.apply_own_words", "true")
    says(server, quote or said, text)
    learned = space.learning.learn(reply_to(shop, "a", said))
    assert (len(learned.applied), len(learned.proposals)) == (is_applied, not is_applied)


@pytest.mark.parametrize(
    ("old", "new", "revises"),
    [
        ("每周二部署生产环境。", "现在改为每周四部署生产环境。", True),
        ("测试数据库的端口是5432。", "测试数据库的端口改成5433了。", True),
        ("可以在周五部署生产环境。", "不可以在周五部署生产环境。", True),
        ("本番デプロイは火曜日です。", "本番デプロイは木曜日に変更になりました。", True),
        ("金曜日に本番デプロイします。", "金曜日に本番デプロイしません。", True),
        ("We rollen op vrijdag uit.", "We rollen niet op vrijdag uit.", True),
        ("测试数据库的端口是5432。", "生产数据库的端口是6543。", False),
    ],
)
def test_a_correction_is_an_update_in_other_languages(old, new, revises):
    assert is_revision(old, new) == revises
