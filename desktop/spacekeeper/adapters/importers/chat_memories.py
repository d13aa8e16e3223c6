"""What a chat assistant remembers: a list pasted from its settings, or Claude.ai's export."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PurePath

from spacekeeper.adapters.importers.items import Contents, ImportItem
from spacekeeper.adapters.importers.markdown_files import Setting, read_markdown
from spacekeeper.adapters.transcripts.export_files import DAMAGE, damaged, files_of
from spacekeeper.adapters.transcripts.records import as_record, as_records, as_string

_LARGEST = 50_000_000
_KEYS = ("conversations_memory", "project_memories", "memory_files")
_MARKED = re.compile(r"^\s*(?:[-*+]|#+)\s", re.M)
# The bullet or number of a copied list, and the date that an assistant puts before a memory.
_LEAD = re.compile(r"\s*(?:(?:[-*+•◦▪·]|\d{1,4}[.)])\s+)?(?:\[[\d-]{7,10}\][.:]?\s*(?:-\s+)?)?")
_AS_A_LIST = PurePath("memory_summary.md")


def read_pasted(text: str) -> Contents:
    """Each line is one memory, unless the text is Markdown with bullets or headings."""
    lines = text.split("\n")
    fences = [number for number, line in enumerate(lines) if line.startswith("```")]
    if len(fences) == 2 and not "".join(lines[: fences[0]] + lines[fences[1] + 1 :]).strip():
        lines[fences[0]] = lines[fences[1]] = ""  # Assistants hand the list over as a code block.
    if _MARKED.search(text):
        return read_markdown(_AS_A_LIST, "\n".join(lines), Setting())
    said = enumerate((_LEAD.sub("", line, count=1).strip() for line in lines), 1)
    return Contents([ImportItem(s, f"line {n}", lines=range(n, n + 1)) for n, s in said if s])


def read_exported(path: Path) -> Contents | None:
    """The memories in a Claude.ai export, or in its file of them. None if it holds none."""
    if path.suffix.lower() not in (".zip", ".json") and not (path / "users.json").exists():
        return None
    items: list[ImportItem] = []
    with closing(files_of(path, "memories")) as files:
        for name, file in files:
            try:
                content = file.read(_LARGEST)
                value = json.loads(content) if any(k.encode() in content for k in _KEYS) else None
            except DAMAGE as error:
                raise damaged(name, error) from error
            except (ValueError, RecursionError):
                continue
            for place, text in _texts(value):
                found = read_markdown(_AS_A_LIST, text, Setting()).items
                items += (replace(i, place=f"{place}, {i.place}", lines=range(0)) for i in found)
    return Contents(items, notes=["A model wrote these. Check them."]) if items else None


def _texts(value: object) -> Iterator[tuple[str, str]]:
    for account in as_records(value if isinstance(value, list) else [value]):
        yield "memory", as_string(account.get("conversations_memory"))
        for project, text in as_record(account.get("project_memories")).items():
            yield f"project {as_string(project)}", as_string(text)
        for file in as_records(account.get("memory_files")):
            yield as_string(file.get("path")), as_string(file.get("content"))
