"""What is wrong with a SKILL.md, and its fix. Pure, and quick enough to ask at every key."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.text.front_matter import Document, KeyLines
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.skills import repairs
from spacekeeper.records.skills.names import LONGEST_NAME, NAME_RULE, is_valid_name, name_from

_LONGEST = {"description": 1024, "compatibility": 500}
_MOST_ROUNDS = 100
# Mending these loses nothing and invents nothing, so nobody needs telling.
_LOSSLESS = ("frame", "yaml")


class FormatProblem(NamedTuple):
    code: str
    message: str
    line: int
    fix: str  # What to do, in words.
    fixed: str | None = None  # The whole text with that done, where it can be done for you.
    blocks: bool = True  # Agents do not load the skill like this.


def format_problems(folder_name: str, text: str) -> list[FormatProblem]:
    for message, fix, fixed in repairs.reframed(text):
        # The fields can only be judged once it is clear where they are.
        return [FormatProblem("frame", message, 1, fix, fixed)]
    document = Document.parse(text)
    if not document.has_front_matter or not document.opening.startswith("---"):
        return [_no_front_matter(folder_name, text)]
    problems = [*_yaml(document), *_name(folder_name, document), *_lengths(folder_name, document)]
    return sorted(problems, key=lambda problem: problem.line)


def mend(folder_name: str, text: str) -> tuple[str, list[str]]:
    """The text as agents will load it, and what a person should be told about that."""
    notes = []
    for _ in range(_MOST_ROUNDS):
        problems = format_problems(folder_name, text)
        fixable = [p for p in problems if p.blocks and p.fixed not in (None, text)]
        if not fixable:
            break
        problem = min(fixable, key=lambda p: p.code not in _LOSSLESS)
        text = problem.fixed or text
        if problem.code not in _LOSSLESS:
            notes.append(f"{problem.message} Mended: {problem.fix[0].lower()}{problem.fix[1:]}")
    return text, notes + [f"{problem.message} {problem.fix}" for problem in problems]


def fields_of(text: str) -> Document:
    """The document as it was meant, for reading a name or a description out of it."""
    for _ in range(_MOST_ROUNDS):
        if not (step := next(repairs.reframed(text), None)):
            break
        text = step[2]
    return Document.parse(text)


def tags_in(document: Document) -> list[str]:
    """The format has no such field, so skills put a list or a line at the top or in `metadata`."""
    own, metadata = (entry and entry.value for entry in map(document.entry, ("tags", "metadata")))
    found = own or (metadata.get("tags") if isinstance(metadata, dict) else None) or []
    words = found.split(",") if isinstance(found, str) else found
    return [shorten(word, 60) for word in words if isinstance(word, str) and word.strip()]


def with_name(text: str, name: str) -> str:
    """Only the `name:` line changes, and only if there is one."""
    document = Document.parse(text)
    is_due = document.entry("name") and document.get("name") != name
    return str(document.with_value("name", name)) if is_due else text


def _no_front_matter(folder_name: str, text: str) -> FormatProblem:
    body = Document("", (), "", text.removeprefix("\ufeff"))
    fixed = body.with_value("name", folder_name)
    fixed = fixed.with_value("description", repairs.description_from(body, folder_name))
    fix = "Take a name from the folder and a description from the text, and check them."
    return FormatProblem("front_matter", "There is no front matter.", 1, fix, str(fixed))


def _yaml(document: Document) -> Iterator[FormatProblem]:
    entries = [entry for entry in document.entries if entry.key]
    block = "".join(entry.source for entry in document.entries)
    is_valid = not entries or isinstance(repairs.loaded(block), dict)
    is_explained = False
    for place, entry in enumerate(entries):
        line, spelling = _line_of(document, entry), entry.source.partition(":")[0]
        if any(later.source.partition(":")[0] == spelling for later in entries[place + 1 :]):
            aside = "".join(f"# {part}" for part in entry.source.splitlines(keepends=True))
            fixed = _swapped(document, entry, KeyLines("", aside))
            fix = "Make the earlier one a comment."
            yield FormatProblem("duplicate", f"{entry.key} is given twice.", line, fix, fixed)
        elif (not is_valid and not isinstance(repairs.loaded(entry.source), dict)) or (
            entry.key == "description" and not isinstance(entry.value, str)
        ):
            mended = repairs.quoted(entry, document.line_end)
            if not isinstance(repairs.loaded(mended.source), dict):
                continue  # The fault is in the key, and quoting again would only double the value.
            fixed = _swapped(document, entry, mended)
            message = f"YAML cannot read {entry.key} as it is written."
            yield FormatProblem("yaml", message, line, "Put the value in quotes.", fixed)
        else:
            continue
        is_explained = True
    if not is_valid and not is_explained:
        message = "The front matter is not valid YAML."
        yield FormatProblem("yaml", message, 1, "Write each field as `key: value`.")


def _name(folder_name: str, document: Document) -> Iterator[FormatProblem]:
    name, line = document.get("name"), _line_of(document, document.entry("name"))
    if not is_valid_name(folder_name):
        fix = f"Rename the skill to {name_from(name, folder_name)}."
        yield FormatProblem("folder_name", f"{NAME_RULE}.", line, fix)
    elif name != folder_name:
        if not name:
            message = "There is no name."
        elif is_valid_name(name):
            message = f"The name “{name}” is not the folder's."
        elif len(name) > LONGEST_NAME:
            message = f"The name has more than {LONGEST_NAME} characters."
        else:
            message = f"The name “{shorten(name, 80)}” is not lower-case words with hyphens."
        fixed = str(document.with_value("name", folder_name))
        yield FormatProblem("name", message, line, f"Set the name to {folder_name}.", fixed)
    elif not name.isascii():
        message = "Some agents take only a-z, digits and hyphens in a name."
        fix = "Rename the skill if one of yours does not find it."
        yield FormatProblem("name_letters", message, line, fix, blocks=False)


def _lengths(folder_name: str, document: Document) -> Iterator[FormatProblem]:
    entry = document.entry("description")
    is_text = entry is None or isinstance(entry.value, str)
    if (is_text and not document.get("description")) or (
        entry and entry.raw_value in ("~", "null")
    ):
        taken = repairs.description_from(document, folder_name)
        yield FormatProblem(
            "description",
            "There is no description, and agents choose skills by it.",
            _line_of(document, entry),
            "Take one from the text, and check it.",
            str(document.with_value("description", taken)),
        )
    for key, longest in _LONGEST.items():
        if (length := len(document.get(key))) > longest:
            yield FormatProblem(
                "too_long",
                f"The {key} has {length:,} characters, and some agents skip a skill for that.",
                _line_of(document, document.entry(key)),
                f"Shorten it to {longest:,}.",
                blocks=False,
            )


def _line_of(document: Document, entry: KeyLines | None) -> int:
    line = document.opening.count("\n") + 1
    for other in document.entries:
        if other is entry:
            return line
        line += other.source.count("\n")
    return 1


def _swapped(document: Document, old: KeyLines, new: KeyLines) -> str:
    return str(replace(document, entries=tuple(new if e is old else e for e in document.entries)))
