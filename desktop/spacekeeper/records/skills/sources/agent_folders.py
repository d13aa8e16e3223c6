"""Where agents keep this user's own skills."""

import os
from pathlib import Path
from typing import Any

from spacekeeper.adapters.agents.catalog import SKILLS_FOLDERS, WITH_HOME
from spacekeeper.base.system.state_files import read_derived
from spacekeeper.store.core.kinds import SKILL_FILE


def personal_folders() -> dict[Path, str]:
    """With the program whose own each is; empty for the one that several read."""
    own = {program.home.folder() / "skills": name for name, program in WITH_HOME.items()}
    return own | {Path.home() / ".agents" / "skills": ""}


def skill_folders(projects: list[Path]) -> list[Path]:
    """Agents' folders often link to one another, so each real folder is named once."""
    tops = [
        *personal_folders(),
        *(project / folder for project in projects for folder in SKILLS_FOLDERS),
    ]
    folders = (folder for top in tops for folder in sorted(top.glob("[!.]*")))
    found = (
        folder.resolve()
        for folder in folders
        if any(os.path.isfile(folder / name) for name in (SKILL_FILE, SKILL_FILE.lower()))
    )
    return list(dict.fromkeys([*found, *_plugins()]))


def _plugins() -> list[Path]:
    """Claude Code's installed plugins that have skills. Each is a source, with its shared files."""

    def places(listing: Any) -> list[Path]:
        # Its first format has one install for a plugin, and its second a list.
        each = (
            found if isinstance(found, list) else [found] for found in listing["plugins"].values()
        )
        return [Path(install["installPath"]).resolve() for installs in each for install in installs]

    file = WITH_HOME["claude-code"].home.folder() / "plugins" / "installed_plugins.json"
    installed = read_derived(file, places) or []
    return [plugin for plugin in installed if any(plugin.glob(f"**/{SKILL_FILE}"))]
