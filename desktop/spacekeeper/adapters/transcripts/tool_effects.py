"""Which files a tool call writes and which skills it loads, by each agent's names for tools."""

import re
from dataclasses import replace

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.adapters.transcripts.records import Record, as_string, texts_in

_WRITERS = {"write", "edit", "multiedit", "notebookedit", "write_file", "replace"}
_READERS = {"read", "read_file"}
_SKILL_TOOLS = {"skill", "activate_skill"}
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")

# Inside a script, the patch is a string whose line ends are escaped.
_PATCHED = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n]+)")
_SKILL_FILE = re.compile(r"skills[/\\]+(?:\.system[/\\]+)?([\w-]{1,64})[/\\]+SKILL\.md")
_PRINTS_A_FILE = re.compile(r"\b(?:cat|sed -n|head|nl|bat|type|Get-Content)\s")
_INSERTED_SKILL = re.compile(
    r"Base directory for this skill: [^\n]*[/\\]([\w-]+)\r?\n|<skill>\s*<name>([^<\n]+)</name>"
)


def is_skill_tool(tool: str) -> bool:
    return tool.lower() in _SKILL_TOOLS


def command_in(fields: Record) -> str:
    return " ".join(texts_in(fields.get("command") or fields.get("cmd")))


def files_written(tool: str, fields: Record) -> tuple[str, ...]:
    if tool.lower() in _WRITERS:
        return _first(fields, *_PATH_KEYS)
    patch = as_string(fields.get("patchText") or fields.get("input")) or command_in(fields)
    if "*** Begin Patch\n" not in patch:
        patch = patch.replace("\\n", "\n") if "*** Begin Patch\\n" in patch else ""
    return tuple(dict.fromkeys(path.strip() for path in _PATCHED.findall(patch)))


def skills_loaded(tool: str, fields: Record, is_ours: bool) -> tuple[str, ...]:
    if is_skill_tool(tool) or (is_ours and tool.endswith("read_skill")):
        return _first(fields, "skill", "name", "command")
    if tool.lower() in _READERS:
        read = "".join(_first(fields, *_PATH_KEYS))
    else:
        # Codex has no tool for it, and prints the file.
        read = command_in(fields) or as_string(fields.get("input"))
        if "SKILL.md" not in read or "*** Begin Patch" in read or not _PRINTS_A_FILE.search(read):
            return ()
    return tuple(dict.fromkeys(_SKILL_FILE.findall(read)))


def with_inserted_skill(turn: Turn) -> Turn:
    """A skill that the person calls by name is put into the conversation without a tool call."""
    found = _INSERTED_SKILL.match(turn.text) if turn.speaker == "injected" else None
    return replace(turn, skills=(found[1] or found[2],)) if found else turn


def _first(fields: Record, *keys: str) -> tuple[str, ...]:
    return tuple(filter(None, (as_string(fields.get(key)) for key in keys)))[:1]
