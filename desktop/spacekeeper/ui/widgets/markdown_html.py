"""Markdown as HTML for the preview. Safe on any thread."""

import html
import re
from collections.abc import Sequence

import markdown
from markdown.inlinepatterns import SimpleTagInlineProcessor
from markdown.preprocessors import Preprocessor
from pygments.token import STANDARD_TYPES

from spacekeeper.base.text.lists import ListItem, item_on, without_bullet
from spacekeeper.ui.theme import Tokens, px
from spacekeeper.ui.theme.fonts import MONO
from spacekeeper.ui.theme.syntax import syntax_token
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.markdown_links import FindLinks, with_links

PREVIEW_LIMIT = 20_000
_BOX = re.compile(r"<li>(\s*<p>)?\[([ xX])\] +")


class _ListIndenter(Preprocessor):
    """Python-Markdown wants four spaces a level and a blank line before a list; people do not."""

    def run(self, lines: list[str]) -> list[str]:
        result: list[str] = []
        open_indents: list[int] = []
        for line in lines:
            content = line.lstrip()
            indent = len(line) - len(content)
            continues = bool(result and result[-1].strip())
            item = item_on(content)
            if item and not open_indents and not _opens_a_list(item, indent, continues):
                item = None
            if not item and (not open_indents or not content or (continues and content[0] != "#")):
                result.append(line)
                continue
            if continues and not open_indents:
                result.append("")
            while open_indents and indent < open_indents[-1] + 2:
                open_indents.pop()
            if item:
                bullet = f"{item.bullet[:-1]}." if item.is_numbered else "-"
                content = f"{bullet} {without_bullet(content)}"
            result.append("    " * len(open_indents) + content)
            if item:
                open_indents.append(indent)
        return result


def _opens_a_list(item: ListItem, indent: int, is_in_paragraph: bool) -> bool:
    is_stray_number = is_in_paragraph and item.is_numbered and item.bullet[:-1] != "1"
    return indent <= 3 and not is_stray_number


def render_markdown(
    text: str,
    tokens: Tokens,
    front_matter: Sequence[tuple[str, str]] = (),
    *,
    links: FindLinks | None = None,
) -> str:
    """HTML for `MarkdownView`. Raw HTML, comments, images and link definitions show as text."""
    source = reveal(text[:PREVIEW_LIMIT].removeprefix("\ufeff").replace("\r\n", "\n"))
    try:
        body = _converter().convert(source)
    except RecursionError:
        body = f"<pre>{html.escape(source)}</pre>"
    # An entity such as &#8203; could hide a character, so it shows as it was typed.
    body = re.sub(r"&(?!(?:amp|lt|gt|quot|#39);)", "&amp;", body)
    body = with_links(body, links) if links else body
    body = _BOX.sub(_box, body)
    # Qt fixes the size of headings, and pads only table cells.
    body = re.sub(r"<h([1-6])>(.*?)</h\1>", r'<p class="h\1">\2</p>', body)
    body = body.replace("<table>", '<table class="grid" cellspacing="0">')
    body = body.replace("<pre>", '<table class="block" width="100%"><tr><td class="block"><pre>')
    body = re.sub(r"\n?(</code>)?</pre>", r"\1</pre></td></tr></table>", body)
    notice = ""
    if len(text) > PREVIEW_LIMIT:
        notice = (
            '<p class="notice">Showing the start only: '
            f"the first {PREVIEW_LIMIT:,} of {len(text):,} characters.</p>"
        )
    return f"{style_element(tokens)}{notice}{_table(front_matter)}{body}{notice}"


def style_element(tokens: Tokens) -> str:
    """Every colour of the preview, so that a theme switch need not render again."""
    syntax = "".join(
        f"span.{name} {{ color: {getattr(tokens, syntax_token(kind))}; }}"
        for kind, name in STANDARD_TYPES.items()
        if name and syntax_token(kind) != "text"
    )
    return f"""<style>
        p, li {{ line-height: 140%; }}
        p {{ margin-top: 8px; margin-bottom: 8px; }}
        ul, ol {{ margin-top: 0; margin-bottom: 0; }}
        p.h1, p.h2, p.h3, p.h4, p.h5, p.h6 {{ font-weight: 600; margin: 16px 0 4px 0; }}
        p.h1 {{ font-size: {px(20)}px; }}
        p.h2 {{ font-size: {px(16)}px; }}
        p.notice {{ color: {tokens.warn}; }}
        li.unchecked::marker {{ content: "\\2610"; }}
        li.checked::marker {{ content: "\\2612"; }}
        s {{ color: {tokens.text3}; }}
        strong, th {{ font-weight: 600; }}
        a {{ color: {tokens.accent}; text-decoration: none; font-weight: 500; }}
        blockquote {{ color: {tokens.text2}; font-style: italic; margin-left: 16px; }}
        code, pre {{ font-family: "{MONO}"; font-size: {px(13)}px; }}
        code {{ background-color: {tokens.side}; }}
        pre {{ white-space: pre-wrap; margin: 0; }}
        hr {{ background-color: {tokens.line}; }}
        table {{ margin-top: 8px; margin-bottom: 8px; }}
        table.grid {{ border-collapse: collapse; }}
        td, th {{ padding: 6px 12px; border-bottom: 1px solid {tokens.line}; text-align: left; }}
        td.block {{ background-color: {tokens.side}; padding: 12px; border-bottom: 0; }}
        td.key {{ color: {tokens.text3}; white-space: nowrap; }}
        {syntax}</style>"""


def _box(found: re.Match[str]) -> str:
    """Qt draws a box for an item of these classes."""
    return f'<li class="{"unchecked" if found[2] == " " else "checked"}">{found[1] or ""}'


def _converter() -> markdown.Markdown:
    converter = markdown.Markdown(
        extensions=["pymdownx.superfences", "pymdownx.highlight", "sane_lists", "tables"]
    )
    # After fenced code has been set aside.
    converter.preprocessors.register(_ListIndenter(converter), "list_indents", 15)
    struck = SimpleTagInlineProcessor(r"(~~)(?=[^\s~])(.{1,4000}?)(?<=\S)~~", "s")
    converter.inlinePatterns.register(struck, "struck", 65)
    converter.preprocessors.deregister("html_block")
    converter.parser.blockprocessors.deregister("reference")
    for pattern in ("html", "entity", "image_link", "automail"):
        converter.inlinePatterns.deregister(pattern)
    return converter


def _table(pairs: Sequence[tuple[str, str]]) -> str:
    rows = "".join(
        f'<tr><td class="key">{html.escape(reveal(key))}</td>'
        f'<td width="100%">{html.escape(reveal(value))}</td></tr>'
        for key, value in pairs
    )
    return f'<table class="grid" cellspacing="0">{rows}</table>' if rows else ""
