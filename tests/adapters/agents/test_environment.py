import pytest

from spacekeeper.adapters.agents.catalog import acting_agent


@pytest.mark.parametrize(
    ("variables", "agent"),
    [
        ({}, None),
        ({"CODEX_HOME": "/codex", "GEMINI_CLI_HOME": "/gemini", "CLAUDE_CONFIG_DIR": "/c"}, None),
        ({"SPACEKEEPER_AGENT": "reviewer", "CLAUDECODE": "1"}, "reviewer"),
        ({"SPACEKEEPER_AGENT": " ", "CLAUDECODE": "1"}, "claude-code"),
        ({"CODEX_THREAD_ID": "thread"}, "codex"),
        ({"CODEX_SANDBOX": "seatbelt"}, "codex"),
        ({"GEMINI_CLI": "1"}, "gemini-cli"),
        ({"OPENCODE": "1"}, "opencode"),
    ],
)
def test_the_environment_names_the_agent(monkeypatch, variables, agent):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert acting_agent() == agent
