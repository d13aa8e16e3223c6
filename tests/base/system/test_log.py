"""The log holds what a fault was, and none of the person's text."""

from spacekeeper.base.system import log
from spacekeeper.context.files.workspace import Workspace
from tests.support.doors import CliHere
from tests.support.mcp_client import served_here

PRIVATE = "Mara earns 70,000"


def break_searching(monkeypatch):
    def search(_self, query, *_more, **_options):
        raise KeyError(query)

    monkeypatch.setattr(Workspace, "search_memories", search)


def test_a_fault_leaves_its_frames_and_not_its_words(space, monkeypatch):
    break_searching(monkeypatch)
    error = CliHere(space.path).error("memory", "search", PRIVATE)
    with served_here(space.path) as server:
        said = server.result("search_memories", query=PRIVATE).content[0].text
    assert error["code"] == "bug" and str(log.log_file()) in error["message"]
    logged = log.log_file().read_text()
    assert "command memory search: bug" in logged and "mcp search_memories: bug" in logged
    assert "spacekeeper.cli.memory:" in logged and "KeyError" in logged
    assert PRIVATE not in logged + said + error["message"]


def test_a_refusal_leaves_only_its_code_and_check_names_the_place(cli):
    cli.error("memory", "show", PRIVATE)
    (line,) = log.log_file().read_text().splitlines()
    assert line.endswith("command memory show: not_found")
    assert cli("check")["log"] == str(log.log_file())


def test_a_hook_that_fails_is_logged(cli, tmp_path):
    assert cli.run("hook", "start", tmp_path / "gone").code == 0
    assert "hook start: " in log.log_file().read_text()


def test_it_stays_small(monkeypatch):
    monkeypatch.setattr(log, "LARGEST", 1000)
    for number in range(200):
        log.note(f"event {number}")
    assert sum(file.stat().st_size for file in log.log_file().parent.iterdir()) <= 2000
    assert log.diagnostics().endswith("event 199")
