"""Kingfisher's provider rules, loaded on first use. It only scans: no provider is contacted."""

import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.store import home

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_loading = threading.Lock()
_scanner: "Scanner | None" = None


def rules_folder() -> Path:
    """Where the compiled rules are kept: with the installation, if set-up made room there."""
    installed = Path(sys.prefix, "share", "spacekeeper", "scanner-rules")
    return installed if installed.is_dir() else home.cache_folder() / "scanner-rules"


def warm_up() -> None:
    """Load the scanner now, compiling its rules if need be, so that no later scan waits."""
    _load()


def _load() -> "Scanner":
    global _scanner
    with _loading:
        if _scanner is None:
            from kingfisher_sdk import Rules, Scanner

            _scanner = Scanner(Rules(cache_dir=rules_folder()))
        return _scanner
