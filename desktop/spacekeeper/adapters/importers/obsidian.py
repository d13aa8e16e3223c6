"""What Obsidian adds to Markdown: comments that no reader sees, and tags in the text."""

import re
from pathlib import Path

_CODE = r"```.*?```|`[^`\n]*`"
_COMMENT = re.compile(rf"({_CODE})|%%.*?%%", re.DOTALL)
_TAG = re.compile(rf"{_CODE}|(?<!\S)#([^\W\d][\w/-]*)", re.DOTALL)


def vault_of(file: Path) -> Path | None:
    return next((folder for folder in file.parents if (folder / ".obsidian").is_dir()), None)


def is_in_a_vault(file: Path) -> bool:
    return vault_of(file) is not None


def without_comments(text: str) -> str:
    """Its lines keep their numbers."""
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def tags_in(text: str) -> list[str]:
    return [tag for tag in _TAG.findall(text) if tag]
