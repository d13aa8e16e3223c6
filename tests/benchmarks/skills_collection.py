"""How whole a public collection installs: `python -m tests.benchmarks.skills_collection FOLDER`.

Links are found again in the installed pages by Python-Markdown, not by the installer's own reader.
"""

import argparse
import html
import os
import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

import markdown

from spacekeeper import Space


def dead_in(skill):
    for page in skill.rglob("*.md"):
        text = page.read_text("utf-8", "replace")
        rendered = markdown.markdown(text, extensions=["pymdownx.superfences", "tables"])
        for written in re.findall(r'<(?:a href|img alt="[^"]*" src)="([^"#?]+)', rendered):
            target = html.unescape(written)
            is_path = re.search("[./]", target) and not re.match(r"\w+:|/|.*[{$\[]|\.\.\.", target)
            if is_path and not any(
                (top / unquote(target)).exists() for top in (page.parent, skill)
            ):
                yield target


def measure(source, space):
    with space.skills.survey([source]) as survey:
        result = space.skills.install(survey.found)
    failed = [*survey.refused, *result.refused, *result.skipped]
    total = len(result.installed) + len(failed)
    told = {
        name: [w for w in result.warnings if w.startswith(f"{name}: ")] for name in result.installed
    }
    dead = {(name, link) for name in told for link in dead_in(space.path / "skills" / name)}
    silent = sorted((name, link) for name, link in dead if link not in " ".join(told[name]))
    brought = sum("Brought along" in warning for warning in result.warnings)
    print(f"{len(result.installed)} of {total} installed; {brought} with files from outside")
    print(f"{len(dead)} dead links, {len(silent)} of them unreported", *failed, *silent, sep="\n")
    return len(result.installed) >= 0.99 * total and not silent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a folder, an archive or a git address")
    source = parser.parse_args().source
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SPACEKEEPER_HOME=f"{folder}/home", SPACEKEEPER_PERSON="Ana")
        with Space.create(Path(folder, "space")) as space:
            sys.exit(0 if measure(source, space) else 1)


if __name__ == "__main__":
    main()
