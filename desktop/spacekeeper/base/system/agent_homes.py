"""The folders in which agent programs keep their own files."""

import os
from pathlib import Path


def claude_code() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", ".claude")


def codex() -> Path:
    return _folder("CODEX_HOME", ".codex")


def gemini_cli() -> Path:
    return _folder("GEMINI_CLI_HOME", "") / ".gemini"


def opencode_data() -> Path:
    return _folder("XDG_DATA_HOME", ".local/share") / "opencode"


def opencode_config() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config") / "opencode"


def hermes() -> Path:
    return _folder("HERMES_HOME", ".hermes")


def _folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual)
