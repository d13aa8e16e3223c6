"""The kinds of program that a profile can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name

from spacekeeper.adapters.agents.programs.base import Assignment, Ending, Program, Reporter
from spacekeeper.base.system.programs import find_program


@dataclass(frozen=True)
class ProgramKind:
    title: str
    entry: str  # "module:function" in this package.
    executable: str = ""  # Empty if the profile gives a command line.
    skills_folder: str = ".agents/skills"  # Where it finds skills, under its working folder.
    is_ours: bool = False

    @property
    def needs_command(self) -> bool:
        return not (self.executable or self.is_ours)

    def is_installed(self) -> bool:
        return not self.executable or find_program(self.executable) is not None

    def run(self, assignment: Assignment, reporter: Reporter) -> Ending:
        program: Program = resolve_name(f"{__package__}.{self.entry}")
        return program(assignment, reporter)


PROGRAMS: Mapping[str, ProgramKind] = {
    "claude-code": ProgramKind("Claude Code", "claude_code:run", "claude", ".claude/skills"),
    "codex": ProgramKind("Codex", "codex:run", "codex"),
    "gemini-cli": ProgramKind("Gemini CLI", "acp_agents:run_gemini_cli", "gemini"),
    "opencode": ProgramKind("opencode", "acp_agents:run_opencode", "opencode"),
    "acp": ProgramKind("ACP agent", "acp_agents:run_any"),
    "command": ProgramKind("Command", "command:run"),
    "builtin": ProgramKind("Built-in", "builtin:run", skills_folder="", is_ours=True),
}
