"""What Claude Desktop keeps for this user. Its chats and its memory are on Anthropic's servers."""

import os
import sys
from pathlib import Path

CONFIG = "claude_desktop_config.json"


def folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Claude"
    if sys.platform == "win32":
        # Installed as a package, it has a copy of that folder to itself.
        local = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
        usual = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming") / "Claude"
        return next(local.glob("Packages/Claude_*/LocalCache/Roaming/Claude"), usual)
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "Claude"


def is_installed() -> bool:
    """The config alone may be one that Connect made."""
    return any(path.name != CONFIG for path in folder().glob("*"))
