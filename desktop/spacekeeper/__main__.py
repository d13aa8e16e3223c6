"""The `spacekeeper` command."""

import gc
import os
import sys


def main() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # As in a windowed program on Windows.
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    words = sys.argv[1:]
    # An agent waits for its hooks, so they skip the parser and all that it imports.
    if len(words) == 3 and words[0] == "hook":
        try:
            from spacekeeper.cli import hook

            hook.main(*words[1:])
        finally:
            os._exit(0)  # Even half installed: some agents deny a tool on any other code.
    gc.disable()  # Nothing that the imports make is garbage.
    from spacekeeper.cli.main import run

    gc.freeze()
    gc.enable()
    sys.exit(run(words))


if __name__ == "__main__":
    main()
