"""Where the bundled program starts. `-m MODULE` runs one of its helper processes."""

import os
import runpy
import sys

HELPERS = (
    "spacekeeper.base.system.guardian",
    "spacekeeper.adapters.models.llama_runtime",
)


def restore_environment() -> None:
    """What the bundle's loader set for us would make git and the agents load our libraries."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


if __name__ == "__main__":
    restore_environment()
    if len(sys.argv) > 2 and sys.argv[1] == "-m" and sys.argv[2] in HELPERS:
        del sys.argv[:2]
        runpy.run_module(sys.argv[0], run_name="__main__")
    else:
        from spacekeeper.__main__ import main

        main()
