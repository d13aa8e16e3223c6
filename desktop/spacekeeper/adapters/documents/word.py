"""A Word document as HTML. Mammoth makes it, after what it would drop is put in terms it knows."""

from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element, SubElement, tostring

import mammoth

from spacekeeper.adapters.documents.package import Package

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STYLES = "word/styles.xml"
_NOTES = ("word/footnotes.xml", "word/endnotes.xml", "word/comments.xml")
# Simple fields, text with a direction or a reading aid, round shapes, and equations.
_WRAPPERS = ("fldSimple", "dir", "bdo", "ruby", "rubyBase", "oval", "oMath", "oMathPara")
_ASIDES = {"header": "Header", "footer": "Footer", "diagramData": "Diagram"}
_NUMERALS = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_NUMERALS |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_LEVELS = range(9)


def html_of(package: Package) -> str:
    # Word on the web calls it document2.xml.
    body = next(iter(package.related("", "officeDocument")), "word/document.xml")
    roots = {name: package.root(name) for name in (body, _STYLES, *_NOTES)}
    for style in roots[_STYLES].iter(f"{_W}style"):  # Word needs neither, and mammoth both.
        style.attrib = {f"{_W}type": "paragraph", f"{_W}styleId": "unnamed"} | style.attrib
    _Numbering(package.root("word/numbering.xml"), roots[_STYLES]).write_into(roots[body])
    for name in roots.keys() & package.parts.keys():
        package.parts[name] = tostring(_unwrapped(roots[name]), "utf-8")
    converted = mammoth.convert_to_html(
        package.file(), style_map="comment-reference => sup", convert_image=lambda _image: []
    )
    return "".join(
        [converted.value, *(f"<p>{escape(line)}</p>" for line in _asides(package, body))]
    )


def _unwrapped(root: Element) -> Element:
    """A smart tag is read as what it holds."""
    for element in [*root.iter()]:
        name = element.tag.rpartition("}")[2]
        if name == "oMath":  # Its letters alone would say something else: a/b becomes ab.
            element[:] = [_run("[an equation]")]
        if name in _WRAPPERS:
            element.tag = f"{_W}smartTag"
    return root


def _asides(package: Package, body: str) -> Iterator[str]:
    for kind, label in _ASIDES.items():
        said = [
            text for text in dict.fromkeys(package.paragraphs(body, kind)) if not text.isdigit()
        ]
        if said:
            yield f"{label}: {'; '.join(said)}"


class _Numbering:
    """People cite "clause 4.2". Word works such numbers out as it shows them, and saves none."""

    def __init__(self, numbering: Element, styles: Element) -> None:
        self._styles = {style.get(f"{_W}styleId"): style for style in styles}
        self._lists = {each.get(f"{_W}numId"): each for each in numbering.iter(f"{_W}num")}
        self._schemes = {each.get(f"{_W}abstractNumId"): each for each in numbering}
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[Element, int]] = set()

    def write_into(self, body: Element) -> None:
        # Mammoth reads the fallback of what is saved twice.
        unread = {p for choice in body.iterfind(".//{*}Choice") for p in choice.iter(f"{_W}p")}
        for paragraph in [p for p in body.iter(f"{_W}p") if p not in unread]:
            own = paragraph.find(f"{_W}pPr")
            if own is None or own.find(f"{_W}rPr/{_W}del") is not None:
                continue
            if label := self._next(own):
                paragraph.insert(1, _run(f"{label} "))
                own.insert(0, unlisted := Element(f"{_W}numPr"))
                for key in ("ilvl", "numId"):
                    SubElement(unlisted, f"{_W}{key}", {f"{_W}val": "0"})

    def _next(self, own: Element) -> str:
        if (listed := self._lists.get(self._inherited(own, "numId"))) is None:
            return ""
        if (scheme := self._scheme(listed)) is None:
            return ""
        found = (*scheme.iter(f"{_W}lvl"), *listed.iter(f"{_W}lvl"))
        levels = {_whole(level.get(f"{_W}ilvl")): level for level in found}
        depth = _whole(self._inherited(own, "ilvl"))
        if depth not in levels or depth not in _LEVELS:
            return ""
        counts = self._counts.setdefault(scheme, {})
        for above in range(depth):
            counts.setdefault(above, _whole(_value(levels.get(above), "start")))
        again = _value(listed, f"lvlOverride[@{_W}ilvl='{depth}']/{_W}startOverride")
        if again and (listed, depth) not in self._begun:
            counts[depth] = _whole(again)
        else:
            counts[depth] = counts.get(depth, _whole(_value(levels[depth], "start")) - 1) + 1
        self._begun.add((listed, depth))
        for below in _LEVELS[depth + 1 :]:
            counts.pop(below, None)
        if _value(levels[depth], "numFmt") == "bullet":
            return ""
        label, is_legal = _value(levels[depth], "lvlText"), levels[depth].find(f"{_W}isLgl")
        for level, count in counts.items():
            style = _value(levels.get(level), "numFmt") if is_legal is None else ""
            label = label[:100].replace(f"%{level + 1}", _numeral(count, style))
        return label

    def _scheme(self, listed: Element) -> Element | None:
        scheme = self._schemes.get(_value(listed, "abstractNumId"))
        if (style := self._styles.get(_value(scheme, "numStyleLink"))) is None:
            return scheme
        linked = self._lists.get(_value(style, f"pPr/{_W}numPr/{_W}numId"))
        return self._schemes.get(_value(linked, "abstractNumId"))

    def _inherited(self, own: Element, key: str) -> str:
        found, style = _value(own, f"numPr/{_W}{key}"), self._styles.get(_value(own, "pStyle"))
        for _ in _LEVELS:  # Styles can be based on each other in a circle.
            found = found or _value(style, f"pPr/{_W}numPr/{_W}{key}")
            style = self._styles.get(_value(style, "basedOn"))
        return found


def _numeral(count: int, style: str) -> str:
    written = ""
    if style.endswith("Letter") and 0 < count < 1000:
        written = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < count < 4000:
        for worth, letters in _NUMERALS.items():
            times, count = divmod(count, worth)
            written += letters * times
    else:
        return "" if style == "none" else str(count).zfill(2 if style == "decimalZero" else 1)
    return written.upper() if style.startswith("upper") else written


def _value(element: Element | None, path: str) -> str:
    found = None if element is None else element.find(f"{_W}{path}")
    return "" if found is None else found.get(f"{_W}val", "")


def _whole(text: str | None) -> int:
    return int(text) if text and text.isdecimal() else 0


def _run(text: str) -> Element:
    SubElement(run := Element(f"{_W}r"), f"{_W}t").text = text
    return run
