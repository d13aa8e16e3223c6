"""Memories in Markdown: instruction files, notes, indexes, and each tool's own conventions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

from spacekeeper.adapters.agents.instructions import includes_in
from spacekeeper.adapters.importers.items import Contents, ImportItem
from spacekeeper.adapters.importers.passages import (
    MarkdownPassage,
    bears_on_items,
    passages,
    whole_sections,
)
from spacekeeper.adapters.importers.properties import TYPES, placed, properties_of, type_called
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import shorten
from spacekeeper.base.text.lists import Outline, item_on
from spacekeeper.base.text.marks import without_marks

INSTRUCTION_FILES = ("claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md")
# The other files and folders of a project that hold rules for agents.
RULES = (
    *(".claude/rules", ".cursor/rules", ".cursorrules", ".clinerules", ".roo/rules", "memory-bank"),
    *(".github/copilot-instructions.md", ".github/instructions", ".serena/memories"),
    *(".windsurf/rules", ".windsurfrules", ".kiro/steering"),
)
LISTS = (*INSTRUCTION_FILES, "memory.md", "user.md", "memory_summary.md")

_LONGEST_TITLE = 200
_SHORT_NOTE = 1_500
# A file with more items, or more characters, is imported by section.
_MOST_SINGLY, _LONGEST_SINGLY = 40, 3_000
_LONGEST_CONTEXT, _START = 30, 60  # In a title.
_COMMENT = re.compile(r"(```.*?```)|^[ \t]*<!--.*?-->\n?", re.S | re.M)
_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]{200,}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_GENERATED = re.compile(r"<!-- RENDERED:(?:WORKSPACE_ROUTING|ACTIVE_SPACE) -->")
_BOILERPLATE = re.compile(r"This file provides guidance to [^\n]* in this repository\.|v1")
_SAYS_NOTHING = re.compile(
    r"(?:general |other |misc )?(?:notes|general|misc|other|memory|memories|observations|relations)"
    r"|index|readme|untitled|note|file|memory index|\w+\.md",
    re.I,
)
_INDEX_LINE = re.compile(r"\[([^\]\n]*)\]\(<?([^)\n:]+\.md)>?(?:#[^)\n]*)?\)[ \t:—–-]*(.*)", re.I)
_INCLUDE = re.compile(r"@(\S+\.md)", re.I)
_HERMES_BREAK = re.compile(r"^[ \t]*§[ \t]*$", re.M)
_CODEX_GROUP = re.compile(r"^# Task Group:", re.M | re.I)
_CODEX_PROVENANCE = re.compile(r"task \d+\b", re.I)
_CODEX_TASKS = re.compile(r" ?\[Tasks? \d[\d, Task]*\]")
_OBSERVATION = re.compile(r"\[([^\[\]()\n]{2,40})\][ \t]+(.+)", re.S)
_RELATION = re.compile(r"([\w -]{0,60})\[\[([^\]\n]+)\]\](.*)")
_CHECK_BOX = re.compile(r"\[[ xX-]\] ")
_OPENS_OBSERVATION = re.compile(r"\[[^\[\]()\n]{2,40}\] |\w+_\w+ \[\[|[a-z]+ \[\[[^\]\n]+\]\]$")


class Setting(NamedTuple):
    """What a file's surroundings say of it."""

    steps: tuple[str, ...] = ()  # The folders that may name its project, and then its own name.
    is_linked: bool = False  # An index names it as one memory.
    has_one_subject: bool = False  # As a note in a vault has, or the rules for one folder.


def read_markdown(path: PurePath, source: str, setting: Setting) -> Contents:
    source, pictures = _PICTURE.subn("", source)
    document = Document.parse(_GENERATED.split(source, maxsplit=1)[0])
    # A synced Basic Memory note can have a second block of front matter, which is the real one.
    if document.has_front_matter and (second := Document.parse(document.body)).has_front_matter:
        document = second
    contents = _contents(path, source, document, setting)
    contents.notes += ["The pictures embedded in it were left out."] if pictures else []
    if (properties := properties_of(document)) and path.name.lower() not in LISTS:
        _add_properties(contents, properties, _title(path, document), setting)
    contents.items = [placed(item, document, setting.steps) for item in contents.items]
    contents.links += [link for link in includes_in(document.body) if link not in contents.links]
    return contents


def _add_properties(contents: Contents, properties: str, title: str, setting: Setting) -> None:
    """They go with the start of a note, as a date by itself says nothing."""
    items = contents.items
    is_whole = len(items) == 1 and items[0].has_identity
    if is_whole or (items and setting.has_one_subject and not items[0].skip):
        first = items[0]
        items[0] = replace(first, text=f"{first.text}\n\n{properties}", bare=first.text)
    else:
        items.append(ImportItem(properties, "properties", title, has_identity=True))


def _contents(path: PurePath, source: str, document: Document, setting: Setting) -> Contents:
    body, name = document.body, path.name.lower()
    first_line = source.count("\n", 0, max(0, source.rfind(body))) + 1
    if _HERMES_BREAK.search(body) or (name in LISTS and _is_one_entry(path, body)):
        return Contents(
            list(_hermes(body, first_line, "preference" if name == "user.md" else "fact"))
        )
    found = list(passages(body, first_line))
    if _CODEX_GROUP.search(body):
        return Contents(list(_codex(found)))
    day = _DAY.match(path.stem)
    is_in_rules = is_rule_file(path) and not any(map(path.as_posix().endswith, RULES))
    has_one_subject = setting.has_one_subject or (is_in_rules and name not in LISTS)
    by_section = has_one_subject or len(found) > _MOST_SINGLY or len(body) > _LONGEST_SINGLY
    if name in LISTS or (day and not document.has_front_matter):
        is_a_log = name not in INSTRUCTION_FILES and not (day and has_one_subject)
        by_section = by_section and not is_a_log
        return _listed(found, day[0] if day else "", by_section, is_index=name == "memory.md")
    title = document.get("name") or document.get("title") or document.title_on_top
    is_topic = setting.is_linked or bool(document.get("name") or document.get("description"))
    observes = any(p.is_bullet and _OPENS_OBSERVATION.match(p.text) for p in found)
    if observes and not (is_topic or is_rule_file(path)):
        return Contents([_observed(passage, _title(path, document)) for passage in found])
    is_one = has_one_subject or document.has_front_matter or len(found) == 1
    is_short = is_one and len(body) <= _SHORT_NOTE
    subject = "" if is_rule_file(path) or _SAYS_NOTHING.fullmatch(path.stem) else path.stem
    # A hook gives only the start of a long memory, and all of a rule must reach the job.
    if is_short or (is_topic and not is_rule_file(path)):
        # A note's file name is its subject, where nothing in it gives another.
        title = title or ("" if is_topic or _heading_on_top(body) else subject)
        return Contents([_whole(document, title, found)] if found else [])
    about = document.get("description")
    subject = title or _heading_on_top(body) or subject or shorten(about, _LONGEST_TITLE)
    contents = _listed(found, subject, by_section, is_index=False)
    contents.items = [replace(item, description=about) for item in contents.items]
    return contents


def is_rule_file(path: PurePath) -> bool:
    """One that a coding agent loads, as opposed to a person's note."""
    place = f"/{path.as_posix()}"
    return path.name.lower() in INSTRUCTION_FILES or any(f"/{rule}" in place for rule in RULES)


def _heading_on_top(body: str) -> str:
    first = body.lstrip().partition("\n")[0]
    return shorten(first[2:].rstrip("# "), _LONGEST_TITLE) if first.startswith("# ") else ""


def _title(path: PurePath, document: Document) -> str:
    named = document.get("name") or document.get("title") or document.title_on_top
    return named or _heading_on_top(document.body) or path.stem


def _whole(document: Document, title: str, found: list[MarkdownPassage]) -> ImportItem:
    metadata = entry.value if (entry := document.entry("metadata")) else None
    kind = (metadata.get("type") if isinstance(metadata, dict) else "") or document.get("type")
    text = _COMMENT.sub(lambda comment: comment[1] or "", document.text)
    return ImportItem(
        found[0].text if len(found) == 1 and document.text[0] in "-*+" else text,
        title=title,
        type=type_called(str(kind)),
        description=document.get("description"),
        has_identity=True,
        lines=range(found[0].lines.start, found[-1].lines.stop),
    )


def _listed(
    found: list[MarkdownPassage], subject: str, by_section: bool, *, is_index: bool
) -> Contents:
    contents, kept = Contents(), []
    for passage in found:
        if pointer := _INCLUDE.fullmatch(passage.text):
            contents.links.append(pointer[1])
        elif pointer := _INDEX_LINE.fullmatch(passage.text):
            contents.links.append(unquote(pointer[2]))
            # Outside an index, the words after a link may be a rule: "read it before a release".
            kept += [passage] if pointer[3] and not is_index else []
        elif passage.text and not _BOILERPLATE.fullmatch(passage.text):
            kept.append(passage)
    for passage in whole_sections(kept, has_title=bool(subject)) if by_section else kept:
        item = _item(passage, passage.text, (subject, *passage.headings))
        contents.items.append(
            replace(item, place=passage.name, has_identity=True) if passage.name else item
        )
    return contents


def _is_one_entry(path: PurePath, body: str) -> bool:
    """Hermes writes no separator while it has only one entry, which may span paragraphs."""
    if path.parent.name != "memories" or re.search(r"^(?:#|v1$)", body, re.M):
        return False
    return all(item.is_numbered or item.indent for _, item in Outline(body).items())


def _hermes(body: str, line: int, kind: str) -> Iterator[ImportItem]:
    for entry in _HERMES_BREAK.split(body):
        if text := entry.strip():
            first = line + entry.count("\n", 0, entry.index(text))
            lines = range(first, first + text.count("\n") + 1)
            yield ImportItem(text, f"line {first}", type=kind, lines=lines)
        line += entry.count("\n")


def _codex(found: list[MarkdownPassage]) -> Iterator[ImportItem]:
    """A model writes this file, so any section counts but those that only name past tasks."""
    for passage in found:
        group, *sections = passage.headings or ("",)
        is_provenance = any(map(_CODEX_PROVENANCE.match, sections))
        if sections and not is_provenance:
            subject = re.sub(r"(?i)^task group:", "", group)
            item = _item(passage, _CODEX_TASKS.sub("", passage.text), (subject, *sections[1:]))
            yield replace(item, type=_type_under(sections[0]))


def _observed(passage: MarkdownPassage, title: str) -> ImportItem:
    """Basic Memory's observations and relations, and the prose around them."""
    headings = (title, *passage.headings)
    if passage.is_bullet and _CHECK_BOX.match(passage.text):
        return replace(_item(passage, passage.text, ()), skip="It is a task, not a memory.")
    if passage.is_bullet and (seen := _OBSERVATION.fullmatch(passage.text)):
        # Such as [deprecated] or a date, which is more than a category.
        says_more = bears_on_items(seen[1]) or any(map(str.isdigit, seen[1]))
        text = passage.text if says_more else seen[2]
        return replace(_item(passage, text, headings), type=type_called(seen[1]))
    if passage.is_bullet and (link := _RELATION.fullmatch(passage.text)):
        verb = link[1].replace("_", " ").strip() or "links to"
        return _item(passage, f"{title} {verb} {link[2]}{link[3]}", ())
    return _item(passage, passage.text, headings)


def _item(passage: MarkdownPassage, text: str, headings: tuple[str, ...]) -> ImportItem:
    """The headings go before the text: "Push to main" means little without its "Never"."""
    names = (heading.replace("**", "").strip(" :：") for heading in headings)
    context = " › ".join(dict.fromkeys(n for n in names if n and not _SAYS_NOTHING.fullmatch(n)))
    starts_a_block = bool(
        passage.name or text.startswith(("```", "~~~", "|", ">")) or item_on(text)
    )
    gap = "\n\n" if starts_a_block else " "
    title, steps = "", context.split(" › ")
    if starts_a_block:
        # A file's long title would be all that a list shows of each of its sections.
        is_long = steps[1:] and len(steps[0]) > _LONGEST_CONTEXT and not bears_on_items(steps[0])
        title = without_marks(" › ".join(steps[1:] if is_long else steps))
    elif len(context) > _LONGEST_CONTEXT:
        # Or else the title would be all heading, and the same for every item.
        heading = next(
            filter(bears_on_items, steps),
            steps[0] if len(steps[0]) <= _LONGEST_CONTEXT else steps[-1],
        )
        start = without_marks(text.partition("\n\n")[0])
        title = f"{shorten(without_marks(heading), _START)}: {shorten(start, _START)}"
    return ImportItem(
        f"{context}:{gap}{text}" if context else text,
        f"line {passage.lines.start}",
        title=title,
        type=_type_under(context),
        bare=text,
        lines=passage.lines,
    )


def _type_under(heading: str) -> str:
    return next((kind for kind in TYPES if kind in heading.lower()), "fact")
