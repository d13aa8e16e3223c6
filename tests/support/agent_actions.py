"""What a scripted model says to make each real agent program act."""

import pytest

from tests.support.agent_model import Call
from tests.support.real_agents import RUN_BY_THE_APP


def for_programs(*names):
    """Run a test once with each of these as its `real_agent`; by default with all."""
    cases = [pytest.param(n, marks=pytest.mark.real_agent(n)) for n in names or RUN_BY_THE_APP]
    return pytest.mark.parametrize("name", cases)


def shell(name, command, why="It is needed."):
    """A command that the program asks about."""
    if name == "codex":
        escalated = {"sandbox_permissions": "require_escalated", "justification": why}
        return Call("exec_command", {"cmd": command, **escalated})
    tool = {"claude-code": "Bash", "gemini-cli": "run_shell_command", "opencode": "bash"}[name]
    return Call(tool, {"command": command, "description": why})


def write(name, path, line):
    """A new file, through the program's own tool for it."""
    if name == "codex":
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
        return Call("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF"})
    tool, key = {
        "claude-code": ("Write", "file_path"),
        "gemini-cli": ("write_file", "file_path"),
        "opencode": ("write", "filePath"),
    }[name]
    return Call(tool, {key: str(path), "content": f"{line}\n"})
