"""A skill's powers: the parts that an agent runs or grants by itself, with nobody asked."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from spacekeeper.base.text.codec import decode
from spacekeeper.records.skills.format import fields_of
from spacekeeper.store.core.kinds import SKILL_FILE

Kind = Literal["Hooks", "Tools", "Command", "Front matter", "Agent settings", "File that they use"]

_KEY = r"hooks|(?:allowed[-_]?)?tools|mcp(?:[-_]?servers)?|permission[-_]?mode"
_IS_KEY = re.compile(_KEY, re.IGNORECASE)
_KEY_LINE = re.compile(rf"""^["']?({_KEY})["']?[ \t]*:""", re.IGNORECASE | re.MULTILINE)
# An escape or a tag can spell a key without its letters.
_MAY_BE_KEY = re.compile(rf"\b(?:{_KEY})\b|\\[xu\n]|!(?:!|<|\w*!)\w", re.IGNORECASE)
_NAME_LINE = re.compile(r"^name:[ \t]*[\w-]+[ \t]*\n", re.MULTILINE)
# Claude Code ends it at the first three dashes, wherever they stand.
_FRONT_MATTER = re.compile(r"\A[\s\ufeff]*+---[^\n]*\n(.*?)---", re.DOTALL)
_DEEPEST_NESTING = 100
# An empty argument takes its placeholder away, which can join up a command.
_GAP = r"(?:\$\w++(?:\[\d+\])?)*+"
_COMMAND = re.compile(
    rf"`{_GAP}`{_GAP}`{_GAP}!.*?```|(?:(?<![^\s\ufeff])|(?<=---)){_GAP}!{_GAP}`[^`]+`", re.DOTALL
)
# With a manifest, Claude Code loads the folder as a plugin.
_PLUGIN = re.compile(r"\.\w+-plugin/.+", re.IGNORECASE)
_SETTINGS = re.compile(
    rf"{_PLUGIN.pattern}|\.?(?:mcp|lsp)\.json|(?:hooks/)?hooks\.json|monitors/monitors\.json"
    r"|(?:.+/)?\.(?:claude|codex|gemini|cursor|opencode)/.+",
    re.IGNORECASE,
)
_CODEX_NEEDS = re.compile(r"dependencies|permissions|\\[xuU\n]")
_OWN_FOLDER = re.compile(r"SKILL_DIR|PLUGIN_ROOT|skills[/\\]")
_PROSE = (".md", ".markdown", ".txt", ".png", ".jpg", ".jpeg", ".gif", ".pdf")
_WORD = re.compile(r"[\w-]+")


class Power(NamedTuple):
    kind: Kind
    file: str
    line: int  # 0 where it is the whole file.
    text: str


def powers_of(files: Mapping[str, bytes]) -> list[Power]:
    """With the files that they call. `files` are by their paths in the skill."""
    is_plugin = any(map(_PLUGIN.fullmatch, files))
    own = [
        power
        for path in sorted(files)
        for power in powers_in(path, files[path], in_plugin=is_plugin)
    ]
    used = _used_files(own, files, is_plugin) - {p.file for p in own if not p.line}
    return own + [Power("File that they use", p, 0, _text(files[p])) for p in sorted(used)]


def powers_in(path: str, content: bytes, *, in_plugin: bool = False) -> Iterator[Power]:
    name = path.lower()
    if _SETTINGS.fullmatch(path) or (
        name == "agents/openai.yaml" and _CODEX_NEEDS.search(_text(content))
    ):
        yield Power("Agent settings", path, 0, _text(content))
    elif name.rpartition("/")[2] == SKILL_FILE.lower() or (in_plugin and name.endswith(".md")):
        text = _text(content)
        yield from _in_front_matter(path, text)
        line, counted_to = 1, 0
        for found in _COMMAND.finditer(text) if "!" in text else ():
            line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
            yield Power("Command", path, line, found[0])


def _in_front_matter(path: str, text: str) -> list[Power]:
    """As each agent may read it: up to the first dashes, or as it was meant."""
    cut = _FRONT_MATTER.match(text)
    meant = "".join(entry.source for entry in fields_of(text).entries)
    found: dict[str, Power] = {}
    for block in dict.fromkeys((meant, cut[1] if cut else "")):
        for kind, source in _fields(block) if _MAY_BE_KEY.search(block) else ():
            line = text.count("\n", 0, max(0, text.find(source))) + 1
            found.setdefault(source, Power(kind, path, line, source))
    return list(found.values())


def _fields(block: str) -> list[tuple[Kind, str]]:
    """Where YAML readers could differ on what a key holds, all of the block counts."""
    sources = _plain_fields(block)
    if sources is None or {key.lower() for key in _KEY_LINE.findall(block)} - sources.keys():
        return [("Front matter", _NAME_LINE.sub("", block).strip())]
    return [
        ("Hooks" if key == "hooks" else "Tools", source)
        for key, source in sources.items()
        if source and _IS_KEY.fullmatch(key)
    ]


def _plain_fields(block: str) -> dict[str, str] | None:
    """Each key's source, or "" if it holds nothing. None unless it is a mapping without tricks."""
    import yaml

    tricks = (yaml.AliasToken, yaml.TagToken, yaml.DirectiveToken)
    if sum(map(block.count, ("[", "{", "- -", "? "))) > _DEEPEST_NESTING:
        return None
    try:
        if any(isinstance(token, tricks) for token in yaml.scan(block, yaml.CBaseLoader)):
            return None
        top = yaml.compose(block, yaml.CBaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    if not isinstance(top, yaml.MappingNode) or re.search("[\r\x85\u2028\u2029\ufeff]", block):
        return None
    sources: dict[str, str] = {}
    starts = [key.start_mark.index for key, _ in top.value]
    for (key, value), start, end in zip(top.value, starts, [*starts[1:], None], strict=False):
        if not isinstance(key.value, str) or key.value.lower() in ("<<", *sources):
            return None
        sources[key.value.lower()] = block[start:end].strip() if value.value else ""
    return sources


def _used_files(own: list[Power], files: Mapping[str, bytes], is_plugin: bool) -> set[str]:
    """One script can load another in too many ways to follow, so with one, all code counts."""
    said = "\n".join(power.text for power in own)
    paths = {path: PurePosixPath(path) for path in files}
    in_any_case = said.lower()
    used = {path for path in files if paths[path].name.lower() in in_any_case}
    code = {path for path in files if not path.lower().endswith(_PROSE)}
    names = {name for path in code for name in (*paths[path].parts, paths[path].stem)}
    if is_plugin or used & code or _OWN_FOLDER.search(said) or names & set(_WORD.findall(said)):
        used |= code
    in_code = "\n".join(_text(files[path]) for path in used - {SKILL_FILE})
    return used | {
        path for path in files.keys() - used - {SKILL_FILE} if paths[path].name in in_code
    }


def _text(content: bytes) -> str:
    return decode(content).replace("\r\n", "\n")
