import getpass
from pathlib import Path

from spacekeeper.store.core import actors
from tests.support.doors import CliHere


def test_a_person_in_an_editors_terminal_is_told_why_they_count_as_an_agent(space):
    here, words = CliHere(space.path), ("model", "set", "builtin")
    message = here.error(*words, env={"CLAUDECODE": "1"})["message"]
    assert "CLAUDECODE is set" in message and "terminal outside the editor" in message
    assert "unset" not in message
    assert "CLAUDECODE" not in here.error(*words, agent="ci", env={"CLAUDECODE": "1"})["message"]


def test_the_name_offered_is_the_one_that_git_had_at_first(tmp_path, monkeypatch):
    for variable in ("SPACEKEEPER_PERSON", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(variable, raising=False)
    settings = Path.home() / ".gitconfig"
    for number, (text, name) in enumerate(
        [("[user]\n\tname = Inês <Sá>\n", "Inês Sá"), ("[broken", getpass.getuser())]
    ):
        monkeypatch.setenv("SPACEKEEPER_HOME", str(tmp_path / f"data-{number}"))
        settings.write_text(text, "utf-8")
        assert actors.this_person().name == name and not actors.is_person_named()
        settings.write_text("[user]\n\tname = Another\n")
        assert actors.this_person().name == name
