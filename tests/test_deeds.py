"""One deed through each door that offers it, on copies of one space, has one result."""

import re
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from spacekeeper import Space
from tests.support.doors import CliHere
from tests.support.made_up import github_token
from tests.support.mcp_client import served_here
from tests.ui.conftest import collect_on_this_thread, launch, light_theme  # noqa: F401
from tests.ui.driver import wait_for
from tests.ui.pages.skills.using import click_card, type_over

SKILL = "---\nname: tides\ndescription: Read tides\n---\nLook at the table.\n"
WITH_A_KEY = f"Log in with {github_token()}"
IN_A_JOB = {"SPACEKEEPER_THREAD": "release"}


def furnish(space):
    """Answers with the ids that the deeds name."""
    space.config.set("search.meaning", "off")
    space.config.set("brief.budget", 2000)
    space.memory.add("Deploys go out on Tuesdays.", "Deploys")
    space.memory.add("The café closes at five.", "Canteen")
    space.memory.add("Round each line, then sum. " * 90, "Invoices")
    space.skills.write("tides", "SKILL.md", SKILL)
    space.profiles.add("scribe", command="cat")
    space.team.form()
    space.threads.new("Release", goal="Ship 2.0")
    space.threads.add_item("release", "Tag it")
    with Space.open(space.path, agent="scribe") as agent:
        proposal = agent.memory.add("Dogs ride free.").id
    return {"proposal": proposal, "task": space.board.add("Renew the domain").id}


def on_page(*place):
    """The steps are the driver's: ("click", "Save")."""

    def with_steps(*steps):
        def use(app):
            app.go(*place)
            for step in steps:
                step(app) if callable(step) else getattr(app, step[0])(*step[1:])

        return use

    return with_steps


memory, inbox, skills = on_page("Memory"), on_page("Inbox"), on_page("Skills")
board, decisions = on_page("Room", "Board"), on_page("Room", "Decisions")
thread = on_page("Room", "threads/release")


def new_memory(text):
    return memory(("press", "Ctrl+N"), ("press", "Return"), ("type", text), ("press", "Ctrl+S"))


def new_task(text):
    return board(
        ("press", "Ctrl+N"), lambda app: app.front.text.setPlainText(text), ("click", "Add")
    )


def new_decision(text):
    return decisions(("click", "Record a decision"), ("write", "Text", text), ("click", "Record"))


@dataclass(frozen=True)
class Deed:
    """`person` and `agent` are the status or the error code that each must get."""

    command: str
    window: Callable | None = None
    tool: tuple | None = None  # Its name and its arguments.
    person: str = "applied"
    agent: str = "proposed"
    warns: bool = False
    job: dict = field(default_factory=dict)  # The agent's environment.


DEEDS = {
    "add a memory": Deed(
        "memory add 'Staging resets on Mondays.'",
        new_memory("Staging resets on Mondays."),
        ("propose_memory", {"text": "Staging resets on Mondays."}),
    ),
    "edit a memory": Deed(
        "memory edit memory/deploys.md 'Deploys go out on Tuesdays. Or Fridays.'",
        memory(
            *(("click_row", "Memories", "Deploys"), ("press", "Return", "Ctrl+End")),
            *(("type", " Or Fridays."), ("press", "Ctrl+S")),
        ),
        (
            "propose_memory",
            {"text": "Deploys go out on Tuesdays. Or Fridays.", "updates": "memory/deploys.md"},
        ),
    ),
    "pin more than the brief holds": Deed(
        "memory pin memory/invoices.md",
        memory(("click_row", "Memories", "Invoices"), ("press", "P")),
        warns=True,
    ),
    "archive a memory": Deed(
        "memory archive memory/canteen.md",
        memory(("click_row", "Memories", "Canteen"), ("click", "Archive")),
    ),
    "a memory with a secret": Deed(
        f"memory add '{WITH_A_KEY}'",
        new_memory(WITH_A_KEY),
        ("propose_memory", {"text": WITH_A_KEY}),
        person="secret",
        agent="secret",
    ),
    "a secret in place of a name": Deed(
        f"memory edit {github_token()} Text.",
        tool=("propose_memory", {"text": "Text.", "updates": github_token()}),
        person="not_found",
        agent="not_found",
    ),
    "apply a proposal": Deed("inbox apply {proposal}", inbox(("click", "Apply")), agent="refused"),
    "reject a proposal": Deed(
        "inbox reject {proposal}", inbox(("click", "Reject")), agent="refused"
    ),
    "change a skill's file": Deed(
        f"skill write tides SKILL.md '{SKILL.replace('table', 'chart')}'",
        skills(
            lambda app: click_card(app, "tides"),
            lambda app: type_over(app, "table", "chart"),
            ("press", "Ctrl+S"),
        ),
        (
            "propose_skill_change",
            {"name": "tides", "old_text": "table", "text": "chart", "reason": ""},
        ),
    ),
    "add a task": Deed(
        "task add 'Count the boats'",
        new_task("Count the boats"),
        ("add_task", {"text": "Count the boats"}),
        agent="applied",
    ),
    "add a task in a job": Deed(
        "task add 'Count the nets' --assignee scribe",
        tool=("add_task", {"text": "Count the nets", "assignee": "scribe"}),
        agent="applied",
        job=IN_A_JOB,
    ),
    "a task without a text": Deed(
        "task add ' '",
        new_task(" "),
        ("add_task", {"text": " "}),
        person="invalid",
        agent="invalid",
    ),
    "move a task": Deed(
        "task set {task} done",
        board(("click_row", "Open", "Renew the domain"), ("press", "Space")),
        ("update_task", {"id": "{task}", "state": "done"}),
        agent="applied",
    ),
    "record a decision": Deed(
        "decision record 'Berth 9 is for visitors.'",
        new_decision("Berth 9 is for visitors."),
        ("record_decision", {"text": "Berth 9 is for visitors."}),
    ),
    "propose a learning in a job": Deed(
        "learning propose 'Fog closes the channel.'",
        tool=("propose_learning", {"text": "Fog closes the channel."}),
        person="proposed",
        job=IN_A_JOB,
    ),
    "record an event": Deed(
        "record event 'Counted 4 boats'",
        tool=("record_event", {"text": "Counted 4 boats"}),
        agent="applied",
    ),
    "set a thread's goal": Deed(
        "thread goal release 'Ship 2.1'",
        thread(("click", "Details"), ("write", "Goal", "Ship 2.1"), ("click", "Save the goal")),
    ),
    "tick off a checklist": Deed(
        "thread mark release 1 done",
        thread(("click", "Details"), ("click", "Tag it")),
        ("set_task_status", {"task": 1, "status": "done", "thread": "release"}),
        agent="applied",
    ),
}

_BY_CHANCE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+Z?)?|\d{8}-\d{6,8}(?:-[0-9a-f]{6})?"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{6,}\b"
)


def steady(text):
    """Without the times and the random ids."""
    return _BY_CHANCE.sub("#", text).replace('"#"', "#")


@dataclass(frozen=True)
class Result:
    """What a door said, and what the space then holds."""

    status: str  # Or the error's code.
    message: str  # Of an error.
    warnings: str
    history: list
    files: dict


class Harbour:
    """One space and its machine's state, put back as they were before each door is tried."""

    def __init__(self, folder):
        self._live, self._kept = folder / "live", folder / "kept"
        self.path, self.home = self._live / "Harbour", self._live / "home"
        self.ids = {}

    def reset(self):
        if not self.ids:
            with Space.create(self.path) as space:
                self.ids = furnish(space)
                self._revisions = len(space.log())
            shutil.copytree(self._live, self._kept)
        shutil.rmtree(self._live)
        shutil.copytree(self._kept, self._live)

    def result(self, status, message="", warnings=()):
        with Space.open(self.path) as space:
            assert {each.code for each in space.health.report().problems} <= {"pin"}
            made = space.log()[: -self._revisions]
            history = [(r.actor, r.action, steady(r.reason)) for r in reversed(made)]
        found = (file for file in self.path.rglob("*") if file.is_file())
        files = {file.relative_to(self.path).as_posix(): file for file in found}
        texts = sorted(
            (steady(path), steady(file.read_bytes().decode()))
            for path, file in files.items()
            if not path.startswith(".space/")
        )
        assert github_token() not in f"{message} {texts}"
        by_path = {path: [text for p, text in texts if p == path] for path, _ in texts}
        return Result(status, message, " ".join(warnings), history, by_path)

    def command(self, line, agent=None):
        """Answers with the result, and the id that it names."""
        words = shlex.split(line.format(**self.ids))
        answer = CliHere(self.path).run("--json", *words, agent=agent).json
        if error := answer.get("error"):
            return self.result(error["code"], error["message"]), None
        return self.result(answer["status"], warnings=answer["warnings"]), answer["id"]

    def tool(self, name, arguments):
        given = {k: v.format(**self.ids) if isinstance(v, str) else v for k, v in arguments.items()}
        with served_here(self.path) as server:
            called = server.result(name, **given)
        if called.is_error:
            message, code = re.fullmatch(r".*?: (.*) \((\w+)\)", called.content[0].text).groups()
            return self.result(code, message)
        answer = called.structured_content  # A checklist comes back as itself, with no status.
        return self.result(answer.get("status", "applied"), warnings=answer.get("warnings", ()))


@pytest.fixture(scope="module")
def kept_harbour(tmp_path_factory):
    return Harbour(tmp_path_factory.mktemp("deeds"))


@pytest.fixture
def harbour(kept_harbour, monkeypatch):
    monkeypatch.setenv("SPACEKEEPER_HOME", str(kept_harbour.home))
    kept_harbour.reset()
    return kept_harbour


_NAMES = re.compile(r"(agent:)?scribe|(person:)?Ana")


def content(result):
    """Its files, apart from who did it and how it got there."""
    return {
        path: [_NAMES.sub("someone", text).replace(" from: someone;", "") for text in texts]
        for path, texts in result.files.items()
        if not re.match(r"events\.log|threads/\w+/messages/", path)
    }


@pytest.mark.parametrize("name", DEEDS)
def test_a_deed_has_one_result_through_every_door(name, harbour, launch, monkeypatch):  # noqa: F811
    deed = DEEDS[name]
    monkeypatch.chdir(Path.home())  # In no project, as the commands are.
    by_person, _ = harbour.command(deed.command)
    assert (by_person.status, bool(by_person.warnings)) == (deed.person, deed.warns)
    assert bool(by_person.history) == (deed.person in ("applied", "proposed"))

    with monkeypatch.context() as job:
        for variable, value in {"CLAUDECODE": "1", **deed.job}.items():
            job.setenv(variable, value)
        harbour.reset()
        by_tool = harbour.tool(*deed.tool) if deed.tool else None
        harbour.reset()
        by_agent, proposal = harbour.command(deed.command, agent="scribe")
    assert by_agent.status == deed.agent
    assert by_agent == (by_tool or by_agent)
    if deed.job:
        assert by_agent.files != by_person.files
    elif (deed.person, deed.agent) == ("applied", "proposed"):
        assert content(by_agent) != content(by_person)
        applied, _ = harbour.command(f"inbox apply {proposal}")
        assert (content(applied), applied.warnings) == (content(by_person), by_person.warnings)
    elif deed.person == deed.agent:
        assert (content(by_agent), by_agent.message) == (content(by_person), by_person.message)
    else:
        assert by_agent.history == []

    if deed.window:
        harbour.reset()
        app, warnings = launch(harbour.path), []
        app.view.session.warned.connect(warnings.append)
        deed.window(app)
        # The window shows no code, so it must show the same words.
        app.sees(by_person.message or by_person.warnings)
        shown = harbour.result(by_person.status, warnings=warnings)
        assert shown == replace(by_person, message="")


def test_a_search_finds_the_same_through_every_door(harbour, launch):  # noqa: F811
    cli, query = CliHere(harbour.path), "cafe closing"
    for agent in (None, "scribe"):
        assert [m["title"] for m in cli("memory", "search", query, agent=agent)] == ["Canteen"]
    with served_here(harbour.path) as server:
        assert [m["title"] for m in server("search_memories", query=query)["results"]] == [
            "Canteen"
        ]
    app = launch(harbour.path)
    memory(("press", "/"), ("type", query))(app)
    wait_for(lambda: app.rows("Memories") == ["Canteen"])
