"""The transcript formats. Each is one row here, and one module that is loaded only at need.

A module for JSON has `recognises(record)`, which says whether a record shows that the file is its
own; `is_headless_output(record)`, for what the agent printed rather than saved; and
`read(first, records)`, which gets the recognised record and the whole file. Any other has
`recognises_file(beginning)` and `read_file(path, session)`. In an export, one record is a whole
chat, and the module also has `changed(chat)` and `is_off_the_record(chat)`.
"""

from importlib import import_module
from typing import Any, NamedTuple


class Format(NamedTuple):
    """One way in which conversations are saved."""

    module: str
    agent: str  # As its transcripts give it.
    title: str
    is_json: bool = True
    is_in_project: bool = False  # Then its module finds them, with `earlier_jobs(project)`.
    is_export: bool = False

    @property
    def reader(self) -> Any:
        return import_module(f"{__package__}.{self.module}")


# Of two that recognise a file, the first reads it.
FORMATS = (
    Format("claude_code", "claude-code", "Claude Code"),
    Format("codex", "codex", "Codex"),
    Format("gemini_cli", "gemini-cli", "Gemini CLI"),
    Format("opencode", "opencode", "opencode"),
    Format("opencode_database", "opencode", "opencode", is_json=False),
    Format("copilot_cli", "copilot-cli", "Copilot CLI"),
    Format("cursor", "cursor", "Cursor"),
    Format("specstory", "specstory", "SpecStory", is_json=False, is_in_project=True),
    Format("aider", "aider", "Aider", is_json=False, is_in_project=True),
    Format("chatgpt", "chatgpt", "ChatGPT", is_export=True),
    Format("claude_ai", "claude-ai", "Claude.ai", is_export=True),
    Format("labelled_text", "chat", "A chat", is_json=False),
    Format("chat", "chat", "A chat"),
)
TITLES = {row.agent: row.title for row in FORMATS}
