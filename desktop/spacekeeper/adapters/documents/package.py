"""The parts of an Office file, for the text that the libraries pass over."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, fromstring

from spacekeeper.base.text.lines import one_line

# "Strict Open XML" has the same elements under other names.
_STRICT = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"


class Package:
    def __init__(self, parts: Iterable[tuple[str, bytes]]) -> None:
        self.parts = {name.replace("\\", "/"): _STRICT.sub(_USUAL, data) for name, data in parts}

    def file(self) -> io.BytesIO:
        with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
            for name, data in self.parts.items():
                packed.writestr(name, data)
        return file

    def root(self, name: str) -> Element:
        """An empty one for a part that is not there."""
        return fromstring(self.parts.get(name, b"<none/>"))

    def related(self, name: str, kind: str) -> list[str]:
        """The parts of one kind, such as `comments`, that this part refers to."""
        folder, own = posixpath.split(name)
        links = self.root(posixpath.join(folder, "_rels", f"{own}.rels"))
        targets = (to.get("Target", "") for to in links if to.get("Type", "").endswith(f"/{kind}"))
        paths = (posixpath.normpath(posixpath.join("/", folder, target)) for target in targets)
        return [*dict.fromkeys(path[1:] for path in paths)]

    def paragraphs(self, name: str, kind: str) -> Iterator[str]:
        """The different ones, in those parts."""
        for part in self.related(name, kind):
            innermost = (
                p for p in self.root(part).iterfind(".//{*}p") if p.find(".//{*}p") is None
            )
            yield from dict.fromkeys(filter(None, map(words_in, innermost)))


def words_in(element: Element) -> str:
    pieces = {"t": "", "text": "", "br": " ", "tab": " ", "ptab": " "}
    named = ((str(inner.tag).rpartition("}")[2], inner.text) for inner in element.iter())
    return one_line("".join(pieces[tag] or text or "" for tag, text in named if tag in pieces))
