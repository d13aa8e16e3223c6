"""Whether an agent, rather than a person, started this process."""

import os

# Only what each program sets for the commands that it runs, never what people configure.
AGENT_BY_VARIABLE = {
    "CLAUDECODE": "claude-code",
    "CLAUDE_CODE_CHILD_SESSION": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "GEMINI_CLI": "gemini-cli",
    "OPENCODE": "opencode",
}


def acting_agent() -> str | None:
    return os.environ.get("SPACEKEEPER_AGENT", "").strip() or surrounding_agent()


def surrounding_agent() -> str | None:
    """The program in whose job this command runs, whatever name it acts under."""
    return next((agent for name, agent in AGENT_BY_VARIABLE.items() if os.environ.get(name)), None)
