"""Where agents keep this user's own skills."""

import os
from pathlib import Path

from spacekeeper.store.core.rules import SKILL_FILE


def skill_folders(projects: list[Path]) -> list[Path]:
    """Agents' folders often link to one another, so each real folder is named once."""
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    tops = [
        Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude"),
        home / ".agents",
        Path(os.environ.get("CODEX_HOME") or home / ".codex"),
        home / ".gemini",
        config / "opencode",
        *(project / name for project in projects for name in (".claude", ".agents")),
    ]
    folders = (folder for top in tops for folder in sorted(top.glob("skills/[!.]*")))
    found = (
        folder.resolve()
        for folder in folders
        if any(os.path.isfile(folder / name) for name in (SKILL_FILE, SKILL_FILE.lower()))
    )
    return list(dict.fromkeys(found))
