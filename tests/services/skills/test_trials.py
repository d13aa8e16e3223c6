"""`skill try`, with a plain command as the agent, and with the real programs."""

import json
import os

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.records.skills.cases import CASES, TRIGGERS, Case, read_cases
from spacekeeper.records.skills.writer import Why
from spacekeeper.services.skills.results import Result, Run, summary
from spacekeeper.services.skills.trial_run import TrialWatch, decide
from tests.support import agent_actions
from tests.support.agent_model import Call, Say
from tests.support.conversations import Conversation
from tests.support.doors import CliHere
from tests.support.made_up import github_token
from tests.support.scripted_model import ScriptedModel
from tests.support.skills import add_follower, cases_file, code_of, make_source, swap


@pytest.fixture
def cli(space):
    return CliHere(space.path)


@pytest.fixture
def trip(space, tmp_path):
    space.skills.install(make_source(tmp_path))
    add_follower(space, tmp_path)


def propose(agent, new="Book the early ferry.", job="runs/one.md"):
    agent.refresh()
    return swap(agent, "Step 20.", new, why=Why("Vague", job)).id


def replies(answer):
    return [
        [case[side]["reply"].strip() for side in ("before", "after")] for case in answer["cases"]
    ]


def test_a_proposal_is_tried_and_the_result_stays_until_the_text_changes(trip, space, agent, cli):
    case = {"id": 1, "prompt": "Plan it.", "files": ["evals/files/ports.csv"]}
    space.skills.add_files("trip", {CASES: cases_file(case), "evals/files/ports.csv": "Oban\n"})
    proposal = propose(agent)
    log = space.log()

    ran = cli.run("skill", "try", "trip", "--proposal", proposal, "--json")
    assert "2 runs of scout" in ran.err and "proposal’s scripts may run" in ran.err
    given = "evals/files/ports.csv"  # Once: the copy of the skill lacks its cases.
    assert replies(ran.json) == [
        [f"**Plan:** Step 20. {given}", f"**Plan:** Book the early ferry. {given}"]
    ]
    after = ran.json["cases"][0]["after"]
    assert (after["files"], after["passed"], after["tokens"]) == (["plan.txt"], None, 0)
    assert after["texts"] == {"plan.txt": "Book the early ferry.\n"} and after["seconds"] > 0
    assert "an example, not a proof" in ran.json["summary"]
    assert (space.log(), space.jobs.list()) == (log, [])

    space.skills.set_case("trip", None, Case("Another."))
    kept = cli("skill", "try", "trip", "--proposal", proposal, "--last")
    assert (replies(kept), kept["stale"]) == (replies(ran.json), False)
    proposal = propose(agent, "Book the late ferry.")
    kept = cli("skill", "try", "trip", "--proposal", proposal, "--last")
    assert (replies(kept), kept["stale"]) == (replies(ran.json), True)


def test_a_skill_alone_is_tried_without_and_with_and_nothing_goes_back(trip, space, cli):
    log = space.log()
    answer = cli("skill", "try", "trip", "--prompt", f"Plan, {github_token()}", "--repeat", "2")
    assert replies(answer) == [["**Plan:** I have no idea.", "**Plan:** Step 20."]] * 2
    assert github_token() not in json.dumps(answer)
    cli("skill", "try", "trip", "--prompt", "Plan and meddle.")
    space.refresh()
    assert (space.log(), space.inbox.list()) == (log, [])
    assert cli("skill", "list")[0]["uses"] == 0
    assert "With the skill" in cli.run("skill", "try", "trip", "--last").out
    space.secrets.add("DOOR", "have no idea")
    assert "no idea" not in "".join(f.read_text() for f in space.path.glob(".space/trials/*"))


def test_a_malformed_case_and_a_failed_run_are_named_and_the_rest_goes_on(trip, space, cli):
    cases = [{"prompt": "Now crash."}, {"id": 2}, {"prompt": "Read.", "files": ["../../x"]}]
    cases += [{"prompt": "Now dawdle."}, {"prompt": "Plan it."}]
    space.skills.write("trip", CASES, cases_file(*cases))
    answer = cli("skill", "try", "trip", "--time-limit", "2")
    told = " ".join(answer["warnings"])
    for words in (
        "case 2 is left out",
        "lacks ../../x",
        "It fell over.",
        "time limit of 2 seconds",
    ):
        assert words in told
    assert replies(answer)[-1] == ["**Plan:** I have no idea.", "**Plan:** Step 20."]


@pytest.mark.parametrize(
    ("content", "prompts", "problem"),
    [
        ('{"evals": [{"id": 1, "prompt": "One"}, {"id": 2, "prompt": }]}', ["One"], "line 1"),
        ('\ufeff{"evals": [{"prompt": "One", "expectations": ["A"]}]}\r\n', ["One"], ""),
        ('{"evals": 3}', [], "no list of cases"),
        ('{"evals": [{"prompt": "One", "assertions": [1]}, 7]}', [], "case 1"),
        ("[" * 100_000, [], "not valid JSON"),
    ],
    ids=range(5),
)
def test_reading_cases(content, prompts, problem):
    cases, problems = read_cases(content.encode())
    assert [case.prompt for case in cases] == prompts
    assert bool(problems) == bool(problem) and problem in "".join(problems)


def test_editing_a_case_keeps_unknown_keys_and_never_overwrites_a_broken_file(trip, space):
    space.skills.write("trip", CASES, cases_file({"id": 4, "prompt": "One", "name": "first"}))
    (old,) = space.trials.subject("trip").cases
    space.skills.set_case("trip", old, Case("Uno", assertions=("It is short",)))
    space.skills.set_case("trip", None, Case("Two"))
    rows = json.loads(space.skills.read("trip", CASES).data)["evals"]
    assert [(r["id"], r["prompt"], r.get("name")) for r in rows] == [
        (4, "Uno", "first"),
        (5, "Two", None),
    ]
    assert code_of(space.skills.set_case, "trip", old, None) == "conflict"
    space.skills.write("trip", CASES, "{")
    assert code_of(space.skills.set_case, "trip", None, Case("Three")) == "invalid"


def test_a_trigger_run_that_failed_is_no_miss():
    runs = (Run(loaded=True), Run(), Run(error="Not logged in."))
    results = [Result("", "Plan.", "scout", "", "", None, run, should_trigger=True) for run in runs]
    said = "With: triggered as it should in 1 of 2, 1 run did not finish."
    assert summary(results, ("Without", "With")).startswith(said)


def test_cases_under_other_keys_are_read_and_edited_in_those_keys(trip, space):
    row = {"question": "One", "ground_truth": "A plan", "expected_behavior": [{"text": "Short"}]}
    space.skills.write("trip", CASES, json.dumps({"cases": [row]}))
    (old,) = space.trials.subject("trip").cases
    assert old == Case("One", "A plan", ("Short",), place=0)
    space.skills.set_case("trip", old, Case("Uno", "A plan", ("Short",)))
    saved = json.loads(space.skills.read("trip", CASES).data)
    assert saved == {"cases": [row | {"question": "Uno", "files": []}]}


def test_without_cases_the_request_of_the_job_is_offered(trip, space, agent, cli, tmp_path):
    assert cli.error("skill", "try", "trip")["code"] == "no_cases"
    talk = Conversation(tmp_path / "shop").person("Plan the Oban trip.").agent("Done.")
    proposal = propose(agent, job=space.past_jobs.capture(talk.path).run)
    answer = cli("skill", "try", "trip", "--proposal", proposal)
    assert [case["prompt"] for case in answer["cases"]] == ["Plan the Oban trip."]


def test_a_pass_needs_a_quote_that_is_really_there(trip, space, agent, cli):
    assertions = ["It books a ferry", "It makes a file"]
    space.skills.write("trip", CASES, cases_file({"prompt": "Plan.", "assertions": assertions}))
    quotes = ["Book the early ferry", "Made the file plan.txt"]
    grades = [{"number": n, "quote": quote, "passed": True} for n, quote in enumerate(quotes, 1)]
    with ScriptedModel(then={"text": {"grades": grades}}) as server:
        space.model.set(ModelChoice("openai", url=server.url, name="any"))
        (case,) = cli("skill", "try", "trip", "--proposal", propose(agent))["cases"]
    assert [(g["passed"], g["quote"]) for g in case["before"]["grades"]] == [
        (None, ""),
        (True, quotes[1]),
    ]
    assert (case["before"]["passed"], case["after"]["passed"]) == (None, True)


def test_who_may_try_what(trip, space, agent, cli):
    subject = space.trials.subject("trip", propose(agent, "!`date`"))
    assert "need no approval" in space.trials.plan(subject, [Case("Plan.")]).notice(1)
    words = ("skill", "try", "trip", "--prompt", "Plan.")
    assert cli.error(*words, agent="codex")["code"] == "refused"
    assert cli.error(*words, "--repeat", "101")["code"] == "invalid"
    assert "does not tell" in cli.error("skill", "try", "trip", "--should", "Plan.")["message"]
    with (space.path / "skills/trip/SKILL.md").open("a") as file:
        file.write("!`date`\n")
    assert cli.error(*words)["code"] == "held_back"


def loads(name):
    if name == "codex":
        return Call("exec_command", {"cmd": "cat .agents/skills/trip/SKILL.md"})
    return Call("Skill", {"skill": "trip"})


@agent_actions.for_programs("claude-code", "codex")
def test_a_trial_and_a_trigger_test_with_a_real_program(name, real_agent, space, agent, tmp_path):
    space.skills.install(make_source(tmp_path))
    space.profiles.add("scout", name)
    trials, model, asked = space.trials, real_agent.model, []
    subject = trials.subject("trip", propose(agent))
    model.turns = [Say("Walk."), agent_actions.shell(name, "echo ferry > plan.txt"), Say("Sail.")]

    def approve(request, answer):
        asked.append(request.title)
        decide(answer, True)

    (result,) = trials.run(trials.plan(subject, [Case("Plan it.")]), TrialWatch(on_request=approve))
    assert (result.before.reply, result.after.reply) == ("Walk.", "Sail."), result
    assert ["early ferry" in body for body in model.asked] == [False, True, True]
    assert result.after.texts == {"plan.txt": "ferry\n"} and result.before.tokens > 0
    assert len(asked) == 1 and "plan.txt" in asked[0]

    queries = [{"query": "Plan a trip.", "should_trigger": True}]
    space.skills.write(
        "trip", TRIGGERS, json.dumps([*queries, {"query": "Add.", "should_trigger": False}])
    )
    model.asked.clear()
    model.turns = [lambda body: loads(name) if is_first_for_a_trip(body) else Say("Done.")] * 4
    answer = CliHere(space.path)("skill", "try", "trip", "--triggers")
    found = [
        (c["should_trigger"], c["after"]["loaded"], c["after"]["error"]) for c in answer["cases"]
    ]
    assert found == [(True, True, ""), (False, False, "")]
    assert "Plans a trip." in model.asked[0] and "Step 20." not in model.asked[0]
    assert not [left for left in os.listdir(real_agent.home / "tmp") if "trial" in left]

    assert space.library.list()[0].uses == 0
    model.turns = [loads(name), Say("Done.")]
    space.runner.run("Plan a trip.", "scout")
    assert space.library.list()[0].uses == 1


def is_first_for_a_trip(body):
    return "Plan a trip." in str(body) and "Step 20." not in str(body)
