"""Reading YAML front matter leniently, and editing one key without touching any other byte.

Each top-level entry is parsed by itself, so one broken line spoils no other, and nothing is
ever dumped again as a whole.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from spacekeeper.base.text.codec import well_formed
from spacekeeper.base.text.lines import split_lines

Value = str | bool | tuple[str, ...]

_OPENING = re.compile(r"\ufeff?\s*(?:(?P<title>\#[ \t][^\n]*\n)\s*)?---[ \t]*\r?\n")
_BLANK_LINES = re.compile(r"\A(?:[ \t\r]*\n)+")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_KEY = re.compile(r"""(["']?)(?P<key>\w[^:\n"']{0,80}?)\1[ \t]*:(?:[ \t]+|(?=\r?\n))""")
_PLAIN = re.compile(r"\w[^:#\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]*")
_READ_AS_ANOTHER_TYPE = re.compile(
    r"true|false|yes|no|on|off|null|y|n|[\d._+eE-]+|0[xob][\da-f_]+", re.IGNORECASE
)
_UNPRINTABLE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LIST_ITEM = re.compile(r"""\s*- +(["']?)(?P<text>.*)\1""")
_TRAILING_COMMENT = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^#"'][^#]*?)?([ \t]+#.*)""")

# Under a title, a block between rules could be prose; one of these keys settles it.
_TELLING_KEYS = {
    "id",
    "name",
    "title",
    "description",
    "type",
    "pinned",
    "project",
    "when",
    "schedule",
    "agent",
    "program",
    "command",
}
_DEEPEST_NESTING = 50
_LONGEST_COMMENTED_LINE = 1000


@dataclass(frozen=True)
class KeyLines:
    key: str  # In lower case; empty for blank lines and comments between entries.
    source: str

    @property
    def raw_value(self) -> str:
        opening = _KEY.match(self.source)
        return self.source[opening.end() :].strip() if opening else ""

    @property
    def value(self) -> Any:
        """A string, list or dictionary of strings; the text itself where it is not YAML."""
        raw = self.raw_value
        if not raw or _PLAIN.fullmatch(raw):
            return raw
        if raw.startswith('["'):
            with suppress(ValueError, RecursionError):
                return [well_formed(str(item)) for item in json.loads(raw)]
        if raw.startswith('"'):
            # What we write is JSON too, and reading it so spares loading YAML.
            with suppress(ValueError):
                return well_formed(str(json.loads(raw)))
        if (parsed := self.parse()) is not None:
            return parsed
        # People list globs bare, though to YAML a * begins an alias and a ! a tag.
        items = [_LIST_ITEM.fullmatch(line.rstrip()) for line in raw.splitlines() if line.strip()]
        return [item["text"] for item in items if item] if all(items) else " ".join(raw.split())

    def parse(self) -> Any:
        """The value as YAML reads it, or None where it cannot."""
        import yaml

        # The loader recurses, and would overflow the stack on thousands of levels.
        if sum(map(self.source.count, ("[", "{", "- -", "? "))) > _DEEPEST_NESTING:
            return None
        try:
            tokens = yaml.scan(self.source, yaml.CBaseLoader) if "!" in self.source else ()
            if any(isinstance(token, yaml.TagToken) and token.value[0] != "!!" for token in tokens):
                return None  # The loader would drop the word.
            return next(iter(yaml.load(self.source, yaml.CBaseLoader).values()))
        except (yaml.YAMLError, AttributeError, RecursionError):
            return None


@dataclass(frozen=True)
class Document:
    """A Markdown file in four pieces that, joined, are the file."""

    opening: str
    entries: tuple[KeyLines, ...]
    closing: str
    body: str

    @classmethod
    def parse(cls, source: str) -> "Document":
        if (opening := _OPENING.match(source)) and (
            closing := _CLOSING.search(source, opening.end())
        ):
            entries = _split_entries(source[opening.end() : closing.start()])
            if entries is not None and (
                not opening["title"] or any(entry.key in _TELLING_KEYS for entry in entries)
            ):
                return cls(opening[0], entries, closing[0], source[closing.end() :])
        mark = "\ufeff" if source.startswith("\ufeff") else ""
        return cls(mark, (), "", source[len(mark) :])

    def __str__(self) -> str:
        return self.opening + "".join(e.source for e in self.entries) + self.closing + self.body

    @property
    def has_front_matter(self) -> bool:
        return bool(self.closing)

    @property
    def title_on_top(self) -> str:
        opening = _OPENING.match(self.opening)
        return opening["title"][1:].strip() if opening and opening["title"] else ""

    @property
    def line_end(self) -> str:
        first_line = (self.opening if self.closing else self.body).partition("\n")[0]
        return "\r\n" if first_line.endswith("\r") else "\n"

    @property
    def text(self) -> str:
        """The body as it reads, whatever its line ends and the blank lines around it."""
        return tidy(self.body)

    def entry(self, key: str) -> KeyLines | None:
        """The last entry of that key, as YAML loaders take it."""
        return next((entry for entry in reversed(self.entries) if entry.key == key), None)

    def get(self, key: str) -> str:
        """The key's value if it is a single one, else an empty string."""
        entry = self.entry(key)
        value = entry.value if entry else ""
        return value.strip() if isinstance(value, str) else ""

    def items(self, key: str) -> tuple[str, ...]:
        """The key's values, whether it has a list of them or one."""
        entry = self.entry(key)
        value = entry.value if entry else []
        values = value if isinstance(value, list) else [value]
        return tuple(item.strip() for item in values if isinstance(item, str) and item.strip())

    def values(self, key: str, *, at_commas: bool = True) -> list[str]:
        """As `items`, and also where they are written on one line with commas between them."""
        items, entry = self.items(key), self.entry(key)
        if not (items and entry and isinstance(entry.value, str)):
            return list(items)
        # YAML cannot read `[*.sql]`, as a * begins an alias.
        is_list = items[0].startswith("[") and items[0].endswith("]")
        parted = between_commas(items[0][1:-1] if is_list else items[0])
        return [item.strip("\"'") for item in parted] if is_list or at_commas else list(items)

    def pairs(self) -> list[tuple[str, str]]:
        """Every key with its value as text, for showing."""
        values = ((entry, entry.value) for entry in self.entries if entry.key)
        return [(e.key, value if isinstance(value, str) else e.raw_value) for e, value in values]

    def with_value(self, key: str, value: Value) -> "Document":
        old = self.entry(key)
        spelling, _, rest = (old.source if old else key).partition(":")
        rest = rest.rstrip("\r\n")
        comment = len(rest) < _LONGEST_COMMENTED_LINE and _TRAILING_COMMENT.fullmatch(rest.lstrip())
        kept = comment[1] if comment and comment[1].expandtabs().isprintable() else ""
        line = f"{spelling}: {scalar(value)}{kept}{self.line_end}"
        return self.with_entry(KeyLines(key, line))

    def with_entry(self, new: KeyLines) -> "Document":
        if not self.has_front_matter:
            rule = f"---{self.line_end}"
            return replace(self, opening=self.opening + rule, entries=(new,), closing=rule)
        old = self.entry(new.key)
        if old is None:
            return replace(self, entries=(*self.entries, new))
        return replace(self, entries=tuple(new if e is old else e for e in self.entries))

    def without(self, key: str) -> "Document":
        return replace(self, entries=tuple(e for e in self.entries if e.key != key))

    def with_body(self, body: str) -> "Document":
        """Replace the body, in the file's own line ends."""
        end = self.line_end
        unended = self.closing and not self.closing.endswith("\n")
        closing = self.closing + end if unended else self.closing
        return replace(self, closing=closing, body=re.sub(r"\r?\n", end, body))

    def with_text(self, text: str) -> "Document":
        if tidy(text) == self.text:
            return self
        gap = _BLANK_LINES.match(self.body) if self.text else None
        return self.with_body(f"{gap[0] if gap else ''}{tidy(text)}\n")


def between_commas(text: str) -> list[str]:
    """The commas in `*.{ts,tsx}` part nothing."""
    return [
        item.strip()
        for item in re.split(r",(?![^{},]{0,80}(?:,[^{},]{0,80}){0,20}})", text)
        if item.strip()
    ]


def tidy(text: str) -> str:
    return _BLANK_LINES.sub("", text.replace("\r\n", "\n"), count=1).rstrip()


def scalar(value: Value) -> str:
    """The value on one line, quoted only where YAML would read it as something else."""
    if isinstance(value, bool):
        return "true" if value else "false"
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value) and "---" not in value
    if is_plain and value == str(value).strip() and not _READ_AS_ANOTHER_TYPE.fullmatch(str(value)):
        return str(value)
    quoted = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _split_entries(block: str) -> tuple[KeyLines, ...] | None:
    """None if the block is not `key: value` lines, and so is no front matter."""
    groups: list[tuple[str, list[str]]] = []
    between: list[str] = []
    for line in split_lines(block):
        if opening := _KEY.match(line):
            groups += [("", between), (opening["key"].lower(), [line])]
            between = []
        elif not line.strip() or line.startswith("#"):
            between.append(line)
        elif groups and (line[0] in " \t-]}\"'" or groups[1][0] in _TELLING_KEYS):
            groups[-1][1].extend([*between, line])
            between = []
        else:
            return None
    if not groups and any(line.strip() for line in between):
        return None  # A heading between two rules.
    groups.append(("", between))
    return tuple(KeyLines(key, "".join(lines)) for key, lines in groups if lines)
