"""Where agents keep this user's own skills."""

import os
from pathlib import Path

from spacekeeper.adapters.agents.catalog import SKILLS_FOLDERS, WITH_HOME
from spacekeeper.store.core.kinds import SKILL_FILE


def skill_folders(projects: list[Path]) -> list[Path]:
    """Agents' folders often link to one another, so each real folder is named once."""
    tops = [
        *(program.home.folder() / "skills" for program in WITH_HOME.values()),
        Path.home() / ".agents" / "skills",
        *(project / folder for project in projects for folder in SKILLS_FOLDERS),
    ]
    folders = (folder for top in tops for folder in sorted(top.glob("[!.]*")))
    found = (
        folder.resolve()
        for folder in folders
        if any(os.path.isfile(folder / name) for name in (SKILL_FILE, SKILL_FILE.lower()))
    )
    return list(dict.fromkeys(found))
