"""The `spacekeeper` command."""

import sys


def main() -> None:
    words = sys.argv[1:]
    # An agent waits for its hooks, so they skip the parser and all that it imports.
    if len(words) == 3 and words[0] == "hook":
        from spacekeeper.cli import hook

        hook.main(*words[1:])
    from spacekeeper.cli.main import run

    sys.exit(run(words))


if __name__ == "__main__":
    main()
