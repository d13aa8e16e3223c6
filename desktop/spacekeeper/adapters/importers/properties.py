"""What a note's front matter and its place say of all the items in it."""

import re
from dataclasses import replace
from itertools import pairwise

from spacekeeper.adapters.importers.items import ImportItem
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line

TYPES = ("fact", "preference", "decision", "reference", "lesson")
# The words of other tools that name one of our types, and those that mean one.
_TYPE_BY_WORD = {
    **{kind: kind for kind in TYPES},
    **dict.fromkeys(("user", "project", "note"), "fact"),
    "feedback": "preference",
    "link": "reference",
    "resource": "reference",
}
_GLOBS = ("globs", "paths", "applyto", "filematchpattern")
_OWNERS = ("project", "client", "customer")
# Those that are kept in another way, or that only tell a program how to handle the file.
_NOT_FACTS = {
    *_GLOBS,
    *("id", "uid", "name", "title", "description", "type", "metadata", "tags", "tag", "project"),
    *("alwaysapply", "inclusion", "trigger", "permalink", "cssclass", "cssclasses", "publish"),
    *("modified", "updated", "originsessionid", "node_type", "pinned"),
    *("imported", "excludeagent", "guard"),
}
_ALL_FILES = ("*", "**", "**/*")
_FOLDER_OF_OWNERS = re.compile(
    r"[\d\W_]*(?:client|customer|project|kunde|projekt|cliente|projet)[sne]?", re.I
)
_NO_OWNER = re.compile(r"_.*|[\d\W]*(?:index|readme|overview|templates?|archived?|active)", re.I)


def properties_of(document: Document) -> str:
    """Such as a contact or a date, a line each."""
    # In a memory that we imported, `source` is ours. In a person's note it is theirs.
    left_out = _NOT_FACTS | (
        {"source"} if document.get("imported") or document.get("id") else set()
    )
    keys = (entry.key for entry in document.entries if entry.key and entry.key not in left_out)
    values = {key: ", ".join(document.items(key)) or dict(document.pairs())[key] for key in keys}
    return "\n".join(
        f"{key}: {one_line(value)}" for key, value in values.items() if value.strip("[] ")
    )


def type_called(word: str) -> str:
    return _TYPE_BY_WORD.get(word.strip().lower(), "fact")


def placed(item: ImportItem, document: Document, steps: tuple[str, ...]) -> ImportItem:
    """With its note's tags, globs and project."""
    globs = [glob for key in _GLOBS for glob in _values(document, key)]
    exceptions = [glob for glob in globs if glob.startswith("!")]
    if globs and globs == exceptions:
        globs = ["**", *exceptions]
    is_for_all = not (exceptions or {*globs}.isdisjoint(_ALL_FILES))
    holds_always = is_for_all or document.get("alwaysapply").lower() == "true"
    tags = [tag.lstrip("#") for key in ("tags", "tag") for tag in _values(document, key)]
    tags += (kind for kind in _values(document, "type") if kind.lower() not in _TYPE_BY_WORD)
    named = (value.strip("[]") for key in _OWNERS for value in _values(document, key))
    # Such as Clients/Harrow/Terms.md, or Clients/Harrow.md.
    by_place = (
        name
        for folder, name in reversed([*pairwise(steps)])
        if _FOLDER_OF_OWNERS.fullmatch(folder)
        and not (_NO_OWNER.fullmatch(name) or _FOLDER_OF_OWNERS.fullmatch(name))
    )
    is_a_note = not any(step.startswith((".", "-")) for step in steps)
    return replace(
        item,
        tags=tuple(tags),
        paths=() if holds_always else tuple(globs),
        project=next(named, "") or next(by_place if is_a_note else iter(()), ""),
    )


def _values(document: Document, key: str) -> list[str]:
    entry = document.entry(key)
    if entry and entry.raw_value.strip("\"'").startswith("[["):  # A link to another note.
        return [entry.raw_value.strip("\"'[]")]
    return document.values(key)
