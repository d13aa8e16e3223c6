"""This user's folders, outside every space."""

import os
from pathlib import Path

APP_NAME = "spacekeeper"


def data_folder() -> Path:
    """What cannot be rebuilt: the profile, trust decisions and the quarantine."""
    if home := os.environ.get("SPACEKEEPER_HOME"):
        return Path(home).absolute()
    import platformdirs

    return platformdirs.user_data_path(APP_NAME, appauthor=False)


def cache_folder() -> Path:
    """What can be deleted at any time."""
    if os.environ.get("SPACEKEEPER_HOME"):
        return data_folder() / "cache"
    import platformdirs

    return platformdirs.user_cache_path(APP_NAME, appauthor=False)


def models_folder() -> Path:
    """Downloaded models. They are large, so they can be put on another disk."""
    return Path(os.environ.get("SPACEKEEPER_MODELS") or data_folder() / "models")


def spaces_folder() -> Path:
    """Where a new space goes unless the person chooses a place."""
    return data_folder() / "Spaces"
