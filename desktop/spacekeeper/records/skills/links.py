"""The files that a skill's pages point to, and which of them are not there."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Literal, NamedTuple
from urllib.parse import unquote

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lists import fenced
from spacekeeper.store.core.kinds import SKILL_FILE

# A Markdown link; or a path: from a plugin's top, above the page, in a skill's usual folders, or in
# an agent's own folder of skills.
Kind = Literal["link", "plugin", "above", "named", "personal"]
OWN_FOLDER = "${CLAUDE_SKILL_DIR}/"
_PATH = r"[\w./@+-]{0,300}[\w/]"
# What skills write for their own folder, or their plugin's, whether or not an agent fills it in.
_OWN = r"(?:\$\{?|[{<])(?i:(?:claude_)?skill[_-]?(?:dir|root|path|base)|basedir)[}>]?/"
_PLUGIN = r"(?:\$\{?|[{<])(?i:\w{0,40}plugin[_-]?root)[}>]?/"
_PERSONAL = r"(?:~|\$HOME|\$\{HOME\})/\.(?:config/)?[\w-]{1,30}/skills/"
_NO_BLANK = r"(?![\w./@+-]{0,300}(?<=[_-])[{<$*\[])"  # As in run_{name}.py.
_STAND_IN = re.compile(f"{_OWN}|{_PLUGIN}|{_PERSONAL}")
_POINTER = re.compile(
    r"(?:\]\(|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]:(?= ?\S{0,300}[./]\S{0,300}\s*+(?:$|\"))) {0,3}"
    rf"(?!{_STAND_IN.pattern})"
    r"(?P<link><[^<>\n]{1,300}>|[^\s()<>]{1,300}(?=\s*+(?:\)|$)|\s++[\"'])"
    r"|[\w./-][\w./ -]{1,200}\.[a-z]{2,4}(?=\)))"  # No link by the rules, but it is meant as one.
    rf"|(?P<plugin>{_PLUGIN}{_PATH})|(?P<own>{_OWN}{_PATH}){_NO_BLANK}"
    rf"|(?P<personal>{_PERSONAL}{_PATH}){_NO_BLANK}"
    rf"|(?<![\w./}}-])(?P<above>\.\./{_PATH})"
    r"|(?<![\w./}-])(?P<named>(?:references?|scripts|assets|templates)/[\w./-]{1,200}\.\w{1,5})\b"
)
_MENTION = re.compile(
    r"(?<![\w./:@+$-])(?:(?:\$\w+|\$?[{<][\w-]+[}>])/)?([\w.@+-]++(?:/[\w.@+-]*\w)+)"
)
_FRONT_MATTER = re.compile(r"[\ufeff\s]*+---.*?\n---", re.DOTALL)
_CODE = re.compile(r"(`{1,3})[^`\n]++\1")
_NO_FILE = re.compile(r"[A-Za-z][\w+.-]*:|[/#~]|www\.|.*[{}$*\[\]|…]|(?i:url|link|path|\.\.\.)$")
# Samples of code name many files that are the reader's own. These are seldom among them.
_SKILL_MATERIAL = (".md", ".py", ".sh")


class Link(NamedTuple):
    file: str
    line: int
    written: str  # Without any anchor.
    kind: Kind
    start: int  # In the file's text.

    @property
    def variable(self) -> str:
        """What stands for a folder at its start, with the slash."""
        return found[0] if (found := _STAND_IN.match(self.written)) else ""

    @property
    def is_personal(self) -> bool:
        """Whether it leads into an agent's own folder of skills, such as `~/.claude/skills`."""
        return bool(re.match(_PERSONAL, self.written))

    @property
    def path(self) -> str:
        """From its own page; or, for a variable, from the folder that this stands for."""
        return unquote(self.written.removeprefix(self.variable))

    def places(self) -> list[str]:
        """From the skill's top. Pages name files from there as often as from themselves."""
        if self.is_personal:
            return []
        starts = [""] if self.variable else [posixpath.dirname(self.file), ""]
        return [posixpath.normpath(posixpath.join(start, self.path)) for start in starts]


def is_page(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def links_in(file: str, text: str) -> Iterator[Link]:
    offset, front = 0, _FRONT_MATTER.match(text)
    for number, (line, is_sample) in enumerate(fenced(re.findall(r".*\n|.+", text)), 1):
        prose = _CODE.sub(lambda code: "`" * len(code[0]), line)
        for found in _POINTER.finditer(line) if "/" in line or "]" in line else ():
            group = found.lastgroup or ""
            written, start = found[group], found.start(group)
            kind: Kind = "named" if group == "named" else "above"
            if group == "plugin":
                kind = "plugin"
            elif group == "own":
                kind = "link"
            elif group == "personal":
                if front and offset < front.end():  # No agent fills in a skill's folder there.
                    continue
                kind = "link" if prose[:start].endswith("](") and not is_sample else "personal"
            elif group == "link":
                is_code = prose[start] == "`"
                start += written.startswith("<")
                written = re.split("[#?]", written.strip("<>"))[0]
                if not written or _NO_FILE.match(written):
                    continue
                kind = "named" if is_sample or is_code else "link"
            yield Link(file, number, written, kind, offset + start)
        offset += len(line)


def paths_in(text: str) -> list[str]:
    """Whatever may be a path, less any variable at its start."""
    return list(dict.fromkeys(_MENTION.findall(text)))


def from_top(target: str) -> str:
    """A link's target without what stands for the skill's folder."""
    return re.sub(f"^{_OWN}", "", re.sub("(?i)%7[BD]", lambda code: unquote(code[0]), target))


def leads_into(paths: Collection[str], place: str) -> bool:
    return place == "." or place in paths or any(path.startswith(f"{place}/") for path in paths)


def dead_links(
    files: Mapping[str, bytes], is_beside: Callable[[str], bool], *, named: bool = False
) -> list[Link]:
    """`is_beside` is asked about a path in another skill, such as `trip/SKILL.md`.

    With `named`, a path such as `scripts/run.sh` counts even where it is no link.
    """

    def is_there(place: str) -> bool:
        return is_beside(place[3:]) if place.startswith("../") else leads_into(files, place)

    def counts(link: Link) -> bool:
        if link.kind == "above":
            return link.file == SKILL_FILE and link.written.endswith(_SKILL_MATERIAL)
        return named if link.kind == "named" else link.kind != "personal"

    pages = (path for path in sorted(files, key=lambda p: (p != SKILL_FILE, p)) if is_page(path))
    links = (link for path in pages for link in links_in(path, decode(files[path])))
    return [link for link in links if counts(link) and not any(map(is_there, link.places()))]


def relinked(text: str, file: str, new: Mapping[str, str]) -> str:
    """`new` has what to write in place of each link."""
    pieces, position = [], 0
    for link in links_in(file, text):
        if link.written in new:
            pieces += [text[position : link.start], new[link.written]]
            position = link.start + len(link.written)
    return "".join([*pieces, text[position:]])


def siblings_in(text: str) -> set[str]:
    """The names of the skills beside its own that a page may link to."""
    return set(re.findall(r"\.\./([\w-]+)/", text))
